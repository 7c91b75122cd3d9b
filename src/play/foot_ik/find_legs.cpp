#include <algorithm>
#include <cmath>
#include <string>

#include "play/clip_range.hpp"
#include "play/names.hpp"
#include "tarsus/ik/joint_frames.hpp"
#include "tarsus/play/foot_planting.hpp"

// Sets up foot IK: finds the hip, the knee, its hinge and the sole of each leg from the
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

/// A foot in the middle of a contact.
struct FootPrint {
  Mat4d ankle;
  Mat4d ball;
  Pose pose;
  double seconds = 0;
};

/// Of the foot's poses in the middle of its contacts, the one that is most like the others.
FootPrint typical_print(const Skeleton& skeleton, std::span<const detail::BodyClip> clips,
                        const detail::PlantedLeg& leg) {
  constexpr std::size_t kMostOfAClip = 2;
  constexpr std::size_t kMostPrints = 64;
  Pose pose(skeleton);
  const auto print = [&] {
    return FootPrint{detail::matrix_in(pose, leg.limb.end),
                     detail::matrix_in(pose, leg.toe < 0 ? leg.limb.end : leg.toe), pose};
  };
  const FootPrint rest = print();
  const Vec3d hip = detail::matrix_in(pose, leg.limb.start).column(3);
  std::vector<FootPrint> prints;
  for (const detail::BodyClip& clip : clips) {
    if (prints.size() >= kMostPrints) break;
    const std::span<const Contact> contacts =
        detail::contacts_in({clip, 0, clip.duration()}, leg.limb.end);
    for (const Contact& contact : contacts.first(std::min(contacts.size(), kMostOfAClip))) {
      clip.sample((contact.begin + contact.end) / 2, pose);
      prints.emplace_back(print()).seconds = std::min(contact.end - contact.begin, 2.0);
    }
  }
  const auto tilt_between = [](const Mat4d& a, const Mat4d& b) {
    const auto up_in = [](const Mat4d& m) {
      return rotate(conjugate(detail::orientation_of(m)), Vec3d{0, 1, 0});
    };
    return length(up_in(a) - up_in(b));
  };
  std::vector<double> distances;
  for (const FootPrint& one : prints) {
    double& sum = distances.emplace_back();
    for (const FootPrint& other : prints) {
      sum += other.seconds *
             (tilt_between(one.ankle, other.ankle) + tilt_between(one.ball, other.ball) +
              5 * std::abs(one.ball.column(3).y - other.ball.column(3).y) /
                  length(rest.ankle.column(3) - hip));
    }
  }
  return prints.empty() ? rest : prints[std::ranges::min_element(distances) - distances.begin()];
}

/// The vertices that mostly follow the ankle or a joint below it, in model space.
std::vector<Vec3d> foot_vertices(std::span<const Mesh> meshes, const Pose& pose, int ankle) {
  std::vector<Vec3d> vertices;
  for (const Mesh& mesh : meshes) {
    std::vector<std::optional<Mat4d>> palette(mesh.skin->joints.size());
    for (std::size_t i = 0; i < palette.size(); ++i) {
      const int joint = mesh.skin->joints[i];
      if (joint == ankle || detail::is_above(pose.skeleton(), ankle, joint))
        palette[i] = detail::matrix_in(pose, joint) * cast<double>(mesh.skin->inverse_binds[i]);
    }
    const auto& [count, joints, weights] = mesh.influences;
    for (std::size_t i = 0; i < mesh.positions.size(); ++i) {
      std::size_t heaviest = i * count;
      if (count > 1)
        heaviest += std::ranges::max_element(weights.subspan(heaviest, count)) -
                    weights.subspan(heaviest).begin();
      if (const std::optional<Mat4d>& matrix = palette[count > 0 ? joints[heaviest] : 0])
        vertices.push_back(transform_point(*matrix, cast<double>(mesh.positions[i])));
    }
  }
  return vertices;
}

/// A skeleton has no heel and seldom a toe's tip. Without a mesh they are put where a shoe would
/// have them.
void find_sole(const FootPrint& print, std::span<const Mesh> meshes, detail::PlantedLeg& leg) {
  const Vec3d ankle = print.ankle.column(3);
  const Vec3d ball = print.ball.column(3);
  const Vec3d level = (ball - ankle) * Vec3d{1, 0, 1};
  const Vec3d knee = detail::matrix_in(print.pose, leg.limb.middle).column(3);
  leg.size =
      length(knee - detail::matrix_in(print.pose, leg.limb.start).column(3)) + length(ankle - knee);
  leg.ankle_height = ankle.y;
  leg.ball_height = ball.y;
  leg.has_sole = length(level) > std::max(0.6 * (ankle.y - ball.y), leg.size / 20);
  leg.to_ankle = leg.has_sole ? length(level) : 0;
  const double thickness = std::clamp(ankle.y, 0.0, 2 * leg.to_ankle);
  leg.to_heel = leg.to_ankle + std::max(0.6 * thickness, 0.06 * leg.size);
  leg.to_tip = std::max({0.62 * leg.to_ankle, 0.75 * thickness, 0.08 * leg.size});

  const Vec3d ahead = leg.has_sole ? normalized(level) : Vec3d{0, 0, 1};
  std::vector<double> extents;
  for (const Vec3d vertex : foot_vertices(meshes, print.pose, leg.limb.end)) {
    if (vertex.y < ankle.y) extents.push_back(dot(vertex - ball, ahead));
  }
  if (!extents.empty()) {
    // A mesh only lengthens the sole of a foot, but is all that is known of a paw's.
    leg.to_heel = std::clamp(-std::ranges::min(extents),
                             leg.has_sole ? std::min(leg.to_heel, leg.size) : 0, leg.size);
    leg.to_tip = std::clamp(std::ranges::max(extents),
                            leg.has_sole ? std::min(leg.to_tip, leg.size) : 0, leg.size);
    leg.has_sole = true;
  }

  // A sole that is only guessed may sink a little before the foot is raised for it.
  const Vec3d under{ball.x, extents.empty() ? std::min(0.025 * leg.size, ball.y / 3) : 0, ball.z};
  const auto within = [](const Mat4d& frame, Vec3d point) {
    return transform_point(affine_inverse(frame).value_or(Mat4d{}), point);
  };
  leg.heel = within(print.ankle, under - ahead * leg.to_heel);
  leg.side = within(print.ankle, ankle + cross(Vec3d{0, 1, 0}, ahead));
  leg.tip = within(print.ball, under + ahead * leg.to_tip);
}

