#include "tarsus/bake/fit.hpp"

#include <algorithm>
#include <cmath>

#include "bake/fit/best_turn.hpp"
#include "tarsus/bake/arrays.hpp"

namespace tarsus {
namespace {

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
  std::vector<std::vector<std::size_t>> children(joints);
  for (const std::size_t joint : order) {
    if (const int parent = rig.joints[joint].parent; parent >= 0) children[parent].push_back(joint);
  }

  std::vector<Transform> locals(positions.size());
  std::vector<Transformd> model(joints);
  std::vector<detail::Aim> aims;
  for (std::size_t first = 0; first < positions.size(); first += joints) {
    for (const std::size_t joint : order) {
      const int parent = rig.joints[joint].parent;
      Transformd local = rig.joints[joint].rest;
      if (parent < 0) local.translation = positions[first + joint];
      Transformd& placed = model[joint] = parent < 0 ? local : model[parent] * local;
      // Aiming from where the joint has come to be, not from where it was seen, keeps a bone that
      // is too long or too short from shifting all below it.
      aims.clear();
      for (const std::size_t child : children[joint]) {
        const Vec3d to = positions[first + child] - placed.translation;
        aims.push_back(
            {rig.joints[child].rest.translation, rotate(conjugate(placed.rotation), to)});
      }
      const Quatd turn = detail::best_turn(aims);
      placed.rotation = placed.rotation * turn;
      local.rotation = local.rotation * turn;
      locals[first + joint] = cast<float>(local);
    }
  }
  return clip_of_frames(rig, std::move(name), rate, locals);
}

}  // namespace tarsus
