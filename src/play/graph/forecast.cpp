#include "play/graph/forecast.hpp"

#include <algorithm>
#include <cmath>

#include "play/graph/pace.hpp"
#include "play/graph/root_warp.hpp"
#include "play/graph/slots.hpp"

// Footstep prediction, after Johansen (2009): the clock says when each foot will land, and the
// blend of the clips' tracks where. He blends the times of the footfalls by the clips' weights. But
// a foot that is down in a walk and high in a run is off the ground in nearly all blends of the
// two, so here the shorter stance counts for more. Sync markers align only two legs; each other
// follows its own track, shifted in time, so that a blend of a walk and a gallop still puts it
// down.

namespace tarsus::detail {
namespace {

using FootPhase = FootForecast::Phase;

/// Strides shorter than this fraction of a leg are not worth lifting a foot for.
constexpr double kShortestStride = 0.14;
/// Seconds. A foot that lands no sooner than this is not stepping.
constexpr double kFarthestLanding = 1.5;

const Footfalls* footfalls_of(const Leaf& leaf, const PlantedLeg& leg) {
  const auto is_its = [&](const Footfalls& other) {
    return other.ankle == leg.limb.end || other.ankle == leg.toe;
  };
  const auto found = std::ranges::find_if(leaf.legs, is_its);
  return found != leaf.legs.end() ? &*found : nullptr;
}

Vec3d track_at(const Leaf& leaf, std::span<const Vec3> track, double phase) {
  const double laps = distance_at_phase(leaf, phase) / leaf.range.length;
  const double place = (laps - std::floor(laps)) * static_cast<double>(track.size());
  const auto i = static_cast<std::size_t>(place);
  return lerp(cast<double>(track[i % track.size()]), cast<double>(track[(i + 1) % track.size()]),
              place - std::floor(place));
}

/// The stance of a gait whose middle is nearest to a phase, in phases.
Stance stance_near(const Leaf& leaf, const Footfalls& leg, double phase) {
  const double distance = distance_at_phase(leaf, phase);
  Stance nearest = leg.stances[0];
  double least = leaf.range.length;
  for (const Stance& stance : leg.stances) {
    const double shift =
        leaf.range.length * std::floor((distance - stance.middle()) / leaf.range.length + 0.5);
    const double gap = std::abs(stance.middle() + shift - distance);
    if (gap >= least) continue;
    least = gap;
    nearest = {stance.landing + shift, stance.lift_off + shift};
  }
  return {phase_at_distance(leaf, nearest.landing), phase_at_distance(leaf, nearest.lift_off)};
}

/// From a blend's own space to that of its pose, which leaves out its mean turn.
Vec3d as_posed(Vec3d v, double turn) { return turn != 0 ? turned(v, -turn) : v; }

/// One leg in a blend that has gaits.
struct BlendedLeg {
  const Node* node;
  const BlendWeights* weights;
  const PlantedLeg* leg;
  /// The phase of its mid-stance.
  double middle = 0;
  double turn = 0;

  template <class Visit>
  void for_each_leaf(Visit visit) const {
    for (const auto& [point, weight] : *weights) {
      const Leaf& leaf = node->leaves[point];
      const Footfalls* const own = footfalls_of(leaf, *leg);
      if (own != nullptr && leaf.footwork != Footwork::kAction) visit(leaf, *own, weight);
    }
  }

  BlendedLeg(const Node& of, const BlendWeights& by, const PlantedLeg& which)
      : node(&of), weights(&by), leg(&which), turn(mean_turn(of, by)) {
    double total = 0;
    for_each_leaf([&](const Leaf& leaf, const Footfalls& own, double weight) {
      if (leaf.footwork != Footwork::kGait) return;
      middle += own.phase * weight;
      total += weight;
    });
    if (total > 0) middle /= total;
  }

  /// The one whose middle is nearest to a phase. Empty without a gait.
  [[nodiscard]] Stance stance(double phase) const {
    const double strides = std::floor(phase - middle + 0.5);
    Stance sum;
    double total = 0;
    for_each_leaf([&](const Leaf& leaf, const Footfalls& own, double weight) {
      if (leaf.footwork != Footwork::kGait) return;
      const Stance near = stance_near(leaf, own, strides + own.phase);
      const double shift = middle - own.phase;
      const double duty = std::max(near.lift_off - near.landing, 0.01);
      weight /= duty * duty;
      sum = {sum.landing + (near.landing + shift) * weight,
             sum.lift_off + (near.lift_off + shift) * weight};
      total += weight;
    });
    return total > 0 ? Stance{sum.landing / total, sum.lift_off / total} : sum;
  }

