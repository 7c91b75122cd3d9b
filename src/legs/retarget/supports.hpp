#pragma once

#include <array>
#include <span>
#include <vector>

#include "legs/retarget/steps.hpp"

namespace tarsus::onto {

/// Turns each of the poses' hands that rests on the floor to lie flat on it. Many captures have
/// stiff wrists, and the robot would stand on its fingertips.
void lay_hands_flat(Stage& stage);

/// Holds knees and hands on the floor while the source's rest there. They roll as a foot does, but
/// by heavy targets and not by constraints, so that they give way to the guarantees.
class Supports {
 public:
  Supports(const Stage& stage, std::span<const BodyPose> reference);

  /// Adds the frame's targets. `kept` is how much of a departure from the reference outlasts it.
  void aim(std::size_t frame, const BodyPose& wanted, double kept, BodyGoal& goal);
  /// Takes the frame's result.
  void note(std::size_t frame, std::span<const Transformd> links);

 private:
  struct Approach {
    /// From 0 to 1 as the part comes down, and how far it then is from the reference's.
    double nearness = 0;
    Vec3d shift;
  };
  struct Part {
    std::vector<Approach> approaches;
    /// The corner that is aimed, where to, and where the reference has it.
    const Corner* corner = nullptr;
    Vec3d target;
    Vec3d wanted;
    /// After the last frame: how far that corner was from the reference's, and from its target.
    Vec3d offset;
    Vec3d miss;
    /// 1 while it is down, and falling to 0 afterwards.
    double hold = 0;
  };

  void aim_resting(std::size_t limb, bool holds, std::span<const Transformd> wanted,
                   BodyGoal& goal);

  const Stage& stage_;
  std::array<Part, 4> parts_;
  /// At the frame before.
  std::vector<Transformd> links_;
};

}  // namespace tarsus::onto
