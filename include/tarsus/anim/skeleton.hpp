#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "tarsus/core/allocator.hpp"
#include "tarsus/core/result.hpp"
#include "tarsus/core/transform.hpp"

namespace tarsus {

namespace detail {
struct SkeletonData;
struct Access;
}  // namespace detail

inline constexpr std::size_t kMaxJoints = 8192;

/// A joint (bone) of a skeleton, with its local rest transform.
struct Joint {
  std::string name;
  /// Index of the parent, which may come before or after its child; -1 for a root.
  int parent = -1;
  Transform rest;
};

/// A hierarchy of joints with a rest pose, in the order of their source. Immutable; copies are
/// cheap and share one set of data.
class Skeleton {
 public:
  /// Fails past kMaxJoints, and on a missing parent, a cycle, a number that is not finite or a
  /// rotation that is not of unit length.
  [[nodiscard]] static Result<Skeleton> create(std::span<const Joint> joints,
                                               Allocator* allocator = nullptr);

  /// The same from an engine's arrays, which must be of one length. With no names, joints are
  /// called node_0, node_1 and so on.
  [[nodiscard]] static Result<Skeleton> create(std::span<const int> parents,
                                               std::span<const Transform> rest,
                                               std::span<const std::string_view> names = {},
                                               Allocator* allocator = nullptr);

  /// A joint's index here is its index in every pose, mask and array of matrices.
  [[nodiscard]] std::size_t joint_count() const noexcept;
  [[nodiscard]] std::span<const Joint> joints() const noexcept;
  /// The index of the first joint with exactly this name.
  [[nodiscard]] std::optional<std::size_t> find_joint(std::string_view name) const noexcept;

 private:
  friend struct detail::Access;
  explicit Skeleton(std::shared_ptr<const detail::SkeletonData> data) noexcept;

  std::shared_ptr<const detail::SkeletonData> data_;
};

}  // namespace tarsus
