#pragma once

#include <span>
#include <string>
#include <string_view>

#include "pipeline/inspect.hpp"
#include "pipeline/workloads.hpp"
#include "tarsus/pipeline/compress_files.hpp"
#include "tarsus/pipeline/convert.hpp"

// What --json prints. The text is ASCII; bytes of a name that are not UTF-8 become U+FFFD.

namespace tarsus::cli {

struct NamedTiming {
  std::string name;
  Timing timing;

  [[nodiscard]] double ns_per_pose() const {
    return timing.seconds * 1e9 / static_cast<double>(timing.poses);
  }
  [[nodiscard]] double poses_per_second() const {
    return timing.seconds > 0 ? static_cast<double>(timing.poses) / timing.seconds : 0;
  }
};

[[nodiscard]] std::string to_json(const std::string& text);
[[nodiscard]] std::string to_json(std::span<const std::string> texts);
[[nodiscard]] std::string to_json(const Asset& asset, const Summary& summary);
[[nodiscard]] std::string to_json(const CompressJob& job, const CompressReport& report,
                                  std::span<const std::string> notes);
[[nodiscard]] std::string to_json(const ConvertReport& report, std::span<const std::string> notes);
[[nodiscard]] std::string to_json(std::string_view target, std::span<const NamedTiming> timings);

}  // namespace tarsus::cli