/// From the pelvis towards the chest: each time the child that carries most joints and no leg.
std::vector<int> find_spine(const Skeleton& skeleton, const detail::PlantedRig& rig) {
  constexpr std::size_t kMostJoints = 3;
  const int count = static_cast<int>(skeleton.joint_count());
  std::vector<int> carried(count);
  for (int joint = 0; joint < count; ++joint) {
    const bool is_ankle = std::ranges::any_of(
        rig.legs, [&](const detail::PlantedLeg& leg) { return leg.limb.end == joint; });
    for (int above = joint; above >= 0; above = detail::parent_of(skeleton, above))
      carried[above] += is_ankle ? -count : 1;
  }
  std::vector<int> spine;
  for (int below = rig.pelvis; spine.size() < kMostJoints; below = spine.back()) {
    int next = -1;
    for (int joint = 0; joint < count; ++joint) {
      if (detail::parent_of(skeleton, joint) == below &&
          carried[joint] > (next < 0 ? 0 : carried[next]))
        next = joint;
    }
    // The arms branch off at the chest.
    if (next < 0 || (!spine.empty() && 3 * carried[next] < 2 * carried[below])) break;
    spine.push_back(next);
  }
  return spine;
}

/// A leg of three long bones, such as a dog's, bends at its upper joint and keeps the lower as
/// animated. The lower two bones alone would reach too little.
Limb with_third_bone(const Pose& rest, Limb limb) {
  const Skeleton& skeleton = rest.skeleton();
  const int above = detail::parent_of(skeleton, limb.start);
  if (above < 0 || std::ranges::count(skeleton.joints(), above, &Joint::parent) > 1 ||
      detail::parent_of(skeleton, above) < 0)
    return limb;
  const auto place = [&](int joint) { return detail::matrix_in(rest, joint).column(3); };
  const bool is_long =
      place(above).y - place(limb.start).y > length(place(limb.start) - place(limb.middle)) / 2;
  return is_long ? Limb{above, limb.start, limb.end} : limb;
}

Result<detail::PlantedLeg> complete_leg(const Skeleton& skeleton, std::span<const Pose> poses,
                                        detail::PlantedLeg leg) {
  Limb& limb = leg.limb;
  const std::string ankle = "'" + skeleton.joints()[limb.end].name + "'";
  const bool is_guessed = limb.middle < 0 && limb.start < 0;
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
  if (is_guessed) limb = with_third_bone(poses[0], limb);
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
                                               const PlantingOptions& options,
                                               std::span<const Mesh> meshes) {
  const Result<std::vector<detail::PlantedLeg>> legs = choose_legs(skeleton, clips, options.legs);
  if (!legs) return failure(legs.error());

  FootPlanter planter;
  detail::PlantedRig& rig = planter.rig_;
  rig.align = options.align;
  rig.stretch = options.stretch;
  rig.lean = options.lean.value_or(legs->size() > 2 ? 1 : 0);
  if (!(rig.align >= 0 && rig.align <= 1 && rig.lean >= 0 && rig.lean <= 1 && rig.stretch >= 0 &&
        rig.stretch <= 1)) {
    return failure(ErrorCode::kBadInput, "'align', 'lean' and 'stretch' are from 0 to 1");
  }
  const std::vector<Pose> poses = sample_poses(skeleton, clips);
  for (const detail::PlantedLeg& chosen : *legs) {
    Result<detail::PlantedLeg> leg = complete_leg(skeleton, poses, chosen);
    if (!leg) return failure(leg.error());
    find_sole(typical_print(skeleton, clips, *leg), meshes, *leg);
    rig.legs.push_back(*leg);
    planter.joints_.push_back(leg->limb.end);
    if (leg->toe >= 0) planter.joints_.push_back(leg->toe);
  }
  return find_pelvis(skeleton, rig.legs).map([&](int pelvis) {
    rig.pelvis = pelvis;
    rig.spine = find_spine(skeleton, rig);
    return planter;
  });
}

}  // namespace tarsus
