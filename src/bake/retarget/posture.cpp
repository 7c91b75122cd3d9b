// The neutral posture of a bare skeleton, from where its joints are in its clips.
//
// A capture's zero pose may be no pose, and its mean pose may be a stoop, so neither is neutral.
// What holds on every skeleton is that the line from the hips to the neck is upright in one who
// stands straight, and that the spine is then nearly straight too. So each joint of the back gets
// the frame that those lines give it, in the poses that are nearest to upright. No step reads a
// joint's axes, except for the way that the head is turned, which no position shows.

#include <algorithm>

#include "bake/retarget/body.hpp"
#include "tarsus/core/units.hpp"

namespace tarsus::retargeting {
namespace {

/// How far the upper half of a straight back leans forward of the lower. Skeletons have from 0 to
/// 12 degrees.
constexpr double kNaturalCurve = 4 * kDegree;
/// Where the neck starts, as a fraction of the way from the hips to the head.
constexpr double kNeckAlong = 0.82;
/// A tip that is farther than this from a head's own axis marks the forehead, not the crown.
constexpr double kCrownCosine = 0.99;
/// The cosine of half of 40 degrees. Axes that are farther from the mean head are not its own.
constexpr double kMostHeadTurn = 0.94;

/// The joints from the hips up, as a line that is measured by its length.
class Spine {
 public:
  explicit Spine(const Body& body) : body_(body) {
    const RoleMap& roles = body.role_map;
    const int top = roles[kHead] >= 0 ? roles[kHead] : roles[kNeck];
    joints_ = chain_between(*body.scene, roles[kHips], top >= 0 ? top : roles[kChest]);
    lengths_.push_back(0);
    for (std::size_t i = 1; i < joints_.size(); ++i)
      lengths_.push_back(lengths_.back() + length(place(body.model, i) - place(body.model, i - 1)));
    neck_ = lengths_.back() * (roles[kHead] >= 0 ? kNeckAlong : 1);
  }

  [[nodiscard]] const std::vector<int>& joints() const { return joints_; }
  [[nodiscard]] bool is_usable() const { return neck_ > 0.1 * body_.leg; }

  [[nodiscard]] Vec3d chord(std::span<const Mat4d> pose) const {
    return normalized(at(pose, neck_) - place(pose, 0));
  }

  /// The frame that the positions give to the i-th joint.
  [[nodiscard]] Quatd frame(std::span<const Mat4d> pose, std::size_t i) const {
    const auto across = [&](Part part) {
      return normalized(body_.point(pose, 0, part) - body_.point(pose, 1, part));
    };
    const Vec3d hips = across(kThigh);
    const Vec3d shoulders = body_.has_arm(0) && body_.has_arm(1) ? across(kUpperArm) : hips;
    const Quatd whole = twisted(shortest_arc(kUp, chord(pose)), kUp, kLeft, hips + shoulders);

    // The first bone often runs back from the hips to the spine, and says nothing of its curve.
    const double first = joints_.size() > 3 ? std::min(lengths_[1], neck_ / 3) : 0;
    const Vec3d middle = at(pose, (first + neck_) / 2);
    const AxisAngle<double> curve =
        to_axis_angle(shortest_arc(middle - at(pose, first), at(pose, neck_) - middle) *
                      Quatd::from_axis_angle(rotate(whole, kLeft), -kNaturalCurve));

    const double along =
        i == 0 ? 0 : (lengths_[i] + lengths_[std::min(i + 1, joints_.size() - 1)]) / (2 * neck_);
    const double turn = std::clamp(2 * along - 1, -0.5, 0.5) * curve.radians;
    const Quatd bent = Quatd::from_axis_angle(curve.axis, turn) * whole;
    if (i == 0) return twisted(shortest_arc(kLeft, hips), kLeft, kUp, rotate(bent, kUp));
    const bool is_chest = descends(*body_.scene, joints_[i], body_.role_map[kChest]);
    return twisted(bent, kUp, kLeft, lerp(hips, shoulders, is_chest ? 1 : along));
  }

 private:
  [[nodiscard]] Vec3d place(std::span<const Mat4d> pose, std::size_t i) const {
    return pose[joints_[i]].column(3);
  }

  [[nodiscard]] Vec3d at(std::span<const Mat4d> pose, double distance) const {
    std::size_t i = 1;
    while (i + 1 < joints_.size() && lengths_[i] <= distance) ++i;
    const double bone = lengths_[i] - lengths_[i - 1];
    return lerp(place(pose, i - 1), place(pose, i),
                bone > 0 ? (distance - lengths_[i - 1]) / bone : 0);
  }

  const Body& body_;
  std::vector<int> joints_;
  std::vector<double> lengths_;
  double neck_ = 0;
};

/// Turns frames that are given in each pose into one frame in the reference pose.
struct Calibration {
  const Body& body;
  std::span<const SampledPose> poses;
  std::vector<double> weights;

