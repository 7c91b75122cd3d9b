#pragma once

#include <cstddef>
#include <memory>
#include <optional>

#include "tarsus/anim/clip.hpp"
#include "tarsus/anim/pose.hpp"

namespace tarsus {

namespace detail {
struct DecodedRows;
}

/// A clip whose frames are decompressed ahead, for one that many characters play. Gives the bits of
/// sample() with less work. Immutable; copies are cheap. The archive must outlive it.
class DecodedClip {
 public:
  /// Nothing if it would take more than `most_bytes`, or for a clip of codec 1.
  [[nodiscard]] static std::optional<DecodedClip> create(const Clip& clip, std::size_t most_bytes);

  [[nodiscard]] std::size_t size_bytes() const noexcept;

  /// As sample() of its clip.
  void sample(double time, Pose& out) const noexcept;

 private:
  DecodedClip() = default;
  std::shared_ptr<const detail::DecodedRows> rows_;
};

}  // namespace tarsus
