#include "tarsus/legs/collision.hpp"

#include <gmock/gmock.h>

#include "legs/collision/overlap.hpp"
#include "legs/robots.hpp"
#include "tarsus/legs/posing.hpp"

namespace tarsus::test {
namespace {

using testing::HasSubstr;

/// By trying many points of one, each against its nearest on the other.
double segment_distance(Vec3d a, Vec3d b, Vec3d c, Vec3d d) {
  const auto at = [&](double t) {
    const Vec3d p = lerp(a, b, t);
    return length(p - lerp(c, d, std::clamp(dot(p - c, d - c) / dot(d - c, d - c), 0.0, 1.0)));
  };
  // It is convex along the first.
  double low = 0;
  double high = 1;
  for (int i = 0; i < 32; ++i) {
    const double third = (high - low) / 3;
    if (at(low + third) < at(high - third)) {
      high -= third;
    } else {
      low += third;
    }
  }
  return at(low);
}

/// Between the axes of the femurs and tibias of different legs, or `enough` if that is less.
double nearest_legs(const Robot& robot, std::span<const double> angles, double enough) {
  std::vector<Transformd> placed(robot.links().size());
  robot.place_links(angles, placed);
  double least = enough;
  for (const Leg& a : robot.legs()) {
    for (const Leg& b : robot.legs()) {
      for (std::size_t part = 0; part < 4 && &a < &b; ++part) {
        const std::size_t i = 1 + part / 2;
        const std::size_t j = 1 + part % 2;
        const Vec3d p = placed[a.points[i]].translation;
        const Vec3d q = placed[a.points[i + 1]].translation;
        const Vec3d r = placed[b.points[j]].translation;
        const Vec3d s = placed[b.points[j + 1]].translation;
        if (length(p + q - r - s) - length(q - p) - length(s - r) > 2 * enough) continue;
        least = std::min(least, segment_distance(p, q, r, s));
      }
    }
  }
  return least;
}

RobotDesign with_radius(RobotDesign design, double radius) {
  for (LegDesign& leg : design.legs) leg.radii = {0.005, radius, radius};
  return design;
}

/// Two shapes on sliders, far apart at rest, which a test then places by their frames.
class TwoShapes {
 public:
  TwoShapes(const ConvexShape& a, const ConvexShape& b)
      : checker_(*Robot::create(
            {.links = {{.name = "base", .shapes = {{{Vec3d{}}, 1}}},
                       {"a", 0, {{50, 0, 0}}, {"a", JointKind::kPrismatic}, 0, {}, {}, {a}},
                       {"b", 0, {{-50, 0, 0}}, {"b", JointKind::kPrismatic}, 0, {}, {}, {b}}}})) {}

  std::optional<Collision> find(const Transformd& a, const Transformd& b) {
    return checker_.find(std::array<LinkFrame, 3>{
        {{}, {to_matrix(a.rotation), a.translation}, {to_matrix(b.rotation), b.translation}}});
  }

