#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tarsus/core/result.hpp"
#include "tarsus/core/transform.hpp"
#include "tarsus/ik/chain.hpp"
#include "tarsus/legs/shape.hpp"

#ifndef TARSUS_FIRMWARE
#include "tarsus/anim/pose.hpp"
#include "tarsus/anim/skeleton.hpp"
#endif

// One model for every robot, whether a preset, a TOML file or a URDF file described it.
// Space is as in URDF: z is up, and the ground is at z = 0. The body's frame is the first link's.
// "Angles" are one number for each of Robot::joints(): radians, or metres if the joint is
// prismatic.

namespace tarsus {

namespace detail {
struct RobotData;
}

inline constexpr std::size_t kMaxFirmwareLegs = 12;
inline constexpr std::size_t kMaxLegs = detail::kIsFirmware ? kMaxFirmwareLegs : 64;

/// Makes a joint stand at `multiplier` times another's angle, plus `offset`.
struct Mimic {
  std::string joint;
  double multiplier = 1;
  double offset = 0;
};

struct RobotJoint {
  std::string name;
  JointKind kind = JointKind::kFixed;
  /// In the frame of the link that the joint moves.
  Vec3d axis{0, 0, 1};
  JointRange range;
  /// Radians or metres a second.
  double max_speed = std::numeric_limits<double>::infinity();
  /// Newton metres or newtons.
  double max_effort = std::numeric_limits<double>::infinity();
  std::optional<Mimic> mimic;
  /// The channel or the bus address of its servo.
  std::optional<int> channel;
  /// Where its file has it when the robot stands. The stance keeps near to this.
  std::optional<double> home;
};

/// An angle of the joint for people to read: in degrees, or in millimetres if it is prismatic.
[[nodiscard]] std::string joint_text(const RobotJoint& joint, double angle);

/// A rigid part, and the joint that it hangs from.
struct Link {
  std::string name;
  /// The index of an earlier link; -1 for the first, which is the body.
  int parent = -1;
  /// In the parent's frame, with the joint at zero.
  Transformd origin;
  RobotJoint joint;
  /// Kilograms.
  double mass = 0;
  Vec3d centre_of_mass;
  /// About the centre of mass, along the link's axes. Only simulators need it.
  std::optional<Mat3d> inertia;
  /// For collision, in its frame. Without any, here or on a link that is fixed to it, a limb's link
  /// is taken to be a thin rod and the body a slab between the hips.
  std::vector<ConvexShape> shapes;
  /// The names of links that it is not checked against.
  std::vector<std::string> may_touch;
  /// For a tibia whose parent is a crank, which undoes the femur's turn about the same axis: limits
  /// of its angle to the femur. Going past them counts as a collision.
  std::optional<JointRange> linkage_range;
};

/// Fails with kBadInput, and suggests a name.
[[nodiscard]] Result<std::size_t> find_link_among(std::span<const Link> links,
                                                  const std::string& name);

/// Where a leg meets the ground.
struct Foot {
  std::string link;
  /// In the link's frame.
  Vec3d offset;
  /// The foot is a ball about that point.
  double radius = 0;
  /// What to call the leg; by default, as the link.
  std::string leg;
  /// Which way the knee should point, in the body's frame. By default up if the leg sprawls, and
  /// otherwise as the joints' limits and zeros suggest.
  std::optional<Vec3d> knee;
  /// False if nothing says where on its link the foot is. The robot then has no stance.
  bool is_located = true;
};

/// What a Robot is made from.
struct RobotDescription {
  std::string name;
  std::vector<Link> links;
  std::vector<Foot> feet;
  /// Level, in the body's frame.
  Vec3d forward{1, 0, 0};
  /// How high the body's origin stands, and how far out from its hip each foot is. By default they
  /// are chosen to leave room for a stride.
  std::optional<double> stance_height;
  std::optional<double> stance_spread;
  /// Sets the stance outright, instead.
  std::optional<std::vector<double>> stance_angles;
  /// False for a figure of lines, whose links pass through one another.
  bool is_solid = true;
};

enum class Side : std::uint8_t { kLeft, kRight, kMiddle };

struct Leg {
  std::string name;
  /// The name of the link that it ends in.
  std::string foot;
  /// The index of the link whose origin is the foot. If the foot has an offset, this link is added.
  std::size_t tip = 0;
  double foot_radius = 0;
  /// Indices into the angles, from the body outwards. A joint that carries several legs belongs to
  /// none of them, and is held still.
  std::vector<std::size_t> joints;
  /// From the body to the foot, with a value for each of `joints`.
  Chain chain;
  /// The links whose origins are the hip, the coxa's end, the knee and the foot. A leg of more than
  /// three joints has more, and one of two may have no knee. A planar leg has its hip twice.
  std::vector<std::size_t> points;
  Side side = Side::kMiddle;
  /// Metres from the coxa's end to the foot, along the leg.
  double span = 0;
  /// Which of `points` is the knee: the third or, after a hip of three axes, the one half-way down.
  std::size_t knee = 2;
  /// The tip's rotation in the body's frame, in the stance, if the leg has joints to spare for
  /// keeping it so.
  std::optional<Quatd> sole;
  /// If that sole is flat, its corners in the tip's frame. Such a foot can stand by itself.
  std::vector<Vec3d> sole_corners;
  /// Of a leg of two joints: the one level direction, in the body's frame, along which it can move
  /// its foot in the stance. Across that, the foot skids.
  std::optional<Vec3d> travel;
  /// Whether a walk lets its ball roll on the ground. A ball of under a twelfth of the hip's height
  /// is held by its centre instead, as a point would be, except in a trot.
  bool rolls = false;
  /// Link::linkage_range of its tibia, as limits on the value at `linked_knee` less the one before.
  std::optional<JointRange> linkage_range;
  std::size_t linked_knee = 0;

