#include "tarsus/ik/whole_body.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "ik/body/quadratic_program.hpp"
#include "tarsus/core/math.hpp"

// Sequential quadratic programming with a Gauss-Newton Hessian and Levenberg-Marquardt damping.
// The unknowns of a step are the base's translation, its rotation vector, and the values.

namespace tarsus {
namespace {

constexpr std::size_t kBaseUnknowns = 6;

Vec3d rotation_vector(Quatd to, Quatd from) {
  const auto [axis, angle] = to_axis_angle(to * conjugate(from));
  return axis * angle;
}

Vec3d swing_vector(Vec3d to, Vec3d from) {
  const Vec3d axis = cross(from, to);
  const double sine = length(axis);
  return (sine > 1e-12 ? axis / sine : any_perpendicular(from)) * atan2(sine, dot(from, to));
}

}  // namespace

struct WholeBodySolver::Work {
  /// A column of a Jacobian.
  struct Column {
    std::size_t unknown = 0;
    Vec3d rate;
  };

  std::vector<TreeLink> links;
  std::vector<JointRange> limits;
  /// For each link, those from the base to it whose joints move.
  std::vector<std::vector<std::size_t>> movers;

  /// The pose that `frames` and `axes` are of.
  BodyPose placed;
  bool is_placed = false;
  std::vector<Transformd> frames;
  /// Each joint's axis in the world, times its multiplier.
  std::vector<Vec3d> axes;
  std::vector<Column> columns;
  detail::QuadraticProgram program;
  BodyPose trial;

  [[nodiscard]] Vec3d at(const LinkPoint& point) const {
    const Transformd& frame = frames[point.link];
    return frame.translation + rotate(frame.rotation, point.offset);
  }

  [[nodiscard]] double coordinate(const PointConstraint& bound) const {
    return dot(bound.normal, bound.from ? at(bound.point) - at(*bound.from) : at(bound.point));
  }

  /// Relative to the constraint's rotation, with w >= 0.
  [[nodiscard]] Quatd turn_of(const TwistConstraint& twist) const {
    const Quatd turn = frames[twist.link].rotation * conjugate(twist.rotation);
    return turn.w < 0 ? -turn : turn;
  }

  [[nodiscard]] Vec3d velocity(std::size_t mover, Vec3d point) const {
    return links[mover].joint.kind == JointKind::kPrismatic
               ? axes[mover]
               : cross(axes[mover], point - frames[mover].translation);
  }

  void differentiate_point(std::size_t link, Vec3d point) {
    const Vec3d arm = point - frames[0].translation;
    columns.assign({{0, {1, 0, 0}},
                    {1, {0, 1, 0}},
                    {2, {0, 0, 1}},
                    {3, {0, -arm.z, arm.y}},
                    {4, {arm.z, 0, -arm.x}},
                    {5, {-arm.y, arm.x, 0}}});
    for (const std::size_t mover : movers[link])
      columns.push_back({kBaseUnknowns + links[mover].joint.value, velocity(mover, point)});
  }

  void differentiate_rotation(std::size_t link) {
    columns.assign({{3, {1, 0, 0}}, {4, {0, 1, 0}}, {5, {0, 0, 1}}});
    for (const std::size_t mover : movers[link]) {
      if (links[mover].joint.kind == JointKind::kRevolute)
        columns.push_back({kBaseUnknowns + links[mover].joint.value, axes[mover]});
    }
  }

  void add_cost(Vec3d error, double weight) {
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const std::size_t own = columns[i].unknown;
      const Vec3d weighted = columns[i].rate * weight;
      program.gradient(own) += dot(weighted, error);
      program.hessian(own, own) += dot(weighted, columns[i].rate);
      for (const Column& other : std::span(columns).first(i)) {
        // Geared joints share an unknown.
        program.hessian(std::max(own, other.unknown), std::min(own, other.unknown)) +=
            dot(weighted, other.rate) * (own == other.unknown ? 2 : 1);
      }
    }
  }

