#pragma once

#include <string>
#include <vector>

#include "tarsus/scene/scene.hpp"

namespace tarsus::detail {

inline constexpr int kUnpaired = -1;

/// Which joints of two rigs are the same joint.
struct Pairing {
  /// For each joint of the source, the rig's, or kUnpaired.
  std::vector<int> in_rig;
  /// For each joint of the rig, the source's, or kUnpaired.
  std::vector<int> in_source;
  /// Names that neither their place in the hierarchy nor a namespace told apart, only their order.
  std::vector<std::string> paired_by_order;
};

/// Fails if a pair's nearest paired ancestors are not a pair themselves.
[[nodiscard]] Result<Pairing> pair_joints(const Scene& rig, const Scene& source);

}  // namespace tarsus::detail
