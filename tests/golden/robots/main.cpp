// Hashes gaits and solutions, and counts what they allocate. A plain program, so that it runs on
// every target and can replace operator new.

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdio>

#include "golden/allocations.hpp"
#include "golden/hash.hpp"
#include "legs/robots.hpp"
#include "tarsus/legs/posing.hpp"

namespace tarsus::test {
namespace {

/// Begins to count when it is made, which is after all that may allocate.
class Trace {
 public:
  void add(std::span<const double> values) {
    for (const double value : values) {
      const auto bits = std::bit_cast<std::uint64_t>(value);
      hash_ = hash_of(std::bit_cast<std::array<std::uint32_t, 4>>(std::array{hash_, bits}));
    }
  }

  [[nodiscard]] bool matches(std::uint64_t golden, std::string_view what) const {
    const std::size_t made = allocations - before_;
    if (made > 0) std::printf("%s: %zu allocations\n", std::string(what).c_str(), made);
    return is_golden(hash_, golden, std::string(what)) && made == 0;
  }

 private:
  std::size_t before_ = allocations;
  std::uint64_t hash_ = 0;
};

bool walks_golden(const char* name, const char* gait, std::uint64_t golden) {
  const Robot robot = preset_robot(name);
  const auto hills = [](double x, double y) { return 0.01 * sin(9 * x) * cos(7 * y); };
  Walker walker = *Walker::create(robot, *make_gait(robot, "wave"), {hills});
  const std::vector<WalkCue> cues = changing_commands(robot, 16, 3);
  walker.tick({0.05}, 1);
  if (!walker.set_gait(*make_gait(robot, gait))) return false;

  Trace trace;
  for (const WalkCue& cue : cues) {
    for (int tick = 0; tick < 60; ++tick) trace.add(walker.tick(cue.command, 0.02).angles);
  }
  return trace.matches(golden, gait);
}

/// Ground and commands of plain arithmetic, so that web/test/hashes.js can give the same ones.
bool strolls_golden(const char* name, const char* gait, std::uint64_t golden) {
  const Robot robot = preset_robot(name);
  const auto ridges = [](double x, double y) {
    return 0.02 * std::abs(4 * x - std::floor(4 * x) - 0.5) + 0.03 * y;
  };
  Walker walker = *Walker::create(robot, *make_gait(robot, gait), {ridges});
  std::vector<std::byte> bytes;
  for (int cue = 0; cue < 12; ++cue) {
    const WalkCommand command{0.04 * (cue * 3 % 5 - 1), 0.03 * (cue % 3 - 1), 0.2 * (cue % 4 - 2)};
    for (int tick = 0; tick < 50; ++tick) {
      const auto angles = std::as_bytes(std::span(walker.tick(command, 0.02).angles));
      bytes.insert(bytes.end(), angles.begin(), angles.end());
    }
  }
  return is_golden(hash_of(bytes), golden, gait);
}

bool poses_golden(const char* name, std::uint64_t golden) {
  const Robot robot = preset_robot(name);
  PoseSolver solver(robot);
  PoseGoal goal = *pose_goal(robot, {});
  const Vec3d standing = goal.body.translation;
  Random random;

  Trace trace;
  for (int i = 0; i < 200; ++i) {
    goal.body = {standing + random.vector(-0.08, 0.08),
                 Quatd::from_axis_angle(random.direction(), 0.2)};
    const PoseSolution& solution = solver.solve(goal);
    trace.add(solution.angles);
    trace.add(std::array{solution.margin});
  }
  return trace.matches(golden, name);
}

/// Legs so thick that poses collide and steps are cut short.
bool collisions_golden(std::uint64_t golden) {
  RobotDesign design = *robot_preset("hexapod");
  for (LegDesign& leg : design.legs) leg.radii = {0.005, 0.05, 0.05};
  design.shapes = {{.link = "body", .size = {0.2, 0.08, 0.1}}};
  const Robot robot = *build_robot(design);
  Walker walker = *Walker::create(robot, *make_gait(robot, "ripple"));
  const std::vector<WalkCue> cues = changing_commands(robot, 16, 3);
  CollisionChecker checker(robot);
  std::array<double, 18> wild{};
  Random random;

  Trace trace;
  for (const WalkCue& cue : cues) {
    for (int tick = 0; tick < 60; ++tick) trace.add(walker.tick(cue.command, 0.02).angles);
    for (double& angle : wild) angle = random.between(-1, 1);
    const Collision found = checker.find_between(walker.state().angles, wild).value_or(Collision{});
    trace.add(std::array{found.depth, found.fraction});
  }
  return trace.matches(golden, "collisions");
}

bool chains_golden(std::uint64_t golden) {
  Random random;
  std::array<ChainJoint, 7> joints;
  std::array<JointRange, 7> ranges;
  for (std::size_t i = 0; i < joints.size(); ++i) {
    joints[i] = {
        {random.vector(-0.3, 0.3), random.rotation()}, JointKind::kRevolute, random.direction(), i};
    ranges[i] = {-2, 2};
  }
  const Chain chain = *Chain::create(joints, ranges);

  Trace trace;
  std::array<double, 7> values{};
  for (int i = 0; i < 30; ++i) {
    chain.solve({random.vector(-0.4, 0.4), random.rotation()}, values, {.restarts = 10});
    trace.add(values);
  }
  return trace.matches(golden, "chain");
}

}  // namespace
}  // namespace tarsus::test

int main() {
  namespace test = tarsus::test;
  const std::array results{test::walks_golden("hexapod", "tripod", 0x5B00EAFBF4F92FE6),
                           test::walks_golden("hexapod", "ripple", 0x9E6E09C6C9F2B134),
                           test::walks_golden("hexapod", "wave", 0x565033D4FC71A96D),
                           test::walks_golden("octopod", "tetrapod", 0x03D93831822A8DA7),
                           test::walks_golden("quadruped", "trot", 0x301820DD0409C4C2),
                           test::walks_golden("quadruped", "creep", 0x0B6703A96BA520F2),
                           test::strolls_golden("hexapod", "tripod", 0x3B82F5A5B0E9D5D6),
                           test::strolls_golden("hexapod", "ripple", 0x91F5C94F6DB85E83),
                           test::strolls_golden("hexapod", "wave", 0x263CF9B3B4573836),
                           test::strolls_golden("octopod", "tetrapod", 0x056D3E0F72DB8CDC),
                           test::strolls_golden("quadruped", "trot", 0xD1E0D7CD1FCE2707),
                           test::strolls_golden("quadruped", "creep", 0x75E382D6EFAE0967),
                           test::poses_golden("hexapod", 0xC954893629B46E2A),
                           test::poses_golden("quadruped", 0x1F5B3DF3429D2702),
                           test::collisions_golden(0x0AEF572769E4F1DA),
                           test::chains_golden(0x2C9CCAFA712D277C),
                           // Setting up does allocate, so the counter is known to work.
                           tarsus::test::allocations > 0};
  return std::ranges::count(results, false) == 0 ? 0 : 1;
}