  void add_terms(Vec3d along) {
    for (const Column& column : columns) program.add_term(column.unknown, dot(column.rate, along));
  }

  void add_targets(const BodyGoal& goal, const BodyPose& pose) {
    for (const PositionTarget& target : goal.positions) {
      const Vec3d point = at(target.point);
      differentiate_point(target.point.link, point);
      add_cost(target.position - point, target.weight);
    }
    for (const RotationTarget& target : goal.rotations) {
      differentiate_rotation(target.link);
      add_cost(rotation_vector(target.rotation, frames[target.link].rotation), target.weight);
    }
    for (const DirectionTarget& target : goal.directions) {
      const Vec3d axis = rotate(frames[target.link].rotation, target.axis);
      differentiate_rotation(target.link);
      for (Column& column : columns) column.rate -= axis * dot(axis, column.rate);
      add_cost(swing_vector(target.direction, axis), target.weight);
    }
    for (const ValueTarget& target : goal.values) {
      const std::size_t unknown = kBaseUnknowns + target.index;
      program.hessian(unknown, unknown) += target.weight;
      program.gradient(unknown) += target.weight * (target.value - pose.values[target.index]);
    }
  }

  /// The normal is taken to turn with the joints that carry both points, so those play no part.
  void add_relative_terms(const PointConstraint& bound, const LinkPoint& from) {
    const std::vector<std::size_t>& own = movers[bound.point.link];
    const std::vector<std::size_t>& other = movers[from.link];
    const auto add = [&](std::span<const std::size_t> joints, Vec3d point, Vec3d normal) {
      for (const std::size_t mover : joints) {
        program.add_term(kBaseUnknowns + links[mover].joint.value,
                         dot(velocity(mover, point), normal));
      }
    };
    const auto [own_rest, other_rest] = std::ranges::mismatch(own, other);
    add({own_rest, own.end()}, at(bound.point), bound.normal);
    add({other_rest, other.end()}, at(from), -bound.normal);
  }

  void add_constraints(const BodyGoal& goal, const BodyPose& pose) {
    for (const PointConstraint& bound : goal.points) {
      if (bound.from) {
        add_relative_terms(bound, *bound.from);
      } else {
        differentiate_point(bound.point.link, at(bound.point));
        add_terms(bound.normal);
      }
      const double now = coordinate(bound);
      program.bound(bound.lower - now, bound.upper - now);
    }
    for (const TwistConstraint& twist : goal.twists) {
      const Quatd turn = turn_of(twist);
      differentiate_rotation(twist.link);
      add_terms(twist.axis * turn.w + cross(turn.xyz(), twist.axis));
      const double now = 2 * dot(turn.xyz(), twist.axis);
      program.bound(twist.range.lower - now, twist.range.upper - now);
    }
    for (const auto& [index, other, range] : goal.differences) {
      program.add_term(kBaseUnknowns + index, 1);
      program.add_term(kBaseUnknowns + other, -1);
      const double now = pose.values[index] - pose.values[other];
      program.bound(range.lower - now, range.upper - now);
    }
  }
};