  /// Only the outline of each step is shifted in time: the detail stays where the pose has it.
  [[nodiscard]] Vec3d retiming(double phase) const {
    Vec3d sum;
    for_each_leaf([&](const Leaf& leaf, const Footfalls& own, double weight) {
      if (leaf.footwork != Footwork::kGait || std::abs(own.phase - middle) < 1e-6) return;
      sum += (track_at(leaf, own.outline, phase + own.phase - middle) -
              track_at(leaf, own.outline, phase)) *
             weight;
    });
    return as_posed(sum, turn);
  }

  [[nodiscard]] Vec3d ball(double phase) const {
    Vec3d sum;
    double total = 0;
    for_each_leaf([&](const Leaf& leaf, const Footfalls& own, double weight) {
      sum += (leaf.footwork == Footwork::kGait ? track_at(leaf, own.track, phase) : own.centre) *
             weight;
      total += weight;
    });
    return as_posed(sum / total, turn) + retiming(phase);
  }
};

/// `cadence` is in phases a second, and negative backwards.
void forecast_gait(const BlendedLeg& blend, double phase, double cadence, double speed,
                   FootForecast& out) {
  const double period = 1 / std::max(std::abs(cadence), 1e-3);
  const auto held = [&](double near) {
    const Stance stance = blend.stance(near);
    const double duty = stance.lift_off - stance.landing;
    const double inset =
        std::min(ramp_for((1 - duty) * period, speed, blend.leg->size).overlap / period, duty / 4);
    return Stance{stance.landing + inset, stance.lift_off - inset};
  };
  const Stance near = held(phase);
  if (near.landing == near.lift_off) return;
  out.phase = FootPhase::kStance;
  if (phase >= near.landing && phase <= near.lift_off) return;

  const bool is_past = phase > near.lift_off;
  const Stance before = is_past ? near : held(near.middle() - 1);
  const Stance after = is_past ? held(near.middle() + 1) : near;
  if (phase >= after.landing || phase <= before.lift_off) return;
  const double landing = cadence < 0 ? before.lift_off : after.landing;
  const double middle = cadence < 0 ? before.middle() : after.middle();
  out.phase = FootPhase::kSwing;
  out.swing = (after.landing - before.lift_off) * period;
  out.to_landing = std::abs(landing - phase) * period;
  out.to_middle = std::abs(middle - phase) * period;
  out.has_track = true;
  out.now = blend.ball(phase);
  out.arriving =
      blend.ball(landing - cadence * ramp_for(out.swing, speed, blend.leg->size).seconds / 2);
  out.middle = blend.ball(middle);
}

/// By the stored contacts. `rate` is in the clip's seconds a second.
void forecast_action(const Leaf& leaf, const Footfalls& leg, double distance, double rate,
                     FootForecast& out) {
  const double lap = leaf.range.length;
  const bool loops = leaf.range.wrap == Wrap::kLoop && lap > 0;
  if (leaf.range.wrap == Wrap::kPingPong)
    distance = leaf.position(leaf.range.time_at(leaf.position(distance)) - leaf.range.begin);
  if (loops) distance -= lap * std::floor(distance / lap);
  double since = kFarthestLanding;
  double until = std::numeric_limits<double>::infinity();
  for (const double shift : {0.0, -lap, lap}) {
    const auto next =
        std::ranges::lower_bound(leg.stances, distance + shift, {}, &Stance::lift_off);
    if (next != leg.stances.end()) until = std::min(until, next->landing - distance - shift);
    if (next != leg.stances.begin()) since = std::min(since, distance + shift - next[-1].lift_off);
    if (!loops) break;
  }
  out.phase = until <= 0 ? FootPhase::kStance : FootPhase::kFree;
  if (rate < 0) std::swap(since, until);
  if (out.phase == FootPhase::kStance || !(until < kFarthestLanding * std::abs(rate))) return;
  out.phase = FootPhase::kSwing;
  out.to_landing = out.to_middle = until / std::abs(rate);
  out.swing = std::min(out.to_landing + since / std::abs(rate), kFarthestLanding);
}

/// What plays most of each kind.
struct Lead {
  Playing playing{};
  const Leaf* leaf = nullptr;
  double weight = 0;
};

struct Forecaster {
  const GraphData* graph;
  const GraphState* state;
  std::span<const PlantedLeg> legs;
  Stepping out{.grip = 0};
  Lead gait;
  Lead action;
  /// The weight of the nodes whose strides are warped.
  double warped = 0;
  /// That of the takes of motion matching that are not stands.
  double takes = 0;

