#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "bake/retarget/body.hpp"
#include "tarsus/core/result.hpp"

namespace tarsus::retargeting {

/// What the rig is to do at one instant, apart from the proportions and the axes of either rig.
struct Gesture {
  std::array<Quatd, kRoleCount> frames;
  /// For each driven joint that has no role. Along the spine, its frame. Otherwise its change
  /// relative to its parent, along the rig's axes in the reference pose.
  std::vector<Transformd> others;
  Vec3d pelvis;
};

struct PuppetPose {
  std::vector<Transformd> locals;
  std::vector<Mat4d> model;
};

/// Reads gestures from the source, and poses the rig by them.
class Puppet {
 public:
  /// `pairs` are further joints, of the source and of the rig. Both bodies must outlive it. Fails
  /// if a joint of the rig hangs from one that should hang from it.
  [[nodiscard]] static Result<Puppet> create(const Body& source, const Body& rig,
                                             std::span<const std::pair<int, int>> pairs);

  [[nodiscard]] Gesture read(const PuppetPose& source) const;
  void pose(const Gesture& gesture, PuppetPose& out) const;

  /// The rig's size as a share of the source's.
  [[nodiscard]] double scale() const { return scale_; }

 private:
  enum class Drive : std::uint8_t { kNone, kRole, kSpine, kPair };

  struct String {
    Drive drive = Drive::kNone;
    /// A role, or an index into Gesture::others.
    std::size_t index = 0;
    /// The joint that it must move with although it does not hang from it, or -1.
    int carrier = -1;
  };

  /// A place along the source's skeleton. For a pair, only `from` counts.
  struct Tap {
    Drive drive;
    int from;
    int to;
    double share;
  };

  Puppet(const Body& source, const Body& rig) : source_(&source), rig_(&rig) {}

  [[nodiscard]] bool both_have(Role role) const;
  void tie_roles();
  void tie_spine();
  void tie_pairs(std::span<const std::pair<int, int>> pairs);
  [[nodiscard]] bool sort_joints();
  [[nodiscard]] Transformd read_tap(const Tap& tap, const PuppetPose& source) const;
  void pose_joint(int joint, const Gesture& gesture, Vec3d hips_shift, PuppetPose& out) const;

  const Body* source_;
  const Body* rig_;
  double scale_ = 1;
  std::vector<String> strings_;
  std::vector<Tap> taps_;
  /// Each joint after its parent and its carrier.
  std::vector<int> order_;
};

}  // namespace tarsus::retargeting
