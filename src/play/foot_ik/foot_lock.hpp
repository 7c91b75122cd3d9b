#pragma once

#include "tarsus/play/foot_planting.hpp"

// Where one foot goes, whatever the leg above it has to do.

namespace tarsus::detail {

/// A leg as the pose alone has it: in the world, but over a floor at height 0.
struct AnimatedLeg {
  Vec3d hip;
  Vec3d ankle;
  /// From the ankle; zero without a toe.
  Vec3d to_toe;
  /// The foot's, in model space.
  Quatd orientation;
  /// The length of both bones, which all tolerances are fractions of.
  double size = 0;
  /// How far each is above the height at which it rests.
  double heel_lift = 0;
  double toe_lift = 0;
  double heel_contact = 0;
  double toe_contact = 0;
};

struct Terrain {
  GroundQuery query;
  /// The height of the root, and of the ground where there is none in reach.
  double floor = 0;
  double align = 1;
  /// Metres a second at which the root goes over it.
  double speed = 0;
};

/// The lift below which a point of a foot is fully locked. At twice this it is free.
[[nodiscard]] double lock_height(double size) noexcept;

/// Puts the foot straight on the ground, as if it had always been there.
void begin_foot(const AnimatedLeg& leg, const Terrain& terrain, PlantedFoot& foot);

/// `may_shuffle` lets a standing foot that is far from its pose take a step there.
void move_foot(const AnimatedLeg& leg, const Terrain& terrain, double seconds, bool may_shuffle,
               PlantedFoot& foot);

/// Where the ankle is to be, in the world.
[[nodiscard]] Vec3d ankle_of(const AnimatedLeg& leg, const PlantedFoot& foot) noexcept;

}  // namespace tarsus::detail
