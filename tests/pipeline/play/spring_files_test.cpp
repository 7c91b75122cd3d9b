// Spring bones from VRM, through archives, and from TOML.

#include <cmath>
#include <filesystem>

#include "config/graph/read_springs.hpp"
#include "formats/files.hpp"
#include "pipeline/on_disk.hpp"
#include "play/figures.hpp"
#include "tarsus/anim/format.hpp"
#include "tarsus/bake/scene.hpp"
#include "tarsus/scene/axes.hpp"
#include "tarsus/text/toml.hpp"

namespace tarsus::test {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;

/// A head with a strand of hair that points along +z and forks. All numbers are exact in floats.
Scene hairy_avatar() {
  return value_or_fail(read_gltf(bytes_of(R"({
    "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}],
    "nodes": [{"name": "head", "children": [1]},
      {"name": "hair1", "translation": [0, 0.25, 0], "children": [2]},
      {"name": "hair2", "translation": [0, 0, 0.125], "children": [4, 3]},
      {"name": "hair3", "translation": [0, 0, 0.125]},
      {"name": "ribbon", "translation": [0.0625, 0, 0]}],
    "extensions": {
      "VRMC_vrm": {"humanoid": {"humanBones": {"head": {"node": 0}, "jaw": {"node": 4}}}},
      "VRMC_springBone": {
        "colliders": [
          {"node": 0, "shape": {"capsule": {"tail": [0, 0.125, 0], "radius": 0.0625}}},
          {"node": 0, "shape": {"sphere": {"radius": 1000}}, "extensions": {
            "VRMC_springBone_extended_collider": {"shape": {"plane": {"normal": [0, 1, 0]}}}}},
          {"node": 0, "shape": {"sphere": {"radius": 0}}, "extensions": {
            "VRMC_springBone_extended_collider": {"shape": {"sphere": {"radius": 2, "inside": true}}}}}],
        "colliderGroups": [{"colliders": [0, 1, 2]}],
        "springs": [{"name": "hair", "center": 0, "colliderGroups": [0], "joints": [
          {"node": 1, "stiffness": 2, "gravityPower": 0.5, "hitRadius": 0.03125, "extensions": {
            "VRMC_springBone_limit": {"limit": {"spherical": {"pitch": 0.5, "yaw": 0.25}}}}},
          {"node": 2, "extensions": {"VRMC_springBone_limit": {"limit": {
            "cone": {"angle": 1, "rotation": [0, 0, 0.70710678, 0.70710678]}}}}},
          {"node": 3}]}]}}})"),
                                 "hairy.vrm"))
      .scene;
}

Result<SpringRig> springs_from(const std::string& toml, const Archive& archive) {
  const Document file = value_or_fail(read_toml(bytes_of(toml), "s.toml"));
  const SpringOptions options = detail::read_springs(file.root().table("springs").value());
  return file.finish().and_then([&] { return make_spring_rig(options, archive); });
}

/// Each frame's matrices over eight seconds at 60 Hz.
template <class Motion>
std::vector<std::vector<Mat4>> swung_by(const Archive& archive, const SpringRig& rig,
                                        Motion motion) {
  const SpringBones bones = value_or_fail(SpringBones::create(archive.skeleton(), rig));
  std::vector<double> state(bones.state_bytes() / 8);
  std::vector<std::vector<Mat4>> frames;
  for (int frame = 0; frame <= 480; ++frame) {
    Pose pose(archive.skeleton());
    std::vector<Mat4>& model = frames.emplace_back(pose.joint_count());
    to_model_space(archive.skeleton(), pose, model);
    bones.update(std::as_writable_bytes(std::span(state)), {1.0 / 60, motion(frame / 60.0)}, pose,
                 model);
  }
  return frames;
}

