#pragma once

#include <algorithm>
#include <functional>
#include <limits>
#include <span>
#include <vector>

#include "tarsus/play/character.hpp"

// Judges feet from joint positions alone, knowing nothing of the planter or of stored contacts.

namespace footprints {

using tarsus::Vec3d;

inline constexpr double kRate = 60;
inline constexpr double kContactHeight = 0.03;
inline constexpr double kContactSpeed = 0.2;

/// One joint through a run, in the world.
using Trail = std::vector<Vec3d>;

/// Whether a source foot is within 3 cm of its floor and slower than 0.2 m/s. Its floor is the
/// least height that it has at such a speed, since an ankle never reaches the ground.
inline std::vector<bool> find_contacts(const Trail& trail, double rate) {
  std::vector<bool> down(trail.size());
  double floor = std::numeric_limits<double>::max();
  for (std::size_t i = 1; i + 1 < trail.size(); ++i) {
    down[i] = length(trail[i + 1] - trail[i - 1]) * rate / 2 < kContactSpeed;
    // A foot that bounces is in the same place a frame before and a frame after.
    down[i] = down[i] && length(trail[i + 1] - trail[i]) * rate < 3 * kContactSpeed;
    if (down[i]) floor = std::min(floor, trail[i].y);
  }
  for (std::size_t i = 0; i < trail.size(); ++i)
    down[i] = down[i] && trail[i].y < floor + kContactHeight;
  return down;
}

/// For each contact of two frames or more, the farthest that the joint gets from where it began.
inline std::vector<double> slides(const Trail& trail, const std::vector<bool>& down) {
  std::vector<double> all;
  for (std::size_t i = 1, first = 0; i < trail.size(); ++i) {
    if (!down[i - 1]) first = i;
    if (!down[i] || first == i) continue;
    if (first + 1 == i) all.push_back(0);
    all.back() = std::max(all.back(), length(trail[i] - trail[first]));
  }
  return all;
}

/// The largest change of a joint's movement from one frame to the next, in metres.
inline double sharpest(const Trail& trail, std::size_t first, std::size_t last) {
  double most = 0;
  for (std::size_t i = std::max<std::size_t>(first, 1); i <= last && i + 1 < trail.size(); ++i) {
    most = std::max(most, length(trail[i + 1] - trail[i] * 2 + trail[i - 1]));
  }
  return most;
}

/// The same over the frames around each edge of a contact.
inline double sharpest_at_edges(const Trail& trail, const std::vector<bool>& down) {
  constexpr std::size_t kAround = 4;
  double most = 0;
  for (std::size_t i = kAround; i < trail.size(); ++i) {
    if (down[i] != down[i - 1]) most = std::max(most, sharpest(trail, i - kAround, i + kAround));
  }
  return most;
}

/// Plays for `seconds` and returns every joint's trail. `steer` sets the parameters at each time.
inline std::vector<Trail> walk(const tarsus::Graph& graph, double seconds,
                               tarsus::GroundQuery ground,
                               const std::function<void(tarsus::Character&, double)>& steer) {
  tarsus::Character character(graph);
  std::vector<Trail> trails(graph.skeleton().joint_count());
  for (int frame = 0; frame < seconds * kRate; ++frame) {
    steer(character, frame / kRate);
    character.update(1 / kRate, ground);
    for (std::size_t joint = 0; joint < trails.size(); ++joint) {
      trails[joint].push_back(transform_point(to_transform(character.root()),
                                              cast<double>(character.matrices()[joint].column(3))));
    }
  }
  return trails;
}

}  // namespace footprints
