#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "tarsus/anim/marks.hpp"
#include "tarsus/scene/scene.hpp"

// Throughout, `size` is the height of the character's legs.

namespace tarsus::detail {

/// The rest pose's matrices. A foot that is in the air there, as in a file that was saved in
/// mid-stride, is given the heights of its twin on the other side.
[[nodiscard]] std::vector<Mat4d> standing_rest(const Scene& scene);

/// Each leg's ankle, then the ball of its foot if it has one. Empty for a rig without legs.
[[nodiscard]] std::vector<int> find_feet(const Scene& scene, std::span<const Mat4d> rest);

/// The joints above all of `feet`, topmost first. Without feet, those above most of the rig.
[[nodiscard]] std::vector<int> find_trunk(const Scene& scene, std::span<const int> feet);

/// How a character stands when it faces its front.
struct Stance {
  /// Each joint's matrix. From a mean of poses, their axes may be short.
  std::vector<Mat4d> pose;
  std::vector<int> feet;
  /// The head or else the chest, or -1.
  int head = -1;
  /// Whether the rig shows that its clips are captures: it has no skin and no rest pose.
  bool is_capture = false;
};

/// Finds the feet too, if none are named.
[[nodiscard]] Stance find_stance(const Scene& scene, std::span<const int> named_feet);

/// A joint that never comes this near its standing height, as a fraction of `size`, is in the air.
inline constexpr double kHoverHeight = 0.2;

/// One joint of a foot, through a clip.
struct FootTrace {
  int joint = 0;
  /// Its height when the character stands on the floor.
  double standing_height = 0;
  std::vector<Vec3d> positions;
};

/// The joints of one foot.
using LegTrace = std::vector<FootTrace>;

/// The velocity at which a character would travel if the feet that it drags along the floor
/// held; zero unless it steps.
[[nodiscard]] Vec3d find_implied_velocity(std::span<const double> times,
                                          std::span<const LegTrace> legs, double size);

/// When the joint is near its lowest and nearly still, the character moving at `implied_velocity`.
/// The floor rises with the path `floor`.
[[nodiscard]] std::vector<Contact> find_contacts(std::span<const double> times,
                                                 const FootTrace& foot, Vec3d implied_velocity,
                                                 double size, std::span<const RootKey> floor = {});

/// Whether a clip's name says that it flies, swims or falls, and its feet do not say otherwise.
[[nodiscard]] bool is_named_airborne(std::string_view name, std::span<const double> times,
                                     std::span<const LegTrace> legs, double size);

/// Removes the contacts of feet that only hang near the floor, from a clip that goes nowhere.
void remove_dangling(std::span<const double> times, std::span<const LegTrace> legs, double size,
                     std::vector<Contact>& contacts);

/// A joint's way over the floor.
struct JointTrace {
  /// At each frame its position, and its yaw from the rest pose.
  std::vector<Placement> placements;
  /// At each frame, which way is up as the joint sees it.
  std::vector<Vec3d> ups;
  /// Where it would be if the character stood at the origin.
  Vec3d home;
};

[[nodiscard]] JointTrace trace_joint(std::span<const Mat4d> frames, const Mat4d& rest, Vec3d home);

/// Whether the joint ever leans from how it began, as hips do and a root does not.
[[nodiscard]] bool leans(const JointTrace& trace);

/// Whether a root moves at all, or is held far from home with hips that stay by it.
[[nodiscard]] bool root_needs_path(const JointTrace& root, const JointTrace& hips, double size);

/// Whether a clip is a strafe that was made at the origin: its hips keep turned towards the way
/// that it goes, while its head keeps much nearer to the front.
[[nodiscard]] bool is_strafe(const JointTrace& hips, const JointTrace& head, double size);

/// Whether hips go anywhere or are far from home. Those that only sway, sit or lie down do not.
[[nodiscard]] bool hips_need_path(const JointTrace& hips, std::span<const LegTrace> legs,
                                  double size, bool is_capture);

/// Whether the path keeps within a shift of the weight from where it begins.
[[nodiscard]] bool stays(std::span<const RootKey> path, double size);

struct PathFit {
  double size = 0;
  /// An authored path is kept as it is. Any other leaves the sway of the hips to the poses.
  bool is_authored = false;
  bool climbs = false;
  bool is_capture = false;
  bool is_strafe = false;
};

/// A path that moves by just as much as the trace from end to end, so that a loop closes.
[[nodiscard]] std::vector<RootKey> fit_path(std::span<const double> times, const JointTrace& trace,
                                            const PathFit& fit);

/// What is needed to tell that one clip was made to follow another.
struct ClipEnds {
  /// The trunk's and the feet's matrices in the first pose and in the last. Empty for a clip that
  /// brought its own root motion.
  std::vector<Mat4d> first;
  std::vector<Mat4d> last;
  bool is_authored = false;
};

/// Makes the paths agree wherever one clip ends in the pose that another begins with.
void join_paths(std::span<const ClipEnds> ends, double size, std::span<SourceClip> clips);

}  // namespace tarsus::detail
