#include "bake/compress/segment_encoder.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>

#include "bake/compress/curve_fit.hpp"
#include "bake/compress/rows.hpp"
#include "tarsus/anim/format.hpp"

namespace tarsus::detail {
namespace {

/// Blame is looked for this many levels up, and only if that is in vain up to the root.
constexpr std::size_t kNearLevels = 16;
/// The fractions of a gap's room that stay free: for the rounding of doubles, and for that of a row
/// that is yet to come.
constexpr double kReserve = 0.001;
constexpr double kProvisionalReserve = 0.003;
constexpr int kProofRounds = 100;

/// Whether no joint differs by more than about `tolerance`, in radians or as a fraction of its
/// size, nor any chain by a few times that.
bool are_alike(const Rig& rig, const Row& a, const Row& b, double tolerance) {
  std::vector<double> sums(rig.size());
  for (std::size_t slot = 0; slot < rig.size(); ++slot) {
    if (std::max(a.speeds[slot][0], b.speeds[slot][0]) > 4 * tolerance * tolerance) return false;
    const Affine change = a.locals[slot] - b.locals[slot];
    const std::array<double, 4> changes = column_dots(change, change);
    const std::array<double, 4> sizes = column_dots(a.locals[slot], a.locals[slot]);
    double squared = 0;
    for (std::size_t i = 0; i < 3; ++i)
      squared = std::max(squared, changes[i] / (sizes[i] + 1e-100));
    const int parent = rig.joints[slot].parent;
    sums[slot] = std::sqrt(squared) + (parent < 0 ? 0 : sums[parent]);
    if (squared > tolerance * tolerance || sums[slot] > 3 * tolerance) return false;
  }
  return true;
}

// Float tracks use the joints' channels, but each stands alone and has a bound of its own.

/// The cheapest curve that the fitter finds with no value more than `limit` off.
std::optional<CurveCode> fit_within(std::span<const double> values, int unit, double limit) {
  for (int doublings = 0; doublings < 12; ++doublings) {
    const std::vector<double> weights(values.size(), (1 << doublings) / (limit * limit));
    const CurveCode code = fit_curve(values, weights, unit, true);
    const Grid grid(code, unit, values.size());
    bool fits = true;
    for (std::size_t row = 0; row < values.size() && fits; ++row) {
      fits = std::abs(grid.value(row, grid.nearest(row, values[row])) - values[row]) <= limit;
    }
    if (fits) return code;
  }
  return std::nullopt;
}

/// Fills in the tracks' curves and residuals. False if the rows do not fit in one segment.
bool encode_tracks(const Job& job, const Layout& layout, std::span<const Row> rows,
                   Segment& segment) {
  const std::size_t channels = layout.channels.size();
  const double fraction = std::ranges::min(rows, {}, &Row::track_fraction).track_fraction;
  std::vector<double> values(rows.size());
  for (std::size_t channel = layout.joint_channel_count; channel < channels; ++channel) {
    const Channel& track = layout.channels[channel];
    for (std::size_t row = 0; row < rows.size(); ++row) values[row] = rows[row].values[channel];
    const double limit = job.budget.tracks[track.owner].room * fraction;
    const std::optional<CurveCode> code = fit_within(values, track.unit, limit);
    if (!code) return false;
    segment.curves[channel] = *code;
    const Grid grid(*code, track.unit, rows.size());
    const Allowance& allowance = job.budget.tracks[track.owner];
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const int residual = grid.nearest(row, values[row]);
      segment.residuals[row * channels + channel] = static_cast<std::int16_t>(residual);
      // Between rows the error runs straight, but for what the source's chord takes.
      const double off = std::abs(grid.value(row, residual) - values[row]);
      segment.track_error = std::max(
          segment.track_error, off + allowance.bound - allowance.room * rows[row].track_fraction);
    }
  }
  return true;
}

}  // namespace

SegmentEncoder::SegmentEncoder(const Job& job, const Layout& layout)
    : job_(&job),
      layout_(&layout),
      feedback_solver_(job, layout),
      bound_(job),
      decoded_(kWindowRows),
      curves_(layout.joint_channel_count),
      grids_(layout.joint_channel_count),
      channel_weights_(layout.joint_channel_count) {}

std::vector<double> SegmentEncoder::expected_steps(const Row& row) {
  std::vector<Feedback> feedback(layout_->joint_channel_count);
  feedback_solver_.solve(row, feedback);
  std::vector<double> steps;
  steps.reserve(layout_->channels.size());
  for (std::size_t i = 0; i < layout_->channels.size(); ++i) {
    steps.push_back(i < feedback.size() ? ideal_step(feedback[i].stiffness)
                                        : 2 * layout_->channels[i].resolution);
  }
  return steps;
}

