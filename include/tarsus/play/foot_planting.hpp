#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "tarsus/anim/clip.hpp"
#include "tarsus/anim/mesh.hpp"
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
/// character's root; or nothing, where there is none. Foot IK calls it four or five times for each
/// leg in a frame, and some tens of times more as a foot lifts.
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
  /// The fraction by which a leg may lengthen or shorten for a moment, so that its knee does not
  /// jerk. A few hundredths go unseen; a machine wants 0.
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

/// The steps in the ground along a line.
struct GroundProfile {
  struct Edge {
    /// Metres along the line, and the heights on its two sides.
    double at = 0;
    double before = 0;
    double after = 0;
  };

  Vec3d origin;
  Vec3d direction;
  double length = 0;
  /// The ground's heights at even distances from 0 to the length, roughly.
  std::array<double, 8> heights{};
  double edge_count = 0;
  std::array<Edge, 10> edges;
};

/// What is filtered of a leg's IK.
struct FilteredLeg {
  /// The knee's distance from the line of the leg, where 1 is folded flat: what IK adds, and the
  /// sum.
  Eased<double> added;
  Eased<double> whole;
  /// Radians.
  Eased<double> heel_raise;
};

/// One foot, in the world. This and PlantedBody hold only doubles.
struct PlantedFoot {
  /// The ball of the foot and its sideways axis, as the pose last had them.
  Vec3d animated;
  Vec3d side;
  /// What foot IK adds to the ball's place, and to the foot's yaw.
  Eased<Vec3d> offset;
  Eased<double> twist;
  /// The height that it takes for the floor, and that floor's rise along x and z.
  Eased<double> floor;
  Eased<Vec3d> slope;
  FilteredLeg leg;

  /// Of a swing: the seconds left, which are 0 on the ground, and the fraction that is done.
  double to_landing = 0;
  double progress = 0;
  /// The fraction of it in which the foot is let go or brought to rest, and lifted or put down.
  double ramp = 0;
  double lift_ramp = 0;
  /// 1 for a step that is not in the animation, and 2 for one down from the edge of a tread.
  double is_own_step = 0;
  /// Where the ball left the ground.
  Vec3d start;
  /// The foothold that it is on or is heading for, and how far that was moved to fit a tread.
  Vec3d foothold;
  Vec3d shift;
  /// From the ball to a point of that tread.
  Vec3d support;
  /// The mean rise along x and z of this step, and the depth of the stairs' treads or 0.
  Vec3d grade;
  double tread = 0;
  GroundProfile profile;
  /// As FootPlanter::plant was last given it.
  double contact = 0;
};

struct PlantedBody {
  double has_begun = 0;
  Placement root;
  /// The height of the ground under the root, where `is_grounded` is 1.
  double ground = 0;
  double is_grounded = 0;
  double yaw_rate = 0;
  /// The height of the floor that the body walks on, and how far the pelvis is lowered from that.
  Eased<double> height;
  Eased<double> drop;
  Eased<Vec3d> grade;
  Eased<Vec3d> lean;
  /// Radians by which the strides are turned, and the stance.
  Eased<double> stride_angle;
  Eased<double> stance_angle;
  /// From 0 to 1: how far it is in a gait on the ground.
  Eased<double> gait;
  /// 1 in the air, and fading after it lands.
  Eased<double> air;
  /// On stairs, those of one stride.
  double treads = 0;
  /// 1 from when a warp drags the body off its feet until they have caught up.
  double is_dragged = 0;
};

struct PlantedLeg {
  Limb limb;
  /// The ball of the foot, or -1 for a leg that ends in a point.
  int toe = -1;
  /// The length of both bones, which tolerances are fractions of.
  double size = 0;
  /// The heights at which the ankle and the ball rest on a level floor.
  double ankle_height = 0;
  double ball_height = 0;
  /// Whether it has a sole from heel to toe, unlike a paw or a point.
  bool has_sole = false;
  /// Level metres from the ball: back to the ankle and to the heel, and on to the tip.
  double to_ankle = 0;
  double to_heel = 0;
  double to_tip = 0;
  /// The heel and the sideways axis in the ankle's frame, and the tip in the toe's.
  Vec3d heel;
  Vec3d side;
  Vec3d tip;
};

struct PlantedRig {
  std::vector<PlantedLeg> legs;
  int pelvis = 0;
  /// The joints above it that turn the chest back when the hips turn, from the lowest.
  std::vector<int> spine;
  double align = 1;
  double lean = 0;
  double stretch = 0;
};

}  // namespace detail

/// The state of one character's foot IK. A plain value: copy it to save it, and assign {} to it
/// after moving the character by hand.
struct PlantingState {
  /// Not part of the interface.
  struct {
    detail::PlantedBody body;
    std::array<detail::PlantedFoot, kMaxPlantedLegs> feet;
  } inner;
};

static_assert(std::is_trivially_copyable_v<PlantingState>);

/// Foot IK: fits poses that were made for a level floor to the ground. A foot stays where it lands,
/// to the end of its contact; a swinging one is led over any steps to its next foothold; soles take
/// the slope; and the pelvis comes down for a foot on lower ground. Immutable.
class FootPlanter {
 public:
  /// Learns the legs, and the way that each knee bends, from the clips that the character will
  /// play.
  [[nodiscard]] static Result<FootPlanter> create(const Skeleton& skeleton,
                                                  std::span<const Clip> clips,
                                                  const PlantingOptions& options = {});
  /// Not part of the interface. The soles are measured on `meshes`, or else guessed.
  [[nodiscard]] static Result<FootPlanter> of_body_clips(const Skeleton& skeleton,
                                                         std::span<const detail::BodyClip> clips,
                                                         const PlantingOptions& options,
                                                         std::span<const Mesh> meshes = {});
  [[nodiscard]] const detail::PlantedRig& rig() const noexcept { return rig_; }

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

  detail::PlantedRig rig_;
  std::vector<int> joints_;
};

/// The joint's contact at a time of the clip, as FootPlanter::plant takes it, within ±0.5 s.
[[nodiscard]] float contact_at(const Clip& clip, int joint, double time,
                               bool loops = true) noexcept;

}  // namespace tarsus
