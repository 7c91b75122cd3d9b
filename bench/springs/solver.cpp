// The spring bones as a WebAssembly module, for compare.mjs to drive beside three-vrm.

#include <cstdint>
#include <optional>
#include <vector>

#include "tarsus/anim/model_space.hpp"
#include "tarsus/play/springs.hpp"

namespace {

using namespace tarsus;

struct Swinger {
  Swinger(const Skeleton& skeleton, const SpringRig& rig)
      : bones(*SpringBones::create(skeleton, rig)),
        pose(skeleton),
        model(skeleton.joint_count()),
        state(bones.state_bytes() / 8) {}

  SpringBones bones;
  Pose pose;
  std::vector<Mat4> model;
  std::vector<std::uint64_t> state;
};

std::optional<Swinger> swinger;
std::vector<std::byte> file;

}  // namespace

// The linter reads this file as its own machine would compile it.
#ifdef __wasm__
#define EXPORTED_AS(name) [[clang::export_name(name)]]
#else
#define EXPORTED_AS(name)
#endif

/// The same rig as chains() in compare.mjs.
EXPORTED_AS("chains")
void chains(int count, int bones, double length, int spheres, double stiffness, double drag,
            double gravity) {
  std::vector<Joint> joints{{"root"}};
  SpringRig rig{.collider_groups = {{}}};
  for (int chain = 0; chain < count; ++chain) {
    Spring& spring = rig.springs.emplace_back(Spring{.collider_groups = {0}});
    for (int i = 0; i <= bones; ++i) {
      const int joint = static_cast<int>(joints.size());
      const Vec3d at = i == 0 ? Vec3d{0.04 * chain, 0, 0} : Vec3d{0, -length / bones, 0};
      joints.push_back({"", i == 0 ? 0 : joint - 1, {cast<float>(at)}});
      spring.joints.push_back({joint, 0.01, stiffness, gravity, {0, -1, 0}, drag});
    }
  }
  for (int i = 0; i < spheres; ++i) {
    rig.colliders.push_back({.offset = {0.05 * i - 0.06, -0.3, 0.02}, .radius = 0.04});
    rig.collider_groups[0].push_back(i);
  }
  swinger.emplace(*Skeleton::create(joints), rig);
}

EXPORTED_AS("room") std::byte* room(std::size_t size) {
  file.resize(size);
  return file.data();
}

/// Takes the springs of the archive that was written to room().
EXPORTED_AS("open") void open_archive() {
  const Archive archive = *Archive::view(file);
  swinger.emplace(archive.skeleton(), archive.springs());
}

/// Poses the rig anew, as a frame of a game does, swings it, and returns its matrices.
EXPORTED_AS("update") const Mat4* update(double seconds, double x, double y, double z, double yaw) {
  auto& [bones, pose, model, state] = *swinger;
  pose.reset();
  to_model_space(pose.skeleton(), pose, model);
  const Transformd world_from_model{{x, y, z}, Quatd::from_axis_angle({0, 1, 0}, yaw)};
  bones.update(std::as_writable_bytes(std::span(state)), {seconds, world_from_model}, pose, model);
  return model.data();
}
