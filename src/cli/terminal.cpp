#include "terminal.hpp"
#include <fmt/format.h>
#include <algorithm>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <utility>
#include "tarsus/core/text.hpp"
#include "tarsus/fields/fields.hpp"
#include "tarsus/text/json.hpp"

#ifdef _WIN32
#include <io.h>
#else
#include <poll.h>
#include <unistd.h>
#endif

namespace tarsus::cli {
namespace {

constexpr int kBarWidth = 40;

bool errors_go_to_terminal() {
#ifdef _WIN32
  return _isatty(_fileno(stderr)) != 0;
#else
  return isatty(STDERR_FILENO) != 0;
#endif
}

/// Unlike fmt::print, does not throw: there is nowhere left to report a failure.
void write_to_stderr(const std::string& text) {
  static_cast<void>(std::fputs(text.c_str(), stderr));
}

bool is_continuation(char byte) { return (static_cast<std::uint8_t>(byte) & 0xC0U) == 0x80; }

bool steers_terminal(std::uint32_t code) {
  const bool control = code < 0x20 || (code >= 0x7F && code < 0xA0);
  const bool reorders_text =
      (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
  return control || reorders_text;
}

/// The bytes in the text's first character, or 0 if that is malformed or unsafe to print.
std::size_t safe_length(std::string_view text) {
  const auto [code, bytes] = detail::first_character(text);
  return steers_terminal(code) ? 0 : bytes;
}

std::size_t characters_in(std::string_view text) {
  return text.size() - static_cast<std::size_t>(std::ranges::count_if(text, is_continuation));
}

}  // namespace

std::string printable(std::string_view text) {
  std::string safe;
  while (!text.empty()) {
    const std::size_t length = safe_length(text);
    safe += length > 0 ? std::string(text.substr(0, length))
                       : fmt::format("\\x{:02x}", static_cast<std::uint8_t>(text.front()));
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return safe;
}

void print_note(std::string_view text) {
  write_to_stderr("note: " + printable(respell(text, Spelling::kFlag)) + "\n");
}

void print_json(const Value& value) { fmt::print("{}\n", json_text(value)); }

void print_error(std::string_view text) {
  for (std::size_t start = 0, end = 0; end != std::string_view::npos; start = end + 1) {
    end = text.find('\n', start);
    write_to_stderr("error: " + printable(text.substr(start, end - start)) + "\n");
  }
}

Value notes_value(std::span<const std::string> notes) {
  return Value::array(notes,
                      [](const std::string& note) { return respell(note, Spelling::kFlag); });
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(count), noun, count == 1 ? "" : "s");
}

std::string grouped(std::size_t number) {
  std::string text = std::to_string(number);
  for (std::size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, 1, ',');
  return text;
}

void print_table(std::span<const Row> rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const Row& row : rows) {
    for (std::size_t i = 0; i < widths.size(); ++i) {
      widths[i] = std::max(widths[i], characters_in(printable(row[i])));
    }
  }
  for (const Row& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < widths.size(); ++i) {
      const std::string cell = printable(row[i]);
      const std::string padding(widths[i] - characters_in(cell), ' ');
      line += i == 0 ? cell + padding : fmt::format("  {}{}", padding, cell);
    }
    fmt::print("{}\n", line.substr(0, line.find_last_not_of(' ') + 1));
  }
}

ProgressBar::ProgressBar() : on_terminal_(errors_go_to_terminal()) {}

void ProgressBar::wipe() {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(percent_shown_, -1) >= 0)
    write_to_stderr("\r" + std::string(kBarWidth + 8, ' ') + "\r");
}

void ProgressBar::show(double fraction) {
  if (!on_terminal_) return;
  const int percent = static_cast<int>(std::clamp(fraction, 0.0, 1.0) * 100);
  const std::scoped_lock lock(mutex_);
  if (percent <= percent_shown_) return;
  percent_shown_ = percent;
  const std::string filled(static_cast<std::size_t>(percent * kBarWidth / 100), '#');
  write_to_stderr(fmt::format("\r[{:<{}}] {:3}%", filled, kBarWidth, percent));
}

}  // namespace tarsus::cli

namespace tarsus::cli {
namespace {

volatile std::sig_atomic_t stop_signalled = 0;

void note_stop_signal(int /*signal*/) { stop_signalled = 1; }

#ifdef _WIN32
bool terminal_is_ready() { return false; }
#else
bool terminal_is_ready() {
  pollfd watched{STDERR_FILENO, POLLOUT, 0};
  return poll(&watched, 1, 0) > 0;
}
#endif

}  // namespace

bool StopSignal::operator()() const { return stop_signalled != 0; }

StopSignal catch_stop_signals() {
  for (const int signal : {SIGINT, SIGTERM})
    static_cast<void>(std::signal(signal, note_stop_signal));
#ifndef _WIN32
  for (const int signal : {SIGHUP, SIGQUIT, SIGTSTP, SIGPIPE}) {
    static_cast<void>(std::signal(signal, note_stop_signal));
  }
#endif
  return {};
}

StatusLine::StatusLine() : on_terminal_(errors_go_to_terminal()) {}

void StatusLine::say(std::string_view lines) {
  show("");
  for (std::size_t start = 0, end = 0; end != std::string_view::npos; start = end + 1) {
    end = lines.find('\n', start);
    const std::string line = printable(lines.substr(start, end - start)) + "\n";
    static_cast<void>(std::fputs(line.c_str(), stderr));
  }
}

void StatusLine::show(const std::string& line) {
  if (!on_terminal_ || line == shown_ || !terminal_is_ready()) return;
  shown_ = line;
  static_cast<void>(std::fputs(("\r" + printable(line) + "\x1b[K").c_str(), stderr));
}

}  // namespace tarsus::cli
