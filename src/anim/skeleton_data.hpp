#pragma once

#include <cstdint>
#include <vector>

#include "tarsus/anim/pose.hpp"
#include "tarsus/anim/skeleton.hpp"

namespace tarsus::detail {

/// One product on the way to model space.
struct ModelStep {
  std::uint16_t joint;
  /// -1 for a root.
  std::int16_t parent;
  std::uint16_t slot_in_page;
};

struct SkeletonData {
  std::vector<Joint> joints;
  std::vector<std::uint16_t> slot_of_joint;
  std::vector<std::uint16_t> joint_of_slot;
  /// For each slot, the slot after its last descendant.
  std::vector<std::uint16_t> subtree_end;
  /// Lanes past the last joint hold the identity.
  std::vector<PoseBlock> rest;
  /// Each page's joints, shallowest first, so that a product seldom waits for the one before it.
  std::vector<ModelStep> model_steps;
};

}  // namespace tarsus::detail
