#include <algorithm>
#include <cmath>
#include <limits>

#include "legs/geometry.hpp"
#include "legs/model/robot_data.hpp"
#include "tarsus/core/random.hpp"
#include "tarsus/core/units.hpp"

// A file seldom says how its robot stands, and all joints at zero is often a straight leg or past
// a limit. So this tries natural heights and spreads until one leaves every foot room for a stride.

namespace tarsus::detail {
namespace {

// Fractions of a leg's span.
constexpr double kAmpleRoom = 0.2;
constexpr double kTrialLift = 0.1;

/// Where a leg would put its foot if it stood alone.
struct NaturalFoot {
  /// The level part is under the hip; z is the depth of the sole.
  Vec3d base;
  Vec3d outward;
  double spread = 0;
  /// What the spread is tried in steps of.
  double spread_step = 0;
  /// Not of unit length: the longer, the more it counts against staying near zero.
  Vec3d knee;
};

class StanceSearch {
 public:
  StanceSearch(const Robot& robot, const RobotDescription& description)
      : robot_(robot), description_(description), placed_(robot.links().size()) {
    robot.place_links(robot.rest_angles(), placed_);
    for (const Leg& leg : robot.legs()) middle_ += point(leg, 0) / leg_count();
    for (std::size_t i = 0; i < robot.legs().size(); ++i) {
      natural_.push_back(natural_foot(robot.legs()[i], description.feet[i]));
      natural_height_ -= natural_.back().base.z / leg_count();
      mean_span_ += robot.legs()[i].span / leg_count();
    }
  }

  Result<Stance> run() {
    if (const Result<Stance> trial = stand(natural_height_, 0)) centre_under_weight(*trial);
    Result<Stance> best = failure(ErrorCode::kNoSolution, "");
    double best_room = -1;
    for (const double wider : {0.0, 1.0, -1.0, 2.0}) {
      for (const double higher : {0.0, -0.1, 0.1, -0.2, 0.2, -0.35}) {
        if ((description_.stance_spread && wider != 0) ||
            (description_.stance_height && higher != 0)) {
          continue;
        }
        Result<Stance> stance = stand(
            description_.stance_height.value_or(natural_height_ + higher * mean_span_), wider);
        const double room = stance ? least_room(*stance) : -1;
        if (room >= kAmpleRoom) return stance;
        if (room > best_room || (wider == 0 && higher == 0)) {
          best = std::move(stance);
          best_room = room;
        }
      }
    }
    return best;
  }

 private:
  [[nodiscard]] double leg_count() const { return static_cast<double>(robot_.legs().size()); }

  [[nodiscard]] Vec3d point(const Leg& leg, std::size_t index) const {
    return placed_[leg.points[index]].translation;
  }

  [[nodiscard]] NaturalFoot natural_foot(const Leg& leg, const Foot& foot) const {
    const Link& first = robot_.links()[leg.points[0]];
    const Vec3d hip = point(leg, 0);
    const Vec3d coxa_end = point(leg, 1);
    const Vec3d knee = point(leg, 2);
    const Vec3d tip = placed_[leg.tip].translation;
    const double femur = length(knee - coxa_end);
    const Vec3d left = cross(kZUp, robot_.forward());
    const bool swings_level =
        std::abs(rotate(placed_[leg.points[0]].rotation, first.joint.axis).z) > 0.7;
    const Vec3d reach_out = without_z(
        length(without_z(tip - hip)) > length(without_z(knee - hip)) ? tip - hip : knee - hip);
    // A humanoid's hip also swings level, but its leg hangs down.
    const bool sprawls =
        swings_level && robot_.legs().size() > 2 && length(reach_out) > 0.05 * leg.span;
    if (sprawls) {
      const Vec3d outward = normalized(reach_out);
      const double depth = std::max(0.75 * (leg.span - femur), 0.35 * leg.span);
      return {without_z(hip) + kZUp * (coxa_end.z - depth - leg.foot_radius), outward,
              dot(coxa_end - hip, outward) + femur, 0.25 * femur, foot.knee.value_or(kZUp) * 100};
    }
    // Under the hip's pitch axis, as far to the side as the leg hangs.
    const Vec3d outward = leg.side == Side::kRight ? -left : left;
    const Vec3d base = without_z(hip) + robot_.forward() * dot(coxa_end - hip, robot_.forward());
    const Vec3d inward = robot_.forward() * (dot(hip - middle_, robot_.forward()) < 0 ? 1 : -1);
    return {base + kZUp * (coxa_end.z - 0.72 * leg.span - leg.foot_radius), outward,
            dot(tip - hip, outward), 0.1 * leg.span, foot.knee ? *foot.knee * 100 : inward * 0.1};
  }

