#include <cmath>
#include <utility>

#include "play/figures.hpp"
#include "play/footprints.hpp"
#include "tarsus/play/script.hpp"

namespace tarsus::test {
namespace {

Graph planted_graph(int pairs_of_legs = 1, PlantingOptions options = {}) {
  GraphDescription description = locomotion_graph();
  description.feet = std::move(options);
  return value_or_fail(Graph::create(description, mannequin(pairs_of_legs)));
}

std::vector<int> joints_named(const Archive& archive, std::initializer_list<const char*> prefixes) {
  std::vector<int> joints;
  for (const Joint& joint : archive.skeleton().joints()) {
    if (std::ranges::any_of(prefixes,
                            [&](const char* prefix) { return joint.name.starts_with(prefix); }))
      joints.push_back(joint_of(archive, joint.name.c_str()));
  }
  return joints;
}

Vec3d world_position(Character& character, const char* joint) {
  return transform_point(
      to_transform(character.root()),
      cast<double>(character.matrices()[joint_of(character.graph().archive(), joint)].column(3)));
}

void wander(Character& character, double time) {
  character.set("speed", static_cast<float>(2 - 0.9 * std::cos(time / 2)));
  character.set("turn", static_cast<float>(0.15 * std::cos(time)));
}

auto many_below(double most) {
  return testing::AllOf(testing::SizeIs(testing::Gt(8)), testing::Each(testing::Lt(most)));
}

TEST(Planting, TwoFourAndSixLegsHoldStillWhileTheyTurn) {
  for (const int pairs : {1, 2, 3}) {
    // The source does not turn, since a turn drags its feet too fast to count as contacts.
    const auto source =
        footprints::walk(value_or_fail(Graph::create(locomotion_graph(), mannequin(pairs))), 15, {},
                         [&](Character& character, double time) {
                           wander(character, time);
                           character.set("turn", 0);
                         });
    const auto planted = footprints::walk(planted_graph(pairs), 15, Hills{}, wander);
    for (const int joint : joints_named(mannequin(pairs), {"foot", "toe"})) {
      const std::vector<bool> down = footprints::find_contacts(source[joint], footprints::kRate);
      EXPECT_THAT(footprints::slides(planted[joint], down), many_below(1e-3)) << pairs << " pairs";
    }
  }
}

TEST(Planting, OnSlopesAndStairsTheyStayWhereTheyTouchDown) {
  for (const int pairs : {1, 2, 3}) {
    for (const Hills hills : {Hills{0.08, 0.3, 12, true}, Hills{0.12, 0.3, 12}}) {
      const auto planted = footprints::walk(planted_graph(pairs), 15, hills, wander);
      // Stairs change the cadence, so the stances are found in the run itself, by height alone.
      for (const int ball : joints_named(mannequin(pairs), {"toe"})) {
        std::vector<bool> down;
        for (const Vec3d at : planted[ball]) down.push_back(at.y - hills(at)->height < 0.0215);
        EXPECT_THAT(footprints::slides(planted[ball], down), many_below(0.01))
            << pairs << " pairs, rise " << hills.rise;
      }
    }
  }
}

TEST(Planting, AKneeThatIsNoHingeKeepsItsPlane) {
  // The shin spins about itself and the foot undoes that, so no joint's place changes.
  Scene scene = make_mannequin();
  const auto spin = [](double seconds) {
    return Quatd::from_axis_angle({0, 1, 0}, 1.5 * std::sin(2 * kPi * seconds));
  };
  change_rotations(scene, "walk", "shin.L", [&](double at, Quatd own) { return own * spin(at); });
  change_rotations(scene, "walk", "foot.L",
                   [&](double at, Quatd own) { return conjugate(spin(at)) * own; });
  ASSERT_TRUE(find_locomotion(scene));
  GraphDescription description = locomotion_graph();
  description.feet = PlantingOptions{};
  const auto knees = [&](const Archive& archive) {
    return footprints::walk(value_or_fail(Graph::create(description, archive)), 6, Hills{},
                            [](Character& character, double) {
                              character.set("speed", 1.1F);
                            })[joint_of(archive, "shin.L")];
  };
  const std::vector<Vec3d> hinged = knees(mannequin());
  const std::vector<Vec3d> spun = knees(baked(scene));
  for (std::size_t i = 0; i < hinged.size(); ++i) ASSERT_LT(length(spun[i] - hinged[i]), 0.02) << i;
}

TEST(Planting, OnALevelFloorAGoodClipStaysAsItIs) {
  const auto steer = [](Character& character, double) { character.set("speed", 1.1F); };
  const auto source =
      footprints::walk(value_or_fail(Graph::create(locomotion_graph(), mannequin())), 3, {}, steer);
  const auto planted = footprints::walk(planted_graph(), 3, Hills{}, steer);
  for (std::size_t joint = 0; joint < source.size(); ++joint) {
    // The clip moves its feet while they are still low. They are held until they are clear.
    const bool is_leg = std::cmp_greater(joint, joint_of(mannequin(), "thigh.L"));
    for (std::size_t frame = 0; frame < source[joint].size(); ++frame) {
      ASSERT_THAT(planted[joint][frame], Near(source[joint][frame], is_leg ? 0.08 : 1e-4))
          << joint << " at " << frame;
    }
  }
}

TEST(Planting, WalkingFeetLandOnTheSlopeWithTheirSolesAlongIt) {
  const Vec3d normal = normalized(Vec3d{0.1, 1, -0.25});
  const auto slope = [&](Vec3d at) { return Ground{0.25 * at.z - 0.1 * at.x, normal}; };
  const auto steer = [](Character& character, double) { character.set("speed", 1.1F); };
  const auto planted = footprints::walk(planted_graph(), 5, slope, steer);
  // At whole seconds the left foot is half-way through its stance.
  for (const std::size_t frame : {119, 179, 239}) {
    EXPECT_NEAR(dot(planted[joint_of(mannequin(), "foot.L")][frame], normal), 0.08, 0.01);
    EXPECT_NEAR(dot(planted[joint_of(mannequin(), "toe.L")][frame], normal), 0.02, 0.01);
  }
}

TEST(Planting, ThePelvisComesDownForTheLowerFootAndBonesNeedNotStretch) {
  Character character(planted_graph(1, {.stretch = 0}));
  for (int frame = 0; frame < 60; ++frame)
    character.update(1.0 / 60, [](Vec3d at) { return Ground{at.x > 0.05 ? -0.2 : 0}; });
  EXPECT_NEAR(world_position(character, "foot.L").y, -0.12, 1e-4);
  EXPECT_NEAR(world_position(character, "foot.R").y, 0.08, 1e-4);
  EXPECT_NEAR(world_position(character, "hips").y, 0.73, 0.02);
  EXPECT_NEAR(length(world_position(character, "foot.L") - world_position(character, "shin.L")),
              0.42, 1e-5);
}

TEST(Planting, OnFourLegsTheBodyLeansWithTheSlope) {
  const auto slope = [](Vec3d at) { return Ground{0.3 * at.z, normalized(Vec3d{0, 1, -0.3})}; };
  for (const int pairs : {1, 2}) {
    Character character(planted_graph(pairs));
    character.update(1.0 / 60, slope);
    const Vec3 ahead = character.matrices()[0].column(2);
    EXPECT_NEAR(ahead.y / ahead.z, pairs == 1 ? 0 : 0.3, 0.02);
  }
}

TEST(Planting, ACharacterThatTurnsOnTheSpotStepsRoundOneFootAtATime) {
  const auto steer = [](Character& character, double time) {
    character.set("turn", time < 2 ? 1.5F : 0);
  };
  const auto trails = footprints::walk(planted_graph(), 4, Hills{}, steer);
  const footprints::Trail& left = trails[joint_of(mannequin(), "foot.L")];
  const footprints::Trail& right = trails[joint_of(mannequin(), "foot.R")];
  for (std::size_t frame = 1; frame < left.size(); ++frame) {
    EXPECT_LT(
        std::min(length(left[frame] - left[frame - 1]), length(right[frame] - right[frame - 1])),
        1e-5)
        << frame;
  }
  EXPECT_THAT(left.back(), Near(turned({0.1, 0.08, 0}, 3), 0.07));
  EXPECT_LT(footprints::sharpest(left, 0, left.size()), 0.01);
}

TEST(Planting, SurvivesTeleportsLongFramesHolesAndNonsense) {
  Character character(planted_graph());
  Random random;
  const auto ground = [&](Vec3d) -> std::optional<Ground> {
    const std::array<std::optional<Ground>, 5> answers{std::nullopt, Ground{std::nan("")},
                                                       Ground{0.1, {}}, Ground{0.1, {1, 0, 0}},
                                                       Ground{-0.2, {0, 5, 1}}};
    return answers[random.bits() % answers.size()];
  };
  for (int frame = 0; frame < 3000; ++frame) {
    character.set("speed", static_cast<float>(random.between(0, 3)));
    if (frame % 97 == 0)
      character.root() = {random.vector(-1, 1) * (frame % 2 == 0 ? 1e6 : 2), random.between(-9, 9)};
    character.update(std::array{0.0, 1e-9, 0.016, 0.016, 0.5, 100.0}[random.bits() % 6], ground);
    for (const Mat4& matrix : character.matrices()) ASSERT_LT(length(matrix.column(3)), 8) << frame;
  }
}

TEST(Planting, LegsThatCannotBePlantedAreNamed) {
  const auto fault = [](const Archive& archive, std::vector<LegJoints> legs) {
    return FootPlanter::create(archive.skeleton(), archive.clips(), {std::move(legs)})
        .error()
        .message();
  };
  EXPECT_THAT(fault(ramps({{"ramp", 1, 0, 1}}), {}),
              testing::HasSubstr("no clip has foot contacts"));
  EXPECT_THAT(fault(mannequin(), {{"spine"}}), testing::HasSubstr("'spine' must hang from a knee"));
  EXPECT_THAT(fault(mannequin(), {{"foot.L", "toe.R"}}),
              testing::HasSubstr("the toe must hang from 'foot.L'"));
  EXPECT_THAT(fault(mannequin(), {{"foot.L"}, {"toe.L"}}),
              testing::HasSubstr("no hip and knee of its own"));
}

}  // namespace
}  // namespace tarsus::test
