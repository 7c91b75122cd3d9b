#include "tarsus/jobs/kinematics.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "tarsus/core/euler.hpp"
#include "tarsus/core/messages.hpp"
#include "tarsus/core/random.hpp"
#include "tarsus/core/units.hpp"
#include "tarsus/fields/types.hpp"

namespace tarsus {
namespace {

constexpr int kChainAttempts = 50;

template <class Items>
Result<std::size_t> index_of_named(const Items& items, const std::string& name, const char* kind) {
  std::vector<std::string> names;
  for (const auto& item : items) {
    if (item.name == name) return names.size();
    names.push_back(item.name);
  }
  return failure(ErrorCode::kInvalidArgument, std::string("there is no ") + kind + " '" + name +
                                                  "'" + detail::suggest(name, names));
}

/// Roll, pitch and yaw, as in URDF.
Type<Quatd> rotation_type(double most) {
  return types::converted<Quatd>(
      types::triple(types::angle(most), "ROLL,PITCH,YAW"),
      [](Vec3d rpy) { return from_euler(EulerOrder::kZYX, std::array{rpy.z, rpy.y, rpy.x}); },
      [](Quatd rotation) {
        const auto [yaw, pitch, roll] = to_euler(EulerOrder::kZYX, rotation);
        return Vec3d{roll, pitch, yaw};
      });
}

Result<PoseGoal> goal_of(const Robot& robot, const IkRequest& request) {
  Result<PoseGoal> goal = pose_goal(robot, request.posture);
  for (const UrdfFoot& foot : request.feet) {
    const Result<std::size_t> leg = index_of_named(robot.legs(), foot.link, "leg");
    if (!leg) return failure(leg.error());
    if (!foot.offset)
      return failure(ErrorCode::kInvalidArgument,
                     "`foot` needs a point, as in " + foot.link + "@20cm:10cm:0");
    if (goal) goal->feet[*leg] = *foot.offset;
  }
  return goal;
}

/// To the three digits that messages give, and to no more than two decimals. Both are in `unit`s.
double as_printed(double value, double unit) {
  const double size = std::abs(value / unit);
  const double step = unit * (size < 10 ? 0.01 : (size < 100 ? 0.1 : 1));
  return std::round(value / step) * step;
}

/// Moves the body a little, to where it is solved by a `shift` and a `tilt` that have few digits,
/// and by its position as printed too. Returns those options, or nothing if there is no such place.
std::string round_pose(const Robot& robot, const IkRequest& request, PoseSolver& solver,
                       PoseGoal& goal) {
  Posture unmoved = request.posture;
  unmoved.shift = {};
  const double height = pose_goal(robot, unmoved)->body.translation.z;
  const auto [yaw, pitch, roll] = to_euler(EulerOrder::kZYX, goal.body.rotation);
  const Vec3d exact_shift = goal.body.translation - Vec3d{0, 0, height};
  const Vec3d exact_tilt{roll, pitch, yaw};
  PoseGoal trial = goal;
  const auto is_solved_at = [&](double z) {
    trial.body.translation.z = z;
    return outcome_name(robot, solver.solve(trial)) == "ok";
  };
  const auto triple = [](Vec3d v, const std::string& unit) {
    return detail::decimals(v.x, 2) + unit + "," + detail::decimals(v.y, 2) + unit + "," +
           detail::decimals(v.z, 2) + unit;
  };
  detail::Random random;
  for (int attempt = 0; attempt < 20000; ++attempt) {
    // Millimetres, and half as many degrees.
    const double most = attempt / 4000.0;
    Vec3d shift;
    Vec3d tilt;
    for (std::size_t i = 0; i < 3; ++i) {
      shift[i] = as_printed(exact_shift[i] + random.between(-most, most) / 1000, 1e-3);
      tilt[i] = as_printed(exact_tilt[i] + random.between(-most, most) * kDegree / 2, kDegree);
    }
    trial.body = {shift, from_euler(EulerOrder::kZYX, std::array{tilt.z, tilt.y, tilt.x})};
    const double printed_z = as_printed(height + shift.z, 1e-3);
    if (std::max(std::abs(tilt.x), std::abs(tilt.z)) > kPi || !is_solved_at(printed_z) ||
        !is_solved_at(height + printed_z - as_printed(height, 1e-3)) ||
        !is_solved_at(height + shift.z)) {
      continue;
    }
    goal = trial;
    return ": `shift` " + triple(shift * 1000, "mm") + " `tilt` " + triple(tilt / kDegree, "deg");
  }
  return "";
}

/// The joints that the word at `index` of `count` sets.
Result<std::vector<std::size_t>> joints_meant(const Robot& robot, const std::string& word,
                                              std::size_t index, std::size_t count) {
  if (const std::size_t equals = word.find('='); equals != std::string::npos) {
    return index_of_named(robot.joints(), word.substr(0, equals), "joint")
        .map([](std::size_t joint) { return std::vector{joint}; });
  }
  if (count == robot.joints().size()) return std::vector{index};
  std::vector<std::size_t> joints;
  for (const Leg& leg : robot.legs()) {
    if (leg.joints.size() == count) joints.push_back(leg.joints[index]);
  }
  if (joints.size() == robot.legs().size()) return joints;
  return failure(ErrorCode::kInvalidArgument,
                 std::to_string(count) + (count == 1 ? " angle" : " angles") +
                     " is neither one for each of the " + std::to_string(robot.joints().size()) +
                     " joints nor one for each joint of a leg");
}

}  // namespace

Fields fields_of(IkRequest& request) {
  using namespace types;
  Posture& posture = request.posture;
  return {"IkRequest",
          "A pose to solve",
          {
              field("shift", triple(offset()), posture.shift, "Move the body from its stance"),
              field("tilt", rotation_type(kPi), posture.rotation, "Rotate the body"),
              field("hip_stance", angle(kPi), posture.hip_stance,
                    "Swing the front and back feet toward the sides"),
              field("leg_stance", angle(kPi), posture.leg_stance,
                    "Raise the femurs, which lowers the body"),
              field("foot", list(named_point_type("LEG@X:Y:Z")), request.feet,
                    "Put a foot at this point of the world"),
              field("nearest", boolean(), request.nearest,
                    "If there is no solution, give the closest pose that has one"),
              field("tip", text("LINK"), request.tip,
                    "Instead, solve the chain from the body to this link"),
              field("to", triple(offset()), request.to,
                    "Where that link should be, in the body's frame"),
              field("rpy", rotation_type(2 * kPi), request.rpy, "How it should be rotated")
                  .by_default("any way"),
          }};
}

Result<SolvedPose> solve_pose(const Robot& robot, const IkRequest& request) {
  Result<PoseGoal> goal = goal_of(robot, request);
  if (!goal) return failure(goal.error());
  PoseSolver solver(robot);
  std::string message = solver.explain(*goal);
  if (request.nearest && solver.solve(*goal).failure) {
    const std::optional<PoseGoal> nearest = solver.nearest(*goal);
    if (nearest) goal = *nearest;
    message += nearest ? " This is the nearest pose instead" +
                             round_pose(robot, request, solver, *goal) + "."
                       : " No pose puts every foot on its target.";
  }
  return SolvedPose{*goal, solver.solve(*goal), message};
}

Result<SolvedChain> solve_chain(const Robot& robot, const IkRequest& request) {
  if (!request.tip || !request.to)
    return failure(ErrorCode::kInvalidArgument, "a chain needs both `tip` and `to`");
  std::vector<std::size_t> joints;
  const Result<Chain> chain =
      index_of_named(robot.links(), *request.tip, "link").and_then([&](std::size_t link) {
        return robot.chain_to(link, joints);
      });
  if (!chain) return failure(chain.error());

  std::vector<double> angles(robot.rest_angles().begin(), robot.rest_angles().end());
  std::vector<double> own(joints.size());
  for (std::size_t i = 0; i < joints.size(); ++i) own[i] = angles[joints[i]];
  CollisionChecker checker(robot);
  std::optional<Collision> first;
  bool reached = false;
  detail::Random random;
  // Another branch may reach as well, and be clear.
  for (int attempt = 0; attempt < kChainAttempts; ++attempt) {
    const ChainFit fit = chain->solve({*request.to, request.rpy}, own);
    for (std::size_t i = 0; i < joints.size(); ++i) angles[joints[i]] = own[i];
    const std::optional<Collision> collision = checker.find(angles);
    if (!collision && (fit.reached || !reached)) return SolvedChain{std::move(angles), fit};
    reached = reached || fit.reached;
    if (!first) first = collision;
    for (std::size_t i = 0; i < joints.size(); ++i) {
      const auto [lower, upper] = chain->ranges()[i];
      own[i] =
          std::clamp(random.between(std::max(lower, -kPi), std::min(upper, kPi)), lower, upper);
    }
  }
  return failure(ErrorCode::kNoSolution, link_names(robot, *first) +
                                             " would collide, and no other way to put " +
                                             *request.tip + " there was found");
}

Result<std::vector<double>> angles_from_words(const Robot& robot,
                                              std::span<const std::string> words,
                                              const NoteSink& note) {
  const auto is_unnamed = [](const std::string& word) {
    return word.find('=') == std::string::npos;
  };
  const auto unnamed = static_cast<std::size_t>(std::ranges::count_if(words, is_unnamed));
  std::vector<double> angles(robot.rest_angles().begin(), robot.rest_angles().end());
  std::size_t index = 0;
  for (const std::string& word : words) {
    const auto joints = joints_meant(robot, word, is_unnamed(word) ? index++ : 0, unnamed);
    if (!joints) return failure(joints.error());
    for (const std::size_t i : *joints) {
      const RobotJoint& joint = robot.joints()[i];
      const auto parse = joint.kind == JointKind::kPrismatic ? parse_offset : parse_angle;
      const Result<double> angle = parse(word.substr(word.find('=') + 1));
      if (!angle) return failure(angle.error());
      angles[i] = *angle;
      if (*angle >= joint.range.lower - 1e-6 && *angle <= joint.range.upper + 1e-6) continue;
      note(joint.name + " is past its limits at " + joint_text(joint, *angle));
    }
  }
  if (const auto collision = CollisionChecker(robot).find(angles)) {
    note(link_names(robot, *collision) + " collide at these angles");
  }
  return angles;
}

Value rounded(double number) { return std::round(number * 1e8) / 1e8 + 0.0; }

Value rounded_vector(Vec3d vector) {
  return Value::array(std::array{vector.x, vector.y, vector.z}, rounded);
}

}  // namespace tarsus
