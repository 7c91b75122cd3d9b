#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "tarsus/anim/clip.hpp"
#include "tarsus/anim/format.hpp"
#include "tarsus/anim/joint_mask.hpp"
#include "tarsus/anim/joint_weights.hpp"
#include "tarsus/anim/mirror.hpp"
#include "tarsus/anim/pose.hpp"
#include "tarsus/anim/skeleton.hpp"
#include "tarsus/core/allocator.hpp"
#include "tarsus/core/transform.hpp"

// How a Pose holds its joints: a structure of arrays, in the blocks and pages of the format.

namespace tarsus::detail {

static_assert(sizeof(PoseBlock) == kBlockValues * sizeof(float));

/// A half-open range of indices.
struct Range {
  std::size_t first;
  std::size_t end;

  [[nodiscard]] constexpr std::size_t size() const noexcept { return end - first; }
};

/// Where the four floats of a row of a slot's local matrix lie among those of its page. It is where
/// transposing each group of four lanes leaves them.
constexpr std::size_t row_in_page(std::size_t slot) noexcept {
  return slot % kPageJoints / kLanes * 4 * kLanes + slot % 4 * kLanes + slot % kLanes / 4 * 4;
}

inline Transform read_lane(const PoseBlock& block, std::size_t lane) noexcept {
  const auto at = [&](std::size_t component) { return block.values[component * kLanes + lane]; };
  return {{at(kTranslation), at(kTranslation + 1), at(kTranslation + 2)},
          {at(kRotation), at(kRotation + 1), at(kRotation + 2), at(kRotation + 3)},
          {at(kScale), at(kScale + 1), at(kScale + 2)}};
}

constexpr void write_lane(PoseBlock& block, std::size_t lane, const Transform& local) noexcept {
  const auto& [t, q, s] = local;
  for (const float value : {q.x, q.y, q.z, q.w, t.x, t.y, t.z, s.x, s.y, s.z}) {
    block.values[lane] = value;
    lane += kLanes;
  }
}

/// One product on the way to model space.
struct ModelStep {
  std::uint16_t joint;
  /// -1 for a root.
  std::int16_t parent;
  /// The joint's row_in_page().
  std::uint16_t row;
};

struct SkeletonData {
  explicit SkeletonData(Allocator* from)
      : joints(from),
        slot_of_joint(from),
        joint_of_slot(from),
        subtree_end(from),
        rest(from),
        model_steps(from) {}

  Buffer<Joint> joints;
  Buffer<std::uint16_t> slot_of_joint;
  Buffer<std::uint16_t> joint_of_slot;
  /// For each slot, the slot after its last descendant.
  Buffer<std::uint16_t> subtree_end;
  /// Lanes past the last joint hold the identity.
  Buffer<PoseBlock> rest;
  /// Each page's joints, shallowest first, so that a product seldom waits for the one before it.
  Buffer<ModelStep> model_steps;
};

/// Fills `model_steps` from the joints and their slots.
void order_model_steps(SkeletonData& data);

/// The one friend of the public classes: how the library reaches what its users cannot.
struct Access {
  static const SkeletonData& data(const Skeleton& skeleton) noexcept { return *skeleton.data_; }
  static const ClipData& data(const Clip& clip) noexcept { return *clip.data_; }
  static const MirrorData& data(const Mirror& mirror) noexcept { return *mirror.data_; }
  static Clip clip(const ClipData& data) noexcept { return Clip(&data); }
  static std::span<PoseBlock> blocks(Pose& pose) noexcept { return pose.blocks_; }
  static std::span<const PoseBlock> blocks(const Pose& pose) noexcept { return pose.blocks_; }
  static std::span<const std::uint8_t> blocks(const JointMask& mask) noexcept {
    return mask.blocks_;
  }
  static std::span<const WeightBlock> blocks(const JointWeights& weights) noexcept {
    return weights.blocks_;
  }
};

}  // namespace tarsus::detail
