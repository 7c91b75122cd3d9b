// The only file that includes CLI11, which is slow to compile.

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <initializer_list>
#include <string_view>
#include <system_error>
#include <utility>

#include "commands.hpp"
#include "tarsus/core/units.hpp"

namespace tarsus::cli {
namespace {

constexpr const char* kExamples = R"(Examples:
  tarsus inspect fox.glb
  tarsus compress fox.glb -o fox.tarsus --error 0.1mm
  tarsus pose fox.tarsus --clip Walk --time 0.25
  tarsus bench fox.tarsus

'tarsus COMMAND --help' lists a command's options.
Exit codes: 0 done, 1 bad input or no solution, 2 bad usage.)";

constexpr const char* kInspectExamples = R"(Examples:
  tarsus inspect fox.glb
  tarsus inspect walk.bvh --unit cm --json)";

constexpr const char* kCompressExamples = R"(Examples:
  tarsus compress fox.glb -o fox.tarsus
  tarsus compress takes/ --unit cm --error 1mm -o takes.tarsus
  tarsus compress walk.glb run.glb --rig hero.glb --trim-start -o hero.tarsus)";

constexpr const char* kPoseExamples = R"(Examples:
  tarsus pose fox.glb --clip Walk --time 0,0.25,0.5
  tarsus pose fox.tarsus --clip Walk --all-frames --json)";

constexpr const char* kBenchExamples = R"(Examples:
  tarsus bench fox.tarsus
  tarsus bench fox.tarsus --workload seek --poses 100000 --json
  TARSUS_SIMD=SSE4 tarsus bench fox.tarsus --workload crowd,cold)";

template <class Number>
Result<Number> parse_number(std::string_view text, const char* kind) {
  Number number{};
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  if (error == std::errc() && stop == end && std::isfinite(static_cast<double>(number))) {
    return number;
  }
  return failure(ErrorCode::kInvalidArgument, "'" + std::string(text) + "' is not " + kind);
}

std::string_view trimmed(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  return text;
}

struct Suffix {
  std::string_view text;
  double divisor;
};

/// A number, with or without spaces and one of the suffixes.
Result<double> parse_quantity(std::string_view text, std::initializer_list<Suffix> suffixes,
                              const char* kind) {
  const std::string_view bare = trimmed(text);
  for (const auto& [suffix, divisor] : suffixes) {
    if (!bare.ends_with(suffix)) continue;
    const auto number =
        parse_number<double>(trimmed(bare.substr(0, bare.size() - suffix.size())), kind);
    if (number) return *number / divisor;
  }
  return parse_number<double>(bare, kind);
}

template <class Number>
Result<Number> above_zero(Result<Number> number) {
  if (number && *number <= 0) return failure(ErrorCode::kInvalidArgument, "must be more than 0");
  return number;
}

Result<double> length(std::string_view text) { return above_zero(parse_length(text)); }

Result<double> amount(std::string_view text) {
  return above_zero(parse_number<double>(text, "a number"));
}

Result<std::size_t> count(std::string_view text) {
  return above_zero(parse_number<std::size_t>(text, "a whole number"));
}

Result<std::string> verbatim(std::string_view text) { return std::string(text); }

Result<std::string> file_name(std::string_view text) {
  if (text.empty()) return failure(ErrorCode::kInvalidArgument, "the file name is empty");
  return std::string(text);
}

Result<Effort> effort(std::string_view text) {
  if (text == "fast") return Effort::kFast;
  if (text == "default") return Effort::kDefault;
  return failure(ErrorCode::kInvalidArgument, "must be fast or default");
}

Result<double> seconds(std::string_view text) {
  return parse_quantity(text, {{"s", 1}, {"ms", 1000}}, "a time, such as 0.25, 0.25s or 250ms");
}

Result<double> hertz(std::string_view text) {
  return above_zero(
      parse_quantity(text, {{"Hz", 1}, {"fps", 1}}, "a rate, such as 30, 30Hz or 30fps"));
}

Result<NamedWorkload> workload(std::string_view text) {
  using enum Workload;
  constexpr std::array<std::pair<std::string_view, Workload>, 5> kNames = {{{"forward", kForward},
                                                                            {"seek", kSeek},
                                                                            {"crowd", kCrowd},
                                                                            {"frame", kFrame},
                                                                            {"cold", kCold}}};
  for (const auto& [name, named] : kNames) {
    if (name == text) return NamedWorkload{std::string(name), named};
  }
  return failure(ErrorCode::kInvalidArgument, "must be forward, seek, crowd, frame or cold");
}

template <class Value>
Value value_or_throw(Result<Value> parsed, const std::string& option) {
  if (!parsed) throw CLI::ValidationError(option, parsed.error().message());
  return std::move(*parsed);
}

/// Adds "`name` `value_name`", whose text `parse` turns into `target`.
template <class Target, class Parse>
CLI::Option* add(CLI::App& app, const std::string& name, const char* value_name, Target& target,
                 Parse parse, const char* help) {
  const auto store = [&target, parse, name](const std::string& text) {
    target = value_or_throw(parse(text), name);
  };
  return app.add_option_function<std::string>(name, store, help)->type_name(value_name);
}

/// The same for values that commas or repeats of the option separate.
template <class Value, class Parse>
CLI::Option* add_list(CLI::App& app, const std::string& name, const char* value_name,
                      std::vector<Value>& target, Parse parse, const char* help) {
  const auto store = [&target, parse, name](const CLI::results_t& texts) {
    target.clear();
    for (const std::string& text : texts) target.push_back(value_or_throw(parse(text), name));
    return true;
  };
  return app.add_option(name, store, help)->type_name(value_name)->delimiter(',')->take_all();
}

