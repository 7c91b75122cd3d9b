// The only file that includes CLI11, which is slow to compile.

#include "program.hpp"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <new>

#include "tarsus/anim/simd.hpp"
#include "tarsus/core/messages.hpp"
#include "tarsus/fields/types.hpp"
#ifdef _WIN32
#include "windows_console.hpp"
#endif

namespace tarsus::cli {
namespace {

constexpr int kExitBadInput = 1;
constexpr int kExitBadUsage = 2;

/// The libraries are built without exceptions, so std::bad_alloc must not pass through them.
[[noreturn]] void exit_out_of_memory() {
  static_cast<void>(std::fputs("error: out of memory\n", stderr));
  std::_Exit(kExitBadInput);
}

// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): a handler has no other place.
volatile std::sig_atomic_t held_signal = 0;

void hold_signal(int signal) { held_signal = signal; }

/// Holds Ctrl-C and its kin back while a file is written, so that they leave no draft.
class UninterruptedFiles final : public ForwardedFiles {
 public:
  using ForwardedFiles::ForwardedFiles;

  [[nodiscard]] Result<void> write(const std::string& name, Bytes bytes) override {
    // Writing to a pipe may never end, and makes no draft.
    if (kind_of(name) == Kind::kOther) return ForwardedFiles::write(name, bytes);
    std::vector<std::pair<int, void (*)(int)>> handlers{{SIGINT, nullptr}, {SIGTERM, nullptr}};
#ifdef SIGHUP
    handlers.emplace_back(SIGHUP, nullptr);
#endif
    for (auto& [signal, before] : handlers) before = std::signal(signal, hold_signal);
    Result<void> written = ForwardedFiles::write(name, bytes);
    for (const auto& [signal, before] : handlers) static_cast<void>(std::signal(signal, before));
    if (const int signal = held_signal; signal != 0) {
      held_signal = 0;
      static_cast<void>(std::raise(signal));
    }
    return written;
  }
};

/// What the arguments have said so far.
struct Choice {
  const Command* command = nullptr;
  Value options = Value::table();
  bool json = false;
};

/// A number alone is read here, where the library rounds it exactly.
Value value_of(const std::string& word, const Shape& shape) {
  double number = 0;
  const char* const end = word.data() + word.size();
  const auto [stop, error] = fast_float::from_chars(word.data(), end, number);
  const bool is_number = shape.kind == Shape::Kind::kNumber && error == std::errc() && stop == end;
  return is_number && std::isfinite(number) && shape.width == 1 ? Value(number) : Value(word);
}

/// Parts each word of NAME=VALUE entries at the commas that have an entry on either side.
std::vector<std::string> entries_in(const CLI::results_t& words) {
  std::vector<std::string> entries;
  for (std::string_view rest : words) {
    for (std::size_t comma = 0; (comma = rest.find(',', rest.find('='))) < rest.rfind('=');) {
      entries.emplace_back(rest.substr(0, comma));
      rest.remove_prefix(comma + 1);
    }
    entries.emplace_back(rest);
  }
  return entries;
}

/// Parts each word at its commas, unless it is the name of a file as it stands.
std::vector<std::string> files_in(const CLI::results_t& words) {
  std::vector<std::string> files;
  for (const std::string& word : words) {
    if (CLI::ExistingPath(word).empty()) {
      files.push_back(word);
      continue;
    }
    for (const auto part : std::views::split(word, ','))
      files.emplace_back(part.begin(), part.end());
  }
  return files;
}

bool is_flag_of_files(const Field& field) {
  return field.shape.kind == Shape::Kind::kFile && field.positional.empty();
}

Value value_of(const CLI::results_t& words, const Field& field) {
  const Shape& shape = field.shape;
  if (shape.form == Shape::Form::kOne || shape.may_be_file) return value_of(words.back(), shape);
  if (shape.form == Shape::Form::kList)
    return Value::array(is_flag_of_files(field) ? files_in(words) : words,
                        [&](const std::string& word) { return value_of(word, shape); });
  Value table = Value::table();
  for (const std::string& word : entries_in(words)) {
    const std::size_t equals = word.rfind('=');
    if (equals == std::string::npos || equals + 1 == word.size())
      throw CLI::ValidationError(spell(field.name, Spelling::kFlag),
                                 "'" + word + "' is not NAME=VALUE");
    table.add(word.substr(0, equals), value_of(word.substr(equals + 1), shape));
  }
  return table;
}

/// A table cannot be typed as a word. A recipe holds it.
bool is_flag(const Field& field) {
  return field.shape.kind != Shape::Kind::kRecord || field.shape.may_be_file;
}

std::string names_of(const Field& field, const Fields& fields, const std::string& prefix) {
  std::string names = (field.name == "output" ? "-o," : "") +
                      spell(prefix + std::string(field.name), Spelling::kFlag);
  const auto has_that_name = [&](const Field& other) {
    return other.name == field.also && is_flag(other);
  };
  if (!field.also.empty() && std::ranges::none_of(fields.list, has_that_name))
    names += "," + spell(prefix + std::string(field.also), Spelling::kFlag);
  return names;
}

std::string placeholder_of(const Shape& shape) {
  if (shape.may_be_file) return "FILE";
  std::string text(shape.placeholder);
  for (const std::string_view choice : shape.choices)
    text.append(text.empty() ? "" : "|").append(choice);
  if (shape.form == Shape::Form::kMap) text.insert(0, "NAME=");
  return shape.form == Shape::Form::kOne ? text : text + ",...";
}

std::string help_of(const Field& field) {
  std::string facts(field.shape.unit);
  if (const std::string usual = field.default_text(); !usual.empty())
    facts += (facts.empty() ? "default: " : "; default: ") + usual;
  return respell(std::string(field.help) + (facts.empty() ? "" : " (" + facts + ")"),
                 Spelling::kFlag);
}

void declare_switch(const Field& field, const Fields& fields, CLI::App& app, Choice& choice) {
  const auto declare = [&](bool turns_off) {
    std::string help = respell(field.help, Spelling::kFlag);
    if (turns_off) help.replace(0, 1, "Do not " + CLI::detail::to_lower(help.substr(0, 1)));
    app.add_flag_callback(
           names_of(field, fields, turns_off ? "no_" : ""),
           [&field, &choice, turns_off] { choice.options.add(field.name, !turns_off); }, help)
        ->disable_flag_override();
  };
  // One whose default depends on something else can be turned either way.
  if (field.default_text() != "true") declare(false);
  if (field.default_text() != "false") declare(true);
}

void declare_option(const Field& field, const Fields& fields, CLI::App& app, Choice& choice) {
  const auto store = [&field, &choice](const CLI::results_t& words) {
    choice.options.add(field.name, value_of(words, field));
    return true;
  };
  const bool is_argument = !field.positional.empty();
  CLI::Option* option =
      app.add_option(is_argument ? std::string(field.positional) : names_of(field, fields, ""),
                     store, help_of(field))
          ->type_name(is_argument ? "" : placeholder_of(field.shape))
          ->required(field.is_required);
  if (field.shape.form == Shape::Form::kOne || field.shape.may_be_file) return;
  if (is_argument) {
    option->expected(1, -1)->allow_extra_args();
  } else {
    const bool is_parted_later = field.shape.form == Shape::Form::kMap ||
                                 field.shape.placeholder == types::kClips ||
                                 is_flag_of_files(field);
    option->delimiter(is_parted_later ? '\0' : ',')->take_all();
  }
}

void declare(const Command& command, CLI::App& app, Choice& choice) {
  for (const Field& field : command.fields.list) {
    const bool is_switch = field.shape.kind == Shape::Kind::kBoolean;
    if (is_flag(field))
      (is_switch ? declare_switch : declare_option)(field, command.fields, app, choice);
  }
  for (const Command& inner : command.commands)
    declare(inner, *app.add_subcommand(inner.name, inner.help), choice);
  if (command.run) {
    app.add_flag_callback(
        "--json", [&choice] { choice.json = true; }, "Print one JSON value instead of text");
    app.callback([&] { choice.command = &command; });
  } else {
    app.require_subcommand(1);
  }
}

/// "; did you mean '--error'?", if a flag that was not expected is near one that is.
std::string hint_for(const CLI::App& app) {
  const std::vector<std::string> words = app.remaining();
  if (words.empty() || !words.front().starts_with("--")) return {};
  std::vector<std::string> flags;
  for (const CLI::Option* option : app.get_options()) {
    for (const std::string& name : option->get_lnames()) flags.push_back("--" + name);
  }
  const std::string hint = detail::suggest(words.front(), flags);
  return hint.ends_with('?') ? hint : std::string();
}

std::string explain(const CLI::App& app, const std::string& path, const CLI::ParseError& error) {
  if (const std::vector<CLI::App*> given = app.get_subcommands(); !given.empty()) {
    return explain(*given.front(), path + " " + given.front()->get_name(), error);
  }
  std::string choices;
  for (const CLI::App* inner : app.get_subcommands({})) choices += inner->get_name() + ", ";
  if (choices.empty()) return error.what() + hint_for(app) + " (see '" + path + " --help')";
  choices.resize(choices.size() - 2);
  const std::vector<std::string> words = app.remaining();
  return (words.empty() ? "a command is needed" : "'" + words.front() + "' is not a command") +
         "; try " + choices + " or --help";
}

/// The examples are not CLI11's footer, which since its version 2.5 loses indents and breaks lines.
std::string help_with_examples(const Command& program, const CLI::App& app) {
  const Command* command = &program;
  for (const CLI::App* given = &app; !given->get_subcommands().empty();) {
    given = given->get_subcommands().front();
    command = &*std::ranges::find(command->commands, given->get_name(), &Command::name);
  }
  std::string help = app.help();
  help.erase(help.find_last_not_of('\n') + 1);
  const std::string examples(command->examples);
  return help + (examples.empty() ? "\n" : "\n\n" + examples + "\n");
}

Result<void> parse_and_run(const Command& program, const JobContext& context, int argc,
                           const char* const* argv) {
  CLI::App app(program.help, program.name);
  app.set_version_flag("--version", "tarsus " TARSUS_VERSION, "Print the version and exit");
  Choice choice;
  declare(program, app, choice);
  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    fmt::print("{}", help_with_examples(program, app));
    return {};
  } catch (const CLI::CallForVersion& version) {
    fmt::print("{}\n", version.what());
    return {};
  } catch (const CLI::ParseError& error) {
    return failure(ErrorCode::kInvalidArgument, explain(app, program.name, error));
  }
  return read_fields(choice.options, choice.command->fields, Spelling::kFlag).and_then([&] {
    return choice.command->run({context, choice.json});
  });
}

}  // namespace

int run_program(const Command& program, JobContext context, int argc, const char* const* argv) {
  std::set_new_handler(exit_out_of_memory);
#ifdef _WIN32
  const Utf8Console console;
  argc = static_cast<int>(console.arguments().size());
  argv = console.arguments().data();
#endif
#ifdef SIGXFSZ
  // Past a limit on file size, let the write fail and clean up after itself.
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
#endif
  UninterruptedFiles files(*context.files);
  context.files = &files;
  context.note = print_note;
  try {
    Result<void> done = select_simd_from_environment().and_then(
        [&] { return parse_and_run(program, context, argc, argv); });
    if (done && std::fflush(stdout) != 0)
      done = failure(ErrorCode::kIo, "cannot write to standard output");
    if (done) return EXIT_SUCCESS;
    print_error(respell(done.error().message(), Spelling::kFlag));
    return done.error().code() == ErrorCode::kInvalidArgument ? kExitBadUsage : kExitBadInput;
  } catch (const std::exception& error) {
    print_error(error.what());
    return kExitBadInput;
  }
}

}  // namespace tarsus::cli
