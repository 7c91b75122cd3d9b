#include "bake/compress/segment_encoder.hpp"

#include <algorithm>
#include <cmath>

#include "anim/access.hpp"
#include "anim/skeleton_data.hpp"
#include "bake/compress/tracks.hpp"

namespace tarsus::detail {
namespace {

/// Whether no joint differs by more than about `tolerance`, in radians or as a share of its size.
bool are_alike(const Row& a, const Row& b, double tolerance) {
  const auto is_near = [&](Vec3d p, Vec3d q) {
    return dot(p - q, p - q) <= tolerance * tolerance * dot(p, p);
  };
  for (std::size_t slot = 0; slot < a.locals.size(); ++slot) {
    const Affine& p = a.locals[slot];
    const Affine& q = b.locals[slot];
    for (std::size_t axis = 0; axis < 3; ++axis) {
      if (!is_near(p.column(axis), q.column(axis))) return false;
    }
  }
  return true;
}

}  // namespace

SegmentEncoder::SegmentEncoder(const Job& job, const Layout& layout)
    : job_(&job),
      layout_(&layout),
      feedback_solver_(job, layout),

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
  while (solvers_.size() < rows.size()) solvers_.emplace_back(*job_, *layout_);
  std::size_t solved = 0;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    solvers_[row].reset(rows[row], row, grids_);
    const std::span<Feedback> feedback = solvers_[row].feedback();
    if (with_feedback && row > 0 &&
        are_alike(rows[solved], rows[row], job_->search.alike_tolerance)) {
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

void SegmentEncoder::plan() {
  const std::span<RowSolver> solvers = std::span(solvers_).first(rows_.size());
  for (std::size_t slot = 0; slot < layout_->joints.size(); ++slot) {
    const JointLayout& joint = layout_->joints[slot];
    for (RowSolver& solver : solvers) solver.inherit(slot);
    for (std::size_t i = joint.first_channel; i < joint.first_channel + joint.channel_count; ++i) {
      for (RowSolver& solver : solvers) solver.aim(i);
      fit_channel(i);
      for (RowSolver& solver : solvers) solver.round(i);
    }
    for (RowSolver& solver : solvers) {
      if (!solver.settle(slot)) solver.unsettle(slot);
    }
  }
}

/// Raises the channel's weights until its curve comes clearly closer to its aim in `row`.
bool SegmentEncoder::refine(std::size_t channel, std::size_t row) {
  const Rounding before = solvers_[row].rounding(channel);
  const CurveCode curve = curves_[channel];
  const Grid grid = grids_[channel];
  const PerRow<double> weights = channel_weights_[channel];
  // Every change makes the whole subtree be solved again, so under a large one a few big changes
  // save much time for a small share of the bits.
  const std::size_t slot = layout_->channels[channel].owner;
  const bool is_trunk = Access::data(job_->rig->skeleton).subtree_end[slot] - slot > 128;
  for (int round = 0; round < 24; ++round) {
    for (double& weight : channel_weights_[channel]) weight *= is_trunk ? 4 : 1.2;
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

bool SegmentEncoder::solve() {
  std::size_t refinements_left = 100 + 20 * curves_.size();
  std::size_t solved_in_a_row = 0;
  for (std::size_t row = 0; solved_in_a_row < rows_.size(); row = (row + 1) % rows_.size()) {
    while (const std::optional<std::size_t> slot = solvers_[row].solve()) {
      const auto refines = [&](std::size_t channel) { return refine(channel, row); };
      if (refinements_left-- == 0 || !std::ranges::any_of(solvers_[row].suspects(*slot), refines)) {
        return false;
      }
      solved_in_a_row = 0;
    }
    ++solved_in_a_row;
  }
  return true;
}

std::optional<Segment> SegmentEncoder::attempt(std::span<const Row> rows, bool with_feedback) {
  start(rows, with_feedback);
  plan();
  if (!solve()) return std::nullopt;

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

std::optional<Segment> SegmentEncoder::encode(std::span<const Row> rows) {
  if (std::optional<Segment> segment = attempt(rows, true)) return segment;
  // Feedback lowers the sum of the errors, which can still push one point out.
  return attempt(rows, false);
}

}  // namespace tarsus::detail