  /// Four legs have little margin to spare, so their feet move along the body to share its weight.
  void centre_under_weight(const Stance& stance) {
    if (natural_.size() != 4) return;
    robot_.place_links(stance.angles, placed_);
    Vec3d offset = robot_.centre_of_mass(placed_);
    for (const Vec3d foot : stance.feet) offset -= foot / leg_count();
    const double ahead = dot(offset, robot_.forward());
    const double most = 0.2 * mean_span_;
    if (std::abs(ahead) < most / 4) return;
    for (NaturalFoot& foot : natural_)
      foot.base += robot_.forward() * std::clamp(ahead, -most, most);
  }

  /// Lower is better: near the rest angles, with the knee the right way and above the ground.
  double posture_cost(std::size_t index, std::span<const double> angles) {
    const Leg& leg = robot_.legs()[index];
    robot_.place_links(angles, placed_);
    const Vec3d tip = placed_[leg.tip].translation;
    const Vec3d line = normalized(tip - point(leg, 1));
    const Vec3d thigh = point(leg, 2) - point(leg, 1);
    const Vec3d bulge = (thigh - line * dot(thigh, line)) / leg.span;
    const bool buried = point(leg, 2).z < tip.z && !description_.feet[index].knee;
    double cost = -dot(bulge, natural_[index].knee) + (buried ? 20 : 0);
    for (const std::size_t joint : leg.joints) {
      const double offset = angles[joint] - robot_.rest_angles()[joint];
      // No wish about the knee is worth turning the whole leg round for.
      cost += offset * offset * (joint == leg.joints.front() ? 50 : 1);
    }
    return cost;
  }

  /// Tries the branches of one leg. Returns by how much the best of them misses.
  double place_foot(std::size_t index, Vec3d foot, std::vector<double>& angles) {
    const Leg& leg = robot_.legs()[index];
    std::vector<double> trial = angles;
    double least_cost = std::numeric_limits<double>::infinity();
    double miss = least_cost;
    Random random;
    for (int attempt = 0; attempt < 40; ++attempt) {
      LegValues values(leg, robot_.rest_angles());
      for (double& value : values.span().subspan(1))
        value += random.between(-kPi, kPi) * std::min(attempt, 1);
      const ChainFit fit =
          leg.chain.solve({foot}, values.span(), {.tolerance = 1e-9, .restarts = 2});
      miss = std::min(miss, fit.reached ? 0 : fit.distance);
      if (!fit.reached) continue;
      values.store(trial);
      if (const double cost = posture_cost(index, trial); cost < least_cost - 1e-6) {
        least_cost = cost;
        values.store(angles);
      }
    }
    return miss;
  }

  Result<Stance> stand(double height, double wider) {
    Stance stance{{robot_.rest_angles().begin(), robot_.rest_angles().end()}, height};
    for (std::size_t i = 0; i < natural_.size(); ++i) {
      const Leg& leg = robot_.legs()[i];
      const NaturalFoot& natural = natural_[i];
      const double spread =
          description_.stance_spread.value_or(natural.spread + wider * natural.spread_step);
      stance.feet.push_back(without_z(natural.base) + natural.outward * spread +
                            kZUp * (leg.foot_radius - height));
      if (const double miss = place_foot(i, stance.feet.back(), stance.angles); miss > 0) {
        return failure(ErrorCode::kNoSolution,
                       "the robot cannot stand " + format_millimetres(height) + " high with " +
                           leg.name + " " + format_millimetres(spread) +
                           " out from its hip: the foot misses by " + format_millimetres(miss) +
                           ". Check the leg's lengths and limits, or ask for another stance.");
      }
    }
    return stance;
  }

