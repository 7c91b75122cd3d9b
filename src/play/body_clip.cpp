#include "play/body_clip.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "play/clip_range.hpp"
#include "play/in_place.hpp"
#include "tarsus/anim/sample.hpp"
#include "tarsus/core/messages.hpp"
#include "tarsus/ik/joint_frames.hpp"

// Translation retargeting, as engines do it between bodies of one rig: joints take the clip's
// rotations and keep their own lengths, and what the clip adds to a length, the root's travel
// included, grows with the legs. Rigs with other axes need `retarget`.

namespace tarsus::detail {

struct BodyFit {
  struct Link {
    int joint = 0;
    int source = 0;
    /// A translation is `shift` plus `gain` times the clip's, and a scale `growth` times.
    Vec3 shift;
    float gain = 1;
    Vec3 growth{1, 1, 1};
    /// Whether the two hang from joints that do not match, so that it is fitted in model space.
    bool is_rehung = false;
    bool is_topmost = false;
  };

  Skeleton source;
  /// Its place among the foreign skeletons.
  std::size_t index = 0;
  /// The body's legs, over the source's.
  double size = 1;
  /// Parents first.
  std::vector<Link> links;
  std::vector<int> unmatched;
  std::vector<std::vector<Contact>> contacts;
  std::vector<RootMotion> root_motions;
};

namespace {

bool is_same_rig(const Skeleton& a, const Skeleton& b) {
  return std::ranges::equal(a.joints(), b.joints(), [](const Joint& x, const Joint& y) {
    return x.name == y.name && x.parent == y.parent && x.rest == y.rest;
  });
}

/// Two skeletons at rest, and for each joint of the source the body's of its name, or -1.
struct Pairing {
  Pose source;
  Pose body;
  std::vector<int> joint_of;
  std::vector<std::vector<int>> legs;
};

Vec3d position_of(const Pose& pose, int joint) { return matrix_in(pose, joint).column(3); }

double scale_above(const Pose& pose, int joint) {
  return length(matrix_in(pose, parent_of(pose.skeleton(), joint)).column(1));
}

bool is_trunk(const Pairing& pairing, int joint) {
  return !pairing.legs.empty() && std::ranges::all_of(pairing.legs, [&](const auto& leg) {
    return is_above(pairing.source.skeleton(), joint, leg[0]);
  });
}

/// Whether the bone that ends at this joint lies between a hip and an ankle.
bool is_in_a_leg(const Pairing& pairing, int joint) {
  const Skeleton& source = pairing.source.skeleton();
  return !is_trunk(pairing, parent_of(source, joint)) &&
         std::ranges::any_of(pairing.legs, [&](const auto& leg) {
           return joint == leg[0] || is_above(source, joint, leg[0]);
         });
}

/// By the bones from hip to ankle or, without legs, by all.
double size_ratio(const Pairing& pairing) {
  const Skeleton& source = pairing.source.skeleton();
  double own = 0;
  double theirs = 0;
  for (int joint = 0; joint < std::ssize(pairing.joint_of); ++joint) {
    const int parent = parent_of(source, joint);
    if (parent < 0 || pairing.joint_of[joint] < 0 || pairing.joint_of[parent] < 0) continue;
    if (!pairing.legs.empty() && !is_in_a_leg(pairing, joint)) continue;
    theirs += length(position_of(pairing.source, joint) - position_of(pairing.source, parent));
    own += length(position_of(pairing.body, pairing.joint_of[joint]) -
                  position_of(pairing.body, pairing.joint_of[parent]));
  }
  return own > 0 && theirs > 0 ? own / theirs : 1;
}

/// Whether both rest with their feet near the floor and the origin, which a capture's rig need not.
bool both_stand(const Pairing& pairing, int trunk) {
  const auto stands = [&](const Pose& pose, int hips, int foot) {
    const Vec3d top = position_of(pose, hips);
    const Vec3d sole = position_of(pose, foot);
    return sole.y > -0.05 * top.y && length(sole) < top.y;
  };
  const int foot = pairing.legs[0][0];
  return pairing.joint_of[foot] >= 0 && stands(pairing.source, trunk, foot) &&
         stands(pairing.body, pairing.joint_of[trunk], pairing.joint_of[foot]);
}

BodyFit::Link link_of(const Pairing& pairing, int source, double size) {
  const int joint = pairing.joint_of[source];
  const Skeleton& theirs = pairing.source.skeleton();
  const int parent = parent_of(theirs, source);
  int matched_above = parent;
  while (matched_above >= 0 && pairing.joint_of[matched_above] < 0)
    matched_above = parent_of(theirs, matched_above);
  const int own_parent = parent_of(pairing.body.skeleton(), joint);
  BodyFit::Link link{.joint = joint,
                     .source = source,
                     .is_rehung = parent < 0
                                      ? own_parent >= 0
                                      : own_parent < 0 || pairing.joint_of[parent] != own_parent,
                     .is_topmost = matched_above < 0};

  const Transform from = pairing.source.get(source);
  const Transform to = pairing.body.get(joint);
  const double units = scale_above(pairing.source, source) / scale_above(pairing.body, joint);
  link.gain = static_cast<float>(std::isfinite(units) ? size * units : size);
  link.shift = to.translation - from.translation * link.gain;
  if (link.is_rehung) {
    link.shift =
        cast<float>(position_of(pairing.body, joint) - position_of(pairing.source, source) * size);
  }
  if (is_trunk(pairing, source) && !both_stand(pairing, source)) link.shift = {};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (from.scale[axis] != 0) link.growth[axis] = to.scale[axis] / from.scale[axis];
  }
  return link;
}

/// Radians by which the axes of a joint's parent differ between the rigs, once its bone points the
/// same way in both: so a T-pose and an A-pose of one rig agree.
double misfit_above(const Pairing& pairing, const BodyFit::Link& link) {
  const auto rest_of = [](const Pose& pose, int joint) {
    const Mat4d parent = matrix_in(pose, parent_of(pose.skeleton(), joint));
    return std::pair{orientation_of(parent), position_of(pose, joint) - parent.column(3)};
  };
  const auto [their_axes, their_bone] = rest_of(pairing.source, link.source);
  const auto [own_axes, own_bone] = rest_of(pairing.body, link.joint);
  return 2 * acos(std::abs(dot(shortest_arc(their_bone, own_bone) * their_axes, own_axes)));
}

Result<void> check_pairing(const Pairing& pairing, std::span<const BodyFit::Link> links) {
  const auto refuse = [](const std::string& cause) {
    return failure(ErrorCode::kBadInput,
                   cause + "; retarget its clips onto the body, and give that archive");
  };
  const std::size_t fewer = std::min(pairing.source.joint_count(), pairing.body.joint_count());
  if (2 * links.size() < fewer) {
    return refuse("only " + std::to_string(links.size()) + " of its " +
                  std::to_string(pairing.source.joint_count()) + " joints are named as the body's");
  }
  const Skeleton& source = pairing.source.skeleton();
  for (const std::vector<int>& leg : pairing.legs) {
    if (pairing.joint_of[leg[0]] < 0)
      return refuse("the body has no joint named '" + source.joints()[leg[0]].name + "'");
  }
  // Bodies put their hips and thumbs where they like, so a few bones may be off by a little.
  std::size_t bones = 0;
  std::size_t astray = 0;
  for (const BodyFit::Link& link : links) {
    if (link.is_rehung || is_trunk(pairing, link.source) ||
        pairing.source.get(link.source).translation == Vec3{} ||
        pairing.body.get(link.joint).translation == Vec3{})
      continue;
    const double misfit = misfit_above(pairing, link);
    if (misfit > kPi / 3 && is_in_a_leg(pairing, link.source))
      return refuse("'" + source.joints()[parent_of(source, link.source)].name +
                    "' has other axes than the body's");
    ++bones;
    astray += misfit > kPi / 6 ? 1 : 0;
  }
  if (4 * astray <= bones) return {};
  return refuse(std::to_string(astray) + " of its " + std::to_string(bones) +
                " bones have other axes than the body's");
}

void fit_marks(const Clip& clip, const Pairing& pairing, BodyFit& fit) {
  std::vector<Contact>& contacts = fit.contacts.emplace_back();
  for (const auto& [joint, begin, end] : clip.contacts()) {
    if (pairing.joint_of[joint] >= 0) contacts.push_back({pairing.joint_of[joint], begin, end});
  }
  std::ranges::stable_sort(contacts, {}, &Contact::joint);
  RootMotion& motion = fit.root_motions.emplace_back(clip.root_motion());
  motion.implied_velocity *= fit.size;
  for (RootKey& key : motion.path) key.placement.position *= fit.size;
}

int depth_of(const Skeleton& skeleton, int joint) {
  int depth = 0;
  for (; joint >= 0; joint = parent_of(skeleton, joint)) ++depth;
  return depth;
}

Transform rehung(const BodyFit& fit, const BodyFit::Link& link, const Pose& source,
                 const Pose& body) {
  const Mat4d model = matrix_in(source, link.source);
  const Mat4d parent = matrix_in(body, parent_of(body.skeleton(), link.joint));
  Transform local = body.skeleton().joints()[link.joint].rest;
  local.rotation = cast<float>(conjugate(orientation_of(parent)) * orientation_of(model));
  if (const auto to_parent = link.is_topmost ? affine_inverse(parent) : std::nullopt) {
    local.translation = cast<float>(
        transform_point(*to_parent, model.column(3) * fit.size + cast<double>(link.shift)));
  }
  return local;
}

void transfer(const BodyFit& fit, bool is_additive, const Pose& source, const JointMask* detail,
              Pose& out) {
  for (const int joint : fit.unmatched)
    out.set(joint, is_additive ? Transform{} : out.skeleton().joints()[joint].rest);
  for (const BodyFit::Link& link : fit.links) {
    if (detail != nullptr && !detail->contains(link.joint)) continue;
    Transform local = source.get(link.source);
    local.translation *= link.gain;
    if (!is_additive) {
      local = link.is_rehung ? rehung(fit, link, source, out)
                             : Transform{local.translation + link.shift, local.rotation,
                                         local.scale * link.growth};
    }
    out.set(link.joint, local);
  }
}

}  // namespace

