#include "bake/compress/row_solver.hpp"

#include <algorithm>
#include <cmath>

#include "tarsus/anim/format.hpp"

// Quantisation with error feedback down the hierarchy, and a bounded backtracking search where the
// nearest values break the bound.

namespace tarsus::detail {
namespace {

/// A search covers at most this many slots, so that its cost does not grow with the rig.
constexpr std::size_t kLongestSearch = 32;
/// What the flips on the way to one joint may cost together. A flip costs 0 to about 6.
constexpr double kFlipAllowance = 6;

/// Near the point of a joint's ball that is farthest off, by the power method.
Vec3d worst_point(const Affine& error, Vec3d radii) {
  const auto transposed = [&](Vec3d v) {
    return (error.row(0) * v.x + error.row(1) * v.y + error.row(2) * v.z) * radii;
  };
  const auto unit = [](Vec3d v) { return v / (length(v) + 1e-200); };
  Vec3d point = std::ranges::max({error.row(0) * radii, error.row(1) * radii, error.row(2) * radii},
                                 {}, [](Vec3d v) { return dot(v, v); });
  if (dot(point, transposed(error.column(3))) < 0) point = -point;
  for (int step = 0; step < 4; ++step) {
    point = transposed(error.transform_vector(unit(point) * radii) + error.column(3));
  }
  return unit(point) * radii;
}

}  // namespace

RowSolver::RowSolver(const Job& job, const Layout& layout)
    : rig_(job.rig),
      settings_(&job.search),
      layout_(&layout),
      subtree_ends_(slot_order(rig_->skeleton).subtree_end),
      feedback_(layout.joint_channel_count),
      roundings_(layout.joint_channel_count),
      decoded_(rig_->size()),
      stale_(rig_->size()) {}

void RowSolver::reset(const Row& row, std::size_t index, std::span<const Grid> grids) {
  row_ = &row;
  index_ = index;
  grids_ = grids;
  std::ranges::fill(stale_, 0);
  next_ = stale_.size();
  limits_ = row.limits;
}

void RowSolver::inherit(std::size_t slot) {
  if (layout_->joints[slot].channel_count == 0) return;
  inherited_ =
      rig_->parent_of(slot, decoded_.data()) * row_->locals[slot] - row_->source.model[slot];
}

void RowSolver::aim(std::size_t channel) {
  const Feedback& feedback = feedback_[channel];
  const std::size_t first = layout_->joints[layout_->channels[channel].owner].first_channel;
  double shift = dot(feedback.gain, inherited_);
  for (std::size_t i = first; i < channel; ++i) {
    shift += feedback.coupling[i - first] * (roundings_[i].value - row_->values[i]);
  }
  roundings_[channel].aim = row_->values[channel] - shift;
}

void RowSolver::round(std::size_t channel) {
  Rounding& rounding = roundings_[channel];
  rounding.residual = grids_[channel].nearest(index_, rounding.aim);
  rounding.value = grids_[channel].value(index_, rounding.residual);
}

bool RowSolver::settle(std::size_t slot) {
  const JointLayout& joint = layout_->joints[slot];
  JointValues values{};
  for (std::size_t i = joint.first_channel; i < joint.first_channel + joint.channel_count; ++i) {
    values[layout_->channels[i].component] = roundings_[i].value;
  }
  decoded_[slot] =
      rig_->parent_of(slot, decoded_.data()) *
      (joint.channel_count > 0 ? Affine::from(joint.decode(values)) : row_->locals[slot]);
  return squared_error(slot) <= limits_[slot] * limits_[slot];
}

double RowSolver::squared_error(std::size_t slot) const {
  return rig_->joints[slot].squared_error(decoded_[slot] - row_->source.model[slot]);
}

void RowSolver::read_values(std::span<double> values) const {
  std::ranges::transform(roundings_, values.begin(), &Rounding::value);
}

/// For each joint from the root down to `slot`, the error that it has if no channel is rounded.
std::vector<std::pair<std::size_t, double>> RowSolver::floors_above(std::size_t slot) const {
  std::vector<std::pair<std::size_t, double>> chain;
  for (int at = static_cast<int>(slot); at >= 0; at = rig_->joints[at].parent) {
    chain.emplace_back(at, 0);
  }
  std::ranges::reverse(chain);
  Affine model = kIdentityAffine;
  for (auto& [at, floor] : chain) {
    model = model * row_->locals[at];
    floor = std::sqrt(rig_->joints[at].squared_error(model - row_->source.model[at]));
  }
  return chain;
}

double RowSolver::fill(std::size_t slot) const {
  double fullest = 0;
  for (const auto& [at, floor] : floors_above(slot)) {
    fullest = std::max(fullest, (std::sqrt(squared_error(at)) - floor) / (limits_[at] - floor));
  }
  return fullest;
}

void RowSolver::tighten(std::size_t slot, double factor) {
  for (const auto& [at, floor] : floors_above(slot)) {
    limits_[at] = std::min(limits_[at], floor + (limits_[at] - floor) * factor);
    if (squared_error(at) > limits_[at] * limits_[at]) unsettle(at);
  }
}

void RowSolver::unsettle(std::size_t slot) {
  stale_[slot] = 1;
  next_ = std::min(next_, slot);
}

void RowSolver::finish(std::size_t slot) {
  stale_[slot] = 0;
  if (!settle(slot)) unsettle(slot);
}

void RowSolver::mark_children_stale(std::size_t slot) {
  for (std::size_t child = slot + 1; child < subtree_ends_[slot]; child = subtree_ends_[child]) {
    stale_[child] = 1;
  }
}

/// Rounds the joint with the first flips, from the attempt's on, that are affordable and leave it
/// within the limit.
bool RowSolver::try_flips(std::size_t slot, double allowance, Attempt& attempt, int& steps_left) {
  const JointLayout& joint = layout_->joints[slot];
  if (attempt.flips >> joint.channel_count != 0) return false;
  inherit(slot);
  while (attempt.flips >> joint.channel_count == 0 && steps_left-- > 0) {
    attempt.allowance = allowance;
    std::uint32_t bit = 1U << joint.channel_count;
    for (std::size_t i = joint.first_channel; bit > 1 && attempt.allowance >= 0; ++i) {
      bit /= 2;
      aim(i);
      round(i);
      if ((attempt.flips & bit) == 0) continue;
      const Grid& grid = grids_[i];
      Rounding& rounding = roundings_[i];
      const double miss = rounding.aim - rounding.value;
      rounding.residual += miss < 0 ? -1 : 1;
      rounding.value = grid.value(index_, rounding.residual);
      const bool exists = rounding.residual >= grid.lowest && rounding.residual <= grid.highest;
      const double cost = feedback_[i].stiffness * grid.step * (grid.step - 2 * std::abs(miss));
      attempt.allowance = exists ? attempt.allowance - cost : -1;
    }
    if (attempt.allowance >= 0 && settle(slot)) return true;
    // If a flip was refused, so is every attempt that starts in the same way.
    attempt.flips = (attempt.flips | (bit - 1)) + 1;
  }
  return false;
}

/// Backtracks over the slots from `top` to `last`, which all descend from `top`. Siblings do not
/// affect each other, so a joint that fails hands back to its parent.
bool RowSolver::search(std::size_t top, std::size_t last) {
  std::array<Attempt, kLongestSearch + 1> attempts;
  std::size_t slot = top;
  for (int steps_left = settings_->search_steps; steps_left > 0;) {
    const std::size_t parent = slot == top ? top : rig_->joints[slot].parent;
    if (try_flips(slot, slot == top ? kFlipAllowance : attempts[parent - top].allowance,
                  attempts[slot - top], steps_left)) {
      if (slot == last) return true;
      attempts[++slot - top] = {};
    } else {
      if (slot == top) return false;
      slot = parent;
      ++attempts[slot - top].flips;
    }
  }
  return false;
}

/// Searches from ever higher ancestors. Changes nothing unless it succeeds.
bool RowSolver::rescue(std::size_t slot) {
  const JointLayout& joint = layout_->joints[slot];
  const std::size_t first_slot = slot - std::min(slot, kLongestSearch - 1);
  const std::size_t first_channel = layout_->joints[first_slot].first_channel;
  const std::vector<Affine> decoded(decoded_.begin() + first_slot, decoded_.begin() + slot + 1);
  const std::vector<Rounding> roundings(
      roundings_.begin() + first_channel,
      roundings_.begin() + joint.first_channel + joint.channel_count);

  int levels = settings_->search_levels;
  for (int top = static_cast<int>(slot); top >= static_cast<int>(first_slot) && levels > 0;
       top = rig_->joints[top].parent) {
    if (layout_->joints[top].channel_count == 0) continue;
    --levels;
    if (search(top, slot)) {
      for (std::size_t moved = top; moved < slot; ++moved) mark_children_stale(moved);
      std::fill(stale_.begin() + top, stale_.begin() + slot + 1, 0);
      return true;
    }
  }
  std::ranges::copy(decoded, decoded_.begin() + first_slot);
  std::ranges::copy(roundings, roundings_.begin() + first_channel);
  return false;
}

std::optional<std::size_t> RowSolver::solve(std::size_t end) {
  for (; next_ < end; ++next_) {
    if (stale_[next_] == 0) continue;
    ++version_;
    const JointLayout& joint = layout_->joints[next_];
    inherit(next_);
    for (std::size_t i = joint.first_channel; i < joint.first_channel + joint.channel_count; ++i) {
      aim(i);
      round(i);
    }
    if (!settle(next_) && !rescue(next_)) return next_;
    stale_[next_] = 0;
    mark_children_stale(next_);
  }
  return std::nullopt;
}

std::vector<std::size_t> RowSolver::suspects(std::size_t slot, std::size_t levels) const {
  // How the worst point's error changes with the joint's matrix.
  const RigJoint& failed = rig_->joints[slot];
  const Affine error = decoded_[slot] - row_->source.model[slot];
  const Vec3d point = worst_point(error, failed.radii);
  const Vec3d offset = error.transform_vector(point) + error.column(3);
  Affine slope = Affine::from_columns(offset * point.x, offset * point.y, offset * point.z, offset);

  // Follows that up the hierarchy, through the feedback, to each channel's rounding.
  std::vector<std::pair<double, std::size_t>> blames;
  for (int at = static_cast<int>(slot); at >= 0 && levels-- > 0; at = rig_->joints[at].parent) {
    const JointLayout& joint = layout_->joints[at];
    Tangents tangents;
    find_tangents(*rig_, *layout_, *row_, at, tangents);
    JointValues effects{};
    for (std::size_t i = 0; i < joint.channel_count; ++i) effects[i] = dot(slope, tangents[i]);
    for (std::size_t i = joint.channel_count; i-- > 0;) {
      const std::size_t channel = joint.first_channel + i;
      const Feedback& feedback = feedback_[channel];
      for (std::size_t k = 0; k < i; ++k) effects[k] -= feedback.coupling[k] * effects[i];
      slope.add(feedback.gain, -effects[i]);
      const double blame = effects[i] * (roundings_[channel].value - roundings_[channel].aim);
      if (blame > 0) blames.emplace_back(blame, channel);
    }
    slope = pull_to_parent(slope, row_->locals[at]);
  }

  // Blames are in metres times the point's distance. The last few, which together are well short of
  // the excess, are not worth refining.
  const double excess = (std::sqrt(squared_error(slot)) - limits_[slot]) * length(offset);
  std::ranges::sort(blames);
  std::vector<std::size_t> channels;
  double sum = 0;
  for (const auto& [blame, channel] : blames) {
    sum += blame;
    if (sum >= excess / 2) channels.push_back(channel);
  }
  std::ranges::reverse(channels);
  return channels;
}

}  // namespace tarsus::detail