void SegmentEncoder::start(std::span<const Row> rows, bool with_feedback) {
  rows_ = rows;
  refinements_left_ = 30 + 5 * curves_.size();
  while (solvers_.size() < rows.size()) solvers_.emplace_back(*job_, *layout_);
  std::size_t solved = 0;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    solvers_[row].reset(rows[row], row, grids_);
    const std::span<Feedback> feedback = solvers_[row].feedback();
    if (with_feedback && row > 0 &&
        are_alike(*job_->rig, rows[solved], rows[row], job_->search.alike_tolerance)) {
      carry_feedback(*layout_, rows[solved], solvers_[solved].feedback(), rows[row], feedback);
    } else if (with_feedback) {
      feedback_solver_.solve(rows[row], feedback);
      solved = row;
    }
    for (std::size_t i = 0; i < feedback.size(); ++i) {
      const double resolution = layout_->channels[i].resolution;
      if (!with_feedback) feedback[i] = {{}, {}, 16 / (resolution * resolution)};
      channel_weights_[i][row] = feedback[i].stiffness;
    }
  }
}

void SegmentEncoder::fit_channel(std::size_t channel) {
  PerRow<double> aims;
  for (std::size_t row = 0; row < rows_.size(); ++row)
    aims[row] = solvers_[row].rounding(channel).aim;
  const int unit = layout_->channels[channel].unit;
  curves_[channel] = fit_curve(std::span(aims).first(rows_.size()),
                               std::span(channel_weights_[channel]).first(rows_.size()), unit,
                               job_->search.polishes_all);
  grids_[channel] = Grid(curves_[channel], unit, rows_.size());
}

void SegmentEncoder::plan(std::size_t slot) {
  const std::span<RowSolver> solvers = std::span(solvers_).first(rows_.size());
  const JointLayout& joint = layout_->joints[slot];
  for (RowSolver& solver : solvers) solver.inherit(slot);
  for (std::size_t i = joint.first_channel; i < joint.first_channel + joint.channel_count; ++i) {
    for (RowSolver& solver : solvers) solver.aim(i);
    fit_channel(i);
    for (RowSolver& solver : solvers) solver.round(i);
  }
  for (RowSolver& solver : solvers) solver.finish(slot);
}

/// Raises the channel's weights until its curve comes clearly closer to its aim in `row`.
bool SegmentEncoder::refine(std::size_t channel, std::size_t row) {
  const Rounding before = solvers_[row].rounding(channel);
  const CurveCode curve = curves_[channel];
  const Grid grid = grids_[channel];
  const PerRow<double> weights = channel_weights_[channel];
  // Every change makes the whole subtree be solved again, so under a large one a few big changes
  // save much time for a small fraction of the bits.
  const std::size_t slot = layout_->channels[channel].owner;
  const bool is_trunk = slot_order(job_->rig->skeleton).subtree_end[slot] - slot > 128;
  for (int round = 0; round < 24; ++round) {
    for (double& weight : channel_weights_[channel]) weight *= is_trunk ? 4 : 1.3;
    channel_weights_[channel][row] *= 2;
    fit_channel(channel);
    const double value = grids_[channel].value(row, grids_[channel].nearest(row, before.aim));
    if (std::abs(value - before.aim) < 0.8 * std::abs(before.value - before.aim)) {
      for (std::size_t i = 0; i < rows_.size(); ++i) solvers_[i].unsettle(slot);
      return true;
    }
  }
  curves_[channel] = curve;
  grids_[channel] = grid;
  channel_weights_[channel] = weights;
  return false;
}

bool SegmentEncoder::refine_for(std::size_t slot, std::size_t row) {
  if (refinements_left_ == 0) return false;
  --refinements_left_;
  const auto refines = [&](std::size_t channel) { return refine(channel, row); };
  return std::ranges::any_of(solvers_[row].suspects(slot, kNearLevels), refines) ||
         std::ranges::any_of(solvers_[row].suspects(slot, kMaxJoints), refines);
}

/// Brings the joints before `end` within their limits in every row.
bool SegmentEncoder::solve(std::size_t end) {
  std::size_t solved_in_a_row = 0;
  for (std::size_t row = 0; solved_in_a_row < rows_.size(); row = (row + 1) % rows_.size()) {
    while (const std::optional<std::size_t> slot = solvers_[row].solve(end)) {
      if (!refine_for(*slot, row)) return false;
      solved_in_a_row = 0;
    }
    ++solved_in_a_row;
  }
  return true;
}

