
#include <algorithm>
#include <cmath>

#include "bake/compress/segment_encoder.hpp"

namespace tarsus::detail {
namespace {

/// A clip loops if its last frame is within this fraction of the bound of its first.
constexpr double kLoopFraction = 0.25;

class RowEncoder {
 public:
  RowEncoder(const Job& job, const Timeline& timeline, const Layout& layout)
      : job_(&job),
        timeline_(&timeline),
        layout_(&layout),
        reader_(job, layout),
        encoder_(job, layout),
        writer_(*job.clip, layout) {}

  std::optional<EncodedRows> encode(const std::function<void(std::size_t)>& on_rows) {
    const std::span<const RowTime> moments = timeline_->rows;
    // A window's rows lie between the row before it and the row after.
    rows_.resize(std::min(kWindowRows, moments.size()) + 2);
    reader_.read(moments[0], nullptr, rows_[1]);
    close_loop(rows_[1]);
    stored_count_ = moments.size() - (loops_ ? 1 : 0);

    for (first_ = 0; first_ < stored_count_; first_ += kWindowRows) {
      const std::size_t count = std::min(kWindowRows, stored_count_ - first_);
      for (std::size_t i = 1; i <= count && first_ + i < moments.size(); ++i) {
        reader_.read(moments[first_ + i], &rows_[i], rows_[i + 1]);
      }
      if (!encode_window(count)) return std::nullopt;
      on_rows(first_ + count);
      std::swap(rows_[0], rows_[count]);
      std::swap(rows_[1], rows_[count + 1]);
    }
    result_.payload = writer_.finish(*timeline_, loops_);
    return std::move(result_);
  }

 private:
  /// Decides whether the last frame shows the first row, so that a loop closes to the bit. The
  /// first row then has to leave room for what lies between the two.
  void close_loop(Row& first) {
    const std::span<const RowTime> moments = timeline_->rows;
    if (moments.size() < 2) return;
    RowReader reader(*job_, *layout_);
    reader.read(moments[moments.size() - 2], nullptr, last_but_one_);
    reader.read(moments.back(), &last_but_one_, last_);

    for (std::size_t i = 0; i < last_.source.tracks.size(); ++i) {
      const double apart = std::abs(first.source.tracks[i] - last_.source.tracks[i]);
      const double fraction = apart / job_->budget.tracks[i].room;
      if (fraction > kLoopFraction * last_.track_fraction) return;
      loop_track_share_ = std::max(loop_track_share_, fraction);
    }
    std::vector<double> limits = first.limits;
    for (std::size_t slot = 0; slot < limits.size(); ++slot) {
      const double apart = std::sqrt(job_->rig->joints[slot].squared_error(
          first.source.model[slot] - last_.source.model[slot]));
      limits[slot] = std::min(limits[slot], last_.limits[slot] - apart);
      if (!(apart <= kLoopFraction * last_.limits[slot])) return;
      for (std::size_t i = 0; i < 2; ++i) {
        first.speeds[slot][i] = std::max(first.speeds[slot][i], last_.speeds[slot][i]);
      }
    }
    loops_ = true;
    first.limits = limits;
    first.track_fraction = std::min(first.track_fraction, last_.track_fraction - loop_track_share_);
  }

  bool encode_window(std::size_t count) {
    const std::span<const Row> rows = std::span(rows_).subspan(1, count);
    const std::vector<std::size_t> lengths = choose_segments(
        *layout_, rows, encoder_.expected_steps(rows[count / 2]), job_->search.cut_spacing);
    std::size_t start = 0;
    for (std::size_t length : lengths) {
      // Halves a segment that fails: shorter ones have narrower residuals, and so finer steps.
      for (const std::size_t end = start + length; start < end;) {
        length = std::min({length, end - start, longest_});
        if (encode_segment(start, length)) {
          start += length;
          longest_ = std::min(longest_ + 1 + longest_ / 4, kWindowRows);
        } else if (length == 1) {
          return false;
        } else {
          longest_ = length = (length + 1) / 2;
        }
      }
    }
    return true;
  }

  /// The gaps that begin or end in a segment, whose rows start at `rows`.
  std::vector<Gap> gaps_of(const Row* rows, std::size_t length, bool is_first, bool is_last) {
    std::vector<Gap> gaps;
    const GapEnd first{rows, 0};
    const GapEnd last{&rows[length - 1], length - 1};
    const GapEnd closing{&last_, 0, is_first ? nullptr : &first_decoded_};
    for (std::size_t i = 0; i < length; ++i) {
      const GapEnd own{&rows[i], i};
      if (timeline_->holds || !rows[i].moment.leads_on) {
        gaps.push_back({own, own});
      } else if (i + 1 < length) {
        gaps.push_back({own, {&rows[i + 1], i + 1}});
      }
    }
    if (loops_ && is_first) gaps.push_back({closing, closing});
    if (timeline_->holds) return gaps;

    if (!is_first && rows[-1].moment.leads_on) gaps.push_back({{&rows[-1], 0, &previous_}, first});
    if (loops_ && is_first && !is_last && last_but_one_.moment.leads_on) {
      decode_locals(*layout_, last_but_one_.values, unrounded_[0]);
      gaps.push_back({{&last_but_one_, 0, unrounded_.data()}, closing, true});
    }
    if (!last.source->moment.leads_on) return gaps;
    if (is_last) {
      gaps.push_back({last, closing});
    } else {
      decode_locals(*layout_, rows[length].values, unrounded_[1]);
      gaps.push_back({last, {&rows[length], 0, &unrounded_[1]}, true});
    }
    return gaps;
  }

  bool encode_segment(std::size_t start, std::size_t length) {
    const std::span<const Row> rows = std::span(rows_).subspan(1 + start, length);
    const bool is_first = first_ + start == 0;
    const bool is_last = first_ + start + length == stored_count_;
    const std::optional<Segment> segment =
        encoder_.encode(rows, gaps_of(rows.data(), length, is_first, is_last));
    if (!segment) return false;
    writer_.add(*segment);
    if (is_first) first_decoded_ = encoder_.decoded(0);
    previous_ = encoder_.decoded(length - 1);
    result_.worst.raise(encoder_.worst());
    result_.track_error = std::max(result_.track_error, segment->track_error);
    return true;
  }

  const Job* job_;
  const Timeline* timeline_;
  const Layout* layout_;
  RowReader reader_;
  SegmentEncoder encoder_;
  ClipWriter writer_;

  std::size_t stored_count_ = 0;
  /// Failures are slow and come in runs, so after one the segments grow back by degrees.
  std::size_t longest_ = kWindowRows;
  /// Of the window in hand.
  std::size_t first_ = 0;
  std::vector<Row> rows_;
  /// As they are decoded: the clip's first row, and the last that is encoded so far.
  std::vector<Transformd> first_decoded_;
  std::vector<Transformd> previous_;
  std::array<std::vector<Transformd>, 2> unrounded_;

  bool loops_ = false;
  double loop_track_share_ = 0;
  Row last_but_one_;
  Row last_;
  EncodedRows result_;
};

}  // namespace

std::optional<EncodedRows> encode_rows(const Job& job, const Timeline& timeline,
                                       const Layout& layout,
                                       const std::function<void(std::size_t)>& on_rows) {
  return RowEncoder(job, timeline, layout).encode(on_rows);
}

}  // namespace tarsus::detail
