#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace tarsus::detail {

/// Minimises x' H x / 2 - g' x within linear bounds. Each bound gives way a little under load, so
/// there is a solution even where they contradict each other.
class QuadraticProgram {
 public:
  struct Term {
    std::size_t index = 0;
    double factor = 0;
  };

  /// Starts anew, with `damping` on the diagonal of H.
  void reset(std::size_t size, double damping);
  /// Requires row >= column.
  double& hessian(std::size_t row, std::size_t column) { return hessian_[row * size_ + column]; }
  double& gradient(std::size_t index) { return free_[index]; }

  /// Adds to the sum that the next call of bound() is about.
  void add_term(std::size_t index, double factor) { terms_.push_back({index, factor}); }
  void bound(double lower, double upper);

  /// Once after each reset().
  [[nodiscard]] std::span<const double> solve();

 private:
  struct Row {
    std::size_t begin = 0;
    std::size_t end = 0;
    double lower = 0;
    double upper = 0;
    bool is_active = false;
  };
  struct Active {
    std::size_t row = 0;
    /// 1 at the lower bound, -1 at the upper, and 0 for an equality.
    double side = 0;
    /// How far the free minimum is from the bound.
    double shortfall = 0;
    double multiplier = 0;
  };

  void factor();
  void divide_by_hessian(std::span<double> vector) const;
  [[nodiscard]] double sum_of(const Row& row, std::span<const double> x) const;
  [[nodiscard]] std::span<double> response(std::size_t active);
  void activate(std::size_t row, double side);
  void factor_active(std::size_t active);
  void release(std::size_t active);
  void balance();

  std::size_t size_ = 0;
  std::vector<double> hessian_;
  /// The factor's entries left of the diagonal that are not zero, from the last row to the first.
  std::vector<Term> entries_;
  std::vector<std::size_t> entry_ends_;
  /// g, and then the minimum without bounds.
  std::vector<double> free_;
  std::vector<double> solution_;
  std::vector<Term> terms_;
  std::vector<Row> rows_;

  std::vector<Active> active_;
  /// For each active row a, inverse(H) a.
  std::vector<double> responses_;
  /// The Cholesky factor of A inverse(H) A', as a packed triangle.
  std::vector<double> coupling_;
  std::vector<double> wanted_;
};

}  // namespace tarsus::detail
