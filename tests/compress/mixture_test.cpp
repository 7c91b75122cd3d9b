// Seeded scenes that mix every feature, to find the combinations that nobody thought of.

#include <cmath>

#include "compress/efforts.hpp"

namespace tarsus::test {
namespace {

constexpr int kSeeds = 60;

bool chance(Random& random, double share) { return random.between(0, 1) < share; }

double spread(Random& random, double low, double high) {
  return std::exp(random.between(std::log(low), std::log(high)));
}

/// Smooth, noisy, or still but for one jump or spike.
std::function<Vec3d(double)> any_motion(Random& random, double size) {
  const auto smooth = wave(random, size * spread(random, 1e-5, 1), spread(random, 0.2, 20));
  const Vec3d offset = random.vector(-size, size);
  const double start = random.between(0, 2);
  const double end = start + spread(random, 0.02, 5);
  switch (random.bits() % 5) {
    case 0:
      return [=](double t) { return smooth(t * t * 1e4); };
    case 1:
      return [=](double t) { return t > start && t < end ? offset : Vec3d{}; };
    case 2:
      return [=](double t) { return t > start ? offset + smooth(t) : smooth(t); };
    default:
      return [=](double t) { return offset + smooth(t); };
  }
}

/// The same keys as a cubic, with small tangents.
Curve eased(const Curve& curve, Random& random) {
  const std::size_t width = curve.values.size() / curve.times->size();
  Curve cubic{Interpolation::kCubic, curve.times};
  for (std::size_t i = 0; i < 3 * curve.values.size(); ++i) {
    const bool is_value = i / width % 3 == 1;
    cubic.values.push_back(is_value ? curve.values[i / (3 * width) * width + i % width]
                                    : random.between(-0.3, 0.3));
  }
  return cubic;
}

void add_any_clip(Scene& scene, Random& random) {
  const double rate = std::array{24.0, 30.0, 120.0}[random.bits() % 3];
  const auto frames = static_cast<std::size_t>(spread(random, 1, 200));
  const Times grid = evenly(frames, rate);
  const double uneven_share = chance(random, 0.3) ? 0.3 : 0;
  const double step_share = std::array{0.0, 0.0, 0.2, 1.0}[random.bits() % 4];
  const double cubic_share = frames < 20 && chance(random, 0.5) ? 0.2 : 0;
  SourceClip& clip = add_clip(scene, "mixture", grid->back());
  const auto any_curve = [&](auto make, const auto& value) {
    const Times times =
        chance(random, uneven_share) ? unevenly(1 + random.bits() % 9, random) : grid;
    clip.duration = std::max(clip.duration, times->back());
    const bool steps = chance(random, step_share);
    const Curve curve = make(times, value, steps ? Interpolation::kStep : Interpolation::kLinear);
    return !steps && chance(random, cubic_share) ? eased(curve, random) : curve;
  };

  for (JointCurves& joint : clip.joints) {
    const auto angles = any_motion(random, chance(random, 0.2) ? 8 : 1);
    const auto moves = any_motion(random, 0.3);
    const auto swells = any_motion(random, 0.4);
    if (chance(random, 0.8)) {
      joint.rotation = any_curve(turns, [&](double t) { return turn(angles(t)); });
    }
    if (chance(random, 0.3)) joint.translation = any_curve(vectors, moves);
    if (chance(random, 0.15)) {
      joint.scale = any_curve(vectors, [&](double t) { return Vec3d{1, 1, 1} + swells(t); });
    }
  }
  while (chance(random, 0.5)) {
    const auto value = any_motion(random, 10);
    clip.tracks.push_back({"track_" + std::to_string(clip.tracks.size()),
                           any_curve(numbers, [&](double t) { return value(t).x; })});
  }
  if (cubic_share == 0 && chance(random, 0.3)) close_loop(clip);
}

Scene any_scene(Random& random) {
  const int joints = static_cast<int>(spread(random, 1, 30));
  Scene scene = rig(shuffled(tree(joints, random), random), random);
  for (SourceJoint& joint : scene.joints) {
    if (chance(random, 0.05)) joint.parent = -1;
    if (chance(random, 0.1)) joint.rest.scale = random.vector(0.5, 1.5);
    if (chance(random, 0.05)) joint.rest.scale.y *= -1;
    if (chance(random, 0.1)) joint.rest.translation = {};
    if (chance(random, 0.2)) joint.reach = random.between(0, 0.5);
  }
  add_any_clip(scene, random);
  return scene;
}

TARSUS_SUITE_AT_EACH_EFFORT(Mixtures);

TEST_P(Mixtures, HoldTheBound) {
  for (int seed = 0; seed < kSeeds; ++seed) {
    SCOPED_TRACE(seed);
    Random seeded(seed);
    const Scene scene = any_scene(seeded);
    CompressOptions options{.error = spread(seeded, 2e-5, 0.1)};
    if (chance(seeded, 0.15)) options.rate = spread(seeded, 5, 100);
    EXPECT_NO_THROW(checked(scene, options));
  }
}

}  // namespace
}  // namespace tarsus::test