  /// Whether it is only a hip and a knee about parallel axes.
  [[nodiscard]] bool is_planar() const noexcept { return points[0] == points[1]; }
};

/// How a robot stands on level ground when nothing else is asked of it.
struct Stance {
  std::vector<double> angles;
  /// Of the body's origin.
  double height = 0;
  /// Each leg's foot, in the body's frame.
  std::vector<Vec3d> feet;
};

/// A robot's kinematic tree, with its legs and its stance. Immutable; copies are cheap and share
/// one set of data.
class Robot {
 public:
  /// Fails with kBadInput, naming the link or the joint, if the description makes no sense.
  /// It need have no feet: an arm is a Robot too.
  [[nodiscard]] static Result<Robot> create(RobotDescription description);

  /// As described.
  [[nodiscard]] const std::string& name() const noexcept;
  /// A unit vector.
  [[nodiscard]] Vec3d forward() const noexcept;
  [[nodiscard]] double mass() const noexcept;

  /// Parents come first. Axes have unit length.
  [[nodiscard]] std::span<const Link> links() const noexcept;
  /// Those that are driven, in the order of their links: neither fixed nor mimicking another.
  [[nodiscard]] std::span<const RobotJoint> joints() const noexcept;
  [[nodiscard]] std::span<const Leg> legs() const noexcept;
  [[nodiscard]] std::optional<std::size_t> find_link(std::string_view name) const noexcept;
  [[nodiscard]] std::optional<std::size_t> find_joint(std::string_view name) const noexcept;
  /// The index of the link that joints()[joint] moves.
  [[nodiscard]] std::size_t link_of(std::size_t joint) const noexcept;

  /// Or why the robot cannot stand.
  [[nodiscard]] const Result<Stance>& stance() const noexcept;
  /// The stance's angles or, without one, the nearest to zero that the limits allow.
  [[nodiscard]] std::span<const double> rest_angles() const noexcept;

  /// A link's frame in its parent's.
  [[nodiscard]] Transformd local(std::size_t link, std::span<const double> angles) const noexcept;
  /// Forward kinematics: writes every link's frame in the body's. Does not allocate.
  void place_links(std::span<const double> angles, std::span<Transformd> links) const noexcept;
  /// Of the links as placed. If nothing has mass, the middle of the hips.
  [[nodiscard]] Vec3d centre_of_mass(std::span<const Transformd> links) const noexcept;

  /// The chain from the body to any link. Sets `joints` to the index of each of its values.
  [[nodiscard]] Result<Chain> chain_to(std::size_t link, std::vector<std::size_t>& joints) const;

#ifndef TARSUS_FIRMWARE
  /// A joint for each link, by the same name and index. At rest it stands in its stance, Y-up.
  [[nodiscard]] const Skeleton& skeleton() const noexcept;
  /// Writes a pose of that skeleton, for blending with clips. Does not allocate.
  void to_pose(const Transformd& world_from_body, std::span<const double> angles,
               Pose& out) const noexcept;
#endif
  /// The angle of a joint whose link has the frame `local` in its parent's, as a clip holds it.
  /// Of the angles a whole turn apart, the one within the limits that is nearest to `near`.
  [[nodiscard]] double angle_from(std::size_t joint, const Transformd& local,
                                  double near) const noexcept;

 private:
  friend class CollisionChecker;
  explicit Robot(std::shared_ptr<const detail::RobotData> data) noexcept;

  std::shared_ptr<const detail::RobotData> data_;
};

}  // namespace tarsus
