#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "bake/retarget/body.hpp"
#include "tarsus/core/result.hpp"

namespace tarsus::retargeting {

/// A pose that is independent of the proportions and the axes of either rig.
struct NeutralPose {
  std::array<Quatd, kRoleCount> frames;
  /// For each driven joint that has no role. Along the spine, its frame. Otherwise its change
  /// relative to its parent, along the rig's axes in the reference pose.
  std::vector<Transformd> others;
  Vec3d pelvis;
};

struct RigPose {
  std::vector<Transformd> locals;
  std::vector<Mat4d> model;
};

/// Reads neutral poses from the source, and applies them to the rig.
class PoseTransfer {
 public:
  /// `pairs` are further joints, of the source and of the rig. Both bodies must outlive it. Fails
  /// if a joint of the rig hangs from one that should hang from it.
  [[nodiscard]] static Result<PoseTransfer> create(const Body& source, const Body& rig,
                                                   std::span<const std::pair<int, int>> pairs);

  [[nodiscard]] NeutralPose read(const RigPose& source) const;
  void pose(const NeutralPose& neutral, RigPose& out) const;

  /// The rig's size over the source's.
  [[nodiscard]] double scale() const { return scale_; }

 private:
  enum class Drive : std::uint8_t { kNone, kRole, kSpine, kPair };

  struct JointBinding {
    Drive drive = Drive::kNone;
    /// A role, or an index into NeutralPose::others.
    std::size_t index = 0;
    /// The joint that it must move with although it does not hang from it, or -1.
    int carrier = -1;
  };

  /// A place along the source's skeleton. For a pair, only `from` counts.
  struct SourcePoint {
    Drive drive;
    int from;
    int to;
    double fraction;
  };

  PoseTransfer(const Body& source, const Body& rig) : source_(&source), rig_(&rig) {}

  [[nodiscard]] bool both_have(Role role) const;
  void bind_roles();
  void bind_spine();
  void bind_pairs(std::span<const std::pair<int, int>> pairs);
  [[nodiscard]] bool sort_joints();
  [[nodiscard]] Transformd read_point(const SourcePoint& point, const RigPose& source) const;
  void pose_joint(int joint, const NeutralPose& neutral, Vec3d hips_shift, RigPose& out) const;

  const Body* source_;
  const Body* rig_;
  double scale_ = 1;
  std::vector<JointBinding> bindings_;
  std::vector<SourcePoint> source_points_;
  /// Each joint after its parent and its carrier.
  std::vector<int> order_;
};

}  // namespace tarsus::retargeting
