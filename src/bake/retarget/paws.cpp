// An animal's legs. Their bones differ in number and bend different ways from one kind to the next,
// so only the paws are followed: each moves from where it stands as the source's does, and the leg
// folds or straightens its own joints to reach it.

#include <algorithm>
#include <cmath>

#include "bake/retarget/clean_up.hpp"
#include "tarsus/core/math.hpp"
#include "tarsus/scene/evaluate.hpp"

namespace tarsus::retargeting {
namespace {

/// Radians.
constexpr double kClearBend = 0.2;
constexpr double kTightestBend = 2.6;
/// Of the legs' height: a paw above this is placed by the body alone, and not by the floor.
constexpr double kFloorsReach = 0.4;
constexpr double kTailRadius = 0.08;

/// A leg whose joints all bend by one amount, each its own way.
class FoldingLeg {
 public:
  FoldingLeg(const Body& rig, const Limb& limb)
      : joints_(chain_between(*rig.scene, rig.role_map.at(limb.side, limb.upper),
                              rig.role_map.at(limb.side, limb.lower))),
        axis_(rotate(rig.facing, kLeft)) {
    joints_.push_back(rig.role_map.at(limb.side, limb.end));
    bones_ = bones_in(rig.model);
    for (std::size_t i = 1; i < bones_.size(); ++i) {
      const double bend = bend_between(bones_, i, axis_);
      const double usual = std::abs(bend) > kClearBend ? bend : bend_in_clips(rig, i);
      // With nothing to tell, a front leg has an elbow and a hind leg a knee.
      const double hint = std::abs(usual) > 0.02 ? usual : limb.upper == kThigh ? 1 : -1;
      bends_.push_back({bend, hint < 0 ? -1.0 : 1.0});
    }
    reach_ = std::max(length(span_at(0)), kMostExtension * length(span_at(-kTightestBend)));
  }

  [[nodiscard]] double reach() const { return reach_; }

  /// `body` is the rotation of the leg's girdle from the reference pose.
  void pose(const PoseTransfer& transfer, Quatd body, Vec3d to_paw, NeutralPose& neutral) const {
    const double wanted = std::min(length(to_paw), reach_);
    double low = -kTightestBend;
    double high = kTightestBend;
    for (int step = 0; step < 32; ++step) {
      const double middle = (low + high) / 2;
      (length(span_at(middle)) > wanted ? low : high) = middle;
    }
    // A swing forward or back comes first, so that the knee stays in the plane of the body.
    const Vec3d local = rotate(conjugate(body), to_paw);
    const Vec3d span = span_at(low);
    const Quatd swing =
        body *
        aimed(twisted({}, axis_, normalized(project_on_plane(span, axis_)), local), span, local);
    double angle = 0;
    for (std::size_t i = 0; i < bones_.size(); ++i) {
      angle += change_at(i, low);
      transfer.set_rotation(neutral, joints_[i], swing * Quatd::from_axis_angle(axis_, angle));
    }
  }

 private:
  struct Bend {
    double at_rest;
    double sign;
  };

  [[nodiscard]] std::vector<Vec3d> bones_in(std::span<const Mat4d> pose) const {
    std::vector<Vec3d> bones;
    for (std::size_t i = 1; i < joints_.size(); ++i)
      bones.push_back(pose[joints_[i]].column(3) - pose[joints_[i - 1]].column(3));
    return bones;
  }

  static double bend_between(std::span<const Vec3d> bones, std::size_t i, Vec3d axis) {
    const Vec3d upper = project_on_plane(bones[i - 1], axis);
    return atan2(dot(cross(upper, bones[i]), axis), dot(upper, bones[i]));
  }

  /// A horse's front leg and a dog's are both straight as they stand, and bend opposite ways.
  [[nodiscard]] double bend_in_clips(const Body& rig, std::size_t i) const {
    constexpr int kPosesAClip = 8;
    RigPose pose{rig.locals, rig.model};
    double sum = bend_between(bones_, i, axis_);
    for (const SourceClip& clip : rig.scene->clips) {
      for (int k = 0; k < kPosesAClip; ++k) {
        evaluate(*rig.scene, clip, clip.duration * k / kPosesAClip, pose.locals);
        to_model_space(*rig.scene, pose.locals, pose.model);
        const Quatd moved = rig.rotation_since_reference(pose.model, joints_[i - 1]);
        sum += bend_between(bones_in(pose.model), i, rotate(moved, axis_));
      }
    }
    return sum;
  }

  [[nodiscard]] double change_at(std::size_t bone, double fold) const {
    if (bone == 0) return 0;
    const auto [at_rest, sign] = bends_[bone - 1];
    return sign * std::clamp(sign * at_rest + fold, 0.0, kTightestBend) - at_rest;
  }

  [[nodiscard]] Vec3d span_at(double fold) const {
    Vec3d span;
    double angle = 0;
    for (std::size_t i = 0; i < bones_.size(); ++i) {
      angle += change_at(i, fold);
      span += rotate(Quatd::from_axis_angle(axis_, angle), bones_[i]);
    }
    return span;
  }

