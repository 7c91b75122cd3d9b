#include "play/stages/hands.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "play/names.hpp"
#include "play/stages/run.hpp"
#include "tarsus/ik/joint_frames.hpp"

// Hand IK: two-bone IK to a point of the world, faded in and out along a straight line.

namespace tarsus {
namespace detail {
namespace {

bool is_free(const PinnedHand& hand) { return !(hand.hold > 0) && !(hand.rate > 0); }

/// Restored bytes may hold anything.
bool is_sound(const PinnedHand& hand, const Skeleton& skeleton) {
  const auto& [start, middle, end, hinge] = hand.limb;
  return end >= 0 && std::cmp_less(end, skeleton.joint_count()) && middle >= 0 && start >= 0 &&
         is_above(skeleton, middle, end) && is_above(skeleton, start, middle) &&
         are_sane(
             {length(hinge), length(hand.position), length(hand.rotation), hand.hold, hand.rate});
}

int subtree_size(const Skeleton& skeleton, int top) {
  int size = 1;
  for (int joint = 0; std::cmp_less(joint, skeleton.joint_count()); ++joint)
    size += is_above(skeleton, top, joint) ? 1 : 0;
  return size;
}

/// Whether as much else hangs from the joint's parent as from the joint, as at a palm or a chest.
bool forks_above(const Skeleton& skeleton, int joint) {
  const int carried = subtree_size(skeleton, joint);
  return subtree_size(skeleton, parent_of(skeleton, joint)) - 1 - carried >= std::max(carried, 3);
}

/// Of the joints that bend above `end`, the two in a row with the longest bones. So wrists, twist
/// bones and collar bones are passed over. With `any_bends`, also those that no clip bends.
std::optional<Limb> limb_of(const GraphData& graph, int end, bool any_bends = false) {
  const Skeleton& skeleton = graph.archive.skeleton();
  std::optional<Limb> best;
  double longest = 0;
  Limb limb{-1, -1, end};
  double lower = 0;
  double upper = 0;
  for (int joint = end; parent_of(skeleton, joint) >= 0; joint = parent_of(skeleton, joint)) {
    const bool forks = forks_above(skeleton, joint);
    if (forks && best) break;
    upper += length(skeleton.joints()[joint].rest.translation);
    if (!forks && !any_bends && graph.hinges[joint] == Vec3{}) continue;
    limb.start = forks ? -1 : parent_of(skeleton, joint);
    if (limb.start >= 0 && limb.middle >= 0 && std::min(lower, upper) > longest) {
      longest = std::min(lower, upper);
      best = limb;
    }
    limb = {-1, limb.start, end, graph.hinges[joint]};
    lower += std::exchange(upper, 0);
  }
  return best || any_bends ? best : limb_of(graph, end, true);
}

double rate_for(double seconds) { return 1 / std::max(seconds, 1e-9); }

void hold(const PinnedHand& hand, const Placement& root, Pose& pose) {
  // An elbow would snap as the arm comes straight.
  constexpr float kSoftness = 0.01F;
  const double weight = smoothstep(hand.hold);
  const Mat4d animated = matrix_in(pose, hand.limb.end);
  const Vec3d target = step_between(root, {hand.position}).position;
  const LimbGoal goal{.target = cast<float>(lerp(animated.column(3), target, weight)),
                      .softness = kSoftness * static_cast<float>(weight)};
  // The pose's own bend is kept, unless it has too little to tell.
  Limb limb = hand.limb;
  if (length(hinge_in(pose, limb)) > 0.1F) limb.hinge = {};
  solve_two_bone(limb, goal, pose);
  if (!(length(hand.rotation) > 0.5)) return;

  const Quatd now = orientation_of(matrix_in(pose, limb.end));
  const Quatd wanted = conjugate(to_transform(root).rotation) * normalized(hand.rotation);
  rotate_joint(pose, limb.end,
               orientation_of(matrix_in(pose, parent_of(pose.skeleton(), limb.end))),
               slerp(now, wanted, weight) * conjugate(now));
}

Result<int> joint_to_pin(const Stages& stages, std::string_view name, double seconds) {
  const Skeleton& skeleton = stages.graph().skeleton();
  if (!stages.list()[0].run)
    return failure(ErrorCode::kInvalidArgument, "this crowd runs no stages");
  if (!(seconds >= 0))
    return failure(ErrorCode::kInvalidArgument, "the seconds must not be negative");
  if (const std::optional<std::size_t> joint = skeleton.find_joint(name))
    return static_cast<int>(*joint);
  return failure(ErrorCode::kInvalidArgument, joint_by_name(skeleton, name).error().message());
}

PinnedHand* find_pin(HandsState& hands, int joint) {
  const auto found = std::ranges::find_if(
      hands, [&](const PinnedHand& hand) { return !is_free(hand) && hand.limb.end == joint; });
  return found != hands.end() ? &*found : nullptr;
}

}  // namespace

std::vector<Vec3> find_hinges(const Skeleton& skeleton, std::span<const BodyClip> clips) {
  constexpr std::size_t kMostClips = 32;
  constexpr int kPosesOfAClip = 3;
  constexpr float kLeastBend = 0.1F;
  std::vector<Vec3> hinges(skeleton.joint_count());
  Pose pose(skeleton);
  const auto add_pose = [&] {
    for (int joint = 0; joint < std::ssize(hinges); ++joint) {
      const int parent = parent_of(skeleton, joint);
      if (parent < 0) continue;
      const Transform above = pose.get(parent);
      const Vec3 across = cross(rotate(conjugate(above.rotation), normalized(above.translation)),
                                normalized(pose.get(joint).translation));
      if (length(across) > kLeastBend) hinges[joint] += across * length(across);
    }
  };
  add_pose();
  for (const BodyClip& clip : clips.first(std::min(clips.size(), kMostClips))) {
    for (int i = 0; i < kPosesOfAClip; ++i) {
      clip.sample(clip.duration() * (i + 0.37) / kPosesOfAClip, pose);
      add_pose();
    }
  }
  for (Vec3& hinge : hinges) hinge = normalized(hinge);
  return hinges;
}

void run_hands(const StageFrame& frame, Pose& pose) noexcept {
  for (PinnedHand& hand : frame.state_as<HandsState>()) {
    if (is_free(hand)) continue;
    hand.hold = std::clamp(hand.hold + hand.rate * std::max(frame.seconds, 1e-9), 0.0, 1.0);
    if (is_free(hand) || !is_sound(hand, pose.skeleton())) {
      hand = {};
    } else {
      hold(hand, frame.source->root, pose);
    }
  }
}

}  // namespace detail

Result<void> Stages::pin(CharacterState& state, std::string_view joint, const Pin& pin) const {
  const Result<int> end = detail::joint_to_pin(*this, joint, pin.seconds);
  if (!end) return failure(end.error());
  const Quatd rotation = pin.rotation.value_or(Quatd{});
  if (!detail::are_sane({length(pin.position), length(rotation)}) || length(rotation) < 1e-3)
    return failure(ErrorCode::kInvalidArgument, "a pin must be finite, and its rotation not zero");

  auto& hands = detail::plain_at<detail::HandsState>(detail::part_of(*this, "hands", state));
  detail::PinnedHand* hand = detail::find_pin(hands, *end);
  if (hand == nullptr) {
    const auto free = std::ranges::find_if(hands, detail::is_free);
    if (free == hands.end())
      return failure(ErrorCode::kLimit, "at most 4 joints are pinned at once");
    const std::optional<Limb> limb = detail::limb_of(detail::GraphAccess::data(graph_), *end);
    if (!limb) {
      return failure(ErrorCode::kInvalidArgument,
                     "'" + std::string(joint) +
                         "' cannot be pinned: it must hang from an elbow or a knee, and that from "
                         "a shoulder or a hip");
    }
    hand = &(*free = {*limb});
  }
  hand->position = pin.position;
  hand->rotation = pin.rotation ? normalized(rotation) : Quatd{0, 0, 0, 0};
  hand->rate = detail::rate_for(pin.seconds);
  return {};
}

Result<void> Stages::unpin(CharacterState& state, std::string_view joint, double seconds) const {
  return detail::joint_to_pin(*this, joint, seconds).map([&](int end) {
    auto& hands = detail::plain_at<detail::HandsState>(detail::part_of(*this, "hands", state));
    if (detail::PinnedHand* const hand = detail::find_pin(hands, end))
      hand->rate = -detail::rate_for(seconds);
  });
}

}  // namespace tarsus
