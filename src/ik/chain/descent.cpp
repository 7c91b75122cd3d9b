#include <algorithm>
#include <array>
#include <cmath>

#include "ik/chain/chain_data.hpp"
#include "tarsus/core/ldlt.hpp"

// Numerical IK by Levenberg-Marquardt (damped least squares). The damping is a multiple of the
// squared error (Sugihara, 2011): steps are short far from the target and Newton's near it, even at
// a singular pose. Here that multiple adapts, joint limits are an active set, and the step is
// solved for in task space, so its cost is linear in the number of joints.

namespace tarsus::detail {
namespace {

template <std::size_t Rows>
using TaskVector = std::array<double, Rows>;

template <std::size_t Rows>
double task_dot(const TaskVector<Rows>& a, const TaskVector<Rows>& b) {
  double sum = 0;
  for (std::size_t i = 0; i < Rows; ++i) sum += a[i] * b[i];
  return sum;
}

/// Solves (sum of column * column' + damping) x = error.
template <std::size_t Rows>
TaskVector<Rows> solve_damped(std::span<const TaskVector<Rows>> columns, double damping,
                              const TaskVector<Rows>& error) {
  std::array<TaskVector<Rows>, Rows> m{};
  for (const TaskVector<Rows>& column : columns) {
    for (std::size_t i = 0; i < Rows; ++i) {
      for (std::size_t j = 0; j < Rows; ++j) m[i][j] += column[i] * column[j];
    }
  }
  return Ldlt<Rows>(m, damping).solve(error);
}

template <std::size_t Rows>
class DampedLeastSquares {
 public:
  DampedLeastSquares(const ChainData& chain, const ChainTarget& target,
                     std::span<const JointRange> bounds)
      : chain_(chain),
        position_(target.position),
        bounds_(bounds),
        rotation_weight_(chain.size / 4) {
    if constexpr (Rows == 6) rotation_ = to_matrix(*target.rotation);
  }

  Descent run(double tolerance, OnStall on_stall, std::span<double> values) {
    const bool gives_up = on_stall == OnStall::kGiveUp;
    const double little_progress = gives_up ? 0.95 : 1 - by_precision(1e-9, 1e-4);
    Residual residual = measure(values);
    double damping = 0.1;
    int slow_steps = 0;
    bool moved = true;
    for (int step = 0; step < 100 && slow_steps < 4 && !residual.within(tolerance); ++step) {
      if (moved) fill_jacobian();
      ChainValues trial;
      const std::span<double> next(trial.data(), values.size());
      propose(values, residual.error,
              damping * residual.cost + by_precision(1e-13, 1e-7) * chain_.size * chain_.size,
              next);
      const Residual next_residual = measure(next);
      moved = next_residual.cost < residual.cost;
      if (!moved) {
        damping *= 8;
        if (damping > 1e8) break;
        continue;
      }
      slow_steps = next_residual.cost > little_progress * residual.cost ? slow_steps + 1 : 0;
      damping = std::max(damping / 2, 0.02);
      residual = next_residual;
      std::ranges::copy(next, values.begin());
    }
    const double half_chord = std::min(residual.chord / 2, 1.0);
    const double angle =
        Rows == 6 ? 2 * atan2(half_chord, std::sqrt(1 - half_chord * half_chord)) : 0;
    return {{residual.within(tolerance), residual.distance, angle}, residual.cost};
  }

 private:
  struct Residual {
    TaskVector<Rows> error;
    double cost;
    double distance;
    /// Twice the sine of half the angle: the angle, where it matters.
    double chord;

    [[nodiscard]] bool within(double tolerance) const {
      return distance <= tolerance && chord <= tolerance;
    }
  };

  static void add(TaskVector<Rows>& task, std::size_t row, Vec3d v) {
    for (std::size_t i = 0; i < 3; ++i) task[row + i] += v[i];
  }

  Residual measure(std::span<const double> values) {
    const ChainFrame tip = chain_forward(chain_, values, lines_.data());
    tip_ = tip.position;
    Residual residual{};
    add(residual.error, 0, position_ - tip_);
    residual.distance = length(position_ - tip_);
    if constexpr (Rows == 6) {
      const Vec3d rotation_error =
          Quatd::from_matrix(rotation_ * transposed(tip.rotation)).xyz() * 2;
      add(residual.error, 3, rotation_error * rotation_weight_);
      residual.chord = length(rotation_error);
    }
    residual.cost = task_dot(residual.error, residual.error);
    return residual;
  }

  /// At the values that were measured last.
  void fill_jacobian() {
    std::fill_n(jacobian_.begin(), bounds_.size(), TaskVector<Rows>{});
    for (std::size_t i = 0; i < chain_.segments.size(); ++i) {
      const ChainSegment& segment = chain_.segments[i];
      const Vec3d axis = vector_of(lines_[i].direction) * segment.multiplier;
      TaskVector<Rows>& column = jacobian_[segment.value];
      add(column, 0, segment.slides ? axis : cross(axis, tip_ - vector_of(lines_[i].point)));
      if constexpr (Rows == 6) {
        if (!segment.slides) add(column, 3, axis * rotation_weight_);
      }
    }
  }

  /// A value that the step would take past a bound stops there, and the others make up for it.
  void propose(std::span<const double> values, TaskVector<Rows> error, double damping,
               std::span<double> next) const {
    std::array<TaskVector<Rows>, kMaxChainJoints> columns;
    std::array<std::size_t, kMaxChainJoints> free;
    std::size_t count = values.size();
    for (std::size_t i = 0; i < count; ++i) {
      columns[i] = jacobian_[i];
      free[i] = i;
    }
    while (count > 0) {
      const TaskVector<Rows> x = solve_damped<Rows>({columns.data(), count}, damping, error);
      std::size_t worst = count;
      double worst_excess = 0;
      for (std::size_t i = 0; i < count; ++i) {
        const double wanted = values[free[i]] + task_dot(columns[i], x);
        next[free[i]] = std::clamp(wanted, bounds_[free[i]].lower, bounds_[free[i]].upper);
        if (const double excess = std::abs(wanted - next[free[i]]); excess > worst_excess) {
          worst = i;
          worst_excess = excess;
        }
      }
      if (worst == count) return;
      const double taken = next[free[worst]] - values[free[worst]];
      for (std::size_t row = 0; row < Rows; ++row) error[row] -= columns[worst][row] * taken;
      --count;
      columns[worst] = columns[count];
      free[worst] = free[count];
    }
  }

  const ChainData& chain_;
  Vec3d position_;
  Mat3d rotation_;
  std::span<const JointRange> bounds_;
  double rotation_weight_;
  Vec3d tip_;
  std::array<JointLine, kMaxChainJoints> lines_;
  std::array<TaskVector<Rows>, kMaxChainJoints> jacobian_;
};

}  // namespace

Descent descend(const ChainData& chain, const ChainTarget& target,
                std::span<const JointRange> bounds, double tolerance, OnStall on_stall,
                std::span<double> values) noexcept {
  return target.rotation
             ? DampedLeastSquares<6>(chain, target, bounds).run(tolerance, on_stall, values)
             : DampedLeastSquares<3>(chain, target, bounds).run(tolerance, on_stall, values);
}

}  // namespace tarsus::detail
