#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "legs/geometry.hpp"
#include "legs/model/robot_data.hpp"
#include "tarsus/core/random.hpp"
#include "tarsus/core/units.hpp"

// A file seldom says how its robot stands, and all joints at zero is often a straight leg or past
// a limit. So this tries natural heights and spreads until one leaves every foot room for a stride.
// A leg of more than three joints also keeps its sole level, as it is with every joint at zero, or
// its last link upright if it sprawls.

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
  /// The tip's rotation, if the leg has joints to spare.
  std::optional<Quatd> sole;
};

/// The angles that the file gives for standing, and the rest angles for the others.
std::vector<double> home_angles(const Robot& robot) {
  std::vector<double> angles(robot.rest_angles().begin(), robot.rest_angles().end());
  for (std::size_t i = 0; i < angles.size(); ++i) {
    const RobotJoint& joint = robot.joints()[i];
    if (!joint.home || !std::isfinite(*joint.home)) continue;
    angles[i] = std::clamp(*joint.home, joint.range.lower, joint.range.upper);
  }
  return angles;
}

/// On any branch. A leg of two joints need only come abreast of `foot`.
ChainFit solve_foot(const Leg& leg, Vec3d foot, int restarts, LegValues& values) {
  ChainFit fit = leg.chain.solve({foot}, values.span(), {.tolerance = 1e-9, .restarts = restarts});
  if (leg.travel) fit.reached = values.reach(foot);
  return fit;
}

class StanceSearch {
 public:
  StanceSearch(const Robot& robot, const RobotDescription& description)
      : robot_(robot),
        description_(description),
        home_(home_angles(robot)),
        has_home_(!std::ranges::equal(home_, robot.rest_angles())),
        placed_(robot.links().size()) {
    robot.place_links(robot.rest_angles(), placed_);
    for (const Leg& leg : robot.legs()) middle_ += point(leg, 0) / leg_count();
    for (std::size_t i = 0; i < robot.legs().size(); ++i) {
      natural_.push_back(natural_foot(robot.legs()[i], description.feet[i]));
      natural_height_ -= natural_.back().base.z / leg_count();
      mean_span_ += robot.legs()[i].span / leg_count();
    }
  }

  Result<Stance> run() {
    if (has_home_ && !description_.stance_height && !description_.stance_spread) {
      if (const std::optional<Stance> stance = stand_at_home()) return *stance;
    }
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
    const Vec3d knee = point(leg, leg.knee);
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
    const bool spare = has_joints_to_spare(robot_, leg);
    if (leg.travel && !leg.is_planar()) {
      // Its shape sets the depth, unless it is drawn straight out or straight down.
      const double drawn = (coxa_end.z - tip.z) / length(tip - coxa_end);
      const double depth = drawn > 0.3 && drawn < 0.95 ? coxa_end.z - tip.z : 0.7 * leg.span;
      return {without_z(tip) + kZUp * (coxa_end.z - depth - leg.foot_radius)};
    }
    if (sprawls) {
      const Vec3d outward = normalized(reach_out);
      const double depth = std::max(0.75 * (leg.span - femur), 0.35 * leg.span);
      return {without_z(hip) + kZUp * (coxa_end.z - depth - leg.foot_radius),
              outward,
              dot(coxa_end - hip, outward) + femur,
              0.25 * femur,
              foot.knee.value_or(kZUp) * 100,
              spare ? upright_last_link(leg, outward) : std::nullopt};
    }
    // Under the hip's pitch axis, as far to the side as the leg hangs.
    const Vec3d outward = leg.side == Side::kRight ? -left : left;
    const Vec3d base = without_z(hip) + robot_.forward() * dot(coxa_end - hip, robot_.forward());
    const Vec3d inward = robot_.forward() * (dot(hip - middle_, robot_.forward()) < 0 ? 1 : -1);
    NaturalFoot natural{base + kZUp * (coxa_end.z - 0.72 * leg.span - leg.foot_radius), outward,
                        dot(tip - hip, outward), 0.1 * leg.span, inward * 0.1};
    if (spare) {
      // An ankle does not bend as far as so deep a crouch would take.
      natural.base.z -= 0.1 * leg.span;
      natural.sole = leg.chain.tip(std::vector<double>(leg.joints.size())).rotation;
    }
    // A humanoid's knees point forward.
    if (robot_.legs().size() == 2 && leg.joints.size() > 3) natural.knee = robot_.forward() * 10;
    if (has_home_) natural.knee = {};
    if (foot.knee) natural.knee = *foot.knee * 100;
    return natural;
  }