  /// From the top of the leg to its paw.
  std::vector<int> joints_;
  Vec3d axis_;
  std::vector<Vec3d> bones_;
  std::vector<Bend> bends_;
  double reach_ = 0;
};

int girdle_of(const Body& rig, const Limb& limb) {
  return rig.role_map[rig.role_map[limb.girdle] >= 0 ? limb.girdle : kHips];
}

struct Paw {
  /// Where its stride puts it.
  Vec3d place;
  /// How much higher the floor would have it. A longer back lifts the shoulders more when it tilts,
  /// which must not lift a paw that is down.
  double rise;
};

Paw paw_at(const PoseTransfer& transfer, std::size_t index, const NeutralPose& neutral,
           const RigPose& pose) {
  const Body& rig = transfer.rig();
  const Limb& limb = kLimbs[index];
  const LimbEnd& end = neutral.ends[index];
  const Vec3d place = end.stride + rig.carried(pose.model, girdle_of(rig, limb),
                                               rig.point(rig.model, limb.side, limb.end));
  const double height = rig.soles[index].ankle_height + end.joint.y -
                        transfer.scale() * transfer.source().soles[index].ankle_height;
  return {place,
          (height - place.y) * (1 - detail::smoothstep(end.clearance / (kFloorsReach * rig.leg)))};
}

/// Lays a tail that is longer than the source's, or hangs lower, along the floor.
void lift_tail(const PoseTransfer& transfer, std::span<const int> tail, const RigPose& pose,
               NeutralPose& neutral) {
  const Body& rig = transfer.rig();
  Vec3d start = pose.model[tail[0]].column(3);
  Quatd lift;
  for (std::size_t i = 0; i < tail.size() && start.y > rig.floor; ++i) {
    const Vec3d root = rig.model[tail[i]].column(3);
    const std::vector<Vec3d>& flesh = rig.flesh[tail[i]];
    Vec3d bone = i + 1 < tail.size() ? rig.model[tail[i + 1]].column(3) - root : Vec3d{};
    if (i + 1 == tail.size() && !flesh.empty())
      bone = std::ranges::max(flesh, {}, [&](Vec3d at) { return length(at - root); }) - root;
    const Quatd rotation = rig.rotation_since_reference(pose.model, tail[i]);
    const Vec3d now = rotate(lift * rotation, bone);
    const double least = std::min(0.0, rig.floor + kTailRadius * rig.leg - start.y);
    if (now.y < least) {
      // One that hangs straight down goes backwards.
      const Vec3d back = rotate(neutral.frames[kHips], -kFront) * (0.2 * length(bone));
      const Vec3d level = normalized((now + back) * Vec3d{1, 0, 1});
      const Vec3d lifted = level * std::sqrt(dot(now, now) - least * least) + kUp * least;
      lift = slerp(Quatd{}, shortest_arc(now, lifted),
                   std::min(1.0, (least - now.y) / (0.02 * rig.leg))) *
             lift;
    }
    transfer.set_rotation(neutral, tail[i], lift * rotation);
    start += rotate(lift * rotation, bone);
  }
}

}  // namespace

void place_paws(const Take& take, bool plants) {
  const Body& rig = take.transfer.rig();
  const std::size_t count = take.times.size();
  std::vector<FoldingLeg> legs;
  std::array<std::vector<FootSample>, 4> paws;
  std::array<std::vector<Vec3d>, 4> hips;
  RigPose pose;
  for (NeutralPose& neutral : take.poses) {
    take.transfer.pose(neutral, pose);
    const double rise = (paw_at(take.transfer, 2, neutral, pose).rise +
                         paw_at(take.transfer, 3, neutral, pose).rise) /
                        2;
    take.transfer.bend_back(neutral, pose, rig.shoulders(pose.model), rise);
    take.transfer.pose(neutral, pose);
    for (std::size_t leg = 0; leg < paws.size(); ++leg) {
      const Paw paw = paw_at(take.transfer, leg, neutral, pose);
      const Quatd frame = neutral.frames[role_of(kLimbs[leg].side, kLimbs[leg].end)];
      paws[leg].push_back({paw.place + kUp * paw.rise, frame, frame});
      hips[leg].push_back(rig.point(pose.model, kLimbs[leg].side, kLimbs[leg].upper));
    }
  }
  // For the hind legs and for the front ones.
  std::array drops{std::vector<double>(count), std::vector<double>(count)};
  for (std::size_t leg = 0; leg < paws.size(); ++leg) {
    legs.emplace_back(rig, kLimbs[leg]);
    if (plants) lock_foot(take, leg, paws[leg]);
    for (std::size_t i = 0; i < count; ++i) {
      if (!paws[leg][i].is_down()) continue;
      const double drop = drop_to_reach(hips[leg][i] - paws[leg][i].ankle, legs[leg].reach());
      drops[leg / 2][i] = std::max(drops[leg / 2][i], drop);
    }
  }
  for (std::vector<double>& drop : drops) drop = smooth_envelope(take.times, drop);

  const std::vector<int> tail = find_tail(*rig.scene);
  for (std::size_t i = 0; i < count; ++i) {
    NeutralPose& neutral = take.poses[i];
    // A stride lowers the whole body. Only what the front legs need beyond that bends the back.
    neutral.pelvis.y -= std::max(drops[0][i], std::min(drops[1][i], 0.1 * rig.leg));
    take.transfer.pose(neutral, pose);
    const Vec3d shoulders = rig.shoulders(pose.model);
    const double lowered = (hips[2][i].y + hips[3][i].y) / 2 - shoulders.y;
    take.transfer.bend_back(neutral, pose, shoulders, std::min(0.0, lowered - drops[1][i]));
    take.transfer.pose(neutral, pose);
    for (std::size_t leg = 0; leg < paws.size(); ++leg) {
      const Limb& limb = kLimbs[leg];
      legs[leg].pose(take.transfer, rig.rotation_since_reference(pose.model, girdle_of(rig, limb)),
                     paws[leg][i].ankle - rig.point(pose.model, limb.side, limb.upper), neutral);
      neutral.frames[role_of(limb.side, limb.end)] = paws[leg][i].foot;
    }
    if (plants && !tail.empty()) lift_tail(take.transfer, tail, pose, neutral);
  }
}

}  // namespace tarsus::retargeting
