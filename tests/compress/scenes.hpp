#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/random.hpp"
#include "tarsus/scene/scene.hpp"

// Made-up scenes. They use core's own trigonometry, so they have the same bits on every target.

namespace tarsus::test {

using Parents = std::vector<int>;
using Times = std::shared_ptr<const std::vector<double>>;

Parents chain(int joints);
Parents fan(int joints);
/// Limbs of a few joints each, which branch from anywhere.
Parents tree(int joints, Random& random);
/// The same hierarchy with its joints in any order.
Parents shuffled(const Parents& parents, Random& random);

/// Joints with turned rest poses, and bones of about `bone` metres.
Scene rig(const Parents& parents, Random& random, double bone = 0.15);

Times at(std::vector<double> times);
Times evenly(std::size_t frames, double rate = 30);
/// From 0, on no grid.
Times unevenly(std::size_t keys, Random& random);

/// The result lasts until the next clip is added.
SourceClip& add_clip(Scene& scene, std::string name, double duration);

Curve numbers(const Times& times, const std::function<double(double)>& value,
              Interpolation interpolation = Interpolation::kLinear);
Curve vectors(const Times& times, const std::function<Vec3d(double)>& value,
              Interpolation interpolation = Interpolation::kLinear);
Curve turns(const Times& times, const std::function<Quatd(double)>& value,
            Interpolation interpolation = Interpolation::kLinear);

/// The rotation by the length of `v` about it.
Quatd turn(Vec3d v);
/// Smooth motion within `size` of zero on each axis, which repeats after `period`.
std::function<Vec3d(double)> wave(Random& random, double size, double period);

struct Sway {
  double radians = 0.5;
  /// Of each root.
  double metres = 0.3;
  double period = 3.7;
  Interpolation interpolation = Interpolation::kLinear;
};

/// Adds a clip in which every joint turns smoothly about its rest pose and the roots wander.
SourceClip& add_sway(Scene& scene, std::string name, const Times& times, Random& random,
                     const Sway& sway = {});

/// Gives every curve's last key the value of its first.
void close_loop(SourceClip& clip);

/// A tree with one clip of swaying at 30 Hz.
Scene figure(int joints, std::size_t frames, std::uint64_t seed = 1);

/// A shuffled tree with a skin and a clip of each kind: "sway", "spin", "steps", "holds", "loop",
/// "uneven" and "pose". They last about `frames` frames.
Scene medley(int joints, std::size_t frames, std::uint64_t seed = 1);

}  // namespace tarsus::test
