#include "ik/body/quadratic_program.hpp"

#include <algorithm>
#include <cmath>

// A dual active-set method (Goldfarb and Idnani, 1983): from the free minimum, the most violated
// bound is taken up until none is left. Here the dual is regularised, so rows may be dependent, and
// H is factored from its last row, which for a kinematic tree adds no entries (Featherstone, 2005).

namespace tarsus::detail {
namespace {

constexpr double kCompliance = 1e-9;
constexpr double kBoundSlack = 1e-7;

constexpr std::size_t packed(std::size_t row) { return row * (row + 1) / 2; }

}  // namespace

void QuadraticProgram::reset(std::size_t size, double damping) {
  size_ = size;
  hessian_.assign(size * size, 0);
  for (std::size_t i = 0; i < size; ++i) hessian(i, i) = damping;
  free_.assign(size, 0);
  terms_.clear();
  rows_.clear();
  active_.clear();
}

void QuadraticProgram::bound(double lower, double upper) {
  rows_.push_back({rows_.empty() ? 0 : rows_.back().end, terms_.size(), lower, upper});
}

void QuadraticProgram::factor() {
  entries_.clear();
  entry_ends_.assign(size_ + 1, 0);
  for (std::size_t k = size_; k-- > 0;) {
    const double inverse = 1 / hessian(k, k);
    const std::size_t first = entries_.size();
    for (std::size_t i = 0; i < k; ++i) {
      if (hessian(k, i) == 0) continue;
      const double entry = hessian(k, i);
      entries_.push_back({i, entry * inverse});
      for (const Term& term : std::span(entries_).subspan(first))
        hessian(i, term.index) -= entry * term.factor;
    }
    hessian(k, k) = inverse;
    entry_ends_[k] = entries_.size();
  }
}

void QuadraticProgram::divide_by_hessian(std::span<double> vector) const {
  for (std::size_t k = size_; k-- > 0;) {
    const double value = vector[k];
    if (value == 0) continue;
    for (std::size_t i = entry_ends_[k + 1]; i < entry_ends_[k]; ++i)
      vector[entries_[i].index] -= entries_[i].factor * value;
  }
  for (std::size_t k = 0; k < size_; ++k) {
    double value = vector[k] * hessian_[k * size_ + k];
    for (std::size_t i = entry_ends_[k + 1]; i < entry_ends_[k]; ++i)
      value -= entries_[i].factor * vector[entries_[i].index];
    vector[k] = value;
  }
}

double QuadraticProgram::sum_of(const Row& row, std::span<const double> x) const {
  double sum = 0;
  for (std::size_t i = row.begin; i < row.end; ++i) sum += terms_[i].factor * x[terms_[i].index];
  return sum;
}

std::span<double> QuadraticProgram::response(std::size_t active) {
  return std::span(responses_).subspan(active * size_, size_);
}

void QuadraticProgram::factor_active(std::size_t active) {
  const std::size_t own = packed(active);
  for (std::size_t j = 0; j <= active; ++j) {
    double entry = sum_of(rows_[active_[j].row], response(active));
    for (std::size_t k = 0; k < j; ++k) entry -= coupling_[own + k] * coupling_[packed(j) + k];
    // The diagonal is kept as its reciprocal.
    coupling_[own + j] = j < active ? entry * coupling_[packed(j) + j]
                                    : 1 / std::sqrt(std::max(entry, 0.0) + kCompliance);
  }
}

void QuadraticProgram::activate(std::size_t row, double side) {
  Row& taken = rows_[row];
  taken.is_active = true;
  active_.push_back({row, side, (side < 0 ? taken.upper : taken.lower) - sum_of(taken, free_)});
  responses_.resize(active_.size() * size_);
  coupling_.resize(packed(active_.size()));
  const std::span<double> own = response(active_.size() - 1);
  std::ranges::fill(own, 0);
  for (std::size_t i = taken.begin; i < taken.end; ++i) own[terms_[i].index] += terms_[i].factor;
  divide_by_hessian(own);
  factor_active(active_.size() - 1);
}

void QuadraticProgram::release(std::size_t active) {
  rows_[active_[active].row].is_active = false;
  active_.erase(active_.begin() + static_cast<std::ptrdiff_t>(active));
  for (std::size_t i = active; i < active_.size(); ++i) {
    std::ranges::copy(response(i + 1), response(i).begin());
    factor_active(i);
  }
}

/// Finds the multipliers that hold the active bounds, and releases each bound that would pull.
void QuadraticProgram::balance() {
  for (;;) {
    const std::size_t count = active_.size();
    wanted_.resize(count);
    for (std::size_t i = 0; i < count; ++i) {
      double value = active_[i].shortfall;
      for (std::size_t k = 0; k < i; ++k) value -= coupling_[packed(i) + k] * wanted_[k];
      wanted_[i] = value * coupling_[packed(i) + i];
    }
    for (std::size_t i = count; i-- > 0;) {
      wanted_[i] *= coupling_[packed(i) + i];
      for (std::size_t k = 0; k < i; ++k) wanted_[k] -= coupling_[packed(i) + k] * wanted_[i];
    }
    double fraction = 1;
    std::size_t blocking = count;
    for (std::size_t i = 0; i < count; ++i) {
      if (active_[i].side * wanted_[i] >= 0) continue;
      const double own = active_[i].multiplier / (active_[i].multiplier - wanted_[i]);
      if (own > fraction) continue;
      fraction = own;
      blocking = i;
    }
    for (std::size_t i = 0; i < count; ++i)
      active_[i].multiplier += fraction * (wanted_[i] - active_[i].multiplier);
    if (blocking == count) break;
    release(blocking);
  }
  solution_ = free_;
  for (std::size_t i = 0; i < active_.size(); ++i) {
    const std::span<const double> own = response(i);
    const double multiplier = active_[i].multiplier;
    for (std::size_t k = 0; k < size_; ++k) solution_[k] += multiplier * own[k];
  }
}

std::span<const double> QuadraticProgram::solve() {
  factor();
  divide_by_hessian(free_);
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    if (rows_[i].lower == rows_[i].upper) activate(i, 0);
  }
  balance();
  for (std::size_t round = 0; round < 4 * size_; ++round) {
    double most = kBoundSlack;
    double side = 0;
    std::size_t worst = 0;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      if (rows_[i].is_active) continue;
      const double sum = sum_of(rows_[i], solution_);
      const double excess = std::max(rows_[i].lower - sum, sum - rows_[i].upper);
      if (excess <= most) continue;
      most = excess;
      worst = i;
      side = sum < rows_[i].lower ? 1 : -1;
    }
    if (side == 0) break;
    activate(worst, side);
    balance();
  }
  return solution_;
}

}  // namespace tarsus::detail
