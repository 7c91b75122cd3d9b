// Hashes a frozen archive's spring bones and a minute of their swing, and counts what that
// allocates. A plain program, so that it runs on every target and can replace operator new.

#include <array>
#include <bit>
#include <vector>

#include "golden/allocations.hpp"
#include "golden/hash.hpp"
#include "tarsus/anim/model_space.hpp"
#include "tarsus/anim/sample.hpp"
#include "tarsus/play/springs.hpp"

namespace tarsus::test {
namespace {

constexpr std::uint64_t kGoldenRig = 0xC7CB98AA77E1C21C;
constexpr std::uint64_t kGoldenSwing = 0xB2AD322C99A2AA37;

std::uint64_t hash_of_rig(const SpringRig& rig) {
  std::vector<std::uint32_t> words;
  const auto add = [&](auto... numbers) {
    (words.push_back(std::bit_cast<std::uint32_t>(static_cast<float>(numbers))), ...);
  };
  const auto add_vectors = [&](auto... vectors) { (add(vectors.x, vectors.y, vectors.z), ...); };
  for (const Spring& spring : rig.springs) {
    add(spring.name.size(), spring.center, spring.tail_length);
    add_vectors(spring.tail_direction);
    for (const int group : spring.collider_groups) add(group);
    for (const SpringJoint& link : spring.joints) {
      const SpringLimit limit = link.limit.value_or(SpringLimit{});
      add(link.joint, link.hit_radius, link.stiffness, link.gravity_power, link.drag, limit.angle,
          limit.yaw.value_or(-1));
      add_vectors(link.gravity_direction, limit.axis, limit.hinge);
    }
  }
  for (const Collider& collider : rig.colliders) {
    add(collider.joint, collider.radius, collider.is_inside);
    add_vectors(collider.offset, collider.tail.value_or(Vec3d{}),
                collider.normal.value_or(Vec3d{}));
  }
  for (const std::vector<int>& group : rig.collider_groups) {
    for (const int collider : group) add(collider);
  }
  return hash_of(words);
}

bool swings_the_golden_way(const Archive& archive) {
  constexpr std::array kFrameSeconds{1.0 / 60, 1.0 / 144, 1.0 / 59, 1.0 / 30, 0.0, 0.011, 0.7};
  const SpringBones bones = *SpringBones::create(archive.skeleton(), archive.springs());
  const Clip& clip = archive.clips()[0];
  Pose pose(archive.skeleton());
  std::vector<Mat4> model(pose.joint_count());
  std::vector<double> state(bones.state_bytes() / 8);
  const std::span<std::byte> bytes = std::as_writable_bytes(std::span(state));

  const std::size_t before = allocations;
  std::uint64_t hash = 0;
  double time = 0;
  for (std::size_t frame = 0; time < 60; ++frame) {
    const double seconds = kFrameSeconds[frame % 500 == 499 ? 6 : frame / 40 % 6];
    time += seconds;
    sample(clip, clip.duration() * (1 + sin(time)) / 2, pose);
    to_model_space(archive.skeleton(), pose, model);
    const Transformd world{{1e4 + sin(3 * time), 0.1 * sin(9 * time), time + (time > 30 ? 50 : 0)},
                           Quatd::from_axis_angle({0, 1, 0}, 2 * sin(2 * time))};
    bones.update(bytes, {seconds, world, {2 * sin(time), 0, 1}, frame % 700 == 0}, pose, model);
    hash = (hash * 31 + hash_of(bytes)) * 31 + hash_of(std::as_bytes(std::span(model)));
  }
  const bool allocated = allocations != before;
  if (allocated) std::puts("an update allocated");
  return is_golden(hash, kGoldenSwing, "the swing") && !allocated;
}

}  // namespace
}  // namespace tarsus::test

int main(int count, char** values) {
  using namespace tarsus::test;
  const auto archive = tarsus::Archive::open(count == 2 ? values[1] : "hairy.tarsus");
  if (!archive) {
    std::puts(archive.error().message().c_str());
    return 2;
  }
  const bool reads = is_golden(hash_of_rig(archive->springs()), kGoldenRig, "the rig");
  return swings_the_golden_way(*archive) && reads ? 0 : 1;
}
