// Tarsus beside Orocos KDL's Levenberg-Marquardt solver: the same targets from the same starts, in
// one run. KDL's forward kinematics makes the targets and judges both.
//   robots_bench [FOLDER_OF_URDF_FILES]

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <kdl/chainfksolverpos_recursive.hpp>
#include <kdl/chainiksolverpos_lma.hpp>

#include "legs/robots.hpp"
#include "tarsus/jobs/robot.hpp"
#include "tarsus/legs/posing.hpp"

namespace tarsus::test {
namespace {

constexpr double kTolerance = 1e-5;
constexpr int kPoses = 10'000;

KDL::Vector to_kdl(Vec3d v) { return {v.x, v.y, v.z}; }

/// Requires that no joint on the way slides or mimics.
KDL::Chain kdl_chain(const Robot& robot, std::size_t tip) {
  if (tip == 0) return {};
  const Link& link = robot.links()[tip];
  const auto [p, q, scale] = link.origin;
  KDL::Chain chain = kdl_chain(robot, link.parent);
  const KDL::Joint joint =
      link.joint.kind == JointKind::kFixed
          ? KDL::Joint()
          : KDL::Joint(to_kdl(p), to_kdl(rotate(q, link.joint.axis)), KDL::Joint::RotAxis);
  chain.addSegment(
      KDL::Segment(joint, KDL::Frame(KDL::Rotation::Quaternion(q.x, q.y, q.z, q.w), to_kdl(p))));
  return chain;
}

KDL::JntArray to_kdl(std::span<const double> values) {
  KDL::JntArray array(static_cast<unsigned>(values.size()));
  std::ranges::copy(values, array.data.data());
  return array;
}

Eigen::Matrix<double, 6, 1> weights(bool whole_pose) {
  const double turn = whole_pose ? 1 : 0;
  return (Eigen::Matrix<double, 6, 1>() << 1, 1, 1, turn, turn, turn).finished();
}

/// Microseconds of processor time for each call, at best, so that other programs do not count.
template <class Work>
double microseconds_each(int calls, const Work& work, int rounds = 3) {
  double best = 1e300;
  for (int round = 0; round < rounds; ++round) {
    const std::clock_t start = std::clock();
    for (int i = 0; i < calls; ++i) work(i);
    best = std::min(best, 1e6 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC / calls);
  }
  return best;
}

void compare_hexapods() {
  const Robot robot = preset_robot("hexapod");
  PoseSolver solver(robot);
  Random random;
  std::vector<PoseGoal> goals;
  std::vector<KDL::Frame> targets;
  while (goals.size() < kPoses) {
    const PoseGoal goal = *pose_goal(
        robot, {0, 0, Quatd::from_axis_angle(random.direction(), random.between(0, 0.25)),
                random.vector(-0.04, 0.04)});
    if (outcome_name(robot, solver.solve(goal)) != "ok") continue;
    goals.push_back(goal);
    for (const Vec3d foot : goal.feet)
      targets.emplace_back(
          to_kdl(rotate(conjugate(goal.body.rotation), foot - goal.body.translation)));
  }
  std::vector<KDL::Chain> chains;
  std::vector<std::unique_ptr<KDL::ChainIkSolverPos_LMA>> legs;
  for (const Leg& leg : robot.legs()) chains.push_back(kdl_chain(robot, leg.tip));
  legs.reserve(chains.size());
  for (const KDL::Chain& chain : chains)
    legs.push_back(std::make_unique<KDL::ChainIkSolverPos_LMA>(chain, weights(false), kTolerance));
  const KDL::JntArray stance = to_kdl(robot.rest_angles().first(3));
  KDL::JntArray found = stance;

  const double theirs = microseconds_each(
      kPoses,
      [&](int i) {
        for (std::size_t leg = 0; leg < 6; ++leg)
          legs[leg]->CartToJnt(stance, targets[6 * i + leg], found);
      },
      5);
  const double ours = microseconds_each(kPoses, [&](int i) { solver.solve(goals[i]); }, 5);
  std::printf("A whole hexapod: Tarsus %.3f us, KDL %.1f us, 1/%.0f\n", ours, theirs,
              theirs / ours);

  Walker walker = *Walker::create(robot, *make_gait(robot, "tripod"));
  std::printf("A tick: %.1f us; with a new speed, height and tilt: %.0f us\n\n",
              microseconds_each(kPoses, [&](int) { walker.tick({0.1, 0, 0.1}, 0.02); }),
              microseconds_each(1000, [&](int i) {
                walker.tick({0.1 + 1e-5 * i, 0, 0.1, 0.1 + 1e-5 * i, 1e-4 * i}, 0.02);
              }));
}

void compare_chains(const Robot& robot, std::size_t tip, bool whole_pose) {
  std::vector<std::size_t> joints;
  const Chain chain = *robot.chain_to(tip, joints);
  const KDL::Chain theirs = kdl_chain(robot, tip);
  KDL::ChainFkSolverPos_recursive forward(theirs);
  KDL::ChainIkSolverPos_LMA lma(theirs, weights(whole_pose), kTolerance);

  Random random;
  std::vector<double> middle;
  for (const auto [lower, upper] : chain.ranges()) middle.push_back((lower + upper) / 2);
  std::vector<KDL::Frame> frames(kPoses);
  std::vector<ChainTarget> targets;
  for (KDL::Frame& frame : frames) {
    std::vector<double> values;
    for (const auto [lower, upper] : chain.ranges()) values.push_back(random.between(lower, upper));
    forward.JntToCart(to_kdl(values), frame);
    Quatd q;
    frame.M.GetQuaternion(q.x, q.y, q.z, q.w);
    targets.push_back(
        {{frame.p.x(), frame.p.y(), frame.p.z()}, whole_pose ? std::optional(q) : std::nullopt});
  }

  const KDL::JntArray start = to_kdl(middle);
  std::vector<KDL::JntArray> our_answers(kPoses, start);
  std::vector<KDL::JntArray> their_answers(kPoses, start);
  const double our_time = microseconds_each(kPoses, [&](int i) {
    our_answers[i].data = start.data;
    chain.solve(targets[i], {our_answers[i].data.data(), middle.size()}, {.closed_form = false});
  });
  const double their_time =
      microseconds_each(kPoses, [&](int i) { lma.CartToJnt(start, frames[i], their_answers[i]); });

  // An angle counts as within its limits if some whole turns would bring it there.
  const auto percent_solved = [&](const std::vector<KDL::JntArray>& answers) {
    int solved = 0;
    for (int i = 0; i < kPoses; ++i) {
      KDL::Frame frame;
      forward.JntToCart(answers[i], frame);
      const KDL::Twist miss = KDL::diff(frame, frames[i]);
      bool good = miss.vel.Norm() <= kTolerance && (!whole_pose || miss.rot.Norm() <= kTolerance);
      for (unsigned j = 0; j < middle.size(); ++j) {
        good = good && std::abs(std::remainder(answers[i](j) - middle[j], 2 * kPi)) <=
                           chain.ranges()[j].upper - middle[j] + 1e-12;
      }
      solved += good ? 1 : 0;
    }
    return 100.0 * solved / kPoses;
  };
  std::printf("| %s | %s | %.2f %% | %.1f | %.2f %% | %.1f | %.3f |\n", robot.name().c_str(),
              whole_pose ? "pose" : "position", percent_solved(our_answers), our_time,
              percent_solved(their_answers), their_time, our_time / their_time);
  static_cast<void>(std::fflush(stdout));
}

}  // namespace
}  // namespace tarsus::test

