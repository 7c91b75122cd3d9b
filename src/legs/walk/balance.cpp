#include "legs/walk/motion.hpp"
#include "tarsus/legs/support.hpp"

namespace tarsus::detail::walk {
namespace {

// The margin aimed for, as a share of a leg's span.
constexpr double kWantedMargin = 0.09;

/// Adds to `shift` what it takes for `shift` plus either point to be `margin` inside the polygon.
void shift_inside(std::span<const Vec3d> polygon, double margin, Vec3d first, Vec3d last,
                  Vec3d& shift) {
  if (polygon.size() < 3) return;
  for (int round = 0; round < 8; ++round) {
    const Vec3d before = shift;
    for (std::size_t i = 0; i < polygon.size(); ++i) {
      const Vec3d inward = normalized(cross(kZUp, polygon[(i + 1) % polygon.size()] - polygon[i]));
      const double inside =
          std::min(dot(inward, first), dot(inward, last)) + dot(inward, shift - polygon[i]);
      if (inside < margin) shift += inward * (margin - inside);
    }
    if (shift == before) return;
  }
}

double share_since(double phase, double earlier) {
  const double since = phase - earlier + kSamePhase;
  return since - std::floor(since);
}

}  // namespace

Rhythm study_gait(const Walking& walking, const Gait& gait) {
  Rhythm rhythm{gait, true, kWantedMargin * walking.span};
  const double swing = 1 - gait.duty;
  // Support is least just after a foot lifts.
  std::vector<std::vector<Vec3d>> polygons;
  for (const double phase : gait.phases) {
    std::vector<Vec3d>& down = polygons.emplace_back();
    double since_last_lift = 1;
    for (std::size_t i = 0; i < gait.phases.size(); ++i) {
      const double since = share_since(phase, gait.phases[i]);
      if (since >= swing) down.push_back(walking.stance().feet[i]);
      if (since > 2 * kSamePhase) since_last_lift = std::min(since_last_lift, since);
    }
    if (const double pause = since_last_lift - swing; pause > swing / 10) {
      rhythm.pause = rhythm.pause > 0 ? std::min(rhythm.pause, pause) : pause;
    }
    down.resize(support_polygon(down).size());
    Vec3d middle;
    for (const Vec3d corner : down) middle += corner / static_cast<double>(down.size());
    rhythm.margin = std::min(rhythm.margin, stability_margin(down, middle) / 2);
  }
  for (const std::vector<Vec3d>& polygon : polygons) {
    Vec3d shift;
    shift_inside(polygon, rhythm.margin, walking.centre_of_mass, walking.centre_of_mass, shift);
    rhythm.sway = std::max(rhythm.sway, length(shift));
  }
  if (rhythm.margin < 0.01 * walking.span || rhythm.sway > 0.6 * walking.room) return {gait};
  return rhythm;
}

double margin_without(const Motion& motion, double lifting, std::span<Vec3d> scratch) noexcept {
  std::size_t count = 0;
  for (const Step& step : motion.steps) {
    if (step.bears_weight() && step.wait > lifting) scratch[count++] = step.position;
  }
  return stability_margin(support_polygon(scratch.first(count)), motion.centre_of_mass);
}

Vec3d sway_goal(const Walking& walking, const Rhythm& rhythm, const Motion& motion,
                std::span<Vec3d> scratch) noexcept {
  if (!rhythm.is_static || !motion.stepping) return {};
  // In shares of a cycle from now.
  const double swing = 1 - rhythm.gait.duty;
  const auto landing = [&](const Step& step) {
    return step.swinging ? (1 - step.progress) * swing : 0;
  };
  double next_lift = 1;
  double last_landing = 0;
  for (const Step& step : motion.steps) {
    next_lift = std::min(next_lift, step.wait);
    last_landing = std::max(last_landing, landing(step));
  }

  const Vec3d unswayed = in_body_frame(motion.path, motion.centre_of_mass) - motion.sway.value;
  const auto weight_at = [&](double share) {
    return transform_point(travelled(motion.path, motion.velocity, share / motion.cadence),
                           unswayed);
  };
  Vec3d shift;
  const auto balance = [&](double from, double until, double lifting) {
    std::size_t count = 0;
    for (const Step& step : motion.steps) {
      if (landing(step) > from + kSamePhase || step.wait <= lifting) continue;
      scratch[count++] = step.swinging ? step.foothold : step.position;
    }
    shift_inside(support_polygon(scratch.first(count)), rhythm.margin, weight_at(from),
                 weight_at(until), shift);
  };
  // Where a pause is coming, that is the time to lean for the step after it.
  if (last_landing == 0 || (rhythm.pause == 0 && rhythm.sway == 0)) {
    balance(next_lift, next_lift + swing, next_lift + kSamePhase);
  }
  if (last_landing > 0) balance(0, std::min(last_landing, next_lift), -1);

  const double most = 0.8 * walking.room;
  if (length(shift) > most) shift *= most / length(shift);
  return rotate(conjugate(motion.path.rotation), shift);
}

}  // namespace tarsus::detail::walk
