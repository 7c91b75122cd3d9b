#include <algorithm>
#include <memory>
#include <utility>

#include "bake/performance/performer.hpp"
#include "bake/retarget/body.hpp"
#include "tarsus/core/math.hpp"

// A humanoid's performance. The trunk and the limbs are read from where the joints are, so they do
// not depend on the rig's rest pose; that only tells how the hips, the head, the hands and the feet
// are turned.

namespace tarsus::detail {
namespace {

namespace roles = retargeting;

// Fractions of the leg's length, as a person has them.
constexpr double kAnkleAboveFloor = 0.09;
constexpr double kJointOnFloor = 0.13;
constexpr double kSupportAboveFloor = 0.02;
/// How far a knee that bears weight is below its hip, at least.
constexpr double kKneelingDrop = 0.15;

class BipedReader {
 public:
  explicit BipedReader(roles::Body body)
      : body_(std::move(body)),
        floor_((body_.soles[0].ankle_height + body_.soles[1].ankle_height) / 2 -
               kAnkleAboveFloor * body_.leg) {}

  [[nodiscard]] const roles::Body& body() const { return body_; }
  [[nodiscard]] bool has_arms() const { return body_.has_arm(0) && body_.has_arm(1); }

  [[nodiscard]] Vec3d ball(std::span<const Mat4d> model, std::size_t side) const {
    if (body_.role_map.at(side, roles::kToe) >= 0) return body_.point(model, side, roles::kToe);
    return body_.point(model, side, roles::kFoot) +
           rotate(frame(model, roles::role_of(side, roles::kFoot)), body_.soles[side].ball);
  }

  [[nodiscard]] double support_height() const { return floor_ + kSupportAboveFloor * body_.leg; }

  /// Nothing rests on the knee of a leg that lies along the floor.
  [[nodiscard]] bool can_kneel(std::span<const Mat4d> model, std::size_t side) const {
    return body_.bone(model, side, roles::kThigh).y < -kKneelingDrop * body_.leg;
  }

  [[nodiscard]] Vec3d wrist(std::span<const Mat4d> model, std::size_t side) const {
    return body_.point(model, side, roles::kForearm) + body_.bone(model, side, roles::kForearm);
  }

  [[nodiscard]] PerformancePose pose(std::span<const Mat4d> model) const {
    const auto across = [&](roles::Part part) {
      return to_z_up(body_.point(model, 0, part) - body_.point(model, 1, part));
    };
    const auto upright = [](Vec3d left, Vec3d up) { return frame_along(cross(left, up), left); };
    PerformancePose pose{.root = to_z_up(body_.pelvis(model)) - Vec3d{0, 0, floor_}};
    pose.pelvis =
        upright(across(roles::kThigh), to_z_up(rotate(frame(model, roles::kHips), roles::kUp)));
    pose.chest = pose.pelvis;
    if (has_arms()) {
      const Vec3d left = across(roles::kUpperArm);
      const Vec3d up = normalized(
          to_z_up(body_.point(model, 1, roles::kUpperArm) - body_.pelvis(model)) + left / 2);
      // A shrug tilts the line of the shoulders, but not the trunk.
      pose.chest = upright(project_on_plane(left, up), up);
    }
    pose.head = body_.role_map[roles::kHead] < 0 ? pose.chest : to_z_up(frame(model, roles::kHead));
    for (const std::size_t side : roles::kSides) {
      pose.limbs[side] = limb(model, side, roles::kThigh, roles::kLeft);
      pose.limbs[side].end = to_z_up(frame(model, roles::role_of(side, roles::kFoot)));
      if (has_arms()) pose.limbs[2 + side] = arm(model, side);
    }
    pose.is_grounded = is_grounded(model);
    return pose;
  }

 private:
  [[nodiscard]] Quatd frame(std::span<const Mat4d> model, roles::Role role) const {
    return body_.rotation_since_reference(model, body_.role_map[role]) * body_.frames[role];
  }