int main(int count, char** arguments) {
  tarsus::test::compare_hexapods();
  if (count < 2) return 0;
  std::puts(
      "| robot | target | Tarsus solves | us | KDL solves | us | ratio "
      "|\n|---|---|--:|--:|--:|--:|--:|");
  for (const auto& [file, tip] :
       {std::pair{"phantomx.urdf", "tibia_rf_tip"},
        {"go2.urdf", "FL_foot"},
        {"anymal_b.urdf", "LF_FOOT"},
        {"solo12.urdf", "FL_FOOT"},
        {"bolt.urdf", "FL_FOOT"},
        {"xacro/mini_pupper_description/urdf/mini_pupper_2/mini_pupper_description.urdf.xacro",
         "rffoot"},
        {"ur5.urdf", "tool0"},
        {"panda.urdf", "panda_hand_tcp"}}) {
    tarsus::RobotSource source{std::string(arguments[1]) + "/" + file};
    if (std::string_view(tip).ends_with("_tip")) source.urdf.foot_offset = {0.0015, 0.1604, 0.0288};
    const auto opened = tarsus::open_robot(source);
    if (!opened) {
      std::puts(opened.error().message().c_str());
      continue;
    }
    for (const bool whole_pose : {false, true}) {
      tarsus::test::compare_chains(opened->robot, *opened->robot.find_link(tip), whole_pose);
    }
  }
}
