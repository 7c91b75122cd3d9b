#include "legs/walk/motion.hpp"
#include "tarsus/legs/support.hpp"

// Body sway for static stability (McGhee and Frank, 1968): the least shift that keeps the centre of
// mass inside the support polygon, shrunk by a margin, through a step. It is found by projecting
// onto each edge in turn.

namespace tarsus::detail::walk {
namespace {

// The margin aimed for, as a fraction of a leg's span.
constexpr double kWantedMargin = 0.09;

// An edge that lies more nearly along the only axis of sway is beyond its help.
constexpr double kLeastLeverage = 0.3;

std::optional<Vec3d> sway_axis_on(const WalkModel& model, const Transformd& path) {
  return model.skids ? std::optional(rotate(path.rotation, model.sway_axis)) : std::nullopt;
}

/// Adds to `shift` what it takes for `shift` plus either point to be `margin` inside the polygon.
/// With an `axis`, it may go only along that.
void shift_inside(std::span<const Vec3d> polygon, double margin, Vec3d first, Vec3d last,
                  std::optional<Vec3d> axis, Vec3d& shift) {
  if (polygon.size() < 3) return;
  for (int round = 0; round < 8; ++round) {
    const Vec3d before = shift;
    for (std::size_t i = 0; i < polygon.size(); ++i) {
      const Vec3d inward = normalized(cross(kZUp, polygon[(i + 1) % polygon.size()] - polygon[i]));
      const double inside =
          std::min(dot(inward, first), dot(inward, last)) + dot(inward, shift - polygon[i]);
      if (inside >= margin) continue;
      if (!axis) {
        shift += inward * (margin - inside);
      } else if (std::abs(dot(inward, *axis)) > kLeastLeverage) {
        shift += *axis * ((margin - inside) / dot(inward, *axis));
      }
    }
    if (shift == before) return;
  }
}

/// A trot falls about the line between its feet, unless the weight is on that line in mid-step.
Vec3d centring(const WalkModel& model, const Motion& motion) {
  Vec3d middle;
  for (const Vec3d foot : model.stance().feet)
    middle += foot / static_cast<double>(model.leg_count());
  const Vec3d centre =
      transform_point(postured(model.robot, {motion.attitude.value}), model.centre_of_mass);
  const Vec3d shift = model.possible_sway(without_z(middle - centre));
  const double most = 0.3 * model.blind.room;
  return length(shift) > most ? shift * (most / length(shift)) : shift;
}

double phase_since(double phase, double earlier) {
  const double since = phase - earlier + kSamePhase;
  return since - std::floor(since);
}

}  // namespace

void plan_gait(const WalkModel& model, const Gait& gait, GaitPlan& plan) {
  plan.gait = gait;
  plan.margin = kWantedMargin * model.span;
  plan.leeway = model.span;
  plan.sway = plan.pause = 0;
  const double swing = 1 - gait.duty;
  std::array<Vec3d, kMaxLegs> down;
  // Support is least just after a foot lifts.
  const auto support_at = [&](double phase) {
    std::size_t count = 0;
    for (std::size_t i = 0; i < gait.phases.size(); ++i) {
      if (phase_since(phase, gait.phases[i]) >= swing) down[count++] = model.stance().feet[i];
    }
    return support_polygon(std::span(down).first(count));
  };
  for (const double phase : gait.phases) {
    double since_last_lift = 1;
    for (const double other : gait.phases) {
      const double since = phase_since(phase, other);
      if (since > 2 * kSamePhase) since_last_lift = std::min(since_last_lift, since);
    }
    if (const double pause = since_last_lift - swing; pause > swing / 10) {
      plan.pause = plan.pause > 0 ? std::min(plan.pause, pause) : pause;
    }
    const std::span<const Vec3d> polygon = support_at(phase);
    Vec3d middle;
    for (const Vec3d corner : polygon) middle += corner / static_cast<double>(polygon.size());
    plan.margin = std::min(plan.margin, stability_margin(polygon, middle) / 2);
  }
  for (const double phase : gait.phases) {
    const std::span<const Vec3d> polygon = support_at(phase);
    Vec3d shift;
    shift_inside(polygon, plan.margin, model.centre_of_mass, model.centre_of_mass,
                 sway_axis_on(model, {}), shift);
    plan.sway = std::max(plan.sway, length(shift));
    plan.leeway = std::min(plan.leeway, stability_margin(polygon, model.centre_of_mass + shift));
    if (model.skids) plan.margin = std::min(plan.margin, plan.leeway);
  }
  plan.is_static = plan.margin >= 0.01 * model.span && plan.sway <= 0.6 * model.blind.room;
  if (!plan.is_static) plan.margin = plan.sway = plan.pause = 0;
  if (model.skids) plan.yield = yield_of(model, plan);
}

double margin_without(const Motion& motion, double lifting, std::span<Vec3d> scratch) noexcept {
  std::size_t count = 0;
  for (const FootState& step : motion.steps) {
    if (step.bears_weight() && step.wait > lifting) scratch[count++] = step.actual();
  }
  return stability_margin(support_polygon(scratch.first(count)), motion.centre_of_mass);
}

Vec3d sway_goal(const WalkModel& model, const GaitPlan& plan, const Motion& motion,
                std::span<Vec3d> scratch) noexcept {
  if (!motion.stepping) return {};
  if (!plan.is_static) return centring(model, motion);
  // In fractions of a cycle from now.
  const double swing = 1 - plan.gait.duty;
  const auto landing = [&](const FootState& step) {
    // One that still feels for the ground may go on for a while.
    return step.swinging ? std::max(1 - step.progress, step.feels ? 0.1 : 0.0) * swing : 0;
  };
  double next_lift = 1;
  double last_landing = 0;
  for (const FootState& step : motion.steps) {
    next_lift = std::min(next_lift, step.wait);
    last_landing = std::max(last_landing, landing(step));
  }

  const Vec3d unswayed = in_body_frame(motion.path, motion.centre_of_mass) - motion.sway.value;
  const auto centre_of_mass_at = [&](double fraction) {
    return transform_point(travelled(motion.path, motion.velocity, fraction / motion.cadence),
                           unswayed);
  };
  Vec3d shift;
  const auto balance = [&](double from, double until, double lifting) {
    std::size_t count = 0;
    for (const FootState& step : motion.steps) {
      if (landing(step) > from + kSamePhase || step.wait <= lifting) continue;
      scratch[count++] = (step.swinging ? step.foothold : step.position) + step.skid;
    }
    shift_inside(support_polygon(scratch.first(count)), plan.margin, centre_of_mass_at(from),
                 centre_of_mass_at(until), sway_axis_on(model, motion.path), shift);
  };
  // Where a pause is coming, that is the time to lean for the step after it.
  if (last_landing == 0 || (plan.pause == 0 && plan.sway == 0)) {
    balance(next_lift, next_lift + swing, next_lift + kSamePhase);
  }
  if (last_landing > 0) balance(0, std::min(last_landing, next_lift), -1);

  const double most = 0.8 * model.blind.room;
  if (length(shift) > most) shift *= most / length(shift);
  return rotate(conjugate(motion.path.rotation), shift);
}

}  // namespace tarsus::detail::walk