Result<std::vector<BodyClip>> BodyClip::fit(const Archive& archive, const Skeleton& body,
                                            std::vector<Skeleton>& foreign) {
  std::vector<BodyClip> clips(archive.clips().begin(), archive.clips().end());
  const Skeleton& source = archive.skeleton();
  if (is_same_rig(source, body)) {
    for (BodyClip& clip : clips) clip.find_its_holder(body);
    return clips;
  }

  Pairing pairing{Pose(source), Pose(body), std::vector<int>(source.joint_count(), -1),
                  legs_in_contact(source, clips)};
  const auto fit = std::make_shared<BodyFit>(BodyFit{source, foreign.size()});
  for (int joint = 0; std::cmp_less(joint, body.joint_count()); ++joint) {
    const std::optional<std::size_t> theirs = source.find_joint(body.joints()[joint].name);
    if (theirs && pairing.joint_of[*theirs] < 0) {
      pairing.joint_of[*theirs] = joint;
    } else {
      fit->unmatched.push_back(joint);
    }
  }
  fit->size = size_ratio(pairing);
  for (int joint = 0; joint < std::ssize(pairing.joint_of); ++joint) {
    if (pairing.joint_of[joint] >= 0) fit->links.push_back(link_of(pairing, joint, fit->size));
  }
  std::ranges::stable_sort(fit->links, {},
                           [&](const BodyFit::Link& link) { return depth_of(body, link.joint); });
  if (const Result<void> checked = check_pairing(pairing, fit->links); !checked)
    return failure(checked.error());

  for (const Clip& clip : archive.clips()) fit_marks(clip, pairing, *fit);
  for (std::size_t i = 0; i < clips.size(); ++i) {
    clips[i].contacts_ = fit->contacts[i];
    clips[i].root_motion_ = &fit->root_motions[i];
    clips[i].fit_ = fit;
    clips[i].find_its_holder(body);
  }
  foreign.push_back(source);
  return clips;
}

void BodyClip::find_its_holder(const Skeleton& body) {
  if (root_motion_->path.empty()) return;
  const PathProbes probes(root_motion_->path);
  std::array<Pose, 2> poses{Pose(body), Pose(body)};
  for (std::size_t i = 0; i < 2; ++i) sample(probes.keys[i].time, poses[i]);
  holder_ = find_holder(body, probes,
                        [&](std::size_t probe, int joint) { return poses[probe].get(joint); });
}

void BodyClip::sample(double time, const JointMask* detail, std::span<Pose> foreign,
                      Pose& out) const noexcept {
  if (fit_) {
    tarsus::sample(clip_, time, foreign[fit_->index]);
    transfer(*fit_, clip_.is_additive(), foreign[fit_->index], detail, out);
  } else if (detail != nullptr) {
    tarsus::sample(clip_, time, *detail, out);
  } else {
    tarsus::sample(clip_, time, out);
  }
}

void BodyClip::sample(double time, Pose& out) const {
  if (!fit_) return tarsus::sample(clip_, time, out);
  Pose source(fit_->source);
  tarsus::sample(clip_, time, source);
  transfer(*fit_, clip_.is_additive(), source, nullptr, out);
}

}  // namespace tarsus::detail
