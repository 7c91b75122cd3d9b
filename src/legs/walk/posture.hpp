#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "legs/walk/motion.hpp"

namespace tarsus::detail::walk {

/// Finds how much of a commanded posture the robot can take, a little in each step.
class PosturePlanner {
 public:
  void begin(const WalkModel& model, const WalkCommand& command, bool feels) noexcept;
  /// Returns true once, when it has set `posture`, `posture_share`, `posture_limit` and `stepping`.
  /// For the stance's own posture, that is at once. It does less in a step that has taken more
  /// `trials` of its motion.
  bool advance(const WalkModel& model, Clearance& clearance, int trials, Pace& pace) noexcept;
  [[nodiscard]] bool is_idle() const noexcept { return stage_ == Stage::kIdle; }

 private:
  enum class Stage : std::uint8_t { kBody, kReach, kLift, kCollision, kRoom, kDone, kUsual, kIdle };

  [[nodiscard]] double share_of(int grains) const noexcept;
  [[nodiscard]] Posture part_way(const WalkModel& model, int grains) const noexcept;
  [[nodiscard]] double lift_of(int grains) const noexcept;
  bool reaches(const WalkModel& model, int grains, double radius, double lift) noexcept;
  bool is_clear(const WalkModel& model, Clearance& clearance, int grains) noexcept;
  /// Returns whether that ends the stage.
  bool try_probe(const WalkModel& model, Clearance& clearance) noexcept;

  Stage stage_ = Stage::kIdle;
  std::size_t probe_ = 0;
  int effort_ = 0;
  /// From the stance, and the largest fraction of that which is tried.
  Posture change_;
  double most_ = 1;
  Stepping stepping_;
  double step_share_ = 1;
  /// What the lift may shrink to, to gain reach.
  double least_lift_ = 0;
  /// What has passed every probe so far.
  int grains_ = 0;
  int lift_grains_ = 0;
  int room_grains_ = 0;
  /// While a collision is bisected, `grains_` collides and this does not.
  bool is_bisecting_ = false;
  int clear_grains_ = 0;
  std::optional<Collision> limit_;
  /// For `body_grains_`.
  Transformd body_;
  int body_grains_ = -1;
};

}  // namespace tarsus::detail::walk
