#pragma once

#include <optional>

#include "play/matching/library.hpp"

namespace tarsus::detail {

/// What a search is for.
struct MatchQuery {
  /// In the root's frame.
  Trajectory wanted;
  /// The same, at the speed of the library's nearest gait, which is then played faster or slower.
  Trajectory sought;
  QuantizedFeatures features{};
  /// Empty before the first search.
  std::optional<MatchedFrame> current;
  /// The bits of the tags that restrict it, and those of them that are asked for.
  std::uint8_t restricted = 0;
  std::uint8_t required = 0;
  /// Those, and the ones that are favoured.
  std::uint8_t asked = 0;
  /// For each tag, what a frame without it costs.
  std::array<std::uint32_t, kMaxTags> penalties{};

  /// Whether the pose counts for so little that the path decides.
  bool is_urgent = false;

  /// Nothing for a frame with a tag that is asked for.
  [[nodiscard]] std::uint32_t oddness(const MotionLibrary& library,
                                      std::uint32_t row) const noexcept;
  /// Its oddness and the tags that it lacks; kNoCost for a row that the tags leave out.
  [[nodiscard]] std::uint32_t penalty(const MotionLibrary& library,
                                      std::uint32_t row) const noexcept;
};

/// Requires that the first layer's current state is one of motion matching.
[[nodiscard]] MatchQuery query_of(const GraphData& graph, const GraphState& state) noexcept;

struct Match {
  MatchedFrame frame;
  std::uint32_t cost = kNoCost;
};

/// The best frame that costs less than `bound`, can be jumped to, and is not within half a second
/// of one of `others`. Its cost is kNoCost if there is none.
[[nodiscard]] Match best_match(const MotionLibrary& library, const MatchQuery& query,
                               std::span<const MatchedFrame> others, std::uint32_t bound) noexcept;

/// After an update's transitions: predicts the path and, when it is time, searches and jumps.
void match_motion(const GraphData& graph, double seconds, GraphState& state) noexcept;

/// The first layer's step, turned toward the wanted path, or kept near to where it stands.
[[nodiscard]] Placement steered(const Placement& step, double seconds, double size,
                                GraphState& state) noexcept;

[[nodiscard]] bool is_sane(const Matching& matching) noexcept;

}  // namespace tarsus::detail
