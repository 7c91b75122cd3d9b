#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tarsus/core/matrix.hpp"
#include "tarsus/legs/robot.hpp"

// Self-collision. docs/collision.md says which shapes a robot has, and which pairs are checked.

namespace tarsus {

struct Collision {
  /// Indices into Robot::links(), the lower first.
  std::array<std::size_t, 2> links{};
  /// The shapes overlap by at least so many metres. Negative if they only lack their clearance.
  double depth = 0;
  /// On a way between two poses, the fraction of it.
  double fraction = 0;
};

/// "left_front_tibia and left_middle_tibia".
[[nodiscard]] std::string link_names(const Robot& robot, const Collision& collision);

/// A link's frame in the body's.
struct LinkFrame {
  Mat3d axes;
  Vec3d origin;
};

/// Finds links of one robot that collide. It is deterministic on every target, and only making it
/// allocates. One for each thread.
class CollisionChecker {
 public:
  explicit CollisionChecker(const Robot& robot);

  /// The pair that overlaps most, if any does. Requires finite angles.
  [[nodiscard]] std::optional<Collision> find(std::span<const double> angles) noexcept;
  /// The same, given every link's frame.
  [[nodiscard]] std::optional<Collision> find(std::span<const LinkFrame> frames) noexcept;
  /// Room for those, which the checker's other calls write over.
  [[nodiscard]] std::span<LinkFrame> frames() noexcept { return frames_; }

  /// The first collision as every joint moves evenly from one pose to another, the ends included.
  /// Between them it may miss a graze, of less than 1/400 of a leg. `placed` may have the links as
  /// Robot::place_links puts them for `from`, which saves doing so again.
  [[nodiscard]] std::optional<Collision> find_between(
      std::span<const double> from, std::span<const double> to,
      std::span<const Transformd> placed = {}) noexcept;

  /// From now on, links that come nearer than `clearance` collide. But each pair may be half as far
  /// apart as it is at `angles`, and one that overlaps there may do so, as long as it gets no
  /// deeper. Returns whether any overlaps.
  bool set_clearance(double clearance, std::span<const double> angles) noexcept;

 private:
  struct Box {
    Vec3d low;
    Vec3d high;

    [[nodiscard]] bool is_clear_of(const Box& other, double gap) const noexcept {
      return low.x > other.high.x + gap || other.low.x > high.x + gap ||
             low.y > other.high.y + gap || other.low.y > high.y + gap ||
             low.z > other.high.z + gap || other.low.z > high.z + gap;
    }
  };

  [[nodiscard]] std::span<const LinkFrame> frames_at(std::span<const double> angles) noexcept;
  [[nodiscard]] std::span<const LinkFrame> frames_of(std::span<const Transformd> placed) noexcept;
  void bound_parts(std::span<const LinkFrame> frames) noexcept;
  void bound_travel(std::span<const double> from, std::span<const double> to) noexcept;
  [[nodiscard]] double gap_of(std::size_t pair, std::span<const LinkFrame> frames,
                              double enough) const noexcept;
  [[nodiscard]] Collision collision_of(std::size_t pair, double gap) const noexcept;

  Robot robot_;
  std::vector<double> angles_;
  std::vector<Transformd> placed_;
  std::vector<LinkFrame> frames_;
  /// For each link, the most that it turns and that its origin moves between two poses.
  std::vector<std::array<double, 2>> link_travel_;
  /// For each shape, its bounds and the most that any point of it moves.
  std::vector<Box> boxes_;
  std::vector<double> travel_;
  /// For each pair, the gap below which it collides.
  std::vector<double> least_gaps_;
  /// None of those is more.
  double clearance_ = 0;
};

}  // namespace tarsus
