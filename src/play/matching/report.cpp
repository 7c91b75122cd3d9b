#include "play/matching/report.hpp"

#include <algorithm>
#include <cmath>

#include "play/matching/query.hpp"
#include "play/number_text.hpp"

// What motion matching can say of itself: why it plays a frame, and what its library lacks.

namespace tarsus::detail {
namespace {

constexpr std::size_t kCandidates = 5;
/// In the graph's sizes a second: what stands, and the slowest that is asked to walk.
constexpr double kStanding = 0.1;
constexpr double kStrolling = 0.8;
/// How much faster than a take can be made to go the next slower one, and still leave no gap.
constexpr double kWidestGap = 2.6;

MatchCandidate explained(const State& state, const MatchQuery& query, MatchedFrame frame) {
  const MotionLibrary& library = *state.library;
  const Leaf& leaf = state.takes[library.take_of(frame)].node.leaves[0];
  MatchCandidate candidate{.clip = std::string(leaf.range.clip.source().name()),
                           .time = leaf.range.begin + library.seconds_of(frame),
                           .mirrored = frame.is_mirrored};
  const QuantizedFeatures own = library.features_of(frame);
  const double unit = library.features.unit_cost;
  for (std::size_t i = 0; i < library.features.width(); ++i) {
    double* kind = i < kFacingAt ? &candidate.path
                   : i < kHipsAt ? &candidate.facing
                                 : &candidate.hips;
    if (i >= kJointsAt) kind = (i - kJointsAt) % 6 < 3 ? &candidate.position : &candidate.velocity;
    const double apart = own[i] - query.features[i];
    *kind += apart * apart / unit;
  }
  candidate.oddness = query.oddness(library, frame.row) / unit;
  candidate.tags = query.penalty(library, frame.row) / unit - candidate.oddness;
  candidate.cost = candidate.path + candidate.facing + candidate.hips + candidate.position +
                   candidate.velocity + candidate.tags + candidate.oddness;
  return candidate;
}

/// A frame's way, as its features have it: to its left, and ahead.
struct Way {
  Vec3d soon;
  /// From the second point to the third.
  Vec3d later;
  double turn;
  std::uint32_t row;
};

std::vector<Way> ways_of(const MotionLibrary& library, std::span<const float> rows) {
  std::vector<Way> ways;
  for (std::uint32_t row = 0; row < library.clips.size(); ++row) {
    const auto& [first_row, open_rows] = library.entries[library.clips[row]];
    for (std::size_t side = 0; side < library.sides() && row - first_row < open_rows; ++side) {
      const auto pair = [&](std::size_t at) {
        at += row * library.features.width();
        return Vec3d{side == 0 ? rows[at] : -rows[at], 0, rows[at + 1]};
      };
      ways.push_back({pair(kPathAt) / kPathStep,
                      (pair(kPathAt + 4) - pair(kPathAt + 2)) / kPathStep,
                      atan2(pair(kFacingAt + 4).x, pair(kFacingAt + 4).z), row});
    }
  }
  return ways;
}

bool is_steady(const Way& way, double size) {
  const double speed = length(way.soon);
  return speed > 2 * kStanding * size && length(way.later - way.soon) < speed / 3 &&
         std::abs(way.turn) < 0.5;
}

/// The speeds at which the library goes steadily one way, in order.
std::vector<double> speeds_along(std::span<const Way> ways, Vec3d direction, double least_cosine,
                                 double size) {
  std::vector<double> speeds;
  for (const Way& way : ways) {
    if (is_steady(way, size) && dot(way.soon, direction) > least_cosine * length(way.soon))
      speeds.push_back(length(way.soon));
  }
  std::ranges::sort(speeds);
  return speeds;
}

/// Requires that the ways have the same tags.
void add_gaits(std::span<const Way> ways, double size, MotionLibrary& library) {
  for (std::size_t i = 0; i < kBearings; ++i) {
    const std::vector<double> all = speeds_along(
        ways, turned({0, 0, 1}, 2 * kPi * static_cast<double>(i) / kBearings), 0.95, size);
    // A speed that is only passed through is in few frames. Each that is kept stands for a band.
    constexpr double kBand = 1.12;
    const std::size_t enough =
        std::min(static_cast<std::size_t>(library.rate * 1.5), all.size() / 16 + 4);
    for (auto first = all.begin(); first != all.end();) {
      const auto count = std::upper_bound(first, all.end(), *first * kBand) - first;
      const bool is_kept = static_cast<std::size_t>(count) >= enough;
      if (is_kept) library.gaits[i].push_back({first[count / 2], ways[0].row});
      first += is_kept ? count : 1;
    }
  }
}

}  // namespace

void find_gaits(std::span<const float> rows, double size, MotionLibrary& library) {
  std::vector<Way> ways = ways_of(library, rows);
  library.stops = std::ranges::any_of(ways, [&](const Way& way) {
    return library.oddness[way.row] <= 3 * kOddnessSteps &&
           length(way.soon) > 4 * kStanding * size && length(way.later) < kStanding * size;
  });
  std::erase_if(ways, [&](const Way& way) {
    const bool sways = length(way.soon) < 3 * kStanding * size;
    return sways || library.oddness[way.row] > 6 * kOddnessSteps ||
           length(way.later - way.soon) > length(way.soon) / 6;
  });
  for (Way& way : ways) {
    // A search would rather play slower frames than these, so their speed cannot be counted on.
    if (library.oddness[way.row] <= 3 * kOddnessSteps) continue;
    way.soon /= 1.5;
    way.later /= 1.5;
  }
  const auto tags_of = [&](const Way& way) {
    return library.tags.empty() ? 0 : library.tags[way.row];
  };
  for (auto first = ways.begin(); first != ways.end();) {
    const auto end = std::partition(first, ways.end(), [&, tags = tags_of(*first)](const Way& way) {
      return tags_of(way) == tags;
    });
    add_gaits({first, end}, size, library);
    first = end;
  }
}

std::vector<std::string> find_gaps(const GraphData& graph, const MotionLibrary& library,
                                   std::span<const float> rows, std::span<const std::string> only,
                                   std::vector<std::string>& needed) {
  const std::vector<Way> ways = ways_of(library, rows);
  std::vector<std::string> gaps;
  const auto add = [&](const std::string& gap, bool is_needed) {
    gaps.push_back(gap);
    if (is_needed) needed.push_back(gap);
  };
  const auto lacks = [&](auto test) { return std::ranges::none_of(ways, test); };
  const auto stands = [&](Vec3d velocity) { return length(velocity) < kStanding * graph.size; };
  const auto goes = [&](Vec3d velocity) { return length(velocity) > 4 * kStanding * graph.size; };
  const bool has_facing = !library.facing.empty();
  const auto rests = [&](const Way& way) { return stands(way.soon) && stands(way.later); };
  if (!library.stands) add("standing", true);
  for (std::size_t bit = 0; bit < only.size(); ++bit) {
    const auto is_tagged = [&](const Way& way) { return (library.tags[way.row] >> bit & 1) != 0; };
    if (lacks([&](const Way& way) { return is_tagged(way) && rests(way); }))
      add("standing while '" + only[bit] + "' is set", true);
  }
  if (lacks([&](const Way& way) { return stands(way.soon) && goes(way.later); }))
    add("starting", false);
  if (!library.stops) add("stopping", false);
  for (const auto& [name, sign] : {std::pair{"left", 1.0}, {"right", -1.0}}) {
    if (lacks([&, way_round = sign](const Way& way) { return way_round * way.turn > 0.7; }))
      add(std::string("turning ") + name, false);
  }
  if (lacks([&](const Way& way) {
        return stands(way.soon) && stands(way.later) && std::abs(way.turn) > 0.7;
      }))
    add("turning on the spot", false);

  for (const auto& [name, direction] : {std::pair{"forwards", Vec3d{0, 0, 1}},
                                        {"backwards", {0, 0, -1}},
                                        {"to the left", {1, 0, 0}},
                                        {"to the right", {-1, 0, 0}}}) {
    const std::string going = std::string("going ") + name;
    const bool is_needed = has_facing || direction.z > 0;
    const std::vector<double> speeds = speeds_along(ways, direction, 0.85, graph.size);
    if (speeds.empty()) {
      add(going, is_needed);
      continue;
    }
    const auto speed = [](double value) {
      return number_text(std::round(value * 100) / 100) + " m/s";
    };
    if (speeds.front() > 2 * kStrolling * graph.size)
      add(going + " slower than " + speed(speeds.front()),
          is_needed && speeds.front() > 3 * kStrolling * graph.size);
    for (std::size_t i = 1; i < speeds.size(); ++i) {
      if (speeds[i] > kWidestGap * speeds[i - 1])
        add(going + " between " + speed(speeds[i - 1]) + " and " + speed(speeds[i]), is_needed);
    }
    // A speed that is reached for a moment cannot be kept up.
    const auto moment = static_cast<std::size_t>(library.rate / 2);
    add(going + " faster than " +
            speed(speeds[speeds.size() - 1 - std::min(moment, speeds.size() / 2)]),
        false);
  }
  return gaps;
}

void explain_matching(const GraphData& graph, const GraphState& state, Explanation& why) {
  const State& current = graph.layers[0].states[active_states(state, 0).back().state];
  if (!current.library) return;
  why.no_motion_for = current.library->gaps;
  const MatchQuery query = query_of(graph, state);
  std::vector<MatchedFrame> found;
  if (query.current) found.push_back(*query.current);
  while (found.size() < kCandidates) {
    const Match next = best_match(*current.library, query, found, kNoCost);
    if (next.cost == kNoCost) break;
    found.push_back(next.frame);
  }
  for (const MatchedFrame frame : found) why.candidates.push_back(explained(current, query, frame));
}

}  // namespace tarsus::detail