TEST(SpringFiles, ExtendedCollidersAndLimitsAreReadAsTheirSpecificationsSay) {
  const Avatar avatar = hairy_avatar().avatar.value();
  EXPECT_THAT(avatar.colliders, ElementsAre(Collider{.tail = Vec3d{0, 0.125, 0}, .radius = 0.0625},
                                            Collider{.normal = Vec3d{0, 1, 0}},
                                            Collider{.radius = 2, .is_inside = true}));
  const SpringLimit range = avatar.springs.at(0).joints.at(0).limit.value();
  EXPECT_EQ(range.angle, 0.5);
  EXPECT_EQ(range.yaw, 0.25);
  EXPECT_THAT(range.axis, Near(Vec3d{0, 0, 1}, 1e-9));
  EXPECT_THAT(range.hinge, Near(Vec3d{1, 0, 0}, 1e-9));
  // A quarter turn about the limit's z takes its y to its -x.
  const SpringLimit cone = avatar.springs[0].joints.at(1).limit.value();
  EXPECT_EQ(cone.yaw, std::nullopt);
  EXPECT_THAT(cone.axis, Near(Vec3d{-1, 0, 0}, 1e-7));
}

TEST(SpringFiles, AnArchiveKeepsThemAlsoWhenItIsCompressedAgain) {
  Scene scene = hairy_avatar();
  Spring& spring = scene.avatar->springs[0];
  spring.tail_length = 0.5;
  spring.tail_direction = {1, 2, 3};
  spring.joints[0].limit = {0.5, 0.25, {0, 0, 1}, {1, 0, 0}};
  spring.joints[1].limit = {1, {}, {-1, 0, 0}, {0, 0, 1}};
  const Archive archive = baked(scene);
  EXPECT_EQ(archive.springs(), scene.avatar->spring_rig());
  EXPECT_EQ(baked(decompress(archive)).springs(), archive.springs());
  EXPECT_EQ(mannequin().springs(), SpringRig{});
}

TEST(SpringFiles, AnAvatarInOtherUnitsOrAxesSwingsTheSame) {
  Scene scene = hairy_avatar();
  scene.avatar->springs[0].center = -1;
  const Archive original = baked(scene);
  const Mat3d axes = Mat3d::from_columns({0, 0, 1}, {-1, 0, 0}, {0, 1, 0});
  scale_lengths(scene, 8);
  detail::change_axes(scene, axes);
  const Archive changed = baked(scene);
  const auto way = [](double t) { return Vec3d{std::sin(5 * t), std::sin(7 * t), 0} * 0.2; };
  const auto expected =
      swung_by(original, original.springs(), [&](double t) { return Transformd{way(t)}; });
  const auto found =
      swung_by(changed, changed.springs(), [&](double t) { return Transformd{axes * way(t) * 8}; });
  for (std::size_t frame = 0; frame < found.size(); ++frame) {
    ASSERT_THAT(found[frame][3].column(3),
                Near(cast<float>(axes) * expected[frame][3].column(3) * 8, 1e-3));
  }
}

TEST(SpringFiles, DamagePastTheChecksumIsRefusedOrSwingsSafely) {
  const std::vector<std::byte> whole = value_or_fail(compress(hairy_avatar())).archive;
  std::vector<detail::Section> sections = value_or_fail(detail::split_sections(whole));
  detail::Section& section = *std::ranges::find(sections, "sprg", &detail::Section::tag);
  const Bytes payload = section.payload;
  for (std::size_t at = 0; at < payload.size(); ++at) {
    section.payload = payload.first(at);
    EXPECT_FALSE(Archive::from_bytes(detail::join_sections(sections)));
    for (const int flipped : {0x01, 0x41, 0xFF}) {
      std::vector<std::byte> damaged(payload.begin(), payload.end());
      damaged[at] ^= static_cast<std::byte>(flipped);
      section.payload = damaged;
      const Result<Archive> archive = Archive::from_bytes(detail::join_sections(sections));
      if (!archive) continue;
      const auto frames =
          swung_by(*archive, archive->springs(), [](double t) { return Transformd{{t, 0, 0}}; });
      EXPECT_LT(length(frames.back()[3].column(3)), 0.501) << at;
    }
  }
}