Result<WholeBodySolver> WholeBodySolver::create(std::span<const TreeLink> links,
                                                std::span<const JointRange> ranges) {
  if (links.empty()) return failure(ErrorCode::kBadInput, "a kinematic tree needs a base");
  for (std::size_t i = 0; i < ranges.size(); ++i) {
    if (!(ranges[i].lower <= ranges[i].upper))
      return failure(ErrorCode::kBadInput, "range " + std::to_string(i) + " is empty");
  }
  auto work = std::make_unique<Work>();
  work->links.assign(links.begin(), links.end());
  work->limits.assign(ranges.begin(), ranges.end());
  work->movers.resize(links.size());
  work->frames.resize(links.size());
  work->axes.resize(links.size());
  work->placed.values.resize(ranges.size());
  for (std::size_t i = 1; i < links.size(); ++i) {
    auto& [parent, joint] = work->links[i];
    const auto fault = [&](const char* text) {
      return failure(ErrorCode::kBadInput, "link " + std::to_string(i) + text);
    };
    if (parent < 0 || std::cmp_greater_equal(parent, i)) return fault(" must follow its parent");
    work->movers[i] = work->movers[parent];
    if (joint.kind == JointKind::kFixed) continue;
    if (!(length(joint.axis) > 0)) return fault(" has no axis");
    if (joint.value >= ranges.size()) return fault(" has a value without a range");
    joint.axis = normalized(joint.axis);
    work->movers[i].push_back(i);
  }
  return WholeBodySolver(std::move(work));
}

WholeBodySolver::WholeBodySolver(std::unique_ptr<Work> work) noexcept : work_(std::move(work)) {}
WholeBodySolver::WholeBodySolver(WholeBodySolver&& other) noexcept = default;
WholeBodySolver& WholeBodySolver::operator=(WholeBodySolver&& other) noexcept = default;
WholeBodySolver::~WholeBodySolver() = default;

std::span<const Transformd> WholeBodySolver::place(const BodyPose& pose) noexcept {
  Work& work = *work_;
  if (work.is_placed && work.placed.base == pose.base && work.placed.values == pose.values)
    return work.frames;
  work.is_placed = true;
  work.placed.base = pose.base;
  std::ranges::copy(pose.values, work.placed.values.begin());
  work.frames[0] = {pose.base.translation, pose.base.rotation};
  for (std::size_t i = 1; i < work.links.size(); ++i) {
    const ChainJoint& joint = work.links[i].joint;
    const Transformd& parent = work.frames[work.links[i].parent];
    Transformd& frame = work.frames[i];
    frame.translation = parent.translation + rotate(parent.rotation, joint.origin.translation);
    frame.rotation = parent.rotation * joint.origin.rotation;
    if (joint.kind == JointKind::kFixed) continue;
    const Vec3d axis = rotate(frame.rotation, joint.axis);
    const double value = joint.multiplier * pose.values[joint.value] + joint.offset;
    work.axes[i] = axis * joint.multiplier;
    if (joint.kind == JointKind::kPrismatic) {
      frame.translation += axis * value;
    } else {
      frame.rotation = frame.rotation * Quatd::from_axis_angle(joint.axis, value);
    }
  }
  return work.frames;
}

BodyFit WholeBodySolver::measure(const BodyGoal& goal, const BodyPose& pose) noexcept {
  const std::span<const Transformd> frames = place(pose);
  BodyFit fit;
  const auto add = [&](Vec3d error, double weight) { fit.cost += weight * dot(error, error); };
  for (const PositionTarget& target : goal.positions)
    add(target.position - work_->at(target.point), target.weight);
  for (const RotationTarget& target : goal.rotations)
    add(rotation_vector(target.rotation, frames[target.link].rotation), target.weight);
  for (const DirectionTarget& target : goal.directions) {
    add(swing_vector(target.direction, rotate(frames[target.link].rotation, target.axis)),
        target.weight);
  }
  for (const ValueTarget& target : goal.values)
    add({target.value - pose.values[target.index], 0, 0}, target.weight);
  for (const PointConstraint& bound : goal.points) {
    const double now = work_->coordinate(bound);
    fit.violation = std::max({fit.violation, bound.lower - now, now - bound.upper});
  }
  for (const TwistConstraint& twist : goal.twists) {
    const double now = 2 * dot(work_->turn_of(twist).xyz(), twist.axis);
    fit.violation = std::max({fit.violation, twist.range.lower - now, now - twist.range.upper});
  }
  for (const auto& [index, other, range] : goal.differences) {
    const double now = pose.values[index] - pose.values[other];
    fit.violation = std::max({fit.violation, range.lower - now, now - range.upper});
  }
  return fit;
}