  /// The tip's rotation once the leg has bent in its plane until its last link points down.
  [[nodiscard]] std::optional<Quatd> upright_last_link(const Leg& leg, Vec3d outward) const {
    const Vec3d last = placed_[leg.tip].translation - point(leg, leg.points.size() - 2);
    const double lean = atan2(dot(last, outward), -last.z);
    return Quatd::from_axis_angle(cross(kZUp, outward), lean) * placed_[leg.tip].rotation;
  }

  /// How far the centre of mass is in front of the middle of the feet.
  double weight_ahead(const Stance& stance) {
    robot_.place_links(stance.angles, placed_);
    Vec3d offset = robot_.centre_of_mass(placed_);
    for (const Vec3d foot : stance.feet) offset -= foot / leg_count();
    return dot(offset, robot_.forward());
  }

  /// With the feet where the file has them, but all on one level, if that leaves room for a stride
  /// and four legs share the weight.
  std::optional<Stance> stand_at_home() {
    Stance stance{home_};
    for (const Leg& leg : robot_.legs()) {
      stance.feet.push_back(leg.chain.tip(LegValues(leg, home_).span()).translation);
      stance.height += (leg.foot_radius - stance.feet.back().z) / leg_count();
    }
    // Lower than this, it is sitting.
    if (stance.height < natural_height_ - 0.25 * mean_span_) return std::nullopt;
    for (std::size_t i = 0; i < stance.feet.size(); ++i) {
      const Leg& leg = robot_.legs()[i];
      const double level = leg.foot_radius - stance.height;
      const bool is_near = std::abs(stance.feet[i].z - level) < 0.05 * leg.span;
      stance.feet[i].z = level;
      LegValues values(leg, home_);
      if (!is_near || !values.reach(stance.feet[i])) return std::nullopt;
      if (leg.travel) stance.feet[i] = leg.chain.tip(values.span()).translation;
      values.store(stance.angles);
    }
    if (natural_.size() == 4 && std::abs(weight_ahead(stance)) >= 0.05 * mean_span_) return {};
    return least_room(stance) >= kAmpleRoom ? std::optional(stance) : std::nullopt;
  }

  /// Four legs have little margin to spare, and two soles less, so their feet move along the body
  /// to share its weight.
  void centre_under_weight(const Stance& stance) {
    const bool on_soles = natural_.size() == 2 && natural_.front().sole;
    if (natural_.size() != 4 && !on_soles) return;
    if (robot_.legs().front().travel && !robot_.legs().front().is_planar()) return;
    const double ahead = weight_ahead(stance);
    const double most = 0.2 * mean_span_;
    if (std::abs(ahead) < most / 4 && !on_soles) return;
    for (NaturalFoot& foot : natural_)
      foot.base += robot_.forward() * std::clamp(ahead, -most, most);
  }

