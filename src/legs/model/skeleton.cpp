#include <utility>

#include "legs/model/robot_data.hpp"
#include "tarsus/core/up_axis.hpp"

// A robot as a skeleton, for blending with clips. A microcontroller does without.

namespace tarsus {

static_assert(detail::kMaxLinks == kMaxJoints);

Result<void> detail::add_skeleton(const Robot& robot, RobotData& data) {
  const Transformd standing{{0, 0, robot.stance() ? robot.stance()->height : 0}};
  std::vector<Joint> joints;
  for (const Link& link : robot.links()) {
    const Transformd rest = joints.empty() ? y_up_from_z_up() * standing
                                           : robot.local(joints.size(), robot.rest_angles());
    joints.push_back({link.name, link.parent, cast<float>(rest)});
  }
  return Skeleton::create(joints).map([&](Skeleton made) { data.skeleton = std::move(made); });
}

const Skeleton& Robot::skeleton() const noexcept { return *data_->skeleton; }

void Robot::to_pose(const Transformd& world_from_body, std::span<const double> angles,
                    Pose& out) const noexcept {
  out.set(0, cast<float>(y_up_from_z_up() * world_from_body));
  for (std::size_t i = 1; i < data_->links.size(); ++i) out.set(i, cast<float>(local(i, angles)));
}

}  // namespace tarsus
