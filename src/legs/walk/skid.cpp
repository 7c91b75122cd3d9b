#include "legs/walk/motion.hpp"

// Walking on legs of two joints. The walker plans as if feet could go anywhere, and each leg does
// the part of that which it can, so planted feet skid. The body then really moves by what makes
// them skid least: a least-squares fit, weighted by the load on each foot, as in the odometry of a
// skid-steered vehicle. The fit is nearly linear, so its mean over a gait's cycle can be inverted
// to give the plan that yields a commanded velocity.

namespace tarsus::detail::walk {
namespace {

// With less of a planned motion than this coming about, the feet would do little but skid.
// Sideways, that much already leaves the distance to the servos' stiffness.
constexpr Vec3d kLeastYield{0.15, 0.4, 0.15};

// Spans by which a shift or a yaw of the body may drag a foot.
constexpr double kMostDrag = 0.01;

// Of the longest move: a foot that skids less than this grips as if by a spring.
constexpr double kGrip = 0.1;

/// Solves by Cramer's rule.
Vec3d mix_of(const std::array<Vec3d, 3>& columns, Vec3d sum) {
  const auto& [a, b, c] = columns;
  return Vec3d{dot(sum, cross(b, c)), dot(sum, cross(c, a)), dot(sum, cross(a, b))} /
         dot(a, cross(b, c));
}

/// Ahead, to the left and the yaw rate.
Vec3d as_rates(const WalkModel& model, Twist twist) {
  const Vec3d forward = model.robot.forward();
  return {dot(twist.linear, forward), cross(forward, twist.linear).z, twist.yaw_rate};
}

Twist as_twist(const WalkModel& model, Vec3d rates) {
  const Vec3d forward = model.robot.forward();
  return {forward * rates.x + cross(kZUp, forward) * rates.y, rates.z};
}

/// By least squares, the level motion that takes each of `feet` through its move.
Twist weighted_fit(std::span<const Vec3d> feet, std::span<const Vec3d> moves,
                   std::span<const double> weights) {
  double total = 0;
  Vec3d pivot;
  Vec3d shift;
  for (std::size_t i = 0; i < feet.size(); ++i) {
    total += weights[i];
    pivot += without_z(feet[i]) * weights[i];
    shift += without_z(moves[i]) * weights[i];
  }
  pivot = pivot / total;
  double moment = 0;
  double inertia = 1e-12 * total;
  for (std::size_t i = 0; i < feet.size(); ++i) {
    const Vec3d arm = without_z(feet[i]) - pivot;
    moment += weights[i] * cross(arm, moves[i]).z;
    inertia += weights[i] * dot(arm, arm);
  }
  return {shift / total - cross(kZUp, pivot) * (moment / inertia), moment / inertia};
}

/// The body's motion that best matches `moves`, which are those that would keep each of `feet`
/// still. Loads are those of equal springs under the weight at `centre`.
Twist consensus(const WalkModel& model, std::span<const Vec3d> feet, std::span<const Vec3d> moves,
                Vec3d centre) {
  if (feet.empty()) return {};
  const double share = 1 / static_cast<double>(feet.size());
  Vec3d middle;
  for (const Vec3d foot : feet) middle += foot * share;
  // Two feet have no spread across the line between them.
  const double least_spread = 1e-2 * model.span * model.span;
  std::array<Vec3d, 3> spread{Vec3d{least_spread, 0, 0}, Vec3d{0, least_spread, 0}, kZUp};
  for (const Vec3d foot : feet) {
    const Vec3d arm = without_z(foot - middle);
    spread[0] += arm * arm.x;
    spread[1] += arm * arm.y;
  }
  const Vec3d lean = mix_of(spread, without_z(centre - middle));
  std::array<double, kMaxLegs> weights;
  double longest = 0;
  for (const Vec3d move : moves.first(feet.size()))
    longest = std::max(longest, length(without_z(move)));
  if (longest < 1e-12) return {};

  // Dry friction does not grow with speed, so a foot counts for less the faster it skids. Servos
  // give a little too, and one round of this is nearer to MuJoCo than none or many.
  Twist fit;
  for (int round = 0; round < 2; ++round) {
    for (std::size_t i = 0; i < feet.size(); ++i) {
      const double load = std::max(share + dot(lean, feet[i] - middle), 0.01);
      const double slip = round == 0 ? 0 : length(without_z(moves[i]) - fit.at(feet[i]));
      weights[i] = load / (slip + kGrip * longest);
    }
    fit = weighted_fit(feet, moves, weights);
  }
  return fit;
}

/// The part of a level motion of the foot that the leg can make.
Vec3d possible_part(const Leg& leg, Vec3d move) {
  return leg.travel ? *leg.travel * dot(*leg.travel, move) : move;
}

}  // namespace

void find_freedoms(WalkModel& model) {
  const std::span<const Leg> legs = model.robot.legs();
  model.skids = std::ranges::any_of(legs, [](const Leg& leg) { return leg.travel.has_value(); });
  if (!model.skids) return;
  const Vec3d forward = model.robot.forward();
  const bool is_planar = std::ranges::all_of(legs, [&](const Leg& leg) {
    // A leg that swings about an upright hip goes ahead only at the middle of its arc.
    return !leg.travel || (std::abs(dot(*leg.travel, forward)) > 0.99 && leg.is_planar());
  });
  model.sway_axis = is_planar ? forward : Vec3d{};
}

Yield yield_of(const WalkModel& model, const GaitPlan& plan) {
  const Gait& gait = plan.gait;
  const bool trots = !plan.is_static && model.leg_count() >= 4;
  const double duty = trots ? model.trot_duty(gait) : gait.duty;
  constexpr int kSamples = 48;
  std::array<Vec3d, kMaxLegs> feet;
  std::array<Vec3d, kMaxLegs> moves;
  Yield yield;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    Vec3d rates;
    rates[axis] = 1;
    for (int sample = 0; sample < kSamples; ++sample) {
      std::size_t count = 0;
      for (std::size_t i = 0; i < model.leg_count(); ++i) {
        const double since = (sample + 0.5) / kSamples - gait.phases[i];
        if (since - std::floor(since) < 1 - duty) continue;
        feet[count] = model.stance().feet[i];
        moves[count] = possible_part(model.robot.legs()[i], as_twist(model, rates).at(feet[count]));
        ++count;
      }
      const Twist mean =
          consensus(model, std::span(feet).first(count), moves, model.centre_of_mass);
      yield.of[axis] += as_rates(model, mean) / kSamples;
    }
    yield.can[axis] = yield.of[axis][axis] >= kLeastYield[axis];
  }
  // Its steps are so short that the servos' give takes up a third or more of a turn.
  if (trots && model.is_planar()) yield.can[2] = false;
  return yield;
}

