// Robots: kinematics in batches, the gait controller, and retargeting.

#include <cmath>

#include "binding.hpp"
#include "tarsus/config/walker.hpp"
#include "tarsus/jobs/robot_retarget.hpp"
#include "tarsus/legs/posing.hpp"

namespace tarsus::python {
namespace {

/// A position and a quaternion, as the arrays hold them.
struct Frame {
  Vec3d position;
  Quatd rotation;

  [[nodiscard]] Transformd transform() const { return {position, normalized(rotation)}; }
};

OpenedRobot open_named(const std::string& name, const nb::dict& options) {
  auto source = options_of<RobotSource>(options);
  source.name = name;
  return checked(without_gil([&] { return open_robot(source); }));
}

nb::tuple describe_robot(const OpenedRobot& opened) {
  const Robot& robot = opened.robot;
  nb::list links;
  for (const Link& link : robot.links()) links.append(to_text(link.name));
  nb::list joints;
  for (std::size_t i = 0; i < robot.joints().size(); ++i) {
    const RobotJoint& joint = robot.joints()[i];
    joints.append(nb::make_tuple(to_text(joint.name), joint.range.lower, joint.range.upper,
                                 robot.rest_angles()[i]));
  }
  nb::list legs;
  for (const Leg& leg : robot.legs())
    legs.append(nb::make_tuple(to_text(leg.name), leg.joints, leg.tip));
  nb::list gaits;
  for (const std::string_view gait : gait_names(robot)) gaits.append(to_text(gait));
  for (const Gait& gait : opened.gaits) gaits.append(to_text(gait.name));
  return nb::make_tuple(to_text(robot.name()), links, joints, legs, gaits, to_notes(opened.notes));
}

void write_stance(const OpenedRobot& opened, const Room<double>& body, const Room<double>& feet) {
  const PoseGoal goal = checked(pose_goal(opened.robot, {}));
  items_of<Frame>(body)[0] = {goal.body.translation, goal.body.rotation};
  std::ranges::copy(goal.feet, items_of<Vec3d>(feet).begin());
}

void place_all(const OpenedRobot& opened, const Doubles& angles, const Doubles& bodies,
               const Room<double>& out) {
  const std::size_t joints = opened.robot.joints().size();
  std::vector<Transformd> links(opened.robot.links().size());
  Frame* next = items_of<Frame>(out).data();
  const double* row = angles.data();
  for (const Frame& body : items_of<const Frame>(bodies)) {
    opened.robot.place_links({std::exchange(row, row + joints), joints}, links);
    for (const Transformd& link : links) {
      const Transformd placed = body.transform() * link;
      *next++ = {placed.translation, placed.rotation};
    }
  }
}

PoseGoal goal_at(const Doubles& bodies, const Doubles& feet, std::size_t index, std::size_t legs) {
  const auto targets = items_of<const Vec3d>(feet).subspan(index * legs, legs);
  return {items_of<const Frame>(bodies)[index].transform(), {targets.begin(), targets.end()}};
}

std::vector<std::string> solve_all(const OpenedRobot& opened, const Doubles& bodies,
                                   const Doubles& feet, const Room<double>& angles,
                                   const Room<double>& margins) {
  PoseSolver solver(opened.robot);
  std::vector<std::string> outcomes;
  for (std::size_t i = 0; i < margins.size(); ++i) {
    const PoseSolution& solution =
        solver.solve(goal_at(bodies, feet, i, opened.robot.legs().size()));
    outcomes.emplace_back(outcome_name(opened.robot, solution));
    if (solution.failure) continue;
    std::ranges::copy(solution.angles, angles.data() + i * solution.angles.size());
    margins.data()[i] = solution.margin;
  }
  return outcomes;
}

nb::str explain_one(const OpenedRobot& opened, const Doubles& body, const Doubles& feet) {
  return to_text(
      PoseSolver(opened.robot).explain(goal_at(body, feet, 0, opened.robot.legs().size())));
}

Walker start_walker(const OpenedRobot& opened, const std::string& gait, const nb::dict& settings,
                    std::optional<nb::callable> ground) {
  auto options = options_of<WalkerOptions>(settings);
  // A tick may not throw. Python's side has made a function that does not, and gives NaN instead.
  if (ground)
    options.ground = [ground = *ground](double x, double y) {
      return nb::cast<double>(ground(x, y));
    };
  return checked(
      Walker::create(opened.robot, checked(open_gait(opened, gait)), std::move(options)));
}

Scene scene_of_frames(const OpenedRobot& opened, const std::string& name, double rate,
                      const Doubles& angles, const Doubles& bodies,
                      const Room<const bool>& planted) {
  std::vector<RobotFrame> frames;
  for (const Frame& body : items_of<const Frame>(bodies)) {
    const std::size_t i = frames.size();
    const auto row = items_of<const double>(angles).subspan(i * angles.shape(1), angles.shape(1));
    const auto down = items_of<const bool>(planted).subspan(i * planted.shape(1), planted.shape(1));
    frames.push_back({static_cast<double>(i) / rate,
                      {row.begin(), row.end()},
                      body.transform(),
                      {down.begin(), down.end()}});
  }
  Scene scene = scene_of(opened.robot, frames, name);
  checked(validate(scene));
  return scene;
}

nb::tuple open_rig(const nb::dict& options, const nb::dict& robot) {
  auto job = options_of<RobotRetargetJob>(options);
  job.robot = options_of<RobotSource>(robot);
  std::vector<std::string> notes;
  RobotRig rig =
      checked(without_gil([&] { return open_robot_rig(job, context_with().keeping(notes)); }));
  return nb::make_tuple(std::move(rig), to_notes(notes));
}

/// The report, and for each clip its rows: the body, the angles, and whether each foot is planted.
nb::tuple retarget_onto(const RobotRig& rig, const Scene& source, const nb::dict& options) {
  const auto job = options_of<RobotRetargetJob>(options);
  RetargetedFrames made =
      checked(without_gil([&] { return retarget_scene(source, rig, job, context_with()); }));
  nb::list clips;
  for (const std::vector<RobotFrame>& frames : made.frames) {
    std::vector<double> rows;
    for (const RobotFrame& frame : frames) {
      const auto [p, q, scale] = frame.body;
      rows.insert(rows.end(), {p.x, p.y, p.z, q.x, q.y, q.z, q.w});
      rows.insert(rows.end(), frame.angles.begin(), frame.angles.end());
      rows.insert(rows.end(), frame.planted.begin(), frame.planted.end());
    }
    clips.append(to_array(std::move(rows)));
  }
  return nb::make_tuple(report_of(std::move(made.report)), clips);
}

}  // namespace

void bind_robots(nb::module_& module) {
  nb::class_<OpenedRobot>(module, "Robot")
      .def("describe", describe_robot)
      .def("stance", write_stance)
      .def("place", place_all, WithoutGil())
      .def("solve", solve_all, WithoutGil())
      .def("explain", explain_one)
      .def("walker", start_walker)
      .def("scene_of", scene_of_frames, WithoutGil());
  nb::class_<Walker>(module, "Walker")
      .def("state", [](const Walker& walker) { return report_of(FlatWalkState(walker.state())); })
      .def("is_static", &Walker::is_static)
      .def("set_gait",
           [](Walker& walker, const OpenedRobot& opened, const std::string& gait) {
             checked(walker.set_gait(checked(open_gait(opened, gait))));
           })
      .def("tick", [](Walker& walker, double seconds, double forward, double sideways, double turn,
                      std::optional<double> height, double roll, double pitch, bool sit, double yaw,
                      double ahead, double left, double up, double sensed_roll, double sensed_pitch,
                      std::optional<std::uint64_t> contacts) {
        WalkSensors sensors{Tilt{sensed_roll, sensed_pitch}};
        if (contacts) sensors.contacts.emplace(*contacts);
        walker.tick({forward, sideways, turn, height, roll, pitch, sit, yaw, {ahead, left, up}},
                    sensors, seconds);
      });
  nb::class_<RobotRig>(module, "RobotRig").def("retarget", retarget_onto);
  module.def("open_robot", open_named);
  module.def("open_robot_rig", open_rig);
}

}  // namespace tarsus::python