double WholeBodySolver::step(const BodyGoal& goal, BodyPose& pose, double damping,
                             double max_step) {
  Work& work = *work_;
  const std::vector<JointRange>& ranges = goal.ranges.empty() ? work.limits : goal.ranges;
  for (std::size_t i = 0; i < ranges.size(); ++i)
    pose.values[i] = std::clamp(pose.values[i], ranges[i].lower, ranges[i].upper);
  place(pose);
  work.program.reset(kBaseUnknowns + ranges.size(), damping);
  work.add_targets(goal, pose);
  work.add_constraints(goal, pose);
  const double base_step = goal.moves_base ? max_step : 0;
  for (std::size_t i = 0; i < kBaseUnknowns; ++i) {
    work.program.add_term(i, 1);
    work.program.bound(-base_step, base_step);
  }
  for (std::size_t i = 0; i < ranges.size(); ++i) {
    work.program.add_term(kBaseUnknowns + i, 1);
    work.program.bound(std::max(ranges[i].lower - pose.values[i], -max_step),
                       std::min(ranges[i].upper - pose.values[i], max_step));
  }

  const std::span<const double> solution = work.program.solve();
  double largest = 0;
  const auto change = [&](std::size_t unknown, double most) {
    const double value = std::clamp(solution[unknown], -most, most);
    largest = std::max(largest, std::abs(value));
    return value;
  };
  const auto base_change = [&](std::size_t i) {
    return Vec3d{change(i, base_step), change(i + 1, base_step), change(i + 2, base_step)};
  };
  pose.base.translation += base_change(0);
  if (const Vec3d turn = base_change(3); length(turn) > 0) {
    pose.base.rotation =
        normalized(Quatd::from_axis_angle(normalized(turn), length(turn)) * pose.base.rotation);
  }
  for (std::size_t i = 0; i < ranges.size(); ++i) {
    pose.values[i] = std::clamp(pose.values[i] + change(kBaseUnknowns + i, max_step),
                                ranges[i].lower, ranges[i].upper);
  }
  return largest;
}

BodyFit WholeBodySolver::solve(const BodyGoal& goal, BodyPose& pose, int most_steps) {
  constexpr double kLeastDamping = 1e-5;
  constexpr double kSettled = 1e-9;
  /// A step along a curved constraint leaves it by about the square of its length.
  constexpr double kHeld = 1e-7;
  constexpr int kMostCorrections = 4;
  constexpr double kCorrectingDamping = 1e3;

  const std::vector<JointRange>& ranges = goal.ranges.empty() ? work_->limits : goal.ranges;
  for (std::size_t i = 0; i < ranges.size(); ++i)
    pose.values[i] = std::clamp(pose.values[i], ranges[i].lower, ranges[i].upper);
  BodyFit fit = measure(goal, pose);
  BodyPose& trial = work_->trial;
  double damping = 1e-2;
  double max_step = 0.5;
  for (int i = 0; i < most_steps; ++i) {
    trial = pose;
    const double change = step(goal, trial, damping, max_step);
    BodyFit next = measure(goal, trial);
    for (int j = 0; j < kMostCorrections && next.violation > kHeld; ++j) {
      step(goal, trial, std::max(damping, kCorrectingDamping), max_step);
      next = measure(goal, trial);
    }
    const bool both_hold = std::max(fit.violation, next.violation) <= 100 * kHeld;
    if (both_hold ? next.cost < fit.cost : next.violation < fit.violation) {
      std::swap(pose, trial);
      fit = next;
      damping = std::max(damping / 4, kLeastDamping);
      max_step = std::min(2 * max_step, 0.5);
    } else {
      damping *= 4;
      max_step = change / 2;
    }
    if (change < kSettled) break;
  }
  return fit;
}

}  // namespace tarsus