Result<void> check_gait(const WalkModel& model, const GaitPlan& plan) {
  const std::vector<double>& phases = plan.gait.phases;
  const bool alternates = std::ranges::all_of(phases, [&](double phase) {
    const double apart = std::abs(phase - phases.front());
    return apart < kSamePhase || std::abs(apart - 0.5) < kSamePhase;
  });
  if (!model.skids || alternates || (model.is_planar() && plan.is_static)) return {};
  return failure(ErrorCode::kNoSolution,
                 "in gait '" + plan.gait.name + "' the robot would " +
                     (plan.is_static ? "skid too much to keep to its way" : "tip") +
                     ", since its legs have only two joints. Try " +
                     (model.leg_count() < 6 ? "trot." : "tripod."));
}

Result<void> check_speeds(const GaitPlan& plan, const WalkCommand& command) {
  const std::array speeds{command.forward, command.sideways, command.turn};
  constexpr std::array kWays{"go forward or back", "go sideways", "turn"};
  for (std::size_t axis = 0; axis < speeds.size(); ++axis) {
    if (speeds[axis] == 0 || plan.yield.can[axis]) continue;
    if (axis == 2 && plan.yield.of[2].z >= kLeastYield.z) {
      return failure(ErrorCode::kNoSolution,
                     "in gait '" + plan.gait.name +
                         "' the steps are too short to turn by skidding, as legs of two joints "
                         "must. Turn in creep or wave.");
    }
    return failure(ErrorCode::kNoSolution,
                   std::string("the robot cannot ") + kWays[axis] +
                       ": its legs have two joints, which hardly move the feet that way." +
                       (axis == 1 && plan.yield.can[0] ? " Turn, and walk forward." : ""));
  }
  return {};
}

