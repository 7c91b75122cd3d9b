#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "tarsus/anim/clip.hpp"
#include "tarsus/anim/pose.hpp"
#include "tarsus/core/function_ref.hpp"
#include "tarsus/core/placement.hpp"
#include "tarsus/core/result.hpp"
#include "tarsus/ik/two_bone.hpp"

namespace tarsus {

inline constexpr std::size_t kMaxPlantedLegs = 8;

/// The hit of a ground ray cast.
struct Ground {
  double height = 0;
  Vec3d normal{0, 1, 0};
  /// Of ground that moves: the velocity of the point that was hit, and the ground's angular
  /// velocity in radians a second. Whoever stands there is carried along.
  Vec3d velocity;
  Vec3d angular_velocity;
};

/// The ground straight above or below a point of the world, which is at the height of the
/// character's root; or nothing, where there is none. Called up to four times for each leg in a
/// frame.
using GroundQuery = FunctionRef<std::optional<Ground>(Vec3d point)>;

/// One leg for foot IK, by its joints' names. Only the ankle is needed: the others are found from
/// the clips.
struct LegJoints {
  std::string ankle;
  std::string toe;
  std::string knee;
  std::string hip;
};

/// The settings of foot IK.
struct PlantingOptions {
  /// By default, one for each joint that has contacts and whose parent has none.
  std::vector<LegJoints> legs;
  /// How much of the ground's slope the soles take, from 0 to 1.
  float align = 1;
  /// The same for the body. By default 0 on two legs and 1 on more.
  std::optional<float> lean;
  /// The fraction by which a leg may lengthen for a moment, so that neither its knee nor the pelvis
  /// has to jerk. A few hundredths go unseen; a machine wants 0.
  float stretch = 0.04F;
};

namespace detail {

class BodyClip;

/// A value that moves without a jump in itself or in its rate.
template <class T>
struct Eased {
  T value{};
  T rate{};
};

/// One foot's lock, in the world.
struct PlantedFoot {
  /// The ankle, and the way to the toe, where the pose alone had them over a floor at height 0.
  Vec3d animated;
  Vec3d to_toe;
  /// What planting adds to the ankle's position and to the foot's orientation.
  Eased<Vec3d> offset;
  Quatd tilt;
  /// By how much the foot is longer than the pose has it, where that changes its length.
  double stretch = 1;
  /// The foothold that it is on or is heading for.
  Vec3d landing;
  Vec3d normal;
  double contact = 0;
  /// From 0 to 1: whether it has come down to its foothold, and whether it is held still.
  double landed = 0;
  double lock = 0;
  /// Metres that the leg may leave it short of its place, since it is moving anyway.
  double slack = 0;
  /// Seconds left of a step that the planter takes by itself.
  double shuffle = 0;
};

struct PlantedLeg {
  Limb limb;
  /// -1 for a leg that ends in a point.
  int toe = -1;
  /// The heights at which the ankle and the toe rest on a level floor.
  double ankle_height = 0;
  double toe_height = 0;
};

}  // namespace detail

/// The state of one character's foot IK. A plain value: copy it to save it, and assign {} to it
/// after moving the character by hand.
struct PlantingState {
  /// Not part of the interface.
  struct {
    std::uint64_t has_begun = 0;
    Vec3d origin;
    detail::Eased<double> height;
    detail::Eased<double> pelvis_drop;
    detail::Eased<Vec3d> slope;
    std::array<detail::PlantedFoot, kMaxPlantedLegs> feet;
  } inner;
};

static_assert(std::is_trivially_copyable_v<PlantingState>);

/// Foot IK: fits poses that were made for a level floor to the ground. A foot stays where it lands,
/// to the end of its contact; a swinging one is led to the height of its next foothold; soles take
/// the slope; and the pelvis comes down until every leg reaches. Immutable.
class FootPlanter {
 public:
  /// Learns the legs, and the way that each knee bends, from the clips that the character will
  /// play.
  [[nodiscard]] static Result<FootPlanter> create(const Skeleton& skeleton,
                                                  std::span<const Clip> clips,
                                                  const PlantingOptions& options = {});
  /// Not part of the interface.
  [[nodiscard]] static Result<FootPlanter> of_body_clips(const Skeleton& skeleton,
                                                         std::span<const detail::BodyClip> clips,
                                                         const PlantingOptions& options);

  /// The joints whose contacts plant() needs: each leg's ankle, then its toe if it has one.
  [[nodiscard]] std::span<const int> joints() const noexcept { return joints_; }

  /// Call once a frame on a pose that plays in place at `root`. `contacts` has, for each of
  /// joints(), the seconds to the nearest edge of a contact: positive inside one and negative
  /// outside. `weight` fades the whole effect, as for a jump. Does not allocate.
  void plant(PlantingState& state, double seconds, const Placement& root,
             std::span<const float> contacts, GroundQuery ground, Pose& pose,
             float weight = 1) const;

 private:
  FootPlanter() = default;

  std::vector<detail::PlantedLeg> legs_;
  std::vector<int> joints_;
  int pelvis_ = 0;
  float align_ = 1;
  float lean_ = 0;
  float stretch_ = 0;
};

/// The joint's contact at a time of the clip, as FootPlanter::plant takes it, within ±0.5 s.
[[nodiscard]] float contact_at(const Clip& clip, int joint, double time,
                               bool loops = true) noexcept;

}  // namespace tarsus
