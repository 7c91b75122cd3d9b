#include "tarsus/scene/evaluate.hpp"

#include "core/random.hpp"
#include "scenes.hpp"

namespace tarsus::test {
namespace {

/// Each kind of curve, or none, on shared keys or its own; with children before their parents.
Scene tangled_scene(Random& random, const std::vector<double>& keys) {
  const auto shared = std::make_shared<const std::vector<double>>(keys);
  const auto any_curve = [&](std::size_t width) -> std::optional<Curve> {
    if (random.bits() % 4 == 0) return std::nullopt;
    Curve made{static_cast<Interpolation>(random.bits() % 3), shared};
    if (random.bits() % 4 == 0) made.times = curve({0.3, 1.1, 2}, {}).times;
    const std::size_t values = made.interpolation == Interpolation::kCubic ? 3 : 1;
    made.values.resize(made.times->size() * values * width);
    for (double& value : made.values) value = random.between(0.3, 1.2);
    return made;
  };
  Scene scene{.clips = {{.name = "clip", .duration = keys.back()}}};
  constexpr int kJoints = 30;
  for (int joint = 0; joint < kJoints; ++joint) {
    const int parent = joint + 1 + static_cast<int>(random.bits() % 6);
    Transformd rest = random.transform();
    if (joint % 2 == 0) rest.scale = {1, 1, 1};
    scene.joints.push_back({"j" + std::to_string(joint), parent < kJoints ? parent : -1, rest});
    scene.clips[0].joints.push_back({any_curve(3), any_curve(4), any_curve(3)});
  }
  return scene;
}

TEST(Positions, AreThoseOfOnePoseAtATimeOnKeysAndOffThem) {
  Random random;
  std::vector<double> keys(41);
  for (std::size_t i = 0; i < keys.size(); ++i) keys[i] = static_cast<double>(i) / 10;
  std::vector<double> scattered(37);
  for (double& time : scattered) time = random.between(-1, 5);
  std::vector<double> nearly_keys = keys;
  nearly_keys[20] += 0.03;

  for (int trial = 0; trial < 5; ++trial) {
    const Scene scene = tangled_scene(random, keys);
    for (const std::vector<double>& times : {keys, scattered, nearly_keys, {4}, {0.5, 0.6}}) {
      std::vector<Vec3d> positions(times.size() * scene.joints.size());
      evaluate_positions(scene, scene.clips[0], times, positions);
      for (std::size_t i = 0; i < positions.size(); i += 7) {
        const std::string& joint = scene.joints[i % scene.joints.size()].name;
        ASSERT_THAT(positions[i],
                    Near(position_of(scene, joint, times[i / scene.joints.size()]), 1e-11));
      }
    }
  }
}

}  // namespace
}  // namespace tarsus::test