  /// Lower is better: near the home angles, with the knee the right way and above the ground.
  double posture_cost(std::size_t index, std::span<const double> angles) {
    const Leg& leg = robot_.legs()[index];
    robot_.place_links(angles, placed_);
    const Vec3d tip = placed_[leg.tip].translation;
    const Vec3d line = normalized(tip - point(leg, 1));
    const Vec3d thigh = point(leg, leg.knee) - point(leg, 1);
    const Vec3d bulge = (thigh - line * dot(thigh, line)) / leg.span;
    const bool buried = point(leg, leg.knee).z < tip.z && !description_.feet[index].knee;
    double cost = -dot(bulge, natural_[index].knee) + (buried ? 20 : 0);
    for (const std::size_t joint : leg.joints) {
      const double offset = angles[joint] - home_[joint];
      // No wish about the knee is worth turning the whole leg round for.
      cost += offset * offset * (joint == leg.joints.front() && leg.knee == 2 ? 50 : 1);
    }
    if (const std::optional<Quatd>& sole = natural_[index].sole) {
      cost += 200 * length(rotate(placed_[leg.tip].rotation * conjugate(*sole), kZUp) - kZUp);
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
    const std::size_t count = leg.joints.size();
    // With joints to spare, where a leg ends up depends on where it starts. Mirrored legs must get
    // mirrored starts, so each joint is bent each way in turn, and chance is only the last resort.
    const std::size_t bends = count > 3 ? 2 * count : 0;
    for (std::size_t attempt = 0; attempt < bends + 40; ++attempt) {
      if (attempt == bends && miss == 0) break;
      LegValues values(leg, home_);
      if (attempt < bends) values.span()[attempt / 2] += attempt % 2 == 0 ? 1 : -1;
      for (double& value : values.span().subspan(1)) {
        if (attempt >= bends) value += random.between(-kPi, kPi) * (attempt > 0 ? 1 : 0);
      }
      if (natural_[index].sole) values.turn_sole(foot, *natural_[index].sole, kZUp);
      const ChainFit fit = solve_foot(leg, foot, attempt < bends ? 0 : 2, values);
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
    Stance stance{home_, height};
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
      if (leg.travel)
        stance.feet.back() = leg.chain.tip(LegValues(leg, stance.angles).span()).translation;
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
  std::vector<double> home_;
  bool has_home_;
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

/// If the hips are in an upright plane, the axis that is really up.
std::optional<std::string> other_axis_up(const Robot& robot) {
  std::vector<Transformd> placed(robot.links().size());
  robot.place_links(robot.rest_angles(), placed);
  const Vec3d first = placed[robot.legs().front().points[0]].translation;
  Vec3d extent;
  Vec3d hanging;
  for (const Leg& leg : robot.legs()) {
    hanging += placed[leg.tip].translation - placed[leg.points[0]].translation;
    const Vec3d apart = placed[leg.points[0]].translation - first;
    for (std::size_t i = 0; i < 3; ++i) extent[i] = std::max(extent[i], std::abs(apart[i]));
  }
  if (robot.legs().size() <= 2 || std::min(extent.x, extent.y) >= 0.1 * extent.z) return {};
  const std::size_t axis = extent.x < extent.y ? 0 : 1;
  return std::string(hanging[axis] > 0 ? "-" : "") + "xy"[axis];
}

}  // namespace

bool has_joints_to_spare(const Robot& robot, const Leg& leg) {
  return leg.joints.size() > 3 && leg.knee + 2 < leg.points.size() &&
         !(leg.foot_radius > 0 && ends_at_its_knee(robot, leg));
}

Result<Stance> find_stance(const Robot& robot, const RobotDescription& description) {
  if (robot.legs().empty()) {
    return failure(ErrorCode::kNoSolution, "the robot has no legs. Name its feet with `feet`.");
  }
  if (description.stance_angles) return stance_at(robot, *description.stance_angles);
  // That leaves the search out of a microcontroller's flash.
  if (kIsFirmware) return failure(ErrorCode::kNoSolution, "the stance's angles are not given");
  for (const Leg& leg : robot.legs()) {
    if (leg.joints.size() < 2) {
      return failure(ErrorCode::kNoSolution,
                     leg.name + " has one joint, and it takes two to lift a foot and to move it");
    }
    const bool is_located = description.feet[&leg - robot.legs().data()].is_located;
    if (!is_located || (leg.joints.size() <= 3 && ends_at_its_knee(robot, leg))) {
      return failure(ErrorCode::kNoSolution,
                     "link '" + leg.foot +
                         "' begins at a joint, and nothing says where it ends. Give the foot's "
                         "position in that link's frame with `foot_offset`.");
    }
    if (leg.joints.size() == 2 && !leg.travel) {
      return failure(ErrorCode::kNoSolution, "the two joints of " + leg.name +
                                                 " cannot both lift its foot and move it along");
    }
    if (leg.travel && description.stance_spread) {
      return failure(ErrorCode::kNoSolution,
                     leg.name + " has two joints, so its height sets how far out its foot is: " +
                         "leave out the stance's spread");
    }
  }
  if (const std::optional<std::string> up = other_axis_up(robot)) {
    return failure(ErrorCode::kNoSolution,
                   "the hips are above one another, so the robot lies on its side. If the file's "
                   "z is not up, say which axis is: `up` " +
                       *up + " puts the feet below the hips.");
  }
  return StanceSearch(robot, description).run();
}

}  // namespace tarsus::detail