  void add_leaf(const Leaf& leaf, double weight, double grip, double turn) {
    out.grip += weight * grip;
    if (leaf.footwork == Footwork::kGait) out.gait += weight * grip;
    for (std::size_t i = 0; i < legs.size(); ++i) {
      const Footfalls* const own = footfalls_of(leaf, legs[i]);
      if (own == nullptr) continue;
      out.feet[i].centre += as_posed(own->centre, turn) * weight;
      out.feet[i].ankle_floor += (own->ankle_floor - legs[i].ankle_height) * weight;
      out.feet[i].ball_floor += (own->ball_floor - legs[i].ball_height) * weight;
    }
  }

  void add(const Playing& playing) {
    const Node& node = *playing.node;
    const BlendWeights weights = blend_weights(node, *state);
    const double turn = mean_turn(node, weights);
    const double gait_grip = grip_of_gaits(node, *state);
    for (const auto& [point, part] : weights) {
      const Leaf& leaf = node.leaves[point];
      const double weight = part * playing.weight;
      if (leaf.footwork == Footwork::kStand ||
          (leaf.footwork == Footwork::kGait && node.has_gait)) {
        add_leaf(leaf, weight, leaf.footwork == Footwork::kGait ? gait_grip : 1, turn);
        continue;
      }
      if (node.is_take) takes += weight;
      if (weight > action.weight) action = {playing, &leaf, weight};
    }
    if (!node.has_gait || weights.stepping == 0) return;
    const StrideWarp warp = warp_of(*graph, weights, state->inner.pace);
    const double weight = playing.weight * weights.stepping;
    out.stride += (warp.stride - 1) * playing.weight;
    out.angle += (warp.angle + turn) * weight;
    const Vec3d direction = as_posed(normalized(weights.natural), turn);
    out.direction += direction * (dot(direction, out.direction) < 0 ? -weight : weight);
    warped += weight;
    for (std::size_t i = 0; i < legs.size() && weights.count > 1; ++i) {
      out.feet[i].retiming +=
          BlendedLeg(node, weights, legs[i]).retiming(playing.clock.phase) * playing.weight;
    }
    if (weight > gait.weight) gait = {playing, nullptr, weight};
  }

  void follow_gait() {
    const Node& node = *gait.playing.node;
    const BlendWeights weights = blend_weights(node, *state);
    const StrideWarp warp = warp_of(*graph, weights, state->inner.pace);
    const double stride =
        length(weights.natural) / weights.cadence * warp.stride * gait.playing.weight;
    out.velocity = lerp(out.velocity, weights.wanted * gait.playing.speed, gait.playing.weight);
    out.step_length = length(weights.wanted) / weights.cadence / 2;
    if (stride < kShortestStride * legs[0].size) return;
    const double phase = phase_of(node, gait.playing.clock);
    for (std::size_t i = 0; i < legs.size(); ++i) {
      forecast_gait({node, weights, legs[i]}, phase,
                    weights.cadence * warp.rate * gait.playing.speed, length(out.velocity),
                    out.feet[i]);
    }
  }

  void follow_action() {
    const Leaf& leaf = *action.leaf;
    out.is_action = true;
    for (std::size_t i = 0; i < legs.size(); ++i) {
      const Footfalls* const own = footfalls_of(leaf, legs[i]);
      out.feet[i].phase = FootPhase::kFree;
      if (own != nullptr)
        forecast_action(leaf, *own, distance_at(leaf, action.playing.clock),
                        leaf.speed * action.playing.speed, out.feet[i]);
    }
  }
};

}  // namespace

Stepping forecast_steps(const GraphData& graph, const GraphState& state,
                        std::span<const PlantedLeg> legs, Vec3d velocity) noexcept {
  Forecaster forecaster{&graph, &state, legs};
  Stepping& out = forecaster.out;
  out.velocity = velocity;
  out.drag = drag_left(graph, state);
  out.stairs = smoothstep(state.inner.pace.stairs);
  for (std::size_t i = 0; i < legs.size(); ++i)
    out.feet[i] = {.phase = FootPhase::kStanding,
                   .ankle_floor = legs[i].ankle_height,
                   .ball_floor = legs[i].ball_height};
  for_each_on_legs(graph, state, [&](const Playing& playing) { forecaster.add(playing); });

  if (forecaster.warped > 0) out.angle /= forecaster.warped;
  out.direction = normalized(out.direction);
  if (forecaster.action.weight > std::max(out.grip, forecaster.gait.weight)) {
    forecaster.follow_action();
  } else if (forecaster.gait.weight > 0) {
    forecaster.follow_gait();
  }
  out.grip += forecaster.takes;
  return out;
}

}  // namespace tarsus::detail
