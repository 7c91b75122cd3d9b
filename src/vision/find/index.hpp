#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "vision/find/features.hpp"

namespace tarsus::detail::vision {

/// A picture's features, hashed by several slices of their descriptors. Descriptors that are close
/// very likely agree in a whole slice, so a look-up compares about a hundredth of them.
class FeatureIndex {
 public:
  struct Nearest {
    Placing placing;
    /// In bits.
    int distance;
    /// The bits by which the nearest feature elsewhere in the picture is further.
    int lead;
  };

  FeatureIndex() = default;
  /// Keeps at most 65,535 features.
  explicit FeatureIndex(Features features);

  /// Empty if nothing like `bits` is found.
  [[nodiscard]] std::optional<Nearest> nearest(const Descriptor& bits) const;

  [[nodiscard]] std::size_t size() const { return features_.placings.size(); }

 private:
  Features features_;
  /// For each slice: the features in the order of their keys, and where each key starts.
  std::vector<std::uint16_t> members_;
  std::vector<std::uint16_t> starts_;
};

}  // namespace tarsus::detail::vision
