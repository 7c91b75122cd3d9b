#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <span>
#include <utility>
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

/// The joints of each foot, from the ankle down.
using Feet = std::vector<std::vector<int>>;

inline double level_length(Vec3d v) { return length(v * Vec3d{1, 0, 1}); }

/// A character's root and joints through some updates.
struct Run {
  Trail root;
  std::vector<Trail> joints;

  [[nodiscard]] double way() const {
    double sum = 0;
    for (std::size_t i = 1; i < root.size(); ++i) sum += level_length(root[i] - root[i - 1]);
    return sum;
  }

  [[nodiscard]] double lowest(int joint) const {
    return std::ranges::min(joints[joint], {}, &Vec3d::y).y;
  }

  /// The level movement of each foot's slowest joint while any of its joints is within 1 cm of its
  /// lowest, summed, as a fraction of the way.
  [[nodiscard]] double skate(const Feet& feet) const {
    double sum = 0;
    for (const std::vector<int>& foot : feet) {
      std::vector<bool> is_low(root.size());
      std::vector<double> slowest(root.size(), std::numeric_limits<double>::max());
      for (const int joint : foot) {
        const double floor = lowest(joint);
        for (std::size_t i = 1; i < root.size(); ++i) {
          is_low[i] = is_low[i] || joints[joint][i].y < floor + 0.01;
          slowest[i] = std::min(slowest[i], level_length(joints[joint][i] - joints[joint][i - 1]));
        }
      }
      for (std::size_t i = 1; i < root.size(); ++i) sum += is_low[i] ? slowest[i] : 0;
    }
    return sum / way();
  }

  /// The largest second difference of any joint's position.
  [[nodiscard]] double jolt() const {
    double most = 0;
    for (const Trail& trail : joints) most = std::max(most, sharpest(trail, 0, trail.size()));
    return most;
  }

  /// How far any joint ever is from where it is in another run.
  [[nodiscard]] double farthest_from(const Run& other) const {
    double most = 0;
    for (std::size_t joint = 0; joint < joints.size(); ++joint) {
      for (std::size_t i = 0; i < root.size(); ++i)
        most = std::max(most, length(joints[joint][i] - other.joints[joint][i]));
    }
    return most;
  }

  /// For each footfall in turn, on which tread of this depth along z the middle of the foot is.
  [[nodiscard]] std::vector<int> treads(const Feet& feet, double depth) const {
    std::vector<int> all;
    for (std::size_t i = 3; i < root.size(); ++i) {
      for (const std::vector<int>& foot : feet) {
        const Trail& ball = joints[foot.back()];
        const auto is_still = [&](std::size_t at) {
          return level_length(ball[at] - ball[at - 1]) < 1e-3;
        };
        if (is_still(i) && !is_still(i - 1) && !is_still(i - 2))
          all.push_back(
              static_cast<int>(std::floor((ball[i].z + joints[foot[0]][i].z) / 2 / depth)));
      }
    }
    return all;
  }
};

using Steer = std::function<void(tarsus::Character&, double)>;

/// Goes on for `seconds`. `steer` is given the time at the end of each update, before it.
inline Run record(tarsus::Character& character, double seconds, const Steer& steer = {},
                  tarsus::GroundQuery ground = {}, double rate = kRate) {
  Run run{{}, std::vector<Trail>(character.matrices().size())};
  for (int frame = 1; frame < seconds * rate + 0.5; ++frame) {
    if (steer) steer(character, frame / rate);
    character.update(1 / rate, ground);
    run.root.push_back(character.root().position);
    const tarsus::Transformd to_world = to_transform(character.root());
    for (std::size_t joint = 0; joint < run.joints.size(); ++joint)
      run.joints[joint].push_back(
          transform_point(to_world, cast<double>(character.matrices()[joint].column(3))));
  }
  return run;
}

/// Sets "speed" from half a second to 3.5 s.
inline Steer start_and_stop(double speed) {
  return [speed](tarsus::Character& character, double time) {
    character.set("speed", time > 0.5 && time < 3.5 ? static_cast<float>(speed) : 0);
  };
}

/// A throw upwards at 4.5 m/s after half a second, which also sets "grounded".
inline void jump(tarsus::Character& character, double time) {
  const double aloft = std::max(time - 0.5, 0.0);
  const double height = std::max(4.5 * aloft - 9.81 / 2 * aloft * aloft, 0.0);
  character.set("grounded", height == 0 ? 1 : 0);
  static_cast<void>(character.move_to({{0, height, 0}}));
}

/// Soles that reach 5 cm behind the ankle and 6 cm past the ball, times `size`, at the height of
/// the floor as the character stands now.
class Soles {
 public:
  Soles(const tarsus::Character& character, const Feet& feet, double size) {
    for (const std::vector<int>& foot : feet) {
      const auto frame = [&](int joint) { return cast<double>(character.matrices()[joint]); };
      const Vec3d ankle = frame(foot[0]).column(3) * Vec3d{1, 0, 1};
      const Vec3d ball = frame(foot.back()).column(3) * Vec3d{1, 0, 1};
      const Vec3d ahead = normalized(ball - ankle) * size;
      // A capture's feet may hover over the floor.
      const Vec3d up{0, std::max(frame(foot.back()).column(3).y - 0.04, 0.0), 0};
      for (const auto& [joint, point] :
           {std::pair{foot[0], ankle - ahead * 0.05}, {foot.back(), ball + ahead * 0.06}}) {
        points_.emplace_back(joint,
                             transform_point(affine_inverse(frame(joint)).value(), point + up));
        points_.emplace_back(joint, Vec3d{});
      }
    }
  }

  /// How far the ankles, balls, heels and tips are below the ground, at most.
  [[nodiscard]] double depth(const tarsus::Character& character, tarsus::GroundQuery ground) const {
    double most = 0;
    for (const auto& [joint, local] : points_) {
      const Vec3d point =
          transform_point(to_transform(character.root()),
                          transform_point(cast<double>(character.matrices()[joint]), local));
      most = std::max(most, ground(point)->height - point.y);
    }
    return most;
  }

 private:
  std::vector<std::pair<int, Vec3d>> points_;
};

}  // namespace footprints
