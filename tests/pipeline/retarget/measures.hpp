#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "play/footprints.hpp"
#include "tarsus/bake/retarget.hpp"
#include "tarsus/core/units.hpp"
#include "tarsus/scene/evaluate.hpp"
#include "tarsus/scene/frames.hpp"

// Judges retargeted motion from joint positions alone.

namespace tarsus::test {

/// A clip's model-space matrices at each of its frames.
struct Film {
  Film(const Scene& rig, const SourceClip& clip) : scene(rig) {
    std::vector<Transformd> locals(scene.joints.size());
    for (const std::vector<double> times = frames_of(clip)->times; const double time : times) {
      evaluate(scene, clip, time, locals);
      to_model_space(scene, locals, frames.emplace_back(locals.size()));
    }
    rate = static_cast<double>(frames.size() - 1) / clip.duration;
  }

  [[nodiscard]] std::size_t index(const std::string& name) const {
    const auto found = std::ranges::find(scene.joints, name, &SourceJoint::name);
    if (found == scene.joints.end()) throw std::runtime_error("no joint " + name);
    return static_cast<std::size_t>(found - scene.joints.begin());
  }

  [[nodiscard]] footprints::Trail trail(const std::string& name) const {
    footprints::Trail positions;
    const std::size_t joint = index(name);
    for (const std::vector<Mat4d>& frame : frames) positions.push_back(frame[joint].column(3));
    return positions;
  }

  const Scene& scene;
  std::vector<std::vector<Mat4d>> frames;
  double rate = 0;
};

using Bone = std::pair<std::string, std::string>;

inline double worst_degrees(const Film& a, const Bone& in_a, const Film& b, const Bone& in_b) {
  const std::array trails{a.trail(in_a.first), a.trail(in_a.second), b.trail(in_b.first),
                          b.trail(in_b.second)};
  double worst = 0;
  for (std::size_t i = 0; i < trails[0].size(); ++i) {
    const Vec3d u = trails[1][i] - trails[0][i];
    const Vec3d v = trails[3][i] - trails[2][i];
    worst = std::max(worst, std::atan2(length(cross(u, v)), dot(u, v)) / kDegree);
  }
  return worst;
}

/// In metres, over the contacts that the characters' test finds in the source.
inline double worst_slide(const Film& source, const std::string& source_joint, const Film& result,
                          const std::string& joint) {
  const std::vector<double> all = footprints::slides(
      result.trail(joint), footprints::find_contacts(source.trail(source_joint), source.rate));
  return all.empty() ? 0 : std::ranges::max(all);
}

/// How far the joint gets below its height in the rest pose.
inline double worst_sinking(const Film& film, const std::string& joint) {
  return rest_matrices(film.scene)[film.index(joint)].column(3).y -
         std::ranges::min(film.trail(joint), {}, &Vec3d::y).y;
}

}  // namespace tarsus::test
