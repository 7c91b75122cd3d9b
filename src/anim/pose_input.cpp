#include "tarsus/anim/pose_input.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <string>

namespace tarsus {
namespace {

template <class Item>
Result<void> check_joints(std::span<const Item> items, const Pose& pose) {
  if (items.size() != pose.joint_count()) {
    return failure(ErrorCode::kInvalidArgument, "the pose has " +
                                                    std::to_string(pose.joint_count()) +
                                                    " joints, not " + std::to_string(items.size()));
  }
  for (std::size_t joint = 0; joint < items.size(); ++joint) {
    const auto numbers =
        std::bit_cast<std::array<float, sizeof(Item) / sizeof(float)>>(items[joint]);
    if (std::ranges::all_of(numbers, [](float number) { return std::abs(number) < 1e18F; }))
      continue;
    return failure(ErrorCode::kInvalidArgument, "joint '" + pose.skeleton().joints()[joint].name +
                                                    "' has a number that is not finite");
  }
  return {};
}

}  // namespace

Result<void> from_locals(std::span<const Transform> locals, Pose& out) {
  if (Result<void> checked = check_joints(locals, out); !checked) return checked;
  const auto zero = std::ranges::find_if(
      locals, [](const Transform& local) { return length(local.rotation) < 1e-3F; });
  if (zero != locals.end()) {
    return failure(ErrorCode::kInvalidArgument,
                   "joint '" + out.skeleton().joints()[zero - locals.begin()].name +
                       "' has a rotation of zero");
  }
  for (std::size_t joint = 0; joint < locals.size(); ++joint) {
    Transform local = locals[joint];
    // One that is a unit already keeps its bits, so a pose that was read out goes back the same.
    if (std::abs(length(local.rotation) - 1) > 1e-5F) local.rotation = normalized(local.rotation);
    out.set(joint, local);
  }
  return {};
}

Result<void> from_model_space(std::span<const Mat4> model, Pose& out) {
  if (Result<void> checked = check_joints(model, out); !checked) return checked;
  for (std::size_t joint = 0; joint < model.size(); ++joint) {
    const int parent = out.skeleton().joints()[joint].parent;
    if (const auto to_parent = parent < 0 ? Mat4d{} : affine_inverse(cast<double>(model[parent])))
      out.set(joint, cast<float>(decompose(*to_parent * cast<double>(model[joint]))));
  }
  return {};
}

}  // namespace tarsus
