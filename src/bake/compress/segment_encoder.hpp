#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "bake/compress/curve_fit.hpp"
#include "bake/compress/interpolation_bound.hpp"
#include "bake/compress/row_solver.hpp"
#include "bake/compress/rows.hpp"
#include "bake/compress/writer.hpp"

namespace tarsus::detail {

/// Cuts a window into the segments that promise the fewest bits, and returns their lengths.
/// `steps` has the step that each channel is expected to need. Cuts fall on multiples of `spacing`,
/// on steps, and on the window's sharpest jump.
[[nodiscard]] std::vector<std::size_t> choose_segments(const Layout& layout,
                                                       std::span<const Row> rows,
                                                       std::span<const double> steps,
                                                       std::size_t spacing);

/// One end of a gap between rows.
struct GapEnd {
  const Row* source = nullptr;
  /// The row of the segment that is decoded there, unless `decoded` has a pose from outside it.
  std::size_t row = 0;
  const std::vector<Transformd>* decoded = nullptr;
};

/// A stretch of time in which a segment must hold the bound.
struct Gap {
  GapEnd from;
  GapEnd to;
  /// Whether one end is a row that is yet to be encoded, and stands there unrounded. Proving that
  /// makes sure that the row can be rounded finely enough.
  bool is_provisional = false;
};

/// The most that a clip is off, and where.
struct WorstError {
  double metres = 0;
  std::size_t slot = 0;
  double time = 0;

  void raise(const WorstError& other) {
    if (other.metres > metres) *this = other;
  }
};

/// Encodes one clip's segments, from the root down. Each channel gets the curve that its weight of
/// error pays for, aiming a little too coarse; wherever a row then fails, the channel most to blame
/// is refined. Last, the bound is proved between the rows, which are tightened where it fails.
class SegmentEncoder {
 public:
  SegmentEncoder(const Job& job, const Layout& layout);

  /// The step that each channel is expected to need in poses like this one.
  [[nodiscard]] std::vector<double> expected_steps(const Row& row);

  /// Empty if the rows cannot be brought within their limits as one segment.
  [[nodiscard]] std::optional<Segment> encode(std::span<const Row> rows, std::span<const Gap> gaps);

  /// These describe the last segment that was encoded.
  [[nodiscard]] const std::vector<Transformd>& decoded(std::size_t row) const {
    return decoded_[row].locals;
  }
  [[nodiscard]] const WorstError& worst() const { return worst_; }

 private:
  struct Decoded {
    std::vector<Transformd> locals;
    /// Of the row's solver.
    std::size_t version = 0;
  };

  enum class Proof : std::uint8_t { kHolds, kFails, kPlanAgain };

  void start(std::span<const Row> rows, bool with_feedback);
  void fit_channel(std::size_t channel);
  void plan(std::size_t slot);
  [[nodiscard]] bool refine(std::size_t channel, std::size_t row);
  [[nodiscard]] bool refine_for(std::size_t slot, std::size_t row);
  [[nodiscard]] bool solve(std::size_t end);
  [[nodiscard]] std::vector<bool> decode_changed_rows(bool all);
  [[nodiscard]] RowGap describe(const Gap& gap) const;
  [[nodiscard]] bool tighten(const Gap& gap, double factor);
  [[nodiscard]] Proof prove(std::span<const Gap> gaps);
  [[nodiscard]] std::optional<Segment> attempt(std::span<const Row> rows, std::span<const Gap> gaps,
                                               bool with_feedback);

  const Job* job_;
  const Layout* layout_;
  FeedbackSolver feedback_solver_;
  InterpolationBound bound_;

  std::span<const Row> rows_;
  std::vector<RowSolver> solvers_;
  std::vector<Decoded> decoded_;
  std::vector<CurveCode> curves_;
  std::vector<Grid> grids_;
  /// For each channel and row, the weight of its squared miss.
  std::vector<PerRow<double>> channel_weights_;
  std::size_t refinements_left_ = 0;
  WorstError worst_;
};

struct EncodedRows {
  std::vector<std::byte> payload;
  /// What is proved of the joints and of the tracks, at any time.
  WorstError worst;
  double track_error = 0;
};

/// Encodes a clip's rows a window at a time, so that memory does not grow with their number. Empty
/// if they cannot be brought within the bound. `on_rows` is told how many are done.
[[nodiscard]] std::optional<EncodedRows> encode_rows(
    const Job& job, const Timeline& timeline, const Layout& layout,
    const std::function<void(std::size_t)>& on_rows);

}  // namespace tarsus::detail
