#include "play/in_place.hpp"

#include <cmath>

#include "tarsus/anim/format.hpp"
#include "tarsus/ik/joint_frames.hpp"

// Takes a root path out of a pose, on the joints that hold the travel. Cancelling it on a joint
// above those gives the same picture, but from two large transforms that do not blend.

namespace tarsus::detail {
namespace {

/// Metres, or radians.
constexpr double kLeastMove = 1e-3;

double floor_length(Vec3d v) { return length(Vec3d{v.x, 0, v.z}); }

/// The child of the joint, or for -1 the root, that carries most joints; -1 if there is none.
int heaviest_child(const SlotOrder& order, int joint) {
  const std::size_t count = order.joint_of_slot.size();
  const std::size_t first = joint < 0 ? 0 : order.slot_of_joint[joint] + 1U;
  const std::size_t end = joint < 0 ? count : order.subtree_end[first - 1];
  int heaviest = -1;
  for (std::size_t slot = first, most = 0; slot < end; slot = order.subtree_end[slot]) {
    if (order.subtree_end[slot] - slot <= most) continue;
    most = order.subtree_end[slot] - slot;
    heaviest = order.joint_of_slot[slot];
  }
  return heaviest;
}

/// Whether a rotation can pass through the frame without shearing what is below it.
bool is_similarity(const Mat4d& frame) {
  const double scale = length(frame.column(0));
  const auto differs = [&](int axis) { return std::abs(length(frame.column(axis)) - scale); };
  return differs(1) + differs(2) < 1e-4 * scale;
}

}  // namespace

PathProbes::PathProbes(std::span<const RootKey> path) noexcept : keys{path.front(), path.front()} {
  // Uneven, so that no spin or shuttle is at its start in them all.
  for (const double part : {0.23, 0.47, 0.71, 1.0}) {
    const double time = path.front().time + part * (path.back().time - path.front().time);
    const RootKey key{time, placement_at(path, time)};
    const Placement step = step_between(keys[0].placement, key.placement);
    const double way = length(step.position) + std::abs(wrap_near(step.heading, 0));
    if (way > distance) {
      distance = way;
      keys[1] = key;
    }
  }
}

int find_holder(const Skeleton& skeleton, const PathProbes& probes, ProbedJoint local_at) noexcept {
  const SlotOrder order = slot_order(skeleton);
  const bool climbs = probes.keys[0].placement.position.y != probes.keys[1].placement.position.y;
  std::array<Mat4d, 2> frames;
  for (int holder = -1;;) {
    const int joint = heaviest_child(order, holder);
    if (joint < 0) return -1;
    bool is_brought_home = true;
    for (std::size_t i = 0; i < 2; ++i) {
      frames[i] = frames[i] * to_matrix(cast<double>(local_at(i, joint)));
      const Vec3d at = frames[i].column(3);
      is_brought_home &=
          floor_length(at - probes.keys[i].placement.position) < floor_length(at) - kLeastMove;
    }
    const Vec3d step = frames[1].column(3) - frames[0].column(3);
    const Quatd turn = orientation_of(frames[1]) * conjugate(orientation_of(frames[0]));
    const double moved = (climbs ? length(step) : floor_length(step)) + 2 * std::abs(turn.y);
    if (is_brought_home || moved > probes.distance / 100 || !is_similarity(frames[0]) ||
        !is_similarity(frames[1])) {
      return holder;
    }
    holder = joint;
  }
}

void remove_path(const Placement& along, int holder, Pose& pose) noexcept {
  const SlotOrder order = slot_order(pose.skeleton());
  const Transformd back = to_transform(step_between(along, {}));
  int kept = -1;
  for (; holder >= 0; kept = holder, holder = parent_of(pose.skeleton(), holder)) {
    const std::size_t top = order.slot_of_joint[holder];
    if (kept >= 0 && order.subtree_end[top + 1] == order.subtree_end[top]) continue;
    const Mat4d frame = matrix_in(pose, holder);
    const Mat4d move = affine_inverse(frame).value_or(Mat4d{}) * to_matrix(back) * frame;
    const Quatd axes = orientation_of(frame);
    const Quatd turn = conjugate(axes) * back.rotation * axes;
    for (std::size_t slot = top + 1; slot < order.subtree_end[top];
         slot = order.subtree_end[slot]) {
      const int child = order.joint_of_slot[slot];
      if (child == kept) continue;
      const auto [translation, rotation, scale] = cast<double>(pose.get(child));
      pose.set(child,
               cast<float>(Transformd{transform_point(move, translation), turn * rotation, scale}));
    }
  }
  for (std::size_t slot = 0; slot < order.joint_of_slot.size(); slot = order.subtree_end[slot]) {
    const int root = order.joint_of_slot[slot];
    if (root != kept) pose.set(root, cast<float>(back * cast<double>(pose.get(root))));
  }
}

}  // namespace tarsus::detail
