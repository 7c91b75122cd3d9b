#include "tarsus/anim/palette_batch.hpp"

#include <algorithm>
#include <cassert>

#include "anim/kernels.hpp"
#include "anim/palette_plan.hpp"
#include "anim/pose_layout.hpp"

namespace tarsus {
namespace {

detail::PalettePlan plan_for(const detail::SkeletonData& skeleton, const Skin& skin) {
  std::vector<std::vector<detail::PalettePlan::Entry>> entries_of(skeleton.joints.size() + 1);
  for (std::size_t i = 0; i < skin.joints.size(); ++i)
    entries_of[skin.joints[i] + 1].push_back({skin.inverse_binds[i], i});

  detail::PalettePlan plan{.entries = entries_of[0],
                           .unmoving_entries = static_cast<std::uint32_t>(entries_of[0].size())};
  for (std::size_t slot = 0; slot < skeleton.joints.size(); ++slot) {
    const int joint = skeleton.joint_of_slot[slot];
    std::ranges::copy(entries_of[joint + 1], std::back_inserter(plan.entries));
    detail::PalettePlan::Step step{0, 1, static_cast<std::uint32_t>(plan.entries.size())};
    if (const int parent = skeleton.joints[joint].parent; parent >= 0) {
      const std::size_t above = skeleton.slot_of_joint[parent];
      step.parent = plan.steps[above].own;
      // A last child takes its parent's place.
      step.own = step.parent + (skeleton.subtree_end[slot] == skeleton.subtree_end[above] ? 0 : 1);
    }
    plan.stack_size = std::max<std::size_t>(plan.stack_size, step.own + 1);
    plan.steps.push_back(step);
  }
  std::uint32_t before = plan.unmoving_entries;
  for (std::size_t slot = 0; slot < plan.steps.size(); ++slot) {
    plan.steps[slot].is_needed = plan.steps[skeleton.subtree_end[slot] - 1].entries_end > before;
    before = plan.steps[slot].entries_end;
  }
  return plan;
}

}  // namespace

PaletteBatch::PaletteBatch(const Skeleton& skeleton, const Skin& skin)
    : plan_(std::make_shared<const detail::PalettePlan>(
          plan_for(detail::Access::data(skeleton), skin))),
      poses_(detail::kLanes, Pose(skeleton)),
      stack_(plan_->stack_size) {
  for (std::size_t axis = 0; axis < 3; ++axis)
    std::ranges::fill(
        std::span(stack_[0].entries).subspan(4 * axis * detail::kLanes, detail::kLanes), 1.0F);
}

void PaletteBatch::push(std::span<Mat3x4> palette) noexcept {
  assert(palette.size() == plan_->entries.size());
  palettes_[count_++] = palette.data();
  if (count_ == palettes_.size()) flush();
}

void PaletteBatch::flush() noexcept {
  if (count_ == 0) return;
  // Spare lanes do the last character again.
  std::array<const detail::PoseBlock*, detail::kLanes> blocks{};
  for (std::size_t lane = 0; lane < blocks.size(); ++lane) {
    const std::size_t character = std::min(lane, count_ - 1);
    blocks[lane] = detail::Access::blocks(poses_[character]).data();
    palettes_[lane] = palettes_[character];
  }
  detail::kToPalettes(*plan_, blocks.data(), palettes_.data(), count_, stack_.data());
  count_ = 0;
}

}  // namespace tarsus
