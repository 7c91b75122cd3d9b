#include "legs/retarget/supports.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace tarsus::onto {
namespace {

// Weights of squared lengths of the leg, or of squared radians. A bone's direction has 1.
constexpr double kRestingWeight = 5000;
constexpr double kApproachWeight = 100;
constexpr double kUntwistedWeight = 0.5;
/// Of the leg's length: the miss at which the first is halved, so that a part which cannot reach
/// does not wrench the body.
constexpr double kRestingSlack = 0.005;
constexpr double kApproachSeconds = 0.3;
/// Metres. A corner that is lower may be rolled onto.
constexpr double kRestingHeight = 0.7e-3;
constexpr double kLeastHold = 0.02;

/// From the reference's lowest corner to the floor, under the middle of that corner's way while the
/// part rests.
Vec3d landing_shift(const Stage& stage, std::span<const BodyPose> reference, std::size_t first,
                    std::size_t limb) {
  const std::span<const Transformd> links = stage.solver.place(reference[first]);
  const Corner& corner = lowest_of(stage.solids.support(limb), links);
  const Vec3d start = point_at(links, corner.centre);
  Vec3d sum;
  std::size_t end = first;
  for (; end < reference.size() && stage.supported[end][limb]; ++end)
    sum += point_at(stage.solver.place(reference[end]), corner.centre);
  const Vec3d middle = sum / static_cast<double>(end - first);
  return Vec3d{middle.x, middle.y, corner.radius} - start;
}

}  // namespace

void lay_hands_flat(Stage& stage) {
  const std::size_t count = stage.poses.size();
  for (std::size_t limb = stage.anatomy.legs; limb < stage.limbs; ++limb) {
    const Vec3d palm = limb % 2 == 0 ? kLeftward : -kLeftward;
    // For each frame, how flat the hand is; negative if it lies on its back.
    std::vector<double> flatness(count);
    double side = 1;
    for (std::size_t i = 0; i < count; ++i) {
      if (!stage.supported[i][limb]) continue;
      if (i == 0 || !stage.supported[i - 1][limb])
        side = rotate(believed_end(stage.poses[i].limbs[limb], false), palm).z > 0.5 ? -1 : 1;
      flatness[i] = side;
    }
    const auto spread = [&](std::size_t from, std::size_t to) {
      const double left = std::abs(flatness[from]) -
                          std::abs(stage.times[to] - stage.times[from]) / kApproachSeconds;
      if (left > std::abs(flatness[to])) flatness[to] = std::copysign(left, flatness[from]);
    };
    for (std::size_t i = 1; i < count; ++i) spread(i - 1, i);
    for (std::size_t i = count - 1; i > 0; --i) spread(i, i - 1);
    for (std::size_t i = 0; i < count; ++i) {
      if (flatness[i] == 0) continue;
      LimbPose& arm = stage.poses[i].limbs[limb];
      const Quatd hand = believed_end(arm, false);
      const Quatd flat =
          shortest_arc(rotate(hand, palm), kUpward * -std::copysign(1.0, flatness[i])) * hand;
      arm.end = nlerp(hand, flat, detail::smoothstep(std::abs(flatness[i])));
    }
  }
}

Supports::Supports(const Stage& stage, std::span<const BodyPose> reference) : stage_(stage) {
  for (std::size_t limb = 0; limb < stage.limbs; ++limb) {
    std::vector<Approach>& approaches = parts_[limb].approaches;
    approaches.resize(reference.size());
    double lands = std::numeric_limits<double>::infinity();
    Vec3d shift;
    for (std::size_t i = reference.size(); i-- > 0;) {
      if (stage.supported[i][limb] && (i == 0 || !stage.supported[i - 1][limb])) {
        lands = stage.times[i];
        shift = landing_shift(stage, reference, i, limb);
      }
      approaches[i] = {1 - detail::smoothstep((lands - stage.times[i]) / kApproachSeconds), shift};
    }
  }
}

void Supports::aim(std::size_t frame, const BodyPose& wanted, double kept, BodyGoal& goal) {
  const double leg = stage_.anatomy.leg;
  for (std::size_t limb = 0; limb < stage_.limbs; ++limb) {
    Part& part = parts_[limb];
    const bool is_down = stage_.supported[frame][limb];
    const auto [nearness, shift] = part.approaches[frame];
    part.hold = is_down ? 1 : part.hold * kept;
    if (part.hold < kLeastHold && nearness == 0) {
      part.corner = nullptr;
      part.offset = {};
      continue;
    }
    const std::span<const Transformd> links = stage_.solver.place(wanted);
    if (is_down) {
      const bool holds = frame > 0 && stage_.supported[frame - 1][limb];
      if (!holds) part.offset = shift;
      aim_resting(limb, holds, links, goal);
      continue;
    }
    part.corner = &lowest_of(stage_.solids.support(limb), links);
    part.offset = part.offset * kept;
    part.target = point_at(links, part.corner->centre) + lerp(part.offset, shift, nearness);
    part.target.z = std::max(part.target.z, part.corner->radius);
    const double firmness = std::max(nearness, part.hold);
    goal.positions.push_back(
        {part.corner->centre, part.target, kApproachWeight * firmness * firmness / (leg * leg)});
  }
}

void Supports::aim_resting(std::size_t limb, bool holds, std::span<const Transformd> wanted,
                           BodyGoal& goal) {
  Part& part = parts_[limb];
  const std::span<const Corner> corners = stage_.solids.support(limb);
  const double leg = stage_.anatomy.leg;
  part.corner = &lowest_of(corners, links_.empty() ? wanted : links_);
  if (holds) {
    const double touching = std::max(part.corner->height(links_), 0.0) + kRestingHeight;
    for (const Corner& corner : corners) {
      if (corner.height(links_) < touching && corner.height(wanted) < part.corner->height(wanted))
        part.corner = &corner;
    }
    // What it missed by is made up, so that no slide adds up.
    part.target = point_at(links_, part.corner->centre) - part.miss;
    const std::size_t link = part.corner->centre.link;
    const Quatd rotation = wanted[link].rotation;
    const double twist = twist_about_up(links_[link].rotation * conjugate(rotation));
    goal.rotations.push_back(
        {link, Quatd::from_axis_angle(kUpward, twist) * rotation, kUntwistedWeight});
  } else {
    part.target = point_at(wanted, part.corner->centre) + part.offset;
    part.miss = {};
  }
  part.target.z = part.corner->radius;
  part.wanted = point_at(wanted, part.corner->centre);
  const double weight = kRestingWeight / (1 + length(part.miss) / (kRestingSlack * leg));
  goal.positions.push_back({part.corner->centre, part.target, weight / (leg * leg)});
}

void Supports::note(std::size_t frame, std::span<const Transformd> links) {
  links_.assign(links.begin(), links.end());
  for (std::size_t limb = 0; limb < stage_.limbs; ++limb) {
    if (!stage_.supported[frame][limb]) continue;
    Part& part = parts_[limb];
    const Vec3d place = point_at(links, part.corner->centre);
    part.offset = place - part.wanted;
    part.miss = place - part.target;
  }
}

}  // namespace tarsus::onto
