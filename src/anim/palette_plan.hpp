#pragma once

#include <cstdint>
#include <vector>

#include "anim/kernels.hpp"
#include "tarsus/anim/palette_batch.hpp"

namespace tarsus::detail {

/// A walk through a skeleton's slots that keeps only the matrices that a later joint hangs from.
struct PalettePlan {
  struct Step {
    /// Places on the stack, whose first is the identity.
    std::uint32_t parent = 0;
    std::uint32_t own = 0;
    /// The entries of this joint end here, and begin where the last step's end.
    std::uint32_t entries_end = 0;
    /// Whether it or a joint below it has an entry. A rig's IK controls have none.
    bool is_needed = true;
  };
  struct Entry {
    Mat4 inverse_bind;
    std::size_t place = 0;
  };

  std::vector<Step> steps;
  /// Those of model space itself come before the first step's.
  std::vector<Entry> entries;
  std::uint32_t unmoving_entries = 0;
  std::size_t stack_size = 1;
};

/// Takes eight poses and palettes, and how many of them differ.
extern const Kernel<const PalettePlan&, const PoseBlock* const*, Mat3x4* const*, std::size_t,
                    MatrixLanes*>
    kToPalettes;

}  // namespace tarsus::detail
