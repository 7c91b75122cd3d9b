#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "tarsus/anim/pose.hpp"
#include "tarsus/anim/skeleton.hpp"
#include "tarsus/core/matrix.hpp"
#include "tarsus/core/result.hpp"
#include "tarsus/core/vec3.hpp"

namespace tarsus {

namespace detail {
struct MirrorData;
}

struct MirrorOptions {
  /// Joints to pair, by name, before any are paired by the usual names. A joint that is paired with
  /// itself stays on its side.
  std::vector<std::pair<std::string, std::string>> pairs;
  /// Whether to pair names that differ as Left and Right, or L and R, do in either letter case.
  bool pair_by_name = true;
  /// The plane's normal in model space. By default it is found from where the pairs lie.
  std::optional<Vec3> normal;
  /// A pose whose two sides match, for a skeleton whose rest pose has not.
  const Pose* symmetric_pose = nullptr;
};

/// A mirror table: how to swap a skeleton's left and right. Each joint takes the reflection of its
/// partner's motion away from the symmetric pose, so the bones' axes may point any way, and the
/// sides keep their own lengths. Immutable; copies are cheap.
class Mirror {
 public:
  /// What a joint's local transform gives its partner: the translation `carry * t + shift`, the
  /// rotation `before * q * after` and the scale `reorder * s`.
  struct Reflection {
    Mat3d carry;
    Vec3d shift;
    Quatd before;
    Quatd after;
    Mat3d reorder;
  };

  /// Fails on a name that no joint has or that is paired twice, and if it cannot find the plane.
  [[nodiscard]] static Result<Mirror> create(const Skeleton& skeleton,
                                             const MirrorOptions& options = {});

  /// The joint itself if it has none. Requires a joint of the skeleton.
  [[nodiscard]] std::size_t partner(std::size_t joint) const noexcept;
  /// For mirroring curves in place of poses. Requires a joint of the skeleton.
  [[nodiscard]] const Reflection& reflection(std::size_t joint) const noexcept;
  /// The plane's unit normal in model space.
  [[nodiscard]] Vec3 normal() const noexcept;
  /// The plane is where dot(normal(), point) is this. It runs through the symmetric pose, which in
  /// a captured rig may stand far from the origin.
  [[nodiscard]] float offset() const noexcept;
  /// The farthest, in metres, that a paired joint of the symmetric pose lies from the reflection of
  /// its partner. Mirrored poses are off by about as much.
  [[nodiscard]] float asymmetry() const noexcept;

 private:
  friend struct detail::Access;
  explicit Mirror(std::shared_ptr<const detail::MirrorData> data) noexcept;

  std::shared_ptr<const detail::MirrorData> data_;
};

/// Writes the reflection of a whole pose; an additive one must be added to its base first. Does not
/// allocate. Requires poses that fit the mirror's skeleton; `out` may be `in`.
void mirror(const Mirror& mirror, const Pose& in, Pose& out) noexcept;

}  // namespace tarsus
