#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tarsus/anim/marks.hpp"
#include "tarsus/core/files.hpp"
#include "tarsus/core/parallel.hpp"
#include "tarsus/fields/fields.hpp"
#include "tarsus/formats/source.hpp"

// A job is a struct of options, a report, `fields_of` for each, and `run(job, context)`. It knows
// no disk, flag or terminal.

namespace tarsus {

/// Told each thing that the user should know, in a fixed order, on the calling thread.
using NoteSink = std::function<void(const std::string&)>;

/// The formats that a product links. Archives need no row.
using FormatTable = std::span<const Format* const>;

/// What a product gives its jobs to work with.
struct JobContext {
  Files* files = nullptr;
  FormatTable formats;
  NoteSink note = [](const std::string& /*text*/) {};
  /// Told the fraction of a compression that is done, on any of the threads that do it. May be
  /// empty.
  std::function<void(double)> on_progress;
  /// Gives a way to run on at most so many threads, or by default on all.
  std::function<ParallelFor(std::optional<std::size_t>)> parallel_for =
      [](std::optional<std::size_t> /*threads*/) { return ParallelFor(); };

  /// The same, which also appends each note to `notes`.
  [[nodiscard]] JobContext keeping(std::vector<std::string>& notes) const;
  /// The same, on other files.
  [[nodiscard]] JobContext on(Files& other) const;
};

// Fields that many jobs have.
[[nodiscard]] Field threads_field(std::optional<std::size_t>& threads);
[[nodiscard]] Field notes_field(std::vector<std::string>& notes);
[[nodiscard]] Fields fields_of(Event& event);
[[nodiscard]] Fields fields_of(Placement& placement);

}  // namespace tarsus
