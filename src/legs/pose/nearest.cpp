#include <algorithm>
#include <array>
#include <cmath>

#include "legs/geometry.hpp"
#include "legs/pose/workspace.hpp"
#include "tarsus/core/random.hpp"

// The nearest feasible pose, by random search with restarts. The poses that can be reached are a
// region with corners, and a solve takes a microsecond or so. So this finds some poses inside the
// region, and from each walks along its edge toward the goal in random steps that shrink.

namespace tarsus {
namespace {

/// A change of the body's pose: a shift, and a rotation as the arc that it moves the hips through.
struct BodyMove {
  Vec3d shift;
  Vec3d arc;

  friend BodyMove operator+(BodyMove a, BodyMove b) { return {a.shift + b.shift, a.arc + b.arc}; }
  friend BodyMove operator*(BodyMove a, double s) { return {a.shift * s, a.arc * s}; }
  [[nodiscard]] double size() const { return std::sqrt(dot(shift, shift) + dot(arc, arc)); }
};

class NearestSearch {
 public:
  NearestSearch(PoseSolver& solver, const PoseGoal& goal, double radius)
      : solver_(solver), wanted_(goal.body), trial_(goal), radius_(radius) {}

  [[nodiscard]] Transformd body_after(BodyMove move) const {
    const Quatd delta = exp(Quatd::from_parts(move.arc / (2 * radius_), 0));
    return {wanted_.translation + move.shift, normalized(delta * wanted_.rotation)};
  }

  [[nodiscard]] BodyMove move_to(const Transformd& body) const {
    const AxisAngle<double> delta = to_axis_angle(body.rotation * conjugate(wanted_.rotation));
    return {body.translation - wanted_.translation, delta.axis * (delta.radians * radius_)};
  }

  bool reaches(BodyMove move) {
    trial_.body = body_after(move);
    const PoseSolution& solution = solver_.solve(trial_);
    return !solution.failure &&
           std::ranges::all_of(solution.legs, [](PosedLeg leg) { return leg.shortfall == 0; });
  }

  BodyMove random_move(double size) {
    const auto part = [&] { return random_.between(-size, size); };
    return {{part(), part(), part()}, {part(), part(), part()}};
  }

  /// Requires that `move` reaches.
  BodyMove shortened(BodyMove move, int tries) {
    double step = move.size() / 4;
    const double shrink = 1 - 6.0 / tries;
    for (int i = 0; i < tries; ++i, step *= shrink) {
      const BodyMove aside = move + random_move(step);
      const double fraction = random_.between(0, 1);
      const double size = std::max(move.size() - step * fraction * fraction * fraction, 0.0);
      if (const BodyMove next = aside * (size / aside.size()); reaches(next)) move = next;
    }
    return move;
  }

  /// A little way in from the edge, so that it still reaches when its numbers are rounded to eight
  /// decimals, or to single precision.
  BodyMove clear_of_edge(BodyMove move) {
    const double gap = 1e-5 * radius_;
    const auto is_clear = [&](BodyMove centre) {
      for (std::size_t i = 0; i < 12; ++i) {
        BodyMove aside;
        (i < 6 ? aside.shift : aside.arc)[i % 3] = i % 2 == 0 ? gap : -gap;
        if (!reaches(centre + aside)) return false;
      }
      return reaches(centre);
    };
    for (int i = 0; i < 2000; ++i) {
      if (const BodyMove next = move + random_move(gap * i / 8); is_clear(next)) return next;
    }
    return move;
  }

 private:
  PoseSolver& solver_;
  Transformd wanted_;
  PoseGoal trial_;
  double radius_;
  detail::Random random_;
};

/// Level, over the feet, and facing as they suggest.
Transformd body_over_feet(const Robot& robot, const PoseGoal& goal) {
  if (!robot.stance()) return goal.body;
  const Stance& stance = *robot.stance();
  const Transformd fitted = detail::level_fit(stance.feet, goal.feet);
  return {fitted.translation + detail::kZUp * stance.height, fitted.rotation};
}

}  // namespace

std::optional<PoseGoal> PoseSolver::nearest(const PoseGoal& goal) {
  const Workspace& work = *workspace_;
  const std::optional<PoseFailure> failure = solve(goal).failure;
  if (!failure) return goal;
  if (failure->fault == PoseFault::kBadRequest) return std::nullopt;

  NearestSearch search(*this, goal, work.body_radius);
  const BodyMove home = search.move_to(body_over_feet(work.robot, goal));
  std::optional<BodyMove> best;
  constexpr int kSamples = 6000;
  int starts = 0;
  for (int i = 0; i < kSamples && starts < 6; ++i) {
    // Round home and round the goal in turn, ever farther out.
    const BodyMove start = (i % 2 == 0 ? home : BodyMove{}) +
                           search.random_move(work.mean_span * std::sqrt(i / 8.0 / kSamples) * 2);
    if (!search.reaches(start)) continue;
    ++starts;
    const BodyMove found = search.shortened(start, 1500);
    if (!best || found.size() < best->size()) best = found;
    i += kSamples / 50;
  }
  if (!best) return std::nullopt;
  return PoseGoal{search.body_after(search.clear_of_edge(search.shortened(*best, 6000))),
                  goal.feet};
}

}  // namespace tarsus
