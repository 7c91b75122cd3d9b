#include <algorithm>
#include <cmath>
#include <string>

#include "play/clip_range.hpp"
#include "play/names.hpp"
#include "tarsus/ik/joint_frames.hpp"
#include "tarsus/play/foot_planting.hpp"

// Sets up foot IK: finds the hip, the knee, its hinge and the resting heights of each leg from the
// clips.

namespace tarsus {
namespace {

/// The rest pose, and a few from each of the first clips.
std::vector<Pose> sample_poses(const Skeleton& skeleton, std::span<const detail::BodyClip> clips) {
  constexpr std::size_t kMostClips = 64;
  constexpr int kPosesOfAClip = 7;
  std::vector<Pose> poses{Pose(skeleton)};
  for (const detail::BodyClip& clip : clips.first(std::min(clips.size(), kMostClips))) {
    for (int i = 0; i < kPosesOfAClip; ++i) {
      clip.sample(clip.duration() * (i + 0.5) / kPosesOfAClip, poses.emplace_back(skeleton));
    }
  }
  return poses;
}

/// The nearest joint above `joint` that does more than pass on or twist its parent's bone.
int bending_joint_above(const Skeleton& skeleton, std::span<const Pose> poses, int joint) {
  constexpr float kLeastBend = 0.1F;
  for (int above = detail::parent_of(skeleton, joint); above >= 0;) {
    const int next = detail::parent_of(skeleton, above);
    const auto bends = [&](const Pose& pose) {
      return length(hinge_in(pose, {next, above, joint})) > kLeastBend;
    };
    const auto is_child = [&](const Joint& other) { return other.parent == next; };
    if (next < 0 || std::ranges::count_if(skeleton.joints(), is_child) > 1 ||
        std::ranges::any_of(poses, bends))
      return above;
    above = next;
  }
  return -1;
}

/// The joint's median height in the middle of a contact.
double resting_height_of(const Skeleton& skeleton, std::span<const detail::BodyClip> clips,
                         int joint) {
  constexpr std::size_t kMostContacts = 8;
  Pose pose(skeleton);
  std::vector<double> heights;
  for (const detail::BodyClip& clip : clips) {
    const std::span<const Contact> contacts =
        detail::contacts_in({clip, 0, clip.duration()}, joint);
    for (const Contact& contact : contacts.first(std::min(contacts.size(), kMostContacts))) {
      clip.sample((contact.begin + contact.end) / 2, pose);
      heights.push_back(detail::matrix_in(pose, joint).column(3).y);
    }
  }
  if (heights.empty()) return detail::matrix_in(pose, joint).column(3).y;
  std::ranges::sort(heights);
  return heights[heights.size() / 2];
}

Result<detail::PlantedLeg> complete_leg(const Skeleton& skeleton, std::span<const Pose> poses,
                                        detail::PlantedLeg leg) {
  Limb& limb = leg.limb;
  const std::string ankle = "'" + skeleton.joints()[limb.end].name + "'";
  if (limb.middle < 0) limb.middle = bending_joint_above(skeleton, poses, limb.end);
  if (limb.start < 0 && limb.middle >= 0)
    limb.start = bending_joint_above(skeleton, poses, limb.middle);
  if (limb.start < 0 || !detail::is_above(skeleton, limb.start, limb.middle) ||
      !detail::is_above(skeleton, limb.middle, limb.end)) {
    return failure(ErrorCode::kBadInput, ankle + " must hang from a knee, and that from a hip");
  }
  if (leg.toe >= 0 && !detail::is_above(skeleton, limb.end, leg.toe)) {
    return failure(ErrorCode::kBadInput, "the toe must hang from " + ankle);
  }
  // Well bent poses count for most, as they tell the hinge best.
  for (const Pose& pose : poses) {
    const Vec3 hinge = hinge_in(pose, limb);
    limb.hinge += hinge * length(hinge);
  }
  limb.hinge = normalized(limb.hinge);
  return leg;
}

Result<detail::PlantedLeg> leg_by_names(const Skeleton& skeleton, const LegJoints& names) {
  detail::PlantedLeg leg{{-1, -1, -1}};
  const std::initializer_list<std::pair<const std::string*, int*>> parts{
      {&names.ankle, &leg.limb.end},
      {&names.toe, &leg.toe},
      {&names.knee, &leg.limb.middle},
      {&names.hip, &leg.limb.start}};
  for (const auto& [name, index] : parts) {
    if (name->empty() && name != &names.ankle) continue;
    const Result<int> joint = detail::joint_by_name(skeleton, *name);
    if (!joint) return failure(joint.error());
    *index = *joint;
  }
  return leg;
}

Result<std::vector<detail::PlantedLeg>> choose_legs(const Skeleton& skeleton,
                                                    std::span<const detail::BodyClip> clips,
                                                    std::span<const LegJoints> named) {
  std::vector<detail::PlantedLeg> legs;
  for (const LegJoints& names : named) {
    const Result<detail::PlantedLeg> leg = leg_by_names(skeleton, names);
    if (!leg) return failure(leg.error());
    legs.push_back(*leg);
  }
  for (const std::vector<int>& joints : detail::legs_in_contact(skeleton, clips)) {
    const int toe = joints.size() > 1 ? joints[1] : -1;
    if (named.empty()) legs.push_back({{-1, -1, joints[0]}, toe});
    for (detail::PlantedLeg& leg : legs) {
      if (leg.limb.end == joints[0] && leg.toe < 0) leg.toe = toe;
    }
  }
  if (legs.empty())
    return failure(
        ErrorCode::kBadInput,
        "no clip has foot contacts; compress the clips again, and name the feet with `feet`");
  if (legs.size() > kMaxPlantedLegs)
    return failure(ErrorCode::kLimit,
                   "there are " + std::to_string(legs.size()) + " legs; at most 8 are planted");
  return legs;
}

/// The lowest joint that all the legs hang from, if no leg is part of another.
Result<int> find_pelvis(const Skeleton& skeleton, std::span<const detail::PlantedLeg> legs) {
  int pelvis = detail::parent_of(skeleton, legs[0].limb.start);
  for (const detail::PlantedLeg& leg : legs) {
    while (pelvis >= 0 && !detail::is_above(skeleton, pelvis, leg.limb.start))
      pelvis = detail::parent_of(skeleton, pelvis);
    const auto carries = [&](const detail::PlantedLeg& other) {
      return &other != &leg && detail::is_above(skeleton, leg.limb.start, other.limb.end);
    };
    if (pelvis < 0 || std::ranges::any_of(legs, carries)) {
      return failure(
          ErrorCode::kBadInput,
          "'" + skeleton.joints()[leg.limb.end].name +
              "' has no hip and knee of its own below a common pelvis, so it cannot be planted");
    }
  }
  return pelvis;
}

}  // namespace

Result<FootPlanter> FootPlanter::create(const Skeleton& skeleton, std::span<const Clip> clips,
                                        const PlantingOptions& options) {
  return of_body_clips(skeleton, std::vector<detail::BodyClip>(clips.begin(), clips.end()),
                       options);
}

Result<FootPlanter> FootPlanter::of_body_clips(const Skeleton& skeleton,
                                               std::span<const detail::BodyClip> clips,
                                               const PlantingOptions& options) {
  const Result<std::vector<detail::PlantedLeg>> legs = choose_legs(skeleton, clips, options.legs);
  if (!legs) return failure(legs.error());

  FootPlanter planter;
  planter.align_ = options.align;
  planter.stretch_ = options.stretch;
  planter.lean_ = options.lean.value_or(legs->size() > 2 ? 1 : 0);
  if (!(planter.align_ >= 0 && planter.align_ <= 1 && planter.lean_ >= 0 && planter.lean_ <= 1 &&
        planter.stretch_ >= 0 && planter.stretch_ <= 1)) {
    return failure(ErrorCode::kBadInput, "'align', 'lean' and 'stretch' are from 0 to 1");
  }
  const std::vector<Pose> poses = sample_poses(skeleton, clips);
  for (const detail::PlantedLeg& chosen : *legs) {
    Result<detail::PlantedLeg> leg = complete_leg(skeleton, poses, chosen);
    if (!leg) return failure(leg.error());
    leg->ankle_height = resting_height_of(skeleton, clips, leg->limb.end);
    if (leg->toe >= 0) leg->toe_height = resting_height_of(skeleton, clips, leg->toe);
    planter.legs_.push_back(*leg);
    planter.joints_.push_back(leg->limb.end);
    if (leg->toe >= 0) planter.joints_.push_back(leg->toe);
  }
  return find_pelvis(skeleton, planter.legs_).map([&](int pelvis) {
    planter.pelvis_ = pelvis;
    return planter;
  });
}

}  // namespace tarsus
