#include "tarsus/bake/fit.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "tarsus/bake/arrays.hpp"
#include "tarsus/core/quat.hpp"

// Joint rotations from positions. Each joint is Wahba's problem: the rotation that best aligns its
// bones with the observed ones. It is solved by sweeps about three axes from the shortest arc, and
// not by SVD, so that a twist which the data leaves free stays least.

namespace tarsus {
namespace {

struct VectorPair {
  Vec3d from;
  Vec3d to;
};

constexpr int kMostSweeps = 64;

/// The best rotation about one axis, which has a closed form. None if that would gain almost
/// nothing, as about the line that all the vectors lie on.
Quatd best_about(Vec3d axis, std::span<const VectorPair> pairs, Quatd so_far) {
  double sine = 0;
  double cosine = 0;
  double size = 0;
  for (const VectorPair& pair : pairs) {
    const Vec3d from = project_on_plane(rotate(so_far, pair.from), axis);
    sine += dot(cross(from, pair.to), axis);
    cosine += dot(from, pair.to);
    size += length(pair.from) * length(pair.to);
  }
  if (std::abs(sine) + std::abs(cosine) <= 1e-4 * size) return {};
  return Quatd::from_axis_angle(axis, atan2(sine, cosine));
}

/// The rotation that takes each `from` nearest to its `to`, by least squares; of equally good ones,
/// the smallest.
Quatd best_rotation(std::span<const VectorPair> pairs) {
  if (pairs.empty()) return {};
  const VectorPair& main = *std::ranges::max_element(
      pairs, {}, [](const VectorPair& pair) { return length(pair.from) * length(pair.to); });
  Quatd delta = shortest_arc(main.from, main.to);
  if (pairs.size() == 1 || length(main.to) == 0) return delta;

  // The twist about the longest vector is the least certain, so it gets an axis of its own.
  const Quatd axes = shortest_arc({1, 0, 0}, main.to);
  for (int sweep = 0; sweep < kMostSweeps; ++sweep) {
    const Quatd before = delta;
    for (const Vec3d axis : {Vec3d{1, 0, 0}, Vec3d{0, 1, 0}, Vec3d{0, 0, 1}})
      delta = normalized(best_about(rotate(axes, axis), pairs, delta) * delta);
    if (length((conjugate(before) * delta).xyz()) < 1e-10) break;
  }
  return delta;
}

/// A joint that shows how another is rotated, and where it rests in that one's frame.
struct Aim {
  std::size_t joint = 0;
  Vec3d offset;
};

/// Each joint's children. Where they all lie on it, as on the hips of CMU's rig, their own aims
/// take their place, so that it still turns with the body.
std::vector<std::vector<Aim>> aims_of(const Scene& rig, std::span<const std::size_t> order) {
  std::vector<std::vector<Aim>> aims(rig.joints.size());
  for (const std::size_t joint : order) {
    if (const int parent = rig.joints[joint].parent; parent >= 0)
      aims[parent].push_back({joint, rig.joints[joint].rest.translation});
  }
  for (std::size_t i = order.size(); i-- > 0;) {
    std::vector<Aim>& own = aims[order[i]];
    const auto has_length = [](const Aim& aim) { return length(aim.offset) > 0; };
    if (own.size() < 2 || std::ranges::any_of(own, has_length)) continue;
    for (const Aim& child : std::exchange(own, {})) {
      for (const Aim& aim : aims[child.joint])
        own.push_back({aim.joint, rotate(rig.joints[child.joint].rest.rotation, aim.offset)});
    }
  }
  return aims;
}

Result<void> check_positions(const Scene& rig, std::span<const Vec3d> positions) {
  const std::size_t joints = rig.joints.size();
  if (joints == 0 || positions.empty() || positions.size() % joints != 0) {
    return failure(ErrorCode::kInvalidArgument, std::to_string(positions.size()) +
                                                    " positions are not whole frames of " +
                                                    std::to_string(joints) + " joints");
  }
  for (std::size_t i = 0; i < positions.size(); ++i) {
    if (std::isfinite(dot(positions[i], positions[i]))) continue;
    return failure(ErrorCode::kBadInput, "frame " + std::to_string(i / joints) +
                                             ": the position of '" + rig.joints[i % joints].name +
                                             "' is not finite. Fill the gaps first.");
  }
  return {};
}

}  // namespace

Result<void> fit_rest_pose(Scene& rig, std::span<const Vec3d> positions) {
  if (auto checked = check_positions(rig, positions); !checked) return checked;
  const std::size_t joints = rig.joints.size();
  std::vector<double> lengths(positions.size() / joints);
  for (std::size_t joint = 0; joint < joints; ++joint) {
    const int parent = rig.joints[joint].parent;
    rig.joints[joint].rest = {positions[joint]};
    if (parent < 0) continue;
    for (std::size_t frame = 0; frame < lengths.size(); ++frame)
      lengths[frame] =
          length(positions[frame * joints + joint] - positions[frame * joints + parent]);
    const auto middle = lengths.begin() + std::ssize(lengths) / 2;
    std::ranges::nth_element(lengths, middle);
    rig.joints[joint].rest = {normalized(positions[joint] - positions[parent]) * *middle};
  }
  return {};
}

Result<SourceClip> fit_rotations(const Scene& rig, std::string name, double rate,
                                 std::span<const Vec3d> positions) {
  if (const auto checked = check_positions(rig, positions); !checked)
    return failure(checked.error());
  const std::size_t joints = rig.joints.size();
  const std::vector<std::size_t> order = parents_first(rig);
  const std::vector<std::vector<Aim>> aims = aims_of(rig, order);

  std::vector<Transform> locals(positions.size());
  std::vector<Transformd> model(joints);
  std::vector<VectorPair> pairs;
  for (std::size_t first = 0; first < positions.size(); first += joints) {
    for (const std::size_t joint : order) {
      const int parent = rig.joints[joint].parent;
      Transformd local = rig.joints[joint].rest;
      if (parent < 0) local.translation = positions[first + joint];
      Transformd& placed = model[joint] = parent < 0 ? local : model[parent] * local;
      // Aiming from where the joint has come to be, not from where it was seen, keeps a bone that
      // is too long or too short from shifting all below it.
      pairs.clear();
      for (const auto& [other, offset] : aims[joint]) {
        const Vec3d to = positions[first + other] - placed.translation;
        pairs.push_back({offset, rotate(conjugate(placed.rotation), to)});
      }
      const Quatd delta = best_rotation(pairs);
      placed.rotation = placed.rotation * delta;
      local.rotation = local.rotation * delta;
      locals[first + joint] = cast<float>(local);
    }
  }
  return clip_of_frames(rig, std::move(name), rate, locals);
}

}  // namespace tarsus