template <class Specific>
CLI::App& add_command(CLI::App& app, const char* name, const char* help, const char* examples,
                      Specific& specific, Command& chosen) {
  CLI::App& command = *app.add_subcommand(name, help);
  command.footer(examples);
  command.add_flag("--json", specific.json, "Print one JSON value instead of text");
  command.callback([&] { chosen = specific; });
  return command;
}

void add_source_options(CLI::App& app, ReadOptions& read, std::optional<double>& rate) {
  add(app, "--unit", "LENGTH", read.unit, length,
      "A source's unit: metres for each, or cm, in, m (default: glTF 1, BVH a guess)");
  add(app, "--rate", "HZ", rate, hertz,
      "A source's frames a second (default: the rate that its keys lie on)");
}

void describe(CLI::App& app, InspectCommand& command) {
  app.add_option("FILE", command.file, "A .gltf, .glb, .bvh or .tarsus file")
      ->required()
      ->type_name("");
  add_source_options(app, command.read, command.rate);
}

void describe(CLI::App& app, CompressCommand& command) {
  CompressJob& job = command.job;
  app.add_option("FILE", job.inputs, "Files, and folders of .gltf, .glb and .bvh files")
      ->required()
      ->type_name("");
  add(app, "-o,--output", "FILE", job.output, file_name, "The .tarsus file to write")->required();
  add(app, "--error", "LENGTH", job.compress.error, length,
      "How far any point may be off at any frame (default: 0.1mm)");
  add(app, "--shell", "LENGTH", job.compress.shell, length,
      "How far from its joint a point is (default: 3cm, or the skin's reach)");
  add(app, "--track-error", "NUMBER", job.compress.track_error, amount,
      "How far a float track may be off (default: 0.001)");
  add(app, "--rig", "FILE", job.gather.rig, file_name,
      "The file that gives the rig (default: the first with a skin, else the first)");
  add_source_options(app, job.gather.read, job.compress.rate);
  app.add_flag("--trim-start", job.gather.trim_start,
               "Remove the still time before a clip's first key");
  app.add_flag_callback(
      "--no-meshes", [&job] { job.compress.keep_skins = false; }, "Leave the skins out");
  add(app, "--effort", "fast|default", job.compress.effort, effort,
      "How long to search for a smaller file; the bound holds with either");
  add(app, "--threads", "N", command.threads, count,
      "The most threads to use (default: one a core)");
}

void describe(CLI::App& app, PoseCommand& command) {
  app.add_option("FILE", command.file, "A .gltf, .glb, .bvh or .tarsus file")
      ->required()
      ->type_name("");
  add(app, "--clip", "NAME", command.clip, verbatim, "The clip (default: the first)");
  CLI::Option* time = add_list(app, "--time", "T,T,...", command.times, seconds,
                               "Seconds; a time outside the clip gives its nearer end");
  CLI::Option* all =
      app.add_flag("--all-frames")->description("Every frame of the clip")->excludes(time);
  add_source_options(app, command.read, command.rate);
  app.parse_complete_callback([time, all] {
    if (time->empty() && all->empty()) throw CLI::RequiredError("--time or --all-frames");
  });
}

void describe(CLI::App& app, BenchCommand& command) {
  app.add_option("FILE", command.files, ".tarsus files")->required()->type_name("");
  for (const char* name : {"forward", "seek", "crowd", "frame"}) {
    command.workloads.push_back(*workload(name));
  }
  add_list(app, "--workload", "NAME,...", command.workloads, workload,
           "forward, seek, crowd, frame or cold (default: all but cold)");
  add(app, "--poses", "N", command.poses, count,
      "Compute exactly N poses, once (default: the best of many rounds)");
}

std::string explain(const CLI::App& app, const CLI::ParseError& error) {
  if (const std::vector<CLI::App*> given = app.get_subcommands(); !given.empty()) {
    return error.what() + (" (see 'tarsus " + given.front()->get_name() + " --help')");
  }
  const std::vector<std::string> words = app.remaining();
  return (words.empty() ? "a command is needed" : "'" + words.front() + "' is not a command") +
         "; try inspect, compress, pose, bench or --help";
}

}  // namespace

Result<Command> parse_arguments(int argc, const char* const* argv) {
  CLI::App app("Tarsus compresses skeletal animation within a verified error, and plays it.",
               "tarsus");
  app.set_version_flag("--version", "tarsus " TARSUS_VERSION, "Print the version and exit");
  app.require_subcommand(1);
  app.footer(kExamples);

  Command chosen;
  InspectCommand inspect;
  CompressCommand compress;
  PoseCommand pose;
  BenchCommand bench;
  describe(add_command(app, "inspect", "List a file's joints and clips", kInspectExamples, inspect,
                       chosen),
           inspect);
  describe(add_command(app, "compress", "Compress clips into one archive", kCompressExamples,
                       compress, chosen),
           compress);
  describe(
      add_command(app, "pose", "Print a clip's pose in model space", kPoseExamples, pose, chosen),
      pose);
  describe(add_command(app, "bench", "Time the playing of archives", kBenchExamples, bench, chosen),
           bench);

  try {
    app.parse(argc, argv);
    return chosen;
  } catch (const CLI::CallForHelp&) {
    return PrintCommand{app.help()};
  } catch (const CLI::CallForVersion& version) {
    return PrintCommand{std::string(version.what()) + "\n"};
  } catch (const CLI::ParseError& error) {
    return failure(ErrorCode::kInvalidArgument, explain(app, error));
  }
}

}  // namespace tarsus::cli
