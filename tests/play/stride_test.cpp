// Speed, stride warping, air, moving ground and stairs on the mannequin, judged from joint
// positions.

#include <cmath>

#include "play/figures.hpp"
#include "play/footprints.hpp"
#include "tarsus/play/script.hpp"

namespace tarsus::test {
namespace {

using footprints::record;

constexpr double kLegLength = 0.84;

Character strider(GraphDescription description, bool has_feet = true, int pairs = 1) {
  if (has_feet) description.feet.emplace();
  return Character(value_or_fail(Graph::create(description, mannequin(pairs))));
}

GraphDescription smooth_graph(std::vector<GraphClip> clips = {}) {
  GraphDescription description = locomotion_graph();
  description.parameters[0].smoothing = 0.15F;
  if (!clips.empty()) description.layers[0].states[0].clips = std::move(clips);
  return description;
}

footprints::Feet mannequin_feet(int pairs = 1) {
  footprints::Feet feet;
  for (int ankle = joint_of(mannequin(), "foot.L"); std::ssize(feet) < 2L * pairs; ankle += 4)
    feet.push_back({ankle, ankle + 1});
  return feet;
}

/// Once it has settled.
Vec3d velocity_reached(Character& character) {
  record(character, 3);
  const Vec3d from = character.root().position;
  record(character, 10);
  return (character.root().position - from) / 10.0;
}

TEST(Strides, SpeedIsTheSpeedHoweverTheBlendIsWritten) {
  const GraphClip nested{.clips = {{"walk", {0}}, {.name = "walk", .at = {1}, .speed = 1.3}},
                         .blend = {"turn"}};
  for (const std::vector<GraphClip>& clips :
       std::vector<std::vector<GraphClip>>{{{"idle"}, {"walk"}, {"run"}},
                                           {{"walk"}, {"run"}},
                                           {{"idle", {0}}, {"walk", {1.3F}}, {"run", {3.2F}}},
                                           {{"idle"}, nested, {"run"}}}) {
    for (const float speed : {0.1F, 0.6F, 1.25F, 2.0F, 3.0F}) {
      for (const bool has_feet : {false, true}) {
        Character character = strider(smooth_graph(clips), has_feet);
        character.set("speed", speed);
        EXPECT_NEAR(velocity_reached(character).z, speed, 0.02 * speed) << clips[1].name;
      }
    }
  }
}

TEST(Strides, ABackwardClipLiesAtANegativeSpeedWhoeverMovesTheRoot) {
  const GraphClip back{.name = "walk", .speed = -1.2};
  const GraphClip placed{.name = "walk", .at = {-1.3F}, .speed = -1.2};
  for (const std::vector<GraphClip>& clips : std::vector<std::vector<GraphClip>>{
           {back, {"idle"}, {"walk"}, {"run"}},
           {placed, {"idle", {0}}, {"walk", {1.1F}}, {"run", {3.2F}}}}) {
    for (const float speed : {-1.25F, -0.4F, 0.4F, 1.3F, 2.0F}) {
      Character character = strider(smooth_graph(clips));
      character.set("speed", speed);
      EXPECT_NEAR(velocity_reached(character).z, speed, 0.01);

      Character moved = strider(smooth_graph(clips), false);
      moved.set("speed", speed);
      record(moved, 4, [&](Character& who, double time) {
        ASSERT_TRUE(who.move_to({{0, 0, speed * time}}));
      });
      EXPECT_NEAR(moved.root_motion().position.z * 60, speed, 0.01);
      // A gait of the wrong side would have to play backwards.
      EXPECT_EQ(moved.state().graph.inner.pace.is_reversed, 0) << speed;
    }
  }
}

TEST(Strides, ABlendOfOnlyBackwardClipsKeepsPositiveSpeeds) {
  Character character = strider(smooth_graph({{"idle"}, {.name = "walk", .speed = -1}}));
  character.set("speed", 0.8F);
  EXPECT_NEAR(velocity_reached(character).z, -0.8, 0.01);
}

TEST(Strides, ASidewaysClipInABlendBySpeedAsksForTwoParameters) {
  const Result<Graph> graph =
      Graph::create(smooth_graph({{"idle"}, {"sidestep"}, {"walk"}}), mannequin());
  ASSERT_FALSE(graph);
  EXPECT_THAT(graph.error().message(),
              testing::ContainsRegex("'sidestep' goes sideways.*two parameters"));
}

TEST(Strides, ClipsThatCollideForWantOfFeetSayToNameThem) {
  const Result<Graph> footless =
      Graph::create(smooth_graph({{"a"}, {"b"}}), ramps({{"a", 1, 0, 1}, {"b", 1, 1, 2}}));
  ASSERT_FALSE(footless);
  EXPECT_THAT(footless.error().message(), testing::HasSubstr("name the feet with `feet`"));
  const Result<Graph> twice = Graph::create(smooth_graph({{"idle"}, {"idle"}}), mannequin());
  ASSERT_FALSE(twice);
  EXPECT_THAT(twice.error().message(), testing::HasSubstr("does; give each its own 'at'"));
}

TEST(Strides, AStartEasesInHoweverFastTheSpeedRises) {
  for (const float smoothing : {0.0F, 0.15F}) {
    for (const bool has_feet : {false, true}) {
      GraphDescription description = smooth_graph();
      description.parameters[0].smoothing = smoothing;
      Character character = strider(description, has_feet);
      record(character, 1);
      const std::size_t knee = mannequin_feet()[0][0] - 1;
      const auto knees = [&] {
        return std::array{character.matrices()[knee].column(3),
                          character.matrices()[knee + 4].column(3)};
      };
      const auto before = knees();
      character.set("speed", 3);
      character.update(1.0 / 60);
      // With no smoothing the root leaves a planted foot 5 cm behind at once.
      const double most = smoothing > 0 ? 0.01 : has_feet ? 0.06 : 0.025;
      for (const int side : {0, 1})
        EXPECT_LT(length(knees()[side] - before[side]), most) << smoothing << " " << has_feet;
    }
  }
}

TEST(Strides, AMixFromZeroToOneEndsAtTheClipsOwnSpeedAndSpeedByMultipliesIt) {
  GraphDescription description = smooth_graph({{"idle", {0}}, {"walk", {1}}});
  description.parameters.push_back({"haste", 1.5F});
  description.layers[0].states[0].speed_by = "haste";
  Character character = strider(description);
  character.set("speed", 1);
  EXPECT_NEAR(velocity_reached(character).z, 1.5 * 1.1, 1e-3);
}

TEST(Strides, TwoDimensionsReachDirectionsThatNoClipHas) {
  const GraphNode node{"move", {{"idle"}, {"walk"}, {"run"}, {"sidestep"}}, {"x", "z"}};
  for (const Vec3 wanted :
       {Vec3{0.2F, 0, 1.5F}, Vec3{-0.8F, 0, 0}, Vec3{1, 0, 1}, Vec3{0, 0, -1}}) {
    Character character =
        strider({.parameters = {{"x", wanted.x}, {"z", wanted.z}}, .layers = {{.states = {node}}}});
    EXPECT_THAT(velocity_reached(character), Near(wanted, 0.02 * length(wanted)));
    EXPECT_LT(record(character, 5).skate(mannequin_feet()), 0.1) << wanted.x << ", " << wanted.z;
  }
}

TEST(Strides, StartsAndStopsNeitherSkateNorLungeNorJoltAtAnyRateAndEndUnderTheBody) {
  for (const double rate : {30, 60, 240}) {
    for (const double speed : {0.1, 0.3, 0.6, 1.1, 2.0, 3.0}) {
      SCOPED_TRACE(std::to_string(speed) + " m/s at " + std::to_string(rate));
      Character planted = strider(smooth_graph());
      Character plain = strider(smooth_graph(), false);
      const auto run = record(planted, 7, footprints::start_and_stop(speed), Hills{}, rate);
      const auto blend = record(plain, 7, footprints::start_and_stop(speed), Hills{}, rate);
      EXPECT_LT(run.skate(mannequin_feet()), 0.1);
      EXPECT_GT(run.lowest(0), blend.lowest(0) - 0.03 * kLegLength);
      EXPECT_LT(run.jolt(), (rate == 30 ? 1.45 : 1.25) * blend.jolt());
      EXPECT_EQ(run.root, blend.root);
      EXPECT_LT(record(planted, 1).farthest_from(record(plain, 1)), 0.05);
    }
  }
}

TEST(Strides, FourToEightLegsDoNotSkate) {
  for (const int pairs : {2, 3, 4}) {
    Character character = strider(smooth_graph(), true, pairs);
    EXPECT_LT(
        record(character, 7, footprints::start_and_stop(2), Hills{}).skate(mannequin_feet(pairs)),
        0.1)
        << pairs;
  }
}

TEST(Strides, FollowTheGameInAnyDirectionWhileTheStepFollowsTheParameter) {
  for (const Vec3d velocity : {Vec3d{0, 0, 2}, Vec3d{0, 0, 0.2}, Vec3d{0, 0, 4}, Vec3d{1, 0, 0},
                               Vec3d{-1, 0, -1}, Vec3d{0, 0, -1}}) {
    for (const float parameter : {0.0F, 2.0F}) {
      SCOPED_TRACE(std::to_string(velocity.x) + ", " + std::to_string(velocity.z));
      Character character = strider(locomotion_graph());
      character.set("speed", parameter);
      const auto run = record(
          character, 5,
          [&](Character& moved, double time) { ASSERT_TRUE(moved.move_to({velocity * time})); },
          Hills{});
      EXPECT_LT(run.skate(mannequin_feet()), 0.1);
      // The run's own lowest is 0.7825.
      EXPECT_GT(run.lowest(0), 0.7825 - 0.03 * kLegLength);
      EXPECT_THAT(character.root_motion().position * 60.0, Near(Vec3d{0, 0, parameter}, 1e-3));

      const Vec3d across =
          normalized(cross(Vec3d{0, 1, 0}, velocity)) * (velocity.z < 0 ? -1.0 : 1.0);
      const footprints::Feet feet = mannequin_feet();
      for (std::size_t i = 90; i < run.root.size(); ++i)
        ASSERT_GT(dot(run.joints[feet[0][0]][i] - run.joints[feet[1][0]][i], across), 0.1)
            << "the feet cross";
    }
  }
}

TEST(Strides, ASingleClipAndAMixFollowARootThatIsAssigned) {
  for (const GraphNode& node :
       {GraphNode{"walk", {{"walk"}}}, GraphNode{"mix", {{"idle", {0}}, {"run", {1}}}, {"mix"}}}) {
    for (const double speed : {0.5, 1.6}) {
      Character character = strider({.parameters = {{"mix"}}, .layers = {{.states = {node}}}});
      const auto steer = [&](Character& moved, double time) {
        moved.root().position.z = speed * time;
      };
      EXPECT_LT(record(character, 6, steer).skate(mannequin_feet()), 0.1) << node.name << speed;
    }
  }
}

TEST(Strides, FeetLetGoInTheAirAndFindTheGroundAgainWithOrWithoutAQuery) {
  const Hills level;
  for (const GroundQuery ground : {GroundQuery(), GroundQuery(level)}) {
    Character planted = strider(locomotion_graph());
    Character plain = strider(locomotion_graph(), false);
    int airborne = 0;
    const auto run = record(
        planted, 3,
        [&](Character& character, double time) {
          airborne += character.is_airborne() ? 1 : 0;
          footprints::jump(character, time);
        },
        ground);
    EXPECT_NEAR(airborne, 2 * 4.5 / 9.81 * 60, 3);
    EXPECT_LT(run.farthest_from(record(plain, 3, footprints::jump, ground)), 0.005);
  }
}

TEST(Strides, GroundThatMovesTurnsOrRisesUnannouncedCarriesAStandingCharacterAsItIs) {
  for (const Ground& motion : {Ground{.velocity = {2, 0, 0}}, Ground{.angular_velocity = {0, 1, 0}},
                               Ground{.height = 0.5}}) {
    Character planted = strider(locomotion_graph());
    Character plain = strider(locomotion_graph(), false);
    double now = 0;
    const auto steer = [&](Character&, double time) { now = time; };
    const auto ground = [&](Vec3d at) {
      return Ground{motion.height * now,
                    {0, 1, 0},
                    motion.velocity + cross(motion.angular_velocity, at - Vec3d{2, 0, 0}),
                    motion.angular_velocity};
    };
    const auto run = record(planted, 3, steer, ground);
    EXPECT_GT(length(run.root.back()), 1.4);
    EXPECT_LT(run.farthest_from(record(plain, 3, steer, ground)), 1e-3);
  }
}

TEST(Strides, StandingFeetRideOnGroundThatTilts) {
  Character character = strider(locomotion_graph());
  character.root().position.z = 2;
  const auto slope_at = [](double time) { return 0.3 * std::sin(time); };
  double slope = 0;
  const auto run = record(
      character, 5, [&](Character&, double time) { slope = slope_at(time); },
      [&](Vec3d at) { return Ground{slope * at.z, normalized(Vec3d{0, 1, -slope})}; });
  const footprints::Trail& ball = run.joints[mannequin_feet()[0][1]];
  for (std::size_t i = 0; i < ball.size(); ++i)
    ASSERT_NEAR(ball[i].y - slope_at(static_cast<double>(i + 1) / 60) * ball[i].z, 0.02, 0.003)
        << i;
}

TEST(Strides, OnStairsAFootIsOnEachTreadOrEveryOtherAndNeverInsideOne) {
  const Hills stairs{0.17, 0.28, 12};
  for (const double rate : {30, 60, 240}) {
    for (const float speed : {0.4F, 1.1F, 3.0F}) {
      SCOPED_TRACE(std::to_string(speed) + " m/s at " + std::to_string(rate));
      Character character = strider(smooth_graph());
      const footprints::Soles soles(character, mannequin_feet(), 1);
      character.root().position.z = -2;
      character.set("speed", speed);
      int queries = 0;
      double depth = 0;
      const auto steer = [&](Character&, double) {
        EXPECT_LE(std::exchange(queries, 0), 200);
        depth = std::max(depth, soles.depth(character, stairs));
      };
      const auto run = record(
          character, 13 / speed, steer, [&](Vec3d at) { return ++queries, stairs(at); }, rate);
      EXPECT_LT(depth, 0.005);
      EXPECT_NEAR(run.way(), 13 - speed * 0.15 / std::log(2), 0.1);
      if (rate != 60) continue;
      const std::vector<int> treads = run.treads(mannequin_feet(), stairs.run);
      ASSERT_GT(treads.size(), 15);
      for (std::size_t i = 1; i < treads.size(); ++i) {
        if (treads[i - 1] < 2 || treads[i - 1] % 24 < 2 || treads[i - 1] % 24 > 9) continue;
        EXPECT_THAT(treads[i] - treads[i - 1], testing::AnyOf(1, 2)) << "from " << treads[i - 1];
      }
    }
  }
}

TEST(Strides, AClipThatPlaysOnceIsLeftAsItIs) {
  const auto hop = [](Character& character, double time) {
    if (time != 0.5) return;
    ASSERT_TRUE(character.play("hop", {.fade_in = 0, .fade_out = 0}));
  };
  Character planted = strider(locomotion_graph());
  Character plain = strider(locomotion_graph(), false);
  EXPECT_LT(record(planted, 1.25, hop, Hills{}).farthest_from(record(plain, 1.25, hop, Hills{})),
            1e-4);
}

TEST(Strides, TheFeetHealFromAnyBytes) {
  Character character = strider(locomotion_graph());
  Character plain = strider(locomotion_graph(), false);
  const std::size_t others = plain.save().size();
  record(character, 1, {}, Hills{});
  const std::vector<std::byte> saved = character.save();
  ASSERT_GT(saved.size(), others);
  const auto standing = record(character, 0.1, {}, Hills{});
  Random random;
  // The feet's bytes begin where the two states' layouts part.
  const std::vector<std::byte> without = Character(plain.graph()).save();
  const std::vector<std::byte> with = Character(character.graph()).save();
  const auto first =
      static_cast<std::size_t>(std::ranges::mismatch(with, without).in1 - with.begin()) +
      sizeof(std::uint32_t);
  for (int trial = 0; trial < 300; ++trial) {
    std::vector<std::byte> bytes = saved;
    for (int i = 0; i <= trial % 20; ++i)
      bytes[first + random.bits() % (saved.size() - others)] =
          static_cast<std::byte>(random.bits());
    ASSERT_TRUE(character.restore(bytes));
    record(character, 4, {}, Hills{}, 30);
    ASSERT_LT(record(character, 0.1, {}, Hills{}).farthest_from(standing), 0.06) << trial;
  }
}

}  // namespace
}  // namespace tarsus::test