  [[nodiscard]] double least_room(const Stance& stance) const {
    return largest_fitting(kAmpleRoom, 5, [&](double fraction) {
      for (std::size_t i = 0; i < stance.feet.size(); ++i) {
        const Leg& leg = robot_.legs()[i];
        if (!has_room(leg, stance.angles, {}, stance.feet[i], fraction * leg.span,
                      kTrialLift * leg.span)) {
          return false;
        }
      }
      return true;
    });
  }

  const Robot& robot_;
  const RobotDescription& description_;
  std::vector<Transformd> placed_;
  std::vector<NaturalFoot> natural_;
  Vec3d middle_;
  double natural_height_ = 0;
  double mean_span_ = 0;
};

Result<Stance> stance_at(const Robot& robot, const std::vector<double>& angles) {
  if (angles.size() != robot.joints().size()) {
    return failure(ErrorCode::kBadInput, "the stance needs an angle for each joint");
  }
  Stance stance{angles};
  for (const Leg& leg : robot.legs()) {
    stance.feet.push_back(leg.chain.tip(LegValues(leg, angles).span()).translation);
    stance.height = std::max(stance.height, leg.foot_radius - stance.feet.back().z);
  }
  return stance;
}

/// Whether the last joint only spins the foot on the spot: the link's origin is really the knee.
bool ends_at_its_knee(const Robot& robot, const Leg& leg) {
  LegValues values(leg, robot.rest_angles());
  const Vec3d before = leg.chain.tip(values.span()).translation;
  values.span().back() += 1;
  return length(leg.chain.tip(values.span()).translation - before) <= 1e-3 * leg.span;
}

/// Whether the hips are in an upright plane, as they are if the file's x or y is really up.
bool lies_on_its_side(const Robot& robot) {
  std::vector<Transformd> placed(robot.links().size());
  robot.place_links(robot.rest_angles(), placed);
  const Vec3d first = placed[robot.legs().front().points[0]].translation;
  Vec3d extent;
  for (const Leg& leg : robot.legs()) {
    const Vec3d apart = placed[leg.points[0]].translation - first;
    for (std::size_t i = 0; i < 3; ++i) extent[i] = std::max(extent[i], std::abs(apart[i]));
  }
  return robot.legs().size() > 2 && std::min(extent.x, extent.y) < 0.1 * extent.z;
}

}  // namespace

Result<Stance> find_stance(const Robot& robot, const RobotDescription& description) {
  if (robot.legs().empty()) {
    return failure(ErrorCode::kNoSolution, "the robot has no legs. Name its feet with `feet`.");
  }
  if (description.stance_angles) return stance_at(robot, *description.stance_angles);
  for (const Leg& leg : robot.legs()) {
    if (leg.joints.size() < 3) {
      return failure(ErrorCode::kNoSolution,
                     leg.name + " has " + std::to_string(leg.joints.size()) +
                         " of the 3 joints that it takes to hold a foot still under a moving body");
    }
    if (leg.joints.size() == 3 && ends_at_its_knee(robot, leg)) {
      return failure(ErrorCode::kNoSolution,
                     "link '" + leg.foot +
                         "' begins at a knee, and nothing says where it ends. Give the foot's "
                         "position in that link's frame with `foot_offset`.");
    }
  }
  if (lies_on_its_side(robot)) {
    return failure(ErrorCode::kNoSolution,
                   "the hips are above one another, so the robot lies on its side. If the file's "
                   "z is not up, say which axis is with `up`.");
  }
  return StanceSearch(robot, description).run();
}

}  // namespace tarsus::detail
