#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "play/matching/feature_index.hpp"
#include "play/matching/features.hpp"

namespace tarsus::detail {

static_assert(kMaxFeatures <= kWidestRow);

inline constexpr std::size_t kMaxTags = 8;
inline constexpr std::uint32_t kOddnessSteps = 16;
inline constexpr std::size_t kBearings = 16;

/// A frame of a take. A mirror image has the row of its clip.
struct MatchedFrame {
  std::uint32_t row = 0;
  bool is_mirrored = false;
};

/// All that a state of motion matching searches.
struct MotionLibrary {
  struct Entry {
    std::uint32_t first_row = 0;
    /// Of its rows, how many are far enough from its end to be jumped to.
    std::uint32_t open_rows = 0;
  };

  /// A speed that is kept up, and a row with the tags of the frames that do so.
  struct Gait {
    double speed = 0;
    std::uint32_t row = 0;
  };

  FeatureSet features;
  FeatureIndex index;
  /// For each clip.
  std::vector<Entry> entries;
  /// For each row, its clip.
  std::vector<std::uint16_t> clips;
  /// For each row, a bit for each of `only` and then of `favour`. Empty without those.
  std::vector<std::uint8_t> tags;
  /// For each row, the cost of being unlike plain travelling or standing, in kOddnessSteps.
  std::vector<std::uint8_t> oddness;
  /// For each bearing to the left of its front, the gaits that go that way.
  std::array<std::vector<Gait>, kBearings> gaits;
  /// For each row, whether it is of a stand that may be played at rest.
  std::vector<bool> is_idle;
  /// Whether it can stand for long. If not, a character at rest holds one frame.
  bool stands = false;
  /// Whether it has takes that come to a stand, which a pack of loops has not.
  bool stops = false;
  /// Parameters, as in GraphMatch.
  std::vector<int> velocity;
  std::vector<int> facing;
  std::vector<int> path;
  std::vector<int> only;
  std::vector<int> favour;
  double response = 0;
  double interval = 0;
  double seconds = 0;
  double rate = 0;
  /// The commands that it has no motion for.
  std::vector<std::string> gaps;

  /// Takes for each clip.
  [[nodiscard]] std::size_t sides() const noexcept { return features.partners.empty() ? 1 : 2; }

  [[nodiscard]] std::size_t take_of(MatchedFrame frame) const noexcept {
    return clips[frame.row] * sides() + (frame.is_mirrored ? 1 : 0);
  }
  /// From the start of its take.
  [[nodiscard]] double seconds_of(MatchedFrame frame) const noexcept {
    return (frame.row - entries[clips[frame.row]].first_row) / rate;
  }
  [[nodiscard]] QuantizedFeatures features_of(MatchedFrame frame) const noexcept {
    QuantizedFeatures row{};
    index.read_row(frame.row, row);
    return frame.is_mirrored ? features.mirrored(row) : row;
  }
};

/// How long before its end a clip must be left, so that it still moves while it fades out.
[[nodiscard]] inline double end_margin(double fade_seconds) noexcept { return fade_seconds / 2; }

/// Sets `gaits` and `stops`, from the features before quantizing.
void find_gaits(std::span<const float> rows, double size, MotionLibrary& library);

/// For MotionLibrary::gaps, from the features before quantizing. `needed` becomes those that the
/// state's parameters can ask for.
[[nodiscard]] std::vector<std::string> find_gaps(const GraphData& graph,
                                                 const MotionLibrary& library,
                                                 std::span<const float> rows,
                                                 std::span<const std::string> only,
                                                 std::vector<std::string>& needed);

}  // namespace tarsus::detail