TEST(SpringFiles, ARootSwingsWithAllBelowItAndEachLeafGetsATail) {
  const Archive archive = baked(hairy_avatar());
  const SpringRig rig = value_or_fail(springs_from("[[springs.chain]]\nroot = 'hair1'", archive));
  const auto joint = [](int index) { return Field(&SpringJoint::joint, index); };
  EXPECT_THAT(rig.springs,
              ElementsAre(Field(&Spring::joints, ElementsAre(joint(1), joint(2), joint(3))),
                          Field(&Spring::joints, ElementsAre(joint(4)))));
  EXPECT_EQ(rig.springs[0].tail_length, 0.125);
  EXPECT_EQ(SpringBones::create(archive.skeleton(), rig)->joint_count(), 4);
  EXPECT_THAT(rig.colliders, testing::IsEmpty());
}

TEST(SpringFiles, ALeafPointsThroughItsSkin) {
  Scene scene{.joints = {{"head"}, {"ear", 0, {{0.1, 0, 0}}}}};
  scene.meshes.push_back({.joint = 1,
                          .positions = {{0.01F, 0, 0}, {-0.01F, 0, 0}, {0, 0.15F, 0}},
                          .indices = {0, 1, 2}});
  const Spring ear = springs_from("[[springs.chain]]\nroot = 'ear'", baked(scene))->springs.at(0);
  EXPECT_THAT(normalized(ear.tail_direction) * ear.tail_length, Near(Vec3d{0, 0.1, 0}, 1e-6));
}

TEST(SpringFiles, ByDefaultAChainOfAnySizeTrailsARunAndSoonSettles) {
  for (const auto& [bones, size] : {std::pair{2, 0.2}, {4, 0.4}, {10, 0.6}, {6, 40.0}}) {
    Scene scene{.joints = {{"root"}}};
    for (int i = 0; i <= bones; ++i) {
      scene.joints.push_back({"tail" + std::to_string(i), i, {{0, -size / bones, 0}}});
    }
    const Archive archive = baked(scene);
    // Eight of its lengths a second, for four seconds.
    const auto frames = swung_by(
        archive, value_or_fail(springs_from("[[springs.chain]]\nroot = 'tail0'", archive)),
        [speed = 8 * size](double t) { return Transformd{{0, 0, speed * std::min(t, 4.0)}}; });
    const auto lean = [&, length = size](int frame) {
      return frames[frame].back().column(3).z / length;
    };
    EXPECT_THAT(lean(240), testing::AllOf(testing::Lt(-0.3), testing::Gt(-0.95))) << bones;
    for (int frame = 330; frame <= 480; ++frame) ASSERT_NEAR(lean(frame), 0, 0.02) << bones;
  }
}

TEST(SpringFiles, EveryKeyReachesTheRig) {
  const SpringRig rig = value_or_fail(springs_from(R"(
    [springs]
    from_archive = true
    [[springs.chain]]
    joints = ["hair2"]
    stiffness = 3
    drag = 0.7
    gravity = 0.2
    gravity_direction = [2, 0, 0]
    radius = 0.05
    limit_degrees = 90
    center = "head"
    colliders = ["floor"]
    [[springs.collider]]
    joint = "hair1"
    offset = [1, 2, 3]
    tail = [4, 5, 6]
    radius = 7
    inside = true
    [[springs.collider]]
    name = "floor"
    normal = [0, 1, 0])",
                                                   baked(hairy_avatar())));
  ASSERT_EQ(rig.springs.size(), 2);
  EXPECT_THAT(rig.springs[0].joints,
              ElementsAre(SpringJoint{2, 0.05, 3, 0.2, {1, 0, 0}, 0.7, SpringLimit{kPi / 2}}));
  EXPECT_EQ(rig.springs[0].center, 0);
  EXPECT_EQ(rig.springs[0].tail_direction, (Vec3d{0, 0, 0.125}));
  EXPECT_THAT(rig.collider_groups.at(rig.springs[0].collider_groups.at(0)), ElementsAre(4));
  EXPECT_THAT(rig.collider_groups.at(rig.springs[1].collider_groups.back()), ElementsAre(3, 4));
  EXPECT_EQ(rig.colliders.at(3), (Collider{1, {1, 2, 3}, Vec3d{4, 5, 6}, 7, {}, true}));
  EXPECT_EQ(rig.colliders.at(4), (Collider{.joint = -1, .normal = Vec3d{0, 1, 0}}));
}