  template <class Frame>
  [[nodiscard]] Quatd operator()(int joint, Frame frame_in) const {
    MeanRotation mean;
    for (std::size_t i = 0; i < poses.size(); ++i) {
      if (weights[i] <= 0) continue;
      const std::span<const Mat4d> pose = poses[i].model;
      mean.add(conjugate(body.rotation_since_reference(pose, joint)) * frame_in(pose), weights[i]);
    }
    return mean.value();
  }

  /// The frame of a role, in any pose.
  [[nodiscard]] auto frame_of(Role role) const {
    return [this, role](std::span<const Mat4d> pose) {
      return body.rotation_since_reference(pose, body.role_map[role]) * body.frames[role];
    };
  }
};

/// Favours poses that stand, and of those the ones that lean least.
std::vector<double> uprightness(const Spine& spine, std::span<const SampledPose> poses) {
  std::vector<double> weights;
  weights.reserve(poses.size());
  for (const SampledPose& pose : poses)
    weights.push_back(spine.chord(pose.model).y + (pose.stands ? 2 : 0));
  const double best = std::ranges::max(weights);
  for (double& weight : weights) weight = std::max(0.0, weight - best + 0.04);
  return weights;
}

Quatd head_frame(const Body& body, Quatd mean) {
  const int head = body.role_map[kHead];
  const std::optional<Vec3d> tip = body.to_tip(head, rotate(mean, kUp));
  if (tip) mean = aimed(mean, kUp, *tip);
  const Quatd axes = decompose(body.model[head]).rotation;
  const Quatd frame =
      body.is_at_rest ? body.facing : axes * nearest_quarter_turns(conjugate(axes) * mean);
  if (!body.is_at_rest && (!has_orderly_axes(body) || std::abs(dot(frame, mean)) < kMostHeadTurn))
    return mean;
  const bool is_crown = tip && dot(normalized(*tip), rotate(frame, kUp)) > kCrownCosine;
  return is_crown ? aimed(frame, kUp, *tip) : frame;
}

/// A collar bone is neutral as it is while its arm hangs.
Quatd collar_frame(const Calibration& upright, std::size_t side, Role chest) {
  Calibration hanging = upright;
  const Body& body = upright.body;
  for (std::size_t i = 0; i < hanging.poses.size(); ++i) {
    const std::span<const Mat4d> pose = hanging.poses[i].model;
    const double hang = 1.01 - dot(normalized(body.bone(pose, side, kUpperArm)),
                                   rotate(upright.frame_of(chest)(pose), kUp));
    hanging.weights[i] = hang * hang * hang * hang;
  }
  return hanging(body.role_map.at(side, kShoulder), upright.frame_of(chest));
}

}  // namespace

bool has_orderly_axes(const Body& body) {
  constexpr double kAlongAxis = 0.9995;
  const auto is_along_axis = [&](int joint, Vec3d direction) {
    const Vec3d local =
        normalized(rotate(conjugate(decompose(body.model[joint]).rotation), direction));
    return std::max({std::abs(local.x), std::abs(local.y), std::abs(local.z)}) > kAlongAxis;
  };
  return is_along_axis(body.role_map[kHips],
                       body.point(body.model, 0, kThigh) - body.point(body.model, 1, kThigh)) ||
         std::ranges::all_of(kSides, [&](std::size_t side) {
           return is_along_axis(body.role_map.at(side, kShin), body.bone(body.model, side, kShin));
         });
}

void frame_posture(Body& body, std::span<const SampledPose> poses) {
  if (poses.empty() || (body.role_map[kChest] < 0 && body.role_map[kHead] < 0)) return;
  const Spine spine(body);
  if (!spine.is_usable()) return;
  const Calibration calibrated{body, poses, uprightness(spine, poses)};
  const auto set = [&](int joint, Quatd frame) {
    body.chain_frames[joint] = frame;
    for (const Role role : {kHips, kChest, kNeck, kHead}) {
      if (body.role_map[role] == joint) body.frames[role] = frame;
    }
  };
  const std::vector<int>& joints = spine.joints();
  for (std::size_t i = 0; i < joints.size(); ++i) {
    set(joints[i],
        calibrated(joints[i], [&](std::span<const Mat4d> pose) { return spine.frame(pose, i); }));
  }
  const Role chest = body.role_map[kChest] >= 0 ? kChest : kHips;
  for (const std::size_t side : kSides) {
    if (body.has_arm(side) && body.role_map.at(side, kShoulder) >= 0)
      body.frames[role_of(side, kShoulder)] = collar_frame(calibrated, side, chest);
  }
  if (body.role_map[kHead] >= 0) set(body.role_map[kHead], head_frame(body, body.frames[kHead]));
}

}  // namespace tarsus::retargeting
