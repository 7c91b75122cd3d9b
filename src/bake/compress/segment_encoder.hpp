#pragma once

#include <optional>
#include <span>
#include <vector>

#include "bake/compress/row_solver.hpp"
#include "bake/compress/segment.hpp"

namespace tarsus::detail {

/// Encodes one clip's segments. It first gives each channel the curve that its weight
/// of error pays for, aiming a little too coarse. Then it solves each row and, wherever that fails,
/// refines the channel most to blame.
class SegmentEncoder {
 public:
  SegmentEncoder(const Job& job, const Layout& layout);

  /// The step that each channel is expected to need in poses like this one.
  [[nodiscard]] std::vector<double> expected_steps(const Row& row);

  /// Empty if the rows cannot be brought within their limits as one segment.
  [[nodiscard]] std::optional<Segment> encode(std::span<const Row> rows);

 private:
  void start(std::span<const Row> rows, bool with_feedback);
  void fit_channel(std::size_t channel);
  void plan();
  [[nodiscard]] bool refine(std::size_t channel, std::size_t row);
  [[nodiscard]] bool solve();

  [[nodiscard]] std::optional<Segment> attempt(std::span<const Row> rows, bool with_feedback);

  const Job* job_;
  const Layout* layout_;
  FeedbackSolver feedback_solver_;

  std::span<const Row> rows_;
  std::vector<RowSolver> solvers_;
  std::vector<CurveCode> curves_;
  std::vector<Grid> grids_;
  /// For each channel and row, the weight of its squared miss.
  std::vector<PerRow<double>> channel_weights_;
};

}  // namespace tarsus::detail
