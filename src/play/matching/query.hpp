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
  bool is_resting = false;
  double oddness_weight = 1;

  /// Nothing for a frame with a tag that is asked for.
  [[nodiscard]] std::uint32_t oddness(const MotionLibrary& library,
                                      std::uint32_t row) const noexcept;
  /// Its oddness and the tags that it lacks; kNoCost for a row that the tags leave out.
  [[nodiscard]] std::uint32_t penalty(const MotionLibrary& library,
                                      std::uint32_t row) const noexcept;
};

/// That of the first layer's current state, or null.
[[nodiscard]] const MotionLibrary* library_of(const GraphData& graph, const GraphState& state);

[[nodiscard]] MatchedFrame frame_of(const GraphData& graph, const MotionLibrary& library,
                                    const ActiveState& active);

/// Requires that the first layer's current state is one of motion matching.
[[nodiscard]] MatchQuery query_of(const GraphData& graph, const GraphState& state) noexcept;

/// The same query, for a character that already faces the wanted way.
[[nodiscard]] MatchQuery after_turning(const MotionLibrary& library, MatchQuery query, double turn);

/// An urgent query, for a character that already goes as it is asked to.
[[nodiscard]] MatchQuery under_way(const GraphData& graph, const MotionLibrary& library,
                                   MatchQuery query, Vec3d wanted, const GraphState& state);

[[nodiscard]] std::uint32_t cost_of_current(const MotionLibrary& library, const MatchQuery& query,
                                            MatchedFrame frame);

struct Match {
  MatchedFrame frame;
  std::uint32_t cost = kNoCost;
};

/// The best frame that costs less than `bound`, can be jumped to, and is not within half a second
/// of one of `others`. Its cost is kNoCost if there is none.
[[nodiscard]] Match best_match(const MotionLibrary& library, const MatchQuery& query,
                               std::span<const MatchedFrame> others, std::uint32_t bound) noexcept;

}  // namespace tarsus::detail
