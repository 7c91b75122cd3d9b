#include <algorithm>
#include <vector>

#include "npz.hpp"
#include "tarsus/core/messages.hpp"
#include "tarsus/formats/trainers.hpp"

namespace tarsus {
namespace {

std::vector<std::size_t> links_depth_first(const Robot& robot) {
  std::vector<std::size_t> order;
  for (std::vector<std::size_t> waiting{0}; !waiting.empty();) {
    order.push_back(waiting.back());
    waiting.pop_back();
    for (std::size_t link = robot.links().size(); link-- > order.back() + 1;) {
      if (robot.links()[link].parent == static_cast<int>(order.back())) waiting.push_back(link);
    }
  }
  return order;
}

/// With those that mimic others, which a simulator counts too.
std::vector<const RobotJoint*> simulated_joints(const Robot& robot) {
  std::vector<const RobotJoint*> joints;
  for (const std::size_t link : links_depth_first(robot)) {
    const RobotJoint& joint = robot.links()[link].joint;
    if (joint.kind != JointKind::kFixed) joints.push_back(&joint);
  }
  return joints;
}

/// Each joint's value at the first frame, then at the second, and so on.
std::vector<double> joint_values(const Robot& robot, std::span<const RobotJoint* const> joints,
                                 std::span<const RobotFrame> frames) {
  std::vector<double> values(frames.size() * joints.size());
  for (std::size_t j = 0; j < joints.size(); ++j) {
    Mimic drive{joints[j]->name};
    while (const auto& next = (*std::ranges::find(joints, drive.joint, &RobotJoint::name))->mimic) {
      drive = {next->joint, drive.multiplier * next->multiplier,
               drive.offset + drive.multiplier * next->offset};
    }
    const std::size_t driver = robot.find_joint(drive.joint).value_or(0);
    for (std::size_t i = 0; i < frames.size(); ++i)
      values[i * joints.size() + j] = drive.multiplier * frames[i].angles[driver] + drive.offset;
  }
  return values;
}

void append_floats(std::vector<float>& out, Vec3d v) {
  const Vec3 single = cast<float>(v);
  out.insert(out.end(), {single.x, single.y, single.z});
}

}  // namespace

std::string write_trainer_csv(const Robot& robot, const RobotFileDetails& file,
                              std::span<const RobotFrame> frames) {
  const std::vector<const RobotJoint*> joints = simulated_joints(robot);
  const std::vector<double> values = joint_values(robot, joints, frames);
  std::string text;
  const auto add = [&](double value) { text.append(detail::decimals(value, 8)).push_back(','); };
  for (std::size_t i = 0; i < frames.size(); ++i) {
    const Vec3d p = frames[i].body.translation;
    const Quatd q = frames[i].body.rotation * file.body_from_root;
    for (const double value : {p.x, p.y, p.z, q.x, q.y, q.z, q.w}) add(value);
    std::ranges::for_each(std::span(values).subspan(i * joints.size(), joints.size()), add);
    text.back() = '\n';
  }
  return text;
}

Result<std::string> write_trainer_npz(const Robot& robot, const RobotFileDetails& file,
                                      std::span<const RobotFrame> frames, double rate) {
  const std::vector<const RobotJoint*> joints = simulated_joints(robot);
  const std::vector<double> values = joint_values(robot, joints, frames);
  std::vector<std::size_t> bodies = links_depth_first(robot);
  std::erase_if(bodies, [&](std::size_t link) {
    return file.bodies.empty() ? link > 0 && robot.links()[link].joint.kind == JointKind::kFixed
                               : std::ranges::count(file.bodies, link) == 0;
  });
  std::vector<Transformd> placed;
  placed.reserve(frames.size() * bodies.size());
  std::vector<Transformd> links(robot.links().size());
  for (const RobotFrame& frame : frames) {
    robot.place_links(frame.angles, links);
    links[0].rotation = file.body_from_root;
    for (const std::size_t body : bodies) placed.push_back(frame.body * links[body]);
  }

  std::vector<float> joint_pos;
  std::vector<float> joint_vel;
  std::vector<float> positions;
  std::vector<float> rotations;
  std::vector<float> velocities;
  std::vector<float> spins;
  for (std::size_t i = 0; i < frames.size(); ++i) {
    // Central differences, and one-sided ones at the ends.
    const std::size_t before = i > 0 ? i - 1 : 0;
    const std::size_t after = std::min(i + 1, frames.size() - 1);
    const double per_second = after > before ? rate / static_cast<double>(after - before) : 0;
    for (std::size_t j = 0, n = joints.size(); j < n; ++j) {
      joint_pos.push_back(static_cast<float>(values[i * n + j]));
      joint_vel.push_back(
          static_cast<float>((values[after * n + j] - values[before * n + j]) * per_second));
    }
    for (std::size_t b = 0, n = bodies.size(); b < n; ++b) {
      const Transformd& from = placed[before * n + b];
      const Transformd& to = placed[after * n + b];
      append_floats(positions, placed[i * n + b].translation);
      rotations.push_back(static_cast<float>(placed[i * n + b].rotation.w));
      append_floats(rotations, placed[i * n + b].rotation.xyz());
      append_floats(velocities, (to.translation - from.translation) * per_second);
      const auto [axis, angle] = to_axis_angle(to.rotation * conjugate(from.rotation));
      append_floats(spins, axis * (angle * per_second));
    }
  }

  std::vector<std::string> joint_names;
  std::vector<std::string> body_names;
  joint_names.reserve(joints.size());
  body_names.reserve(bodies.size());
  for (const RobotJoint* joint : joints) joint_names.push_back(joint->name);
  for (const std::size_t body : bodies) body_names.push_back(robot.links()[body].name);
  detail::NpzWriter npz;
  npz.add("fps", std::vector{static_cast<float>(rate)}, {1});
  npz.add("joint_pos", joint_pos, {frames.size(), joints.size()});
  npz.add("joint_vel", joint_vel, {frames.size(), joints.size()});
  npz.add("body_pos_w", positions, {frames.size(), bodies.size(), 3});
  npz.add("body_quat_w", rotations, {frames.size(), bodies.size(), 4});
  npz.add("body_lin_vel_w", velocities, {frames.size(), bodies.size(), 3});
  npz.add("body_ang_vel_w", spins, {frames.size(), bodies.size(), 3});
  npz.add("joint_names", joint_names);
  npz.add("body_names", body_names);
  return std::move(npz).finish();
}

}  // namespace tarsus
