#pragma once

#include <array>
#include <cstdint>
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

  /// The index of the lowest corner, given the link's rotation.
  [[nodiscard]] std::size_t lowest(Quatd rotation) const;
};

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
  Solids(const Robot& robot, const Anatomy& anatomy);

  /// For each of the anatomy's legs.
  [[nodiscard]] std::span<const Sole> soles() const { return soles_; }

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
    std::uint32_t lowest = 0;
  };
  struct Pair {
    std::array<std::size_t, 2> shapes{};
    double clearance = 0;
    /// The last normal, in the second link's frame, and the vertices that faced each other.
    Vec3d normal;
    std::array<std::uint32_t, 2> vertices{};
  };

  void add_sole(const Robot& robot, const Anatomy& anatomy, const Limb& leg,
                std::span<const Transformd> rest);
  void add_pairs(const Robot& robot, const Anatomy& anatomy, std::span<const Transformd> rest);
  void place(std::span<const Transformd> links);
  /// From `enough` on, the gap is only a lower bound.
  [[nodiscard]] Proximity measure(Pair& pair, double enough) const;

  std::vector<Shape> shapes_;
  std::vector<Pair> pairs_;
  std::vector<Sole> soles_;
  std::vector<LinkFrame> frames_;
  std::vector<Corner> low_;
  std::vector<Proximity> near_;
};

}  // namespace tarsus::onto