/// Returns which they are.
std::vector<bool> SegmentEncoder::decode_changed_rows(bool all) {
  std::vector<bool> changed(rows_.size());
  std::vector<double> values(curves_.size());
  for (std::size_t row = 0; row < rows_.size(); ++row) {
    changed[row] = all || decoded_[row].version != solvers_[row].version();
    if (!changed[row]) continue;
    decoded_[row].version = solvers_[row].version();
    solvers_[row].read_values(values);
    decode_locals(*layout_, values, decoded_[row].locals);
  }
  return changed;
}

RowGap SegmentEncoder::describe(const Gap& gap) const {
  const auto decoded_at = [&](const GapEnd& end) -> std::span<const Transformd> {
    return end.decoded != nullptr ? *end.decoded : decoded_[end.row].locals;
  };
  return {gap.from.source->source.locals,
          gap.to.source->source.locals,
          decoded_at(gap.from),
          decoded_at(gap.to),
          1.0 - gap.from.source->moment.joint_fraction,
          gap.is_provisional ? kProvisionalReserve : kReserve};
}

/// Lowers the limits above the joints that failed, in the gap's own rows, until one has to change.
bool SegmentEncoder::tighten(const Gap& gap, double factor) {
  const std::size_t slot = bound_.failures().front();
  double fullest = 0;
  for (const GapEnd& end : {gap.from, gap.to}) {
    if (end.decoded == nullptr) fullest = std::max(fullest, solvers_[end.row].fill(slot));
  }
  for (const GapEnd& end : {gap.from, gap.to}) {
    if (end.decoded == nullptr) solvers_[end.row].tighten(slot, std::min(fullest, 1.0) * factor);
  }
  return fullest > 0;
}

SegmentEncoder::Proof SegmentEncoder::prove(std::span<const Gap> gaps) {
  std::vector<std::optional<GapError>> errors(gaps.size());
  std::vector<int> failures(gaps.size());
  // On a long chain, mending one gap breaks others, for many rounds.
  const std::size_t odd_gaps = feedback_solver_.is_deep() ? 0 : 2 + gaps.size() / 8;
  for (int round = 0; round < kProofRounds; ++round) {
    const std::vector<bool> changed = decode_changed_rows(round == 0);
    const auto has_changed = [&](const GapEnd& end) {
      return end.decoded == nullptr && changed[end.row];
    };
    worst_ = {};
    std::size_t failed = 0;
    for (std::size_t i = 0; i < gaps.size(); ++i) {
      const Gap& gap = gaps[i];
      if (!errors[i] || has_changed(gap.from) || has_changed(gap.to)) {
        errors[i] = bound_.holds(describe(gap)) ? std::optional(bound_.error()) : std::nullopt;
      }
      if (!errors[i]) {
        // Tightening mends the odd gap. Where many fail, the curves were too coarse to begin with.
        if (++failed > odd_gaps && round == 0 && feedback_solver_.weigh_gaps_more()) {
          return Proof::kPlanAgain;
        }
        if (!tighten(gap, std::max(0.98 - 0.03 * failures[i]++, 0.5))) return Proof::kFails;
      } else if (!gap.is_provisional) {
        const double start = gap.from.source->moment.time;
        worst_.raise({errors[i]->metres, errors[i]->slot,
                      start + (gap.to.source->moment.time - start) * errors[i]->fraction});
      }
    }
    if (failed == 0) return Proof::kHolds;
    if (!solve(layout_->joints.size())) break;
  }
  return Proof::kFails;
}

std::optional<Segment> SegmentEncoder::attempt(std::span<const Row> rows, std::span<const Gap> gaps,
                                               bool with_feedback) {
  for (Proof proof = Proof::kPlanAgain; proof != Proof::kHolds; proof = prove(gaps)) {
    if (proof == Proof::kFails) return std::nullopt;
    start(rows, with_feedback);
    for (std::size_t slot = 0; slot < layout_->joints.size(); ++slot) {
      plan(slot);
      if (!solve(slot + 1)) return std::nullopt;
    }
  }

  const std::size_t channels = layout_->channels.size();
  Segment segment{rows.size(), curves_, std::vector<std::int16_t>(rows.size() * channels)};
  segment.curves.resize(channels);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (std::size_t i = 0; i < curves_.size(); ++i) {
      segment.residuals[row * channels + i] =
          static_cast<std::int16_t>(solvers_[row].rounding(i).residual);
    }
  }
  if (!encode_tracks(*job_, *layout_, rows, segment)) return std::nullopt;
  return segment;
}

std::optional<Segment> SegmentEncoder::encode(std::span<const Row> rows,
                                              std::span<const Gap> gaps) {
  feedback_solver_.weigh_gaps_less();
  if (std::optional<Segment> segment = attempt(rows, gaps, true)) return segment;
  // Feedback lowers the sum of the errors, which can still push one point out.
  return attempt(rows, gaps, false);
}

}  // namespace tarsus::detail
