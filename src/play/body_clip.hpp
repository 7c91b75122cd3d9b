#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "tarsus/anim/archive.hpp"
#include "tarsus/anim/joint_mask.hpp"
#include "tarsus/anim/pose.hpp"

namespace tarsus::detail {

struct BodyFit;

/// A clip as one body plays it: its own, or another body's, fitted to its proportions. Joints and
/// lengths are the body's.
class BodyClip {
 public:
  BodyClip(Clip own) noexcept  // NOLINT(google-explicit-constructor): a body's own clip is one.
      : clip_(own), contacts_(own.contacts()), root_motion_(&own.root_motion()) {}

  /// The clips of `archive` on `body`. If that is not their skeleton, appends theirs to `foreign`.
  /// Fails if the two do not share their joints' names and axes.
  [[nodiscard]] static Result<std::vector<BodyClip>> fit(const Archive& archive,
                                                         const Skeleton& body,
                                                         std::vector<Skeleton>& foreign);

  /// For its name, its events and its tracks.
  [[nodiscard]] const Clip& source() const noexcept { return clip_; }
  [[nodiscard]] bool is_own() const noexcept { return !fit_; }
  [[nodiscard]] double duration() const noexcept { return clip_.duration(); }
  [[nodiscard]] std::span<const Contact> contacts() const noexcept { return contacts_; }
  [[nodiscard]] const RootMotion& root_motion() const noexcept { return *root_motion_; }
  /// The lowest joint above the body that its path leaves behind, or -1.
  [[nodiscard]] int holder() const noexcept { return holder_; }

  /// Writes the joints of `detail`, or all. `foreign` has a pose of each skeleton that fit()
  /// listed.
  void sample(double time, const JointMask* detail, std::span<Pose> foreign,
              Pose& out) const noexcept;
  /// The same for use outside a frame: it may allocate.
  void sample(double time, Pose& out) const;

 private:
  void find_its_holder(const Skeleton& body);

  Clip clip_;
  std::span<const Contact> contacts_;
  const RootMotion* root_motion_;
  int holder_ = -1;
  /// Null for the body's own clip. Holds what its contacts and its root motion refer to.
  std::shared_ptr<const BodyFit> fit_;
};

}  // namespace tarsus::detail
