#pragma once

#include <cstddef>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tarsus/fields/value.hpp"

namespace tarsus::cli {

/// The text with each byte that could steer a terminal, or that is not UTF-8, written as \xNN.
[[nodiscard]] std::string printable(std::string_view text);

/// A line on standard error. The text may come from a file, and marked names become flags.
void print_note(std::string_view text);
/// The same, or a line for each fault if the text lists several.
void print_error(std::string_view text);

/// One line on standard output.
void print_json(const Value& value);

/// For such a line.
[[nodiscard]] Value notes_value(std::span<const std::string> notes);

/// "1 clip", "2 clips".
[[nodiscard]] std::string counted(std::size_t count, std::string_view noun);

/// "1,234,567".
[[nodiscard]] std::string grouped(std::size_t number);

using Row = std::vector<std::string>;

/// Prints rows of equal length in columns: the first to the left, the others to the right.
void print_table(std::span<const Row> rows);

/// A bar on standard error, if that is a terminal, which is wiped when this ends.
class ProgressBar {
 public:
  ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar(ProgressBar&&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ProgressBar& operator=(ProgressBar&&) = delete;
  ~ProgressBar() { wipe(); }

  void wipe();

  /// Any thread may call this, with a fraction from 0 to 1.
  void show(double fraction);

 private:
  bool on_terminal_;
  std::mutex mutex_;
  int percent_shown_ = -1;
};

/// From now on Ctrl-C, Ctrl-Z, a hang-up and SIGTERM only ask to stop, so that no frame is cut in
/// two and the terminal is put back. Returns what tells whether one has come.
struct StopSignal {
  bool operator()() const;
};
[[nodiscard]] StopSignal catch_stop_signals();

/// Text on standard error, under which a terminal shows one line that changes.
class StatusLine {
 public:
  StatusLine();
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;
  ~StatusLine() { show(""); }

  void say(std::string_view lines);
  /// Skipped if the terminal is not ready for it: the servos must not wait for a slow connection.
  void show(const std::string& line);

 private:
  bool on_terminal_;
  std::string shown_;
};

}  // namespace tarsus::cli
