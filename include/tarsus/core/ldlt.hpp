#pragma once

#include <array>
#include <cstddef>

// The LDL' factorisation of a small symmetric matrix: Cholesky's without square roots, and without
// pivoting. Its order of operations is fixed, so it is deterministic.

namespace tarsus::detail {

template <std::size_t N>
class Ldlt {
 public:
  using Vector = std::array<double, N>;
  using Matrix = std::array<Vector, N>;

  /// Factors `matrix`, of which it reads the upper triangle, plus `damping` times the identity.
  explicit Ldlt(const Matrix& matrix, double damping = 0) noexcept : upper_(matrix) {
    for (std::size_t j = 0; j < N; ++j) {
      const double pivot = upper_[j][j] + damping;
      is_positive_definite_ = is_positive_definite_ && pivot > 0;
      inverse_pivots_[j] = 1 / pivot;
      for (std::size_t i = j + 1; i < N; ++i) {
        const double factor = lower(i, j);
        for (std::size_t k = i; k < N; ++k) upper_[i][k] -= factor * upper_[j][k];
      }
    }
  }

  /// If not, the results below mean nothing.
  [[nodiscard]] bool is_positive_definite() const noexcept { return is_positive_definite_; }

  /// The x for which A x = `b`.
  [[nodiscard]] Vector solve(const Vector& b) const noexcept {
    Vector x = forward_substitute(b);
    for (std::size_t j = N; j-- > 0;) {
      for (std::size_t i = j + 1; i < N; ++i) x[j] -= upper_[j][i] * x[i];
      x[j] *= inverse_pivots_[j];
    }
    return x;
  }

  /// v' inverse(A) v. For normal equations, the variance of the unknowns' sum with weights `v`.
  [[nodiscard]] double inverse_form(const Vector& v) const noexcept {
    const Vector x = forward_substitute(v);
    double sum = 0;
    for (std::size_t j = 0; j < N; ++j) sum += x[j] * x[j] * inverse_pivots_[j];
    return sum;
  }

 private:
  [[nodiscard]] double lower(std::size_t row, std::size_t col) const noexcept {
    return upper_[col][row] * inverse_pivots_[col];
  }

  [[nodiscard]] Vector forward_substitute(Vector x) const noexcept {
    for (std::size_t j = 0; j < N; ++j) {
      for (std::size_t i = j + 1; i < N; ++i) x[i] -= lower(i, j) * x[j];
    }
    return x;
  }

  /// D L', above the diagonal.
  Matrix upper_;
  Vector inverse_pivots_{};
  bool is_positive_definite_ = true;
};

}  // namespace tarsus::detail
