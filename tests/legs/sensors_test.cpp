// The walker's sensors, on a world that the tests work out themselves. MuJoCo has the physics.

#include <cmath>

#include "core/matchers.hpp"
#include "walk_checks.hpp"

namespace tarsus::test {
namespace {

class Sensing : public testing::Test {
 protected:
  /// Feet are found by forward kinematics, from the body as the walker believes it.
  void walk_on(double (*ground)(double x), const WalkCommand& command, double seconds) {
    for (int tick = 0; tick < 50 * seconds; ++tick) {
      WalkSensors sensors{.contacts = 0};
      const WalkState& state = walker.state();
      const std::vector<Transformd> links = links_in_world(robot, state.body, state.angles);
      for (std::size_t leg = 0; leg < robot.legs().size(); ++leg) {
        const Vec3d foot = links[robot.legs()[leg].tip].translation;
        (*sensors.contacts)[leg] = foot.z <= ground(foot.x) + 1e-6;
        if (state.feet[leg].planted) worst = std::max(worst, std::abs(foot.z - ground(foot.x)));
      }
      const Vec3d up = rotate(conjugate(state.body.rotation), Vec3d{0, 0, 1});
      sensors.tilt = {std::atan2(up.y, up.z), -std::asin(up.x)};
      walker.tick(command, sensors, 0.02);
    }
  }

  const Robot robot = preset_robot("hexapod");
  Walker walker = Walker::create(robot, make_gait(robot, "tripod").value()).value();
  /// The farthest that a planted foot was from the ground.
  double worst = 0;
};

TEST_F(Sensing, FeetFindStepsThatTheyWereNotToldOf) {
  walk_on([](double x) { return x > 0.4 && x < 1 ? 0.03 : 0; }, {0.08}, 25);
  EXPECT_GT(walker.state().body.translation.x, 1.4);
  EXPECT_LT(worst, 0.005);
}

TEST_F(Sensing, ItBacksOffFromADropAndCanStillSitOrWalkAway) {
  const auto table = [](double x) { return x < 0.6 ? 0.0 : -1; };
  walk_on(table, {0.08}, 30);
  EXPECT_TRUE(walker.state().held_back);
  EXPECT_LT(worst, 0.005);
  const double stopped = walker.state().body.translation.x;
  walk_on(table, {-0.08}, 5);
  EXPECT_LT(walker.state().body.translation.x, stopped - 0.3);
  walk_on(table, {.sit = true}, 8);
  EXPECT_TRUE(walker.state().seated);
}

TEST_F(Sensing, ADeadSwitchDoesNotKeepItFromSitting) {
  for (int tick = 0; tick < 1000; ++tick)
    walker.tick({.forward = 0.05, .sit = tick > 300}, {.contacts = 0b111110}, 0.02);
  EXPECT_TRUE(walker.state().seated);
}

TEST_F(Sensing, OnATiltedBoardTheBodyComesLevel) {
  const Quatd board = Quatd::from_axis_angle(Vec3d{0.6, 0.8, 0}, 0.15);
  Vec3d up;
  for (int tick = 0; tick < 250; ++tick) {
    const std::vector<Transformd> links = links_in_world(robot, {}, walker.state().angles);
    const auto foot = [&](std::size_t leg) { return links[robot.legs()[leg].tip].translation; };
    const Vec3d normal = normalized(cross(foot(2) - foot(0), foot(4) - foot(0)));
    // The least rotation that takes the feet's plane onto the board.
    const Quatd onto = normalized(Quatd::from_parts(cross(normal, Vec3d{0, 0, 1}), 1 + normal.z));
    up = rotate(conjugate(board * onto), Vec3d{0, 0, 1});
    walker.tick({}, {Tilt{std::atan2(up.y, up.z), -std::asin(up.x)}}, 0.02);
  }
  EXPECT_THAT(up, Near(Vec3d{0, 0, 1}, 0.002));
}

TEST_F(Sensing, NoReadingsBreakAJointsLimits) {
  std::vector<RobotFrame> frames;
  for (std::uint64_t tick = 0, bits = 1; tick < 3000; ++tick) {
    bits = bits * 6364136223846793005U + 1442695040888963407U;
    const double wild = tick % 500 < 20 ? std::nan("") : std::sin(static_cast<double>(tick) / 90);
    WalkSensors sensors{Tilt{3 * wild, -wild}, bits >> 40U};
    if (tick % 700 < 60) sensors = {};
    const WalkState& state = walker.tick({0.1, 0, 0.2}, sensors, 0.02);
    frames.push_back({0.02 * static_cast<double>(tick), state.angles, state.body,
                      std::vector<bool>(state.feet.size())});
    ASSERT_FALSE(CollisionChecker(robot).find(state.angles));
  }
  const WalkVerdict verdict = judge_walk(robot, frames);
  EXPECT_LE(verdict.past_limits, 0);
  EXPECT_LE(verdict.joint_speed, 1 + 1e-9);
}

}  // namespace
}  // namespace tarsus::test
