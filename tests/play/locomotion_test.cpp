#include "tarsus/bake/locomotion.hpp"

#include "play/figures.hpp"
#include "tarsus/anim/format.hpp"
#include "tarsus/anim/sample.hpp"
#include "tarsus/scene/frames.hpp"

namespace tarsus::test {
namespace {

/// The mannequin's walk, with the hips moved by `change` at each frame, and no name to go by.
template <class Change>
Scene changed_walk(Change change) {
  Scene scene = make_mannequin();
  scene.clips = {scene.clips[1]};
  for (SourceJoint& joint : scene.joints) joint.name = "node";
  JointCurves& hips = scene.clips[0].joints[0];
  const std::vector<double> times = *hips.translation->times;
  std::vector<Vec3> positions;
  std::vector<Quat> rotations;
  for (std::size_t i = 0; i < times.size(); ++i) {
    const double* const at = &hips.translation->values[3 * i];
    const Transform moved = cast<float>(change(Transformd{{at[0], at[1], at[2]}}));
    positions.push_back(moved.translation);
    rotations.push_back(moved.rotation);
  }
  hips = {curve_of(times, positions), curve_of(times, rotations)};
  EXPECT_TRUE(find_locomotion(scene));
  return scene;
}

void expect_the_walks_contacts(const Archive& archive) {
  // The left foot is down for 0.6 s around the seam, and the right around the middle.
  for (const int joint : {13, 14, 17, 18}) {
    const double middle = joint < 17 ? 0 : 0.5;
    EXPECT_NEAR(contact_at(archive.clips()[0], joint, middle), 0.3, 0.09) << joint;
    EXPECT_NEAR(contact_at(archive.clips()[0], joint, 0.5 - middle), -0.2, 0.09) << joint;
  }
  EXPECT_EQ(contact_at(archive.clips()[0], 12, 0), -0.5);
}

TEST(Locomotion, FeetThatAreIkControlsOnTheRootAreFound) {
  Scene scene{.joints = {{"armature"},
                         {"body", 0, {{0, 1, 0}}},
                         {"IKBackLeg.L", 0, {{0.2, 0.05, 0}}},
                         {"IKBackLeg.R", 0, {{-0.2, 0.05, 0}}},
                         {"PoleTargetLeg.L", 0, {{0.2, 0.05, 1}}}}};
  scene.clips.push_back(
      {.name = "idle", .duration = 1, .joints = std::vector<JointCurves>(scene.joints.size())});
  ASSERT_TRUE(find_locomotion(scene));
  EXPECT_THAT(scene.clips[0].contacts, testing::ElementsAre(testing::Field(&Contact::joint, 2),
                                                            testing::Field(&Contact::joint, 3)));
}

TEST(Locomotion, ACaptureThatStartsAnywhereWalksAheadFromTheOrigin) {
  for (const Placement start :
       {Placement{}, Placement{{4, 0, -7}, 2.5}, Placement{{0.05, 0, 0}, 0.6}}) {
    const Archive archive =
        baked(changed_walk([&](const Transformd& hips) { return to_transform(start) * hips; }));
    expect_the_walks_contacts(archive);
    EXPECT_THAT(Playback(archive.clips()[0]).advance(10).position, Near(Vec3d{0, 0, 11}, 1e-4));
    EXPECT_EQ(archive.clips()[0].root_motion().path.size(), 2);
    Pose pose(archive.skeleton());
    sample_in_place(archive.clips()[0], 0.375, pose);
    EXPECT_THAT(position_in(pose, 0), Near(Vec3{0, 0.85F, 0}, 1e-3));
  }
}

TEST(Locomotion, AWalkOnTheSpotTravelsAsFastAsItsFeetSlide) {
  const Archive archive = baked(
      changed_walk([](const Transformd& hips) { return Transformd{{0, hips.translation.y, 0}}; }));
  expect_the_walks_contacts(archive);
  EXPECT_THAT(archive.clips()[0].root_motion().path, testing::IsEmpty());
  EXPECT_THAT(Playback(archive.clips()[0]).advance(1).position, Near(Vec3d{0, 0, 1.1}, 0.01));
}

TEST(Locomotion, ASlowWalkOnTheSpotTravelsToo) {
  Scene scene =
      changed_walk([](const Transformd& hips) { return Transformd{{0, hips.translation.y, 0}}; });
  SourceClip& clip = scene.clips[0];
  clip = {.name = "slow", .duration = 5 * clip.duration, .joints = clip.joints};
  for (JointCurves& joint : clip.joints) {
    for (std::optional<Curve>* curve : {&joint.translation, &joint.rotation}) {
      if (!*curve) continue;
      std::vector<double> times = *(*curve)->times;
      for (double& time : times) time *= 5;
      (*curve)->times = std::make_shared<const std::vector<double>>(times);
    }
  }
  ASSERT_TRUE(find_locomotion(scene));
  EXPECT_THAT(clip.root_motion.implied_velocity, Near(Vec3d{0, 0, 1.1 / 5}, 0.01));
}

TEST(Locomotion, FeetInTheAirHaveNoContactsAndStandingHasNoMotion) {
  const Scene flying =
      changed_walk([](const Transformd& hips) { return Transformd{{0, 1, 0}} * hips; });
  EXPECT_THAT(flying.clips[0].contacts, testing::IsEmpty());
  EXPECT_EQ(Playback(*mannequin().find_clip("idle")).advance(7), Placement{});
  EXPECT_EQ(contact_at(*mannequin().find_clip("idle"), 13, 0), 0.5);
}

TEST(Locomotion, NamedJointsReplaceTheGuess) {
  Scene scene = make_mannequin();
  EXPECT_THAT(find_locomotion(scene, {.feet = {"paw"}}).error().message(),
              testing::HasSubstr("no joint named 'paw'"));
  ASSERT_TRUE(find_locomotion(scene, {.feet = {"toe.R"}, .root = "hips", .climbs = true}));
  EXPECT_THAT(scene.clips[1].contacts, testing::ElementsAre(testing::Field(&Contact::joint, 18)));
}

/// A clip of the mannequin in its rest pose, in which one joint has a transform at each frame.
template <class Move>
SourceClip moving(const Scene& rig, const char* name, int joint, double seconds, Move move) {
  std::vector<double> times;
  std::vector<Vec3> positions;
  std::vector<Quat> rotations;
  for (int frame = 0; frame <= seconds * 30; ++frame) {
    times.push_back(frame / 30.0);
    const Transform at = cast<float>(move(times.back() / seconds) * rig.joints[joint].rest);
    positions.push_back(at.translation);
    rotations.push_back(at.rotation);
  }
  SourceClip clip{.name = name,
                  .duration = times.back(),
                  .joints = std::vector<JointCurves>(rig.joints.size())};
  clip.joints[joint] = {curve_of(times, positions), curve_of(times, rotations)};
  return clip;
}

/// The mannequin without clips, and with a last joint on the floor from which its hips hang.
Scene rooted_mannequin() {
  Scene scene{.joints = make_mannequin().joints};
  scene.joints[0].parent = static_cast<int>(scene.joints.size());
  scene.joints.push_back({"root"});
  return scene;
}

Transformd stepped(Vec3d position, double heading = 0) { return to_transform({position, heading}); }

TEST(Locomotion, AnAuthoredRootIsUsedExactlyAsItLurchesTurnsAndClimbs) {
  Scene scene = rooted_mannequin();
  const auto way = [](double t) {
    return Placement{{0.3 * std::sin(9 * t), 1.2 * t * t, 2 * t * t * t}, 4 * t * t};
  };
  scene.clips = {moving(scene, "vault", scene.joints[0].parent, 2,
                        [&](double t) { return to_transform(way(t)); })};
  ASSERT_TRUE(find_locomotion(scene));
  for (int frame = 0; frame <= 60; ++frame) {
    const Placement found = placement_at(scene.clips[0].root_motion.path, frame / 30.0);
    EXPECT_THAT(found.position, Near(way(frame / 60.0).position, 5e-4));
    EXPECT_NEAR(found.heading, way(frame / 60.0).heading, 1e-3);
  }
}

TEST(Locomotion, AnAuthoredTurnOnTheSpotTurnsTheCharacterHoweverSmall) {
  Scene scene = rooted_mannequin();
  scene.clips = {moving(scene, "turn", scene.joints[0].parent, 1,
                        [](double t) { return stepped({}, 0.4 * t); })};
  ASSERT_TRUE(find_locomotion(scene));
  EXPECT_NEAR(placement_at(scene.clips[0].root_motion.path, 1).heading, 0.4, 1e-5);
}

TEST(Locomotion, ACubicRootIsFollowedBetweenItsFrames) {
  Scene scene = rooted_mannequin();
  SourceClip dash{
      .name = "dash", .duration = 0.2, .joints = std::vector<JointCurves>(scene.joints.size())};
  dash.joints.back().translation =
      Curve{Interpolation::kCubic,
            std::make_shared<std::vector<double>>(std::vector{0.0, 0.2}),
            {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0}};
  scene.clips = {dash};
  ASSERT_TRUE(find_locomotion(scene));
  for (double t = 0; t < 1; t += 0.013) {
    EXPECT_NEAR(placement_at(scene.clips[0].root_motion.path, 0.2 * t).position.z,
                t * t * (3 - 2 * t), 1e-3);
  }
}

TEST(Locomotion, ARootThatJumpsAndLandsLeavesItsHeightToThePoses) {
  Scene scene = rooted_mannequin();
  scene.clips = {moving(scene, "leap", scene.joints[0].parent, 1,
                        [](double t) { return stepped({0, 4 * t * (1 - t), 3 * t}); })};
  ASSERT_TRUE(find_locomotion(scene));
  EXPECT_THAT(placement_at(scene.clips[0].root_motion.path, 0.5).position,
              Near(Vec3d{0, 0, 1.5}, 1e-4));
}

TEST(Locomotion, HipsThatFallOverHaveNoPathButThoseThatDodgeOrTurnDo) {
  Scene scene = rooted_mannequin();
  scene.clips = {
      moving(scene, "topple", 0, 1,
             [](double t) { return Transformd{{}, Quatd::from_axis_angle({1, 0, 0}, -1.5 * t)}; }),
      moving(scene, "dodge", 0, 1, [](double t) { return stepped({0.7 * t, 0, 0}); }),
      moving(scene, "turn", 0, 1, [](double t) { return stepped({}, kPi / 2 * t); })};
  ASSERT_TRUE(find_locomotion(scene));
  EXPECT_THAT(scene.clips[0].root_motion.path, testing::IsEmpty());
  EXPECT_THAT(placement_at(scene.clips[1].root_motion.path, 1).position,
              Near(Vec3d{0.7, 0, 0}, 1e-5));
  EXPECT_NEAR(placement_at(scene.clips[2].root_motion.path, 1).heading, kPi / 2, 1e-5);
}

TEST(Locomotion, ClipsThatShareAPoseMeetAsInTheSourceWithOrWithoutARoot) {
  for (Scene scene : {rooted_mannequin(), Scene{.joints = make_mannequin().joints}}) {
    for (const double far : {0.03, 0.3, 0.7, 3.0}) {
      const auto at = [&](double t) {
        return stepped({0, 0, -far * t}, 0.7 * t) *
               Transformd{{}, Quatd::from_axis_angle({1, 0, 0}, -t)};
      };
      scene.clips = {moving(scene, "down", 0, 1, at),
                     moving(scene, "rest", 0, 1, [&](double) { return at(1); }),
                     moving(scene, "up", 0, 1, [&](double t) { return at(1 - t); }),
                     moving(scene, "idle", 0, 1, [&](double) { return at(0); })};
      ASSERT_TRUE(find_locomotion(scene));
      const Archive archive = baked(scene);
      Placement root;
      Pose source(archive.skeleton());
      Pose played(archive.skeleton());
      for (const Clip& clip : archive.clips()) {
        sample(clip, 0, source);
        sample_in_place(clip, 0, played);
        for (const int joint : {0, 5, 14}) {
          EXPECT_THAT(
              root.position + turned(cast<double>(position_in(played, joint)), root.heading),
              Near(cast<double>(position_in(source, joint)), 1e-3))
              << clip.name() << ", " << far << " m away";
        }
        root = root * Playback(clip, Wrap::kClamp).advance(1);
      }
    }
  }
}

TEST(Locomotion, FeetThatBobNearTheFloorDangleButThoseThatHoldTheirHeightStand) {
  Scene scene = rooted_mannequin();
  const auto bobbing = [](double t) {
    return stepped({0, -0.06 + 0.02 * std::sin(2 * kPi * t), 0});
  };
  const auto raised = [](double) { return stepped({0, 0.06, 0}); };
  const auto standing = [](double) { return stepped({}); };
  scene.clips = {moving(scene, "a", 0, 2, bobbing), moving(scene, "flyForward", 0, 2, raised),
                 moving(scene, "on a stair", 0, 2, raised),
                 moving(scene, "Swat_Fly", 0, 2, standing)};
  ASSERT_TRUE(find_locomotion(scene));
  EXPECT_THAT(scene.clips[0].contacts, testing::IsEmpty());
  EXPECT_THAT(scene.clips[1].contacts, testing::IsEmpty());
  EXPECT_THAT(scene.clips[2].contacts, testing::SizeIs(4));
  EXPECT_THAT(scene.clips[3].contacts, testing::SizeIs(4));
}

TEST(Locomotion, AWalkOnATreadmillFarFromTheOriginTravelsAhead) {
  const Archive archive = baked(changed_walk([](const Transformd& hips) {
    return stepped({3, 0, -2}, 2) * Transformd{{0, hips.translation.y, 0}};
  }));
  EXPECT_THAT(Playback(archive.clips()[0]).advance(1).position, Near(Vec3d{0, 0, 1.1}, 0.01));
}

TEST(Marks, FollowTheClipWhenItIsScaledOrTrimmed) {
  Scene scene{.joints = {{"dot"}}};
  const Curve late = curve_of(std::vector{1.0, 3.0}, std::vector<Vec3>{{}, {1, 0, 0}});
  scene.clips = {{.name = "late",
                  .duration = 3,
                  .joints = {{late}},
                  .events = {{3, "end"}, {1.5, "early"}},
                  .contacts = {{0, 2, 3}, {0, 0, 0.5}},
                  .root_motion = {{{1, {}}, {3, {{1, 0, 0}, 1}}}}}};
  scale_lengths(scene, 10);
  trim_lead_in(scene.clips[0]);
  const Archive archive = baked(scene);
  const Clip& clip = archive.clips()[0];
  EXPECT_THAT(clip.events(),
              testing::ElementsAre(testing::FieldsAre(0.5, "early"), testing::FieldsAre(2, "end")));
  EXPECT_THAT(clip.contacts(), testing::ElementsAre(testing::FieldsAre(0, 1, 2)));
  EXPECT_EQ(Playback(clip, Wrap::kClamp).advance(9), (Placement{{10, 0, 0}, 1}));
}

TEST(Marks, ThoseThatMakeNoSenseAreRefusedByName) {
  const auto fault = [](SourceClip clip) {
    clip.name = "c";
    clip.duration = 1;
    clip.joints.resize(1);
    return validate({.joints = {{"dot"}}, .clips = {clip}}).error().message();
  };
  EXPECT_EQ(fault({.events = {{2, "boom"}}}),
            "clip 'c': the event 'boom' at 2 s is outside the clip");
  EXPECT_THAT(fault({.contacts = {{1, 0, 1}}}), testing::HasSubstr("a joint that the rig lacks"));
  EXPECT_THAT(fault({.contacts = {{0, 0.5, 1}, {0, 0, 0.6}}}), testing::HasSubstr("overlaps"));
  EXPECT_THAT(fault({.root_motion = {{{1, {}}, {0, {}}}}}), testing::HasSubstr("out of order"));
}

TEST(Marks, DamagePastTheChecksumIsRefusedOrPlaysSafely) {
  const std::vector<std::byte> whole =
      value_or_fail(compress(changed_walk([](const Transformd& hips) { return hips; }),
                             {.effort = Effort::kFast, .meshes = false}))
          .archive;
  std::vector<detail::Section> sections = value_or_fail(detail::split_sections(whole));
  detail::Section& marks = *std::ranges::find(sections, "mark", &detail::Section::tag);
  const Bytes payload = marks.payload;
  for (std::size_t at = 0; at < payload.size(); ++at) {
    marks.payload = payload.first(at);
    EXPECT_FALSE(Archive::from_bytes(detail::join_sections(sections)));
    std::vector<std::byte> damaged(payload.begin(), payload.end());
    damaged[at] ^= std::byte{0xC1};
    marks.payload = damaged;
    const Result<Archive> archive = Archive::from_bytes(detail::join_sections(sections));
    if (!archive) continue;
    const GraphNode both{"both", {{"walk", {0}}, {"walk", {1}}}, {"x"}};
    Character character(value_or_fail(
        Graph::create({.parameters = {{"x", 0.5F}}, .layers = {{.states = {both}}}}, *archive)));
    character.update(2.5, {}, [](const Event&) {});
    EXPECT_FALSE(std::isnan(character.root().heading));
  }
}

}  // namespace
}  // namespace tarsus::test
