#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "bake/retarget/body.hpp"
#include "bake/retarget/flesh.hpp"
#include "tarsus/core/result.hpp"

namespace tarsus::retargeting {

/// Where a limb of the source ends, at the rig's size.
struct LimbEnd {
  /// The ankle and the ball of a foot; the wrist and the middle of a hand.
  Vec3d joint;
  Vec3d ahead;
  /// How far its lowest point is above the floor.
  double clearance = 0;
  /// For an animal: from where the paw would be if its leg stayed as it stands.
  Vec3d stride;
};

/// A pose that is independent of the proportions and the axes of either rig.
struct NeutralPose {
  std::array<Quatd, kRoleCount> frames;
  /// For each driven joint that has no role. Along a chain, its frame. Otherwise its change
  /// relative to its parent, along the rig's axes in the reference pose.
  std::vector<Transformd> others;
  Vec3d pelvis;
  /// As kLimbs.
  std::array<LimbEnd, 4> ends;

  void translate(Vec3d shift) {
    pelvis += shift;
    for (LimbEnd& end : ends)
      end = {end.joint + shift, end.ahead + shift, end.clearance, end.stride};
  }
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

  [[nodiscard]] const Body& source() const { return *source_; }
  [[nodiscard]] const Body& rig() const { return *rig_; }
  /// The rig's size over the source's.
  [[nodiscard]] double scale() const { return scale_; }
  [[nodiscard]] const Hand& source_hand(std::size_t side) const { return hands_[side]; }

  /// Sets how far a joint of the rig that has a role, or is between two, is from its reference.
  void set_rotation(NeutralPose& neutral, int joint, Quatd rotation) const;

  /// Bends the back so that a point of the upper body in `pose` rises by `height`, as far as that
  /// helps.
  void bend_back(NeutralPose& neutral, const RigPose& pose, Vec3d point, double height) const;

 private:
  enum class Drive : std::uint8_t { kNone, kRole, kChain, kPair, kFollow };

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
  void bind_chain(std::span<const int> from, std::span<const int> to);
  void bind_between(std::span<const Role> roles);
  void bind_pairs(std::span<const std::pair<int, int>> pairs);
  /// For a spine that does not hang from the hips.
  void bind_spine_root();
  void bind_followers();
  void place_body();
  [[nodiscard]] bool sort_joints();
  [[nodiscard]] Transformd read_point(const SourcePoint& point, const RigPose& source) const;
  [[nodiscard]] LimbEnd read_end(std::size_t index, std::span<const Mat4d> source,
                                 const NeutralPose& neutral) const;
  void pose_joint(int joint, const NeutralPose& neutral, Vec3d hips_shift, RigPose& out) const;

  const Body* source_;
  const Body* rig_;
  double scale_ = 1;
  /// The joint that is moved to put the pelvis in its place.
  int anchor_ = -1;
  /// From the source's heading to the rig's.
  Quatd turn_;
  /// What is added to the scaled pelvis so that one who stands still does.
  Vec3d pelvis_offset_;
  std::array<Hand, 2> hands_;
  /// The joints of the upper body that have a frame; the first is the waist.
  std::vector<int> upper_body_;
  std::vector<JointBinding> bindings_;
  std::vector<SourcePoint> source_points_;
  /// Each joint after its parent and its carrier.
  std::vector<int> order_;
};

}  // namespace tarsus::retargeting
