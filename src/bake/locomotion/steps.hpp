#pragma once

#include <span>
#include <vector>

#include "tarsus/anim/marks.hpp"
#include "tarsus/scene/scene.hpp"

namespace tarsus::detail {

/// Each leg's ankle, then the ball of its foot if it has one. Empty for a rig without legs.
[[nodiscard]] std::vector<int> find_feet(const Scene& scene, std::span<const Mat4d> rest);

/// The joints above all of `feet`, topmost first. Without feet, those above most of the rig.
[[nodiscard]] std::vector<int> find_trunk(const Scene& scene, std::span<const int> feet);

/// One joint of a foot, through a clip.
struct FootTrace {
  int joint = 0;
  /// Its height when the character stands on the floor.
  double standing_height = 0;
  std::vector<Vec3d> positions;
};

/// The velocity at which a character would travel if the feet that it drags along the floor
/// held; zero unless it steps. `size` is the height of its legs.
[[nodiscard]] Vec3d find_implied_velocity(std::span<const double> times,
                                          std::span<const FootTrace> feet, double size);

/// When the joint is near its lowest and nearly still, the character moving at `implied_velocity`.
[[nodiscard]] std::vector<Contact> find_contacts(std::span<const double> times,
                                                 const FootTrace& foot, Vec3d implied_velocity,
                                                 double size);

/// A joint's way over the floor: at each frame its position, and its yaw
/// from `rest`.
[[nodiscard]] std::vector<Placement> trace_joint(std::span<const Mat4d> frames, const Mat4d& rest);

/// Whether a character whose legs are `size` high goes anywhere, or only sways. Hips sway much; a
/// joint above them moves only where an animator meant it to.
[[nodiscard]] bool travels(std::span<const Placement> trace, double size, bool is_hips);

/// Whether the joint begins far from `home`, where it would be if the character stood at the
/// origin.
[[nodiscard]] bool starts_away(std::span<const Placement> trace, Vec3d home, double size);

/// A path of few keys that leaves the sway of the hips to the poses. It moves by just as much as
/// the trace from end to end, so that a loop closes.
[[nodiscard]] std::vector<RootKey> fit_path(std::span<const double> times,
                                            std::vector<Placement> trace, Vec3d home, double size,
                                            bool climbs, bool is_capture);

}  // namespace tarsus::detail