Twist possible_part(const WalkModel& model, const Yield& yield, Twist wanted) noexcept {
  Vec3d rates = as_rates(model, wanted);
  for (std::size_t axis = 0; axis < 3; ++axis) rates[axis] *= yield.can[axis] ? 1 : 0;
  return as_twist(model, rates);
}

Twist planned_for(const WalkModel& model, const Yield& yield, Twist wanted) noexcept {
  std::array<Vec3d, 3> columns = yield.of;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (yield.can[axis]) continue;
    columns[axis] = {};
    columns[axis][axis] = 1;
  }
  return possible_part(model, yield, as_twist(model, mix_of(columns, as_rates(model, wanted))));
}

// In each step the servos wind up until the feet break loose sideways, which takes a fixed angle
// from the turn, and the jolts of their frames shake the feet loose sooner. Both depend on the
// servos' stiffness and the floor's grip, which no description of a robot has.
bool loses_heading(const WalkModel& model, const Yield& yield,
                   const WalkCommand& command) noexcept {
  return command.turn != 0 && !command.sit && yield.can[2] &&
         std::ranges::any_of(model.robot.legs(),
                             [](const Leg& leg) { return leg.travel && leg.is_planar(); });
}

// A leg with a fixed knee swings its foot out as it lifts it, and in as it comes down.
double landing_slant(const WalkModel& model, double height) noexcept {
  double most = 0;
  for (std::size_t i = 0; i < model.leg_count(); ++i) {
    const Leg& leg = model.robot.legs()[i];
    if (!leg.travel) continue;
    const Vec3d foot = model.stance().feet[i];
    LegValues values(leg, model.stance().angles);
    values.reach(foot + kZUp * height);
    most = std::max(most, length(without_z(leg.chain.tip(values.span()).translation - foot)));
  }
  return most / height;
}

bool drags_feet(const WalkModel& model, const Posture& posture) noexcept {
  const Twist change = as_twist(model, posture.offset);
  for (std::size_t i = 0; i < model.leg_count(); ++i) {
    const Vec3d move = change.at(model.stance().feet[i]);
    if (length(move - possible_part(model.robot.legs()[i], move)) > kMostDrag * model.span)
      return true;
  }
  return false;
}

void skid(const WalkModel& model, const Yield& yield, const Motion& before,
          Motion& motion) noexcept {
  std::array<Vec3d, kMaxLegs> feet;
  std::array<Vec3d, kMaxLegs> moves;
  std::size_t count = 0;
  const Vec3d origin = motion.path.translation;
  for (std::size_t i = 0; i < model.leg_count(); ++i) {
    const FootState& step = motion.steps[i];
    if (step.swinging) continue;
    feet[count] = step.actual() - origin;
    moves[count++] = before.steps[i].actual() - step.actual();
  }
  const Twist fit =
      consensus(model, std::span(feet).first(count), moves, motion.centre_of_mass - origin);
  if (fit.fastest_of(model.stance().feet) < 1e-12) return;

  // The plan is moved to where the robot really is.
  const Quatd yaw = Quatd::from_axis_angle(kZUp, fit.yaw_rate);
  const Transformd change{origin + fit.linear - rotate(yaw, origin), yaw};
  for (Transformd* frame : {&motion.path, &motion.body}) {
    *frame = change * *frame;
    frame->rotation = normalized(frame->rotation);
  }
  motion.centre_of_mass = transform_point(change, motion.centre_of_mass);
  motion.terrain.value = rotate(yaw, motion.terrain.value);
  for (FootState& step : motion.steps) {
    for (Vec3d* point : {&step.position, &step.base, &step.foothold, &step.lifted_at})
      *point = transform_point(change, *point);
    step.skid = rotate(yaw, step.skid);
  }

  // Along its course, since the zigzag from step to step is sway.
  const Vec3d planned = as_rates(model, motion.velocity);
  const Twist course =
      as_twist(model, yield.of[0] * planned.x + yield.of[1] * planned.y + yield.of[2] * planned.z);
  const bool goes = length(course.linear) > 0.05 * course.fastest_of(model.stance().feet);
  const Vec3d way = goes ? rotate(motion.path.rotation, normalized(course.linear)) : Vec3d{};
  motion.distance = before.distance + dot(way, motion.path.translation - before.path.translation);
}

}  // namespace tarsus::detail::walk