  [[nodiscard]] LimbPose limb(std::span<const Mat4d> model, std::size_t side, roles::Part upper,
                              Vec3d hinge_axis) const {
    const Vec3d first = normalized(body_.bone(model, side, upper));
    const Vec3d second = normalized(body_.bone(model, side, static_cast<roles::Part>(upper + 1)));
    const Vec3d rigged = rotate(frame(model, roles::role_of(side, upper)), hinge_axis);
    // The bend shows the hinge, unless the limb is nearly straight or is overextended.
    const Vec3d bend = cross(first, second);
    const double trust =
        smoothstep((length(bend) - 0.15) / 0.3) * smoothstep(2 * dot(normalized(bend), rigged) + 1);
    const Vec3d hinge = project_on_plane(lerp(rigged, normalized(bend), trust), first);
    return {to_z_up(first), to_z_up(second), to_z_up(normalized(hinge))};
  }

  [[nodiscard]] LimbPose arm(std::span<const Mat4d> model, std::size_t side) const {
    const Vec3d hinge_axis = side == 0 ? -roles::kUp : roles::kUp;
    LimbPose pose = limb(model, side, roles::kUpperArm, hinge_axis);
    pose.end = frame_along(pose.lower, pose.hinge);
    if (body_.role_map.at(side, roles::kHand) < 0) return pose;
    const Quatd hand = frame(model, roles::role_of(side, roles::kHand));
    pose.end = frame_along(to_z_up(rotate(hand, roles::bone_axis(side, roles::kForearm))),
                           to_z_up(rotate(hand, hinge_axis)));
    return pose;
  }

  [[nodiscard]] bool is_grounded(std::span<const Mat4d> model) const {
    const auto is_low = [&](int joint) {
      return joint >= 0 && model[joint].column(3).y - floor_ < kJointOnFloor * body_.leg;
    };
    for (const std::size_t side : roles::kSides) {
      for (const auto part :
           {roles::kUpperArm, roles::kForearm, roles::kHand, roles::kThigh, roles::kShin}) {
        if (is_low(body_.role_map.at(side, part))) return true;
      }
    }
    return is_low(body_.role_map[roles::kHead]);
  }

  roles::Body body_;
  double floor_;
};

}  // namespace

Result<Performer> biped_performer(const Scene& scene, const roles::Body& body) {
  const roles::RoleMap& found = body.role_map;
  for (const std::size_t side : roles::kSides) {
    for (const auto part : {roles::kUpperArm, roles::kForearm, roles::kThigh, roles::kShin}) {
      if (part < roles::kThigh && !body.has_arm(side)) continue;
      if (length(body.bone(body.model, side, part)) > 1e-3 * body.leg) continue;
      return failure(ErrorCode::kNoSolution,
                     "the source's bone '" + scene.joints[found.at(side, part)].name +
                         "' has no length, so it points nowhere. Name other joints in a `map`");
    }
  }
  const auto reader = std::make_shared<const BipedReader>(body);
  Performer performer{.pose = [reader](auto model) { return reader->pose(model); }};
  performer.read.performance = {.leg = reader->body().leg,
                                .has_arms = reader->has_arms(),
                                .has_head = found[roles::kHead] >= 0};
  const std::vector<std::string> names = humanoid_roles();
  for (roles::Role role = 0; role < roles::kRoleCount; ++role) {
    if (found[role] >= 0)
      performer.read.map.push_back({names[role], scene.joints[found[role]].name, ""});
  }
  for (const std::size_t side : roles::kSides) {
    const roles::Sole& sole = reader->body().soles[side];
    const int ankle = found.at(side, roles::kFoot);
    performer.points.push_back(
        {side, sole.ankle_height, [ankle](auto model) { return model[ankle].column(3); }});
    performer.points.push_back({side, sole.ankle_height + sole.ball.y,
                                [reader, side](auto model) { return reader->ball(model, side); }});
    const double height = reader->support_height();
    performer.supports.push_back(
        {side, height,
         [knee = found.at(side, roles::kShin)](auto model) { return model[knee].column(3); },
         [reader, side](auto model) { return reader->can_kneel(model, side); }});
    if (!reader->has_arms()) continue;
    performer.supports.push_back(
        {2 + side, height, [reader, side](auto model) { return reader->wrist(model, side); }});
  }
  return performer;
}

}  // namespace tarsus::detail
