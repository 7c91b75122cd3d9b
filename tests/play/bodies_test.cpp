// Clips from several archives, and on bodies of other proportions.

#include "play/figures.hpp"

namespace tarsus::test {
namespace {

/// The mannequin with no clips, its legs `legs` times as long and its arms half, under a new root
/// in centimetres that is turned as an exporter's is.
Archive other_body(double legs) {
  Scene scene = make_mannequin();
  scene.clips.clear();
  scene.meshes.clear();
  scene.skins.clear();
  for (SourceJoint& joint : scene.joints) {
    if (joint.name.starts_with("shin") || joint.name.starts_with("foot"))
      joint.rest.translation *= legs;
    if (joint.name.starts_with("forearm") || joint.name.starts_with("hand"))
      joint.rest.translation *= 0.5;
    joint.rest.translation *= 100;
  }
  const Quatd turn = Quatd::from_axis_angle({1, 0, 0}, kPi / 2);
  Transformd& hips = scene.joints[0].rest;
  hips = {rotate(conjugate(turn), hips.translation + Vec3d{0, 84 * (legs - 1), 0}),
          conjugate(turn)};
  scene.joints[0].parent = static_cast<int>(scene.joints.size());
  scene.joints.push_back({"armature", -1, {{}, turn, {0.01, 0.01, 0.01}}});
  return baked(scene);
}

GraphDescription walker() { return {.layers = {{.states = {{"walk", {{"walk"}}}}}}}; }

TEST(Bodies, ABodyKeepsItsLengthsAndItsStrideGrowsWithItsLegs) {
  for (const double legs : {0.5, 1.4}) {
    Character own = character_on(mannequin(), walker());
    Character other(value_or_fail(Graph::create(walker(), other_body(legs), {&mannequin(), 1})));
    for (int frame = 0; frame < 100; ++frame) {
      own.update(0.017);
      other.update(0.017);
      // Its ankles go the same way in proportion, so they too stand on the floor without sliding.
      const Vec3d home{0.1, 0.08, 0};
      ASSERT_THAT(in_the_world(other, "foot.L") - home,
                  Near((in_the_world(own, "foot.L") - home) * legs, 1e-3));
      ASSERT_NEAR(length(in_the_world(other, "hand.L") - in_the_world(other, "forearm.L")), 0.13,
                  1e-4);
    }
    EXPECT_NEAR(other.root().position.z, 1.7 * 1.1 * legs, 1e-3);
  }
}

TEST(Bodies, BorrowedClipsPlantFeetAndPlayInSlots) {
  GraphDescription description = locomotion_graph();
  description.feet.emplace();
  Character character(
      value_or_fail(Graph::create(description, other_body(0.5), {&mannequin(), 1})));
  ASSERT_TRUE(character.play("wave", {.slot = "arm.R"}));
  for (int frame = 0; frame < 60; ++frame)
    character.update(1.0 / 60, [](Vec3d at) { return Ground{at.x > 0.05 ? 0.1 : 0}; });
  EXPECT_NEAR(in_the_world(character, "foot.L").y, 0.18, 2e-3);
  EXPECT_GT(in_the_world(character, "hand.R").y, in_the_world(character, "arm.R").y);
}

TEST(Bodies, ANameThatTwoArchivesHaveNeedsANumber) {
  const std::array more{ramps({{"move", 1, 2, 2}, {"only", 1, 3, 3}})};
  const auto level = [&](const char* clip) {
    return Graph::create({.layers = {{.states = {{"state", {{clip}}}}}}},
                         ramps({{"move", 1, 1, 1}}), more)
        .map([](const Graph& graph) { return std::lround(level_of(Character(graph))); });
  };
  EXPECT_EQ(level("1:move"), 1);
  EXPECT_EQ(level("2:move"), 2);
  EXPECT_EQ(level("only"), 3);
  EXPECT_THAT(level("move").error().message(), testing::HasSubstr("as in '1:move'"));
}

TEST(Bodies, ARigWhoseBonesAreRolledAboutTheirLengthsIsRefused) {
  Scene scene = make_mannequin();
  scene.clips.clear();
  scene.meshes.clear();
  // The shin's offset is along that axis, and so is the same in both rigs.
  const Quatd roll = Quatd::from_axis_angle({0, 1, 0}, kPi);
  scene.joints[joint_of(mannequin(), "thigh.L")].rest.rotation = roll;
  scene.joints[joint_of(mannequin(), "shin.L")].rest.rotation = roll;
  EXPECT_THAT(Graph::create(walker(), baked(scene), {&mannequin(), 1}).error().message(),
              testing::HasSubstr("'thigh.L' has other axes"));
}

TEST(Bodies, ARigOfOtherNamesOrAxesIsRefused) {
  const auto fault = [](const Archive& body) {
    return Graph::create(walker(), body, {&mannequin(), 1}).error().message();
  };
  EXPECT_THAT(fault(ramps({})), testing::HasSubstr("archive 2 does not fit"));
  Scene scene = make_mannequin();
  scene.clips.clear();
  scene.meshes.clear();
  for (SourceJoint& joint : scene.joints)
    std::swap(joint.rest.translation.x, joint.rest.translation.y);
  EXPECT_THAT(fault(baked(scene)),
              testing::AllOf(testing::HasSubstr("other axes"), testing::HasSubstr("retarget")));
}

}  // namespace
}  // namespace tarsus::test