TEST(SpringFiles, FaultsNameTheirPlaceAndWhatWasMeant) {
  const Archive archive = baked(hairy_avatar());
  EXPECT_EQ(springs_from("[springs]", archive)->springs.size(), 1);
  EXPECT_THAT(springs_from("[springs]", mannequin()).error().message(),
              HasSubstr("s.toml:1: the archive has no spring bones of its own"));
  const auto fault = [&](const std::string& keys) {
    return springs_from("\n[[springs.chain]]\n" + keys, archive).error().message();
  };
  EXPECT_EQ(fault("root = 'ribon'"), "s.toml:2: no joint is named 'ribon'; did you mean 'ribbon'?");
  EXPECT_THAT(fault("root = 'hair1'\nstifness = 1"), HasSubstr("did you mean 'stiffness'"));
  EXPECT_THAT(fault("drag = 0.5"), HasSubstr("either 'root' or 'joints'"));
  EXPECT_THAT(fault("root = 'hair1'\ndrag = 2"), HasSubstr("'drag' must be from 0 to 1"));
  EXPECT_THAT(fault("joints = ['hair2', 'hair1']"), HasSubstr("'hair1' is not below 'hair2'"));
  EXPECT_THAT(fault("root = ['hair1', 'hair3']"), HasSubstr("'hair3' is in two chains"));
  EXPECT_EQ(fault("root = 'hair1'\ncolliders = 'haed'\n[[springs.collider]]\njoint = 'head'"),
            "s.toml:5: a collider needs a 'radius' of more than 0, or a 'normal' to be a plane\n"
            "s.toml:2: no collider is named 'haed'; did you mean 'head'?");
}

TEST(SpringFiles, ARealAvatarsHairSwingsAsInThreeVrm) {
  const std::string path = TARSUS_SHARED_DIR "/corpus/vrm/Godette.vrm";
  if (!std::filesystem::exists(path)) GTEST_SKIP() << "there is no " << path;
  const Archive archive = baked(value_or_fail(gather(std::vector{path}, {})).scene);
  const auto frames = swung_by(archive, archive.springs(), [](double t) {
    return to_transform({{0, 0.05 * std::sin(4 * kPi * t), 1.5 * t}, 0.6 * std::sin(2 * kPi * t)});
  });
  // three-vrm 3.5.5 at 60 Hz, from `scripts/bench springs`.
  for (const auto& [name, millimetres] :
       std::vector<std::pair<const char*, double>>{{"FrontHair_Center_L_End", 26.0},
                                                   {"Ribbon_end", 26.2},
                                                   {"HairBall_L_End", 38.0},
                                                   {"HairBall_Center_End", 18.9}}) {
    Vec3 diagonal;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const auto along = [&, joint = joint_of(archive, name)](const std::vector<Mat4>& model) {
        return model[joint].column(3)[axis];
      };
      const auto [low, high] = std::ranges::minmax(std::span(frames).last(240), {}, along);
      diagonal[axis] = along(high) - along(low);
    }
    EXPECT_NEAR(1000 * length(diagonal), millimetres, millimetres / 10) << name;
  }
}

}  // namespace
}  // namespace tarsus::test
