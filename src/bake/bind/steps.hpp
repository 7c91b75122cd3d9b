#pragma once

#include <string>
#include <vector>

#include "tarsus/core/result.hpp"
#include "tarsus/scene/scene.hpp"

// The steps of binding that come before the clips are moved.

namespace tarsus::binding {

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

/// Pairs joints by name. Fails if a pair's nearest paired ancestors are not a pair themselves.
[[nodiscard]] Result<Pairing> pair_joints(const Scene& rig, const Scene& source);

/// Fails if so few joints pair that the source's motion would be lost.
[[nodiscard]] Result<void> check_overlap(const Scene& source, const Pairing& pairing);

/// Rewrites the source in the size and the unit of the rig's mesh, where it has others, with a
/// note. Fails if its joints have other axes, which would twist the mesh.
[[nodiscard]] Result<void> fit_to_mesh(const Scene& rig, const Pairing& pairing, Scene& source,
                                       std::vector<std::string>& notes);

/// Gives a track the name of the rig's morph target that differs only in its namespace or its
/// deformer, which tools number anew in each file.
void pair_tracks(const Scene& rig, Scene& source);

}  // namespace tarsus::binding
