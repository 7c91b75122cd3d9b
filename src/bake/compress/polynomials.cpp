#include "bake/compress/polynomials.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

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

}  // namespace

const PolynomialTable& polynomial_table(std::size_t row_count) {
  static const std::vector<PolynomialTable> kTables = [] {
    std::vector<PolynomialTable> tables;
    for (std::size_t count = 1; count <= kWindowRows; ++count) tables.push_back(make_table(count));
    return tables;
  }();
  return kTables[row_count - 1];
}

}  // namespace tarsus::detail
