#include "bake/compress/curve_fit.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <vector>

// Rate-distortion optimisation of one channel in one segment: a least-squares Chebyshev quartic,
// quantised, plus residuals of a fixed width. The coefficients are then refined by coordinate
// descent.

namespace tarsus::detail {
namespace {

double sum_of_products(const PerRow<double>& a, const PerRow<double>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

PolynomialTable make_table(std::size_t count) {
  PolynomialTable table;
  for (std::size_t row = 0; row < count; ++row) {
    const auto [linear, bends] = codec2::basis_at(static_cast<int>(row), static_cast<int>(count));
    const auto bend = [](std::uint32_t word) { return static_cast<std::int16_t>(word); };
    constexpr int kOne = 1 << codec2::kRangeBits;
    const std::array<int, kTerms> terms{kOne, linear, bend((*bends)[0]), bend((*bends)[1]),
                                        bend((*bends)[2])};
    for (std::size_t term = 0; term < kTerms; ++term) {
      table.basis[term][row] = static_cast<double>(terms[term]) / kOne;
      table.basis_floats[term][row] = static_cast<float>(table.basis[term][row]);
    }
  }
  // Adds one term at a time: it takes what the lower ones cannot fit, and they give way to it.
  for (std::size_t high = 0; high < std::min(count, kTerms); ++high) {
    PerRow<double> own = table.basis[high];
    for (std::size_t low = 0; low < high; ++low) {
      table.stand_in[high][low] = sum_of_products(table.fit[low], table.basis[high]);
      for (std::size_t row = 0; row < count; ++row) {
        own[row] -= table.stand_in[high][low] * table.basis[low][row];
      }
    }
    const double energy = sum_of_products(own, own);
    for (std::size_t row = 0; row < count; ++row) {
      table.fit[high][row] = own[row] / energy;
      for (std::size_t low = 0; low < high; ++low) {
        table.fit[low][row] -= table.stand_in[high][low] * table.fit[high][row];
      }
    }
  }
  return table;
}

using codec2::range_size;
using codec2::unit_size;

int lowest_residual(int width) { return -((1 << width) / 2); }

int highest_residual(int width) { return ((1 << width) - 1) / 2; }

/// What one step of each coefficient is worth.
std::array<double, kTerms> term_sizes(int unit, int range) {
  const double size = range_size(unit, range);
  return {unit_size(unit), size, size, size, size};
}

int round_term(double steps, std::size_t term) {
  const double limit = term_limit(term);
  return static_cast<int>(std::min(std::max(0.0, steps + limit + 0.5), 2 * limit - 1)) -
         term_limit(term);
}

class CurveFitter {
 public:
  CurveFitter(std::span<const double> targets, std::span<const double> weights, int unit)
      : table_(&polynomial_table(targets.size())),
        count_(targets.size()),
        padded_count_((count_ + 3) / 4 * 4),
        unit_(unit) {
    for (std::size_t term = 0; term < kTerms; ++term) {
      exact_[term] =
          std::inner_product(targets.begin(), targets.end(), table_->fit[term].begin(), 0.0);
    }
    // Rests are counted in units, which keeps them and their weights well inside a float's range.
    const double size = unit_size(unit);
    for (std::size_t row = 0; row < count_; ++row) {
      double rest = targets[row];
      for (std::size_t term = 0; term < kTerms; ++term)
        rest -= exact_[term] * table_->basis[term][row];
      rests_[row] = static_cast<float>(std::clamp(rest / size, -1e4, 1e4));
      weights_[row] = static_cast<float>(std::min(weights[row] * size * size, 1e12));
    }
    step_ = ideal_step(std::accumulate(weights.begin(), weights.end(), 0.0) /
                       static_cast<double>(count_));
  }

  CurveCode fit(bool thorough) {
    const auto [low, high] = std::minmax_element(rests_.begin(), rests_.begin() + count_);
    const double spread = (*high - *low) * unit_size(unit_);
    // The range in which the coefficients nearly fit. The residuals can take what is left.
    double least = std::abs(exact_[1]) * 0.95 / term_limit(1);
    for (std::size_t term = 2; term < kTerms; ++term) {
      least = std::max(least, std::abs(exact_[term]) * 0.7 / term_limit(term));
    }
    // From a range that clips a little, up to the first that holds every rest.
    const int first = smallest_range(std::max(spread - 2 * step_, least));
    for (int range = first; range <= kMaxRange; ++range) {
      const double size = range_size(unit_, range);
      int width = 0;
      while (width < kMaxWidth - 1 && size > step_ * (2 << width)) ++width;
      CurveCode code = rounded(range, width + 1);
      const double needed = centre(code);
      if (range < kMaxRange && needed > size * (thorough ? 1.3 : 1) + 2 * step_) continue;
      consider(code, thorough);
      code.width = width;
      if (width < 3) code = rounded(range, width);
      consider(code, thorough);
      if (needed <= size) break;
    }
    if (spread < 2 * step_) consider(rounded(smallest_range(least), 0), thorough);
    if (!thorough) descend(best_, best_cost_, 1);
    return best_;
  }

 private:
  [[nodiscard]] int smallest_range(double size) const {
    int range = 0;
    while (range < kMaxRange && range_size(unit_, range) < size) ++range;
    return range;
  }

  /// Rounds the highest term first and lets the lower ones make up for it.
  [[nodiscard]] CurveCode rounded(int range, int width) const {
    const std::array<double, kTerms> sizes = term_sizes(unit_, range);
    std::array<double, kTerms> wanted = exact_;
    CurveCode code{{}, range, width};
    wanted[0] += half_step(code);
    for (std::size_t term = kTerms; term-- > 0;) {
      code.terms[term] = round_term(wanted[term] / sizes[term], term);
      const double miss = wanted[term] - code.terms[term] * sizes[term];
      for (std::size_t low = 0; low < term; ++low)
        wanted[low] += miss * table_->stand_in[term][low];
    }
    return code;
  }

  /// Moves the level to the middle of what the quartic leaves. Returns the range that holds it all.
  double centre(CurveCode& code) const {
    const std::array<double, kTerms> sizes = term_sizes(unit_, code.range);
    std::array<float, kTerms> misses{};
    for (std::size_t term = 0; term < kTerms; ++term) {
      misses[term] = static_cast<float>((exact_[term] - code.terms[term] * sizes[term]) / sizes[0]);
    }
    float low = std::numeric_limits<float>::infinity();
    float high = -low;
    for (std::size_t row = 0; row < count_; ++row) {
      const float rest = rests_[row] + quartic_at(row, misses);
      low = std::min(low, rest);
      high = std::max(high, rest);
    }
    const double middle = (low + high) / 2 + half_step(code) / sizes[0];
    const int before = code.terms[0];
    code.terms[0] = round_term(before + middle, 0);
    return (high - low + 2 * std::abs(before + middle - code.terms[0])) * sizes[0];
  }

  [[nodiscard]] float quartic_at(std::size_t row, const std::array<float, kTerms>& terms) const {
    const auto& basis = table_->basis_floats;
    return terms[0] + (terms[1] * basis[1][row] + terms[2] * basis[2][row]) +
           (terms[3] * basis[3][row] + terms[4] * basis[4][row]);
  }

  /// Residuals reach one step further down than up, so a level belongs this far above their middle.
  [[nodiscard]] double half_step(const CurveCode& code) const {
    return code.width > 0 ? range_size(unit_, code.range) / (2 << code.width) : 0;
  }

  [[nodiscard]] float cost_of(const CurveCode& code) const {
    const std::array<double, kTerms> sizes = term_sizes(unit_, code.range);
    const double inverse_step = (1 << code.width) / range_size(unit_, code.range);
    std::array<float, kTerms> misses{};
    for (std::size_t term = 0; term < kTerms; ++term) {
      misses[term] =
          static_cast<float>((exact_[term] - code.terms[term] * sizes[term]) * inverse_step);
    }
    const auto to_steps = static_cast<float>(unit_size(unit_) * inverse_step);
    const float to_weight = 1 / (to_steps * to_steps);
    const auto lowest = static_cast<float>(lowest_residual(code.width));
    const auto highest = static_cast<float>(highest_residual(code.width));

    std::array<float, 4> sums{};
    for (std::size_t first = 0; first < padded_count_; first += 4) {
      for (std::size_t lane = 0; lane < 4; ++lane) {
        const std::size_t row = first + lane;
        const float steps = rests_[row] * to_steps + quartic_at(row, misses);
        // Adding 1.5 * 2^23 pushes the fraction out of a float.
        const float whole = (steps + 0x1.8p23F) - 0x1.8p23F;
        const float miss = steps - std::min(std::max(whole, lowest), highest);
        const float cost = weights_[row] * to_weight * miss * miss;
        // The bound is on the worst row, so one large miss is worse than its square says.
        sums[lane] += cost + 0.2F * cost * cost;
      }
    }
    return static_cast<float>(count_ * code.width) + (sums[0] + sums[2]) + (sums[1] + sums[3]);
  }

  /// Nudges one coefficient at a time while that helps.
  void descend(CurveCode& code, float& cost, int sweeps) const {
    for (int sweep = 0; sweep < sweeps; ++sweep) {
      const float before = cost;
      for (std::size_t term = 0; term < std::min(count_, kTerms); ++term) {
        for (const int nudge : {1, -1}) {
          CurveCode next = code;
          next.terms[term] += nudge;
          if (next.terms[term] < -term_limit(term) || next.terms[term] >= term_limit(term))
            continue;
          if (const float next_cost = cost_of(next); next_cost < cost) {
            code = next;
            cost = next_cost;
            break;
          }
        }
      }
      if (cost == before) return;
    }
  }

  void consider(CurveCode code, bool thorough) {
    if (static_cast<float>(count_ * code.width) >= best_cost_) return;
    float cost = cost_of(code);
    if (thorough) descend(code, cost, 3);
    if (cost < best_cost_) {
      best_ = code;
      best_cost_ = cost;
    }
  }

  const PolynomialTable* table_;
  std::size_t count_;
  std::size_t padded_count_;
  int unit_;
  double step_;
  /// The least-squares quartic, and what it leaves.
  std::array<double, kTerms> exact_{};
  PerRow<float> rests_{};
  PerRow<float> weights_{};
  CurveCode best_;
  float best_cost_ = std::numeric_limits<float>::infinity();
};

}  // namespace

const PolynomialTable& polynomial_table(std::size_t row_count) {
  static const std::vector<PolynomialTable> kTables = [] {
    std::vector<PolynomialTable> tables;
    for (std::size_t count = 1; count <= kWindowRows; ++count) tables.push_back(make_table(count));
    return tables;
  }();
  return kTables[row_count - 1];
}

Grid::Grid(const CurveCode& code, int unit, std::size_t row_count)
    : step(range_size(unit, code.range) / (1 << code.width)),
      inverse_step(1 / step),
      lowest(lowest_residual(code.width)),
      highest(highest_residual(code.width)) {
  const PolynomialTable& table = polynomial_table(row_count);
  const std::array<double, kTerms> sizes = term_sizes(unit, code.range);
  for (std::size_t term = 0; term < kTerms; ++term) {
    const double coefficient = code.terms[term] * sizes[term];
    for (std::size_t row = 0; row < row_count; ++row) {
      centres[row] += coefficient * table.basis[term][row];
    }
  }
}

// Plain squares would give sqrt(6 / ln 2) = 2.9; the extra cost of large misses lowers that.
double ideal_step(double weight) { return 2.5 / std::sqrt(weight); }

CurveCode fit_curve(std::span<const double> targets, std::span<const double> weights, int unit,
                    bool thorough) {
  return CurveFitter(targets, weights, unit).fit(thorough);
}

}  // namespace tarsus::detail