 private:
  CollisionChecker checker_;
};

TEST(Collision, CapsulesOverlapByTheirRadiiLessTheDistanceOfTheirAxes) {
  Random random;
  const ConvexShape rod{{{0, 0, 0}, {1, 0, 0}}, 0.2};
  TwoShapes two(rod, rod);
  int hits = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    const Transformd a{random.vector(-0.5, 0.5), random.rotation()};
    // Parallel ones too, which have no one nearest point.
    const Transformd b{random.vector(-0.5, 0.5), trial % 3 == 0 ? a.rotation : random.rotation()};
    const double depth = 0.4 - segment_distance(a.translation, transform_point(a, Vec3d{1, 0, 0}),
                                                b.translation, transform_point(b, Vec3d{1, 0, 0}));
    const std::optional<Collision> found = two.find(a, b);
    ASSERT_NEAR(found ? found->depth : 0, std::max(depth, 0.0), 1e-5);
    hits += int{found.has_value()};
  }
  EXPECT_THAT(hits, testing::AllOf(testing::Gt(500), testing::Lt(2500)));
}

TEST(Collision, BoxesOverlapByTheLeastThatTheyDoAlongASeparatingAxis) {
  Random random;
  const Vec3d size{1, 0.4, 0.1};
  TwoShapes two(box_shape(size), box_shape(size));
  int hits = 0;
  for (int trial = 0; trial < 20'000; ++trial) {
    const Transformd a{{}, trial % 8 == 0 ? Quatd{} : random.rotation()};
    const Transformd b{random.vector(-0.5, 0.5), trial % 4 == 0 ? a.rotation : random.rotation()};
    const Mat3d u = to_matrix(a.rotation);
    const Mat3d v = to_matrix(b.rotation);
    std::vector<Vec3d> axes;
    for (std::size_t i = 0; i < 3; ++i) {
      axes.insert(axes.end(), {u.column(i), v.column(i)});
      for (std::size_t j = 0; j < 3; ++j) axes.push_back(cross(u.column(i), v.column(j)));
    }
    double depth = 1;
    for (const Vec3d axis : axes) {
      double reach = 0;
      for (std::size_t i = 0; i < 3; ++i) {
        reach +=
            size[i] / 2 * (std::abs(dot(axis, u.column(i))) + std::abs(dot(axis, v.column(i))));
      }
      if (length(axis) > 1e-6)
        depth = std::min(depth, (reach - std::abs(dot(axis, b.translation))) / length(axis));
    }
    const bool apart = depth < 0;
    ASSERT_EQ(two.find(a, b).has_value(), !apart) << trial;
    hits += int{!apart};
    if (apart) continue;
    const std::vector<Vec3d> box = box_shape(size).points;
    ASSERT_NEAR(detail::hull_overlap(box, {u, a.translation}, box, {v, b.translation}, 0), depth,
                1e-4)
        << trial;
  }
  EXPECT_THAT(hits, testing::AllOf(testing::Gt(3000), testing::Lt(17'000)));
}

TEST(Collision, AMeshsHullHoldsItAndLittleMore) {
  Random random;
  const Vec3d radii{0.1, 0.02, 0.03};
  std::vector<Vec3d> vertices(20'000);
  for (Vec3d& vertex : vertices) vertex = random.direction() * radii;
  const ConvexShape hull = hull_shape(vertices);
  EXPECT_LE(hull.points.size(), 64U);
  for (int trial = 0; trial < 1000; ++trial) {
    const Vec3d direction = random.direction();
    double reach = 0;
    for (const Vec3d point : hull.points) reach = std::max(reach, dot(point, direction));
    // An ellipsoid's support function.
    EXPECT_THAT(reach + hull.radius - length(direction * radii),
                testing::AllOf(testing::Gt(-0.0005), testing::Lt(0.003)));
  }
}

TEST(Collision, IsFoundBetweenTwoPosesThatAreClear) {
  const Robot robot = preset_robot("hexapod");
  CollisionChecker checker(robot);
  Random random;
  int hidden = 0;
  for (int trial = 0; trial < 150; ++trial) {
    std::vector<double> from(robot.rest_angles().begin(), robot.rest_angles().end());
    // The first two legs swing toward each other, and then pass in height.
    from[0] = random.between(0.6, 1);
    from[3] = -random.between(0.6, 1);
    from[2] = from[5] = random.between(0.3, 1.5);
    std::vector<double> to = from;
    from[1] = to[4] = random.between(0.5, 1.2);
    from[4] = to[1] = -random.between(0.5, 1.2);
    if (checker.find(from) || checker.find(to)) continue;
    const std::optional<Collision> found = checker.find_between(from, to);
    std::vector<double> between = from;
    double deepest = -1;
    for (int step = 0; step < 1000 * (found ? found->fraction : 1); ++step) {
      for (std::size_t i = 0; i < 6; ++i) between[i] = std::lerp(from[i], to[i], step / 1000.0);
      if (const auto here = checker.find(between)) deepest = std::max(deepest, here->depth);
    }
    EXPECT_LT(deepest, 0.21 / 200) << trial;
    hidden += int{found.has_value()};
  }
  EXPECT_GT(hidden, 20);
}

TEST(Collision, TwoFeetCannotBePutOnOnePoint) {
  for (const auto& [name, point, links] :
       {std::tuple{"hexapod", Vec3d{0.11, 0.22, 0}, "left_front_tibia and left_middle_tibia"},
        {"octopod", Vec3d{0.16, 0.21, 0}, "left_front_tibia and left_second_tibia"}}) {
    const Robot robot = preset_robot(name);
    PoseSolver solver(robot);
    PoseGoal goal = *pose_goal(robot, {});
    goal.feet[0] = goal.feet[1] = point;
    EXPECT_EQ(outcome_name(robot, solver.solve(goal)), "collision");
    EXPECT_THAT(solver.explain(goal), testing::StartsWith(std::string(links) + " would collide"));
    EXPECT_FALSE(solver.nearest(goal));
  }
}

TEST(Collision, APoseIsJudgedAsItsAnglesAre) {
  RobotDesign design = with_radius(*robot_preset("hexapod"), 0.035);
  // Off their links' axes, so that every axis of the frames counts.
  design.shapes = {{.link = "left_front_femur",
                    .from = {0.04, 0.04, 0.02},
                    .to = {0.04, 0.04, 0.02},
                    .size = {0.04, 0.02, 0.03}},
                   {.link = "left_middle_tibia",
                    .from = {0.03, -0.04, -0.1},
                    .to = {0.01, 0, 0},
                    .radius = 0.01},
                   {.link = "left_back_coxa",
                    .from = {0.03, -0.06, 0.01},
                    .to = {0.03, -0.06, 0.01},
                    .radius = 0.02}};
  const Robot robot = *build_robot(design);
  PoseSolver solver(robot);
  CollisionChecker checker(robot);
  Random random;
  std::map<std::string_view, int> outcomes;
  for (int trial = 0; trial < 3000; ++trial) {
    PoseGoal goal = *pose_goal(robot, {.shift = random.vector(-0.02, 0.02)});
    for (Vec3d& foot : goal.feet) foot += random.vector(-0.08, 0.08) * Vec3d{1, 0.5, 0};
    const PoseSolution& solution = solver.solve(goal);
    const std::string_view outcome = outcome_name(robot, solution);
    if (solution.failure && outcome != "collision") continue;
    ++outcomes[outcome];
    const std::optional<Collision> found = checker.find(solution.angles);
    ASSERT_EQ(found.has_value(), outcome == "collision");
    ASSERT_NEAR(found ? found->depth : 0, found ? solution.failure->amount : 0, 1e-6);
    ASSERT_TRUE(found || nearest_legs(robot, solution.angles, 0.07) >= 0.07);
  }
  EXPECT_GT(outcomes["ok"], 300);
  EXPECT_GT(outcomes["collision"], 300);
}

TEST(Collision, NoPresetIsHeldBackInAnyGait) {
  for (const std::string_view name : robot_preset_names()) {
    const Robot robot = preset_robot(name);
    for (const std::string_view gait : gait_names(robot)) {
      Walker walker = *Walker::create(robot, *make_gait(robot, gait));
      const auto walk = record_walk(walker, changing_commands(robot, 60, 5), 60, 50);
      EXPECT_FALSE(walk->kept_apart)
          << name << " " << gait << ": " << link_names(robot, *walk->kept_apart);
    }
  }
}

TEST(Collision, ThickLegsTakeShorterStepsAndNeverTouch) {
  for (const auto& [name, radius] :
       {std::pair{"hexapod", 0.045}, {"octopod", 0.035}, {"quadruped", 0.04}}) {
    const Robot thin = preset_robot(name);
    const Robot robot = build_robot(with_radius(*robot_preset(name), radius)).value();
    for (const std::string_view gait : gait_names(robot)) {
      SCOPED_TRACE(std::string(name) + " " + std::string(gait));
      std::vector<WalkCue> cues = changing_commands(robot, 30, 7);
      cues.push_back({30, {.forward = 0.02}});
      cues.push_back({40, {}});
      Walker walker = Walker::create(robot, *make_gait(robot, gait)).value();
      const WalkRecording walk = *record_walk(walker, cues, 50, 50);
      for (const RobotFrame& frame : std::span(walk.frames).first(1500)) {
        ASSERT_GE(nearest_legs(robot, frame.angles, 2 * radius), 2 * radius) << frame.time;
      }
      const WalkMeasures measures = measure_walk(robot, walk.frames);
      EXPECT_LT(measures.max_foot_slip, 1e-6);
      EXPECT_LE(measures.max_joint_speed_share, 1 + 1e-9);
      // Whatever came before, it walks on and comes to rest.
      const Vec3d way = walk.frames.back().body.translation - walk.frames[1500].body.translation;
      EXPECT_GT(length(way), 0.05);
      EXPECT_TRUE(walker.state().at_rest);
      EXPECT_TRUE(walk.kept_apart);
    }
  }
}

TEST(Collision, AStepShrinksBeforeAPostureDoes) {
  // Feet that lift bring the knees up against a roof on the body, the more as that is lowered.
  RobotDescription description = describe(*robot_preset("hexapod")).value();
  const Robot free = Robot::create(description).value();
  const double reach = length(free.stance()->feet[0]);
  const double roof = 0.05;
  description.links[0].shapes.push_back(
      {{{reach, reach, roof}, {reach, -reach, roof}, {-reach, reach, roof}, {-reach, -reach, roof}},
       0.001});
  const Robot robot = Robot::create(description).value();
  const WalkerOptions options{.step_height = 0.02};
  std::string seen;
  for (int drop = 0; drop <= 30; ++drop) {
    Walker walker = Walker::create(robot, *make_gait(robot, "tripod"), options).value();
    const WalkState& state = walker.tick({.shift = {0, 0, -0.001 * drop}}, 1);
    const char stage = state.step_share == 1 ? 'u' : state.posture_share == 1 ? 's' : 'p';
    EXPECT_TRUE(stage != 'u' || state.posture_share == 1) << drop;
    if (!seen.ends_with(stage)) seen += stage;
  }
  // The usual step, then a small one, and only then less of the posture.
  EXPECT_EQ(seen, "usp");
}

TEST(Collision, AThighThatOverlapsTheBodyByDesignMayGoOnlyALittleDeeper) {
  RobotDesign design = *robot_preset("quadruped");
  for (LegDesign& leg : design.legs) leg.radii = {0.005, 0.02, 0.001};
  // A slab whose sides are at 85 mm. A thigh reaches in to 75 mm.
  design.shapes = {
      {.link = "body", .from = {0, 0, 0.09}, .to = {0, 0, 0.09}, .size = {0.6, 0.17, 0.2}}};
  design.may_touch = {{"body", "left_front_tibia"}};
  const Robot robot = *build_robot(design);
  for (const std::string_view gait : gait_names(robot)) {
    Walker walker = Walker::create(robot, *make_gait(robot, gait)).value();
    EXPECT_FALSE(record_walk(walker, std::array{WalkCue{0, {0.03}}}, 10, 50)->kept_apart);
  }
  CollisionChecker checker(robot);
  std::vector<double> angles(robot.rest_angles().begin(), robot.rest_angles().end());
  // Level, and swung up about a hip that is at 45 mm, the thigh moves into the slab's side.
  angles[1] = -kPi / 2;
  angles[2] = 0;
  for (const double abduction : {0.0, 0.3, 0.7, 1.0}) {
    angles[0] = abduction;
    const double deeper = 0.05 * (1 - std::cos(abduction));
    const std::optional<Collision> found = checker.find(angles);
    EXPECT_NEAR(found ? found->depth : 0, std::max(deeper - 0.04 * 0.22, 0.0), 1e-4) << abduction;
    EXPECT_TRUE(!found || link_names(robot, *found) == "body and left_front_femur");
  }
}

TEST(Collision, AStanceThatCollidesIsRefusedUnlessTheLinksMayTouch) {
  RobotDesign design = *robot_preset("quadruped");
  // The feet under the middle line.
  design.stance_spread = -0.044;
  const auto refusal = [&] {
    const Robot robot = *build_robot(design);
    const Result<Walker> walker = Walker::create(robot, *make_gait(robot, "trot"));
    return walker ? "" : walker.error().message();
  };
  EXPECT_THAT(refusal(), testing::ContainsRegex(
                             "left_.*_tibia and right_.*_tibia collide as the robot stands"));
  design.may_touch = {{"left_front_tibia", "right_front_tibia"},
                      {"right_back_foot", "left_back_tibia"}};
  EXPECT_THAT(refusal(), testing::Not(HasSubstr("collide")));
  design.may_touch = {{"left_front_tibia", "rihgt_front_tibia"}};
  EXPECT_THAT(build_robot(design).error().message(), HasSubstr("did you mean 'right_front_tibia'"));
}

}  // namespace
}  // namespace tarsus::test
