#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "legs/retarget/anatomy.hpp"
#include "legs/retarget/hull.hpp"
#include "tarsus/legs/collision.hpp"

namespace tarsus::onto {

/// A ball that is fixed in a link. A corner of a shape is one without a radius.
struct Corner {
  LinkPoint centre;
  double radius = 0;

  [[nodiscard]] double height(std::span<const Transformd> links) const {
    return point_at(links, centre).z - radius;
  }
};

/// All that a foot can stand on, in the frame of the link that ends its leg.
struct Sole {
  std::vector<Corner> corners;
  /// Those that touch when it stands flat, or rocks a little.
  std::vector<Corner> outline;
  /// Whether it can stand on one corner alone, and so turn without rubbing.
  bool has_pivot = false;
  /// Of a leg without an ankle, the ball that it stands on. The rest of it stays clear of the
  /// floor.
  std::optional<std::size_t> ball;

  /// The index of the ball or else of the lowest corner, given the link's rotation.
  [[nodiscard]] std::size_t lowest(Quatd rotation) const;
  /// How far from that one the others are that nearly touch.
  [[nodiscard]] double patch_radius(Quatd rotation) const;
};

/// Metres above the floor from which a corner surely does not touch.
inline constexpr double kLiftedHeight = 1.3e-3;
/// Metres. A patch that is smaller is one corner, whose rub stays small through any turn.
inline constexpr double kCornerWidth = 2e-4;

/// Tilts a foot onto the corner that it turns on, in its link's frame. `amount` is from 0 to 1.
[[nodiscard]] Quatd pivot_tilt(const Anatomy& anatomy, std::size_t leg, double amount);

/// Requires at least one.
[[nodiscard]] const Corner& lowest_of(std::span<const Corner> corners,
                                      std::span<const Transformd> links);

/// Where two shapes come nearest.
struct Proximity {
  /// Among the pairs that must stay apart.
  std::size_t pair = 0;
  std::array<Corner, 2> corners;
  /// From the second to the first.
  Vec3d normal;
  /// Between their surfaces. If they overlap, it is along the way that last parted them.
  double gap = 0;
  /// What it should be at least.
  double clearance = 0;
};

/// A robot's shapes, with their distances from each other and from the floor. It remembers what it
/// found, so a pose that is near the last is quick.
class Solids {
 public:
  Solids(const Robot& robot, const Anatomy& anatomy,
         std::span<const std::vector<ConvexShape>> drawn);

  /// For each of the anatomy's legs.
  [[nodiscard]] std::span<const Sole> soles() const { return soles_; }

  /// What the knee or the hand of a humanoid's limb can rest on. It may be nothing.
  [[nodiscard]] std::span<const Corner> support(std::size_t limb) const { return supports_[limb]; }

  /// The lowest corner of each shape that is lower than `height`.
  std::span<const Corner> near_floor(std::span<const Transformd> links, double height);
  /// The pairs that are within `reach` of their clearance.
  std::span<const Proximity> near_pairs(std::span<const Transformd> links, double reach);
  /// How deeply one of the pairs that were last found overlaps.
  [[nodiscard]] double depth_of(const Proximity& found) const;

 private:
  struct Shape {
    std::size_t link = 0;
    Hull hull;
    double radius = 0;
    /// A ball about it, in the link's frame; and where that was last placed.
    Vec3d centre;
    double reach = 0;
    Vec3d placed;
    bool meets_floor = true;
    /// Whether the file has it, and it was not guessed.
    bool is_given = true;
    std::uint32_t lowest = 0;
  };
  struct Pair {
    std::array<std::size_t, 2> shapes{};
    double clearance = 0;
    /// The last normal, in the second link's frame, and the vertices that faced each other.
    Vec3d normal;
    std::array<std::uint32_t, 2> vertices{};
  };

  void add_shape(std::size_t link, const ConvexShape& convex, Vec3d centre);
  void add_sole(const Robot& robot, const Anatomy& anatomy, const Limb& leg,
                std::span<const Transformd> rest);
  void add_support(const Robot& robot, const Anatomy& anatomy, std::size_t index,
                   std::span<const Transformd> rest);
  void add_pairs(const Robot& robot, const Anatomy& anatomy, std::span<const Transformd> rest);
  void place(std::span<const Transformd> links);
  /// From `enough` on, the gap is only a lower bound.
  [[nodiscard]] Proximity measure(Pair& pair, double enough) const;

  std::vector<Shape> shapes_;
  std::vector<Pair> pairs_;
  std::vector<Sole> soles_;
  std::array<std::vector<Corner>, 4> supports_;
  std::vector<LinkFrame> frames_;
  std::vector<Corner> low_;
  std::vector<Proximity> near_;
};

}  // namespace tarsus::onto
