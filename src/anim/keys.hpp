#pragma once

#include <vector>

#include "tarsus/anim/clip.hpp"

namespace tarsus::detail {

/// A time at which a clip shows one of its rows. Between two, it interpolates or holds.
struct Key {
  double time;
  /// Whether values may jump on arriving there; and if so, by how many seconds before `time`.
  bool steps;
  double lead;
};

/// In order, from 0 on.
[[nodiscard]] std::vector<Key> keys_of(const Clip& clip);

/// About as many as its keys.
[[nodiscard]] std::size_t row_count_of(const Clip& clip) noexcept;

}  // namespace tarsus::detail
