#include "bake/compress/feedback.hpp"

#include <algorithm>
#include <cmath>

namespace tarsus::detail {
namespace {

using Cost = std::array<Affine, kAffineSize>;

/// Radians. Keeps rotations where the linear model holds, however large the error allowed.
constexpr double kLargestStep = 0.1;

constexpr double kLargestGapWeight = 20;

/// Adds `weight` times the squares of the entries of one column of the error.
void weigh_column(std::size_t column, double weight, Cost& cost) {
  for (std::size_t i = column; i < kAffineSize; i += 4) cost[i].m[i] += weight;
}

/// pull_to_parent, applied to every column of the form at once.
Cost pull_rows(const Cost& cost, const Affine& local) {
  Cost pulled;
  for (std::size_t i = 0; i < kAffineSize; i += 4) {
    for (std::size_t k = 0; k < 3; ++k) {
      const double* by = &local.m[4 * k];
      pulled[i + k] =
          (cost[i] * by[0] + cost[i + 1] * by[1]) + (cost[i + 2] * by[2] + cost[i + 3] * by[3]);
    }
    pulled[i + 3] = cost[i + 3];
  }
  return pulled;
}

void add_to_parent(const Cost& cost, const Affine& local, Cost& parent) {
  const Cost half = pull_rows(cost, local);
  for (std::size_t i = 0; i < kAffineSize; ++i) parent[i].add(pull_to_parent(half[i], local), 1);
}

Affine times(const Cost& cost, const Affine& tangent) {
  Affine product;
  for (std::size_t i = 0; i < kAffineSize; ++i) {
    if (tangent.m[i] != 0) product.add(cost[i], tangent.m[i]);
  }
  return product;
}

}  // namespace

Affine pull_to_parent(const Affine& slope, const Affine& local) {
  const auto column = [&](std::size_t k) {
    const double* by = &local.m[4 * k];
    return (slope.column(0) * by[0] + slope.column(1) * by[1]) +
           (slope.column(2) * by[2] + slope.column(3) * by[3]);
  };
  return Affine::from_columns(column(0), column(1), column(2), slope.column(3));
}

void find_tangents(const Rig& rig, const Layout& layout, const Row& row, std::size_t slot,
                   Tangents& out) {
  const JointLayout& joint = layout.joints[slot];
  const Affine& parent = rig.parent_of(slot, row.source.model.data());
  const JointValues values = Row::values_of(layout, joint, row.values);
  const auto [translation, rotation, scale] = joint.decode(values);
  const Mat3d rotated = to_matrix(rotation);
  const std::array<Vec3d, 3> axes{parent.transform_vector(rotated.column(0)),
                                  parent.transform_vector(rotated.column(1)),
                                  parent.transform_vector(rotated.column(2))};
  const Quatd inverse = conjugate(rotation) * (2 / dot(rotation, rotation));

  for (std::size_t i = 0; i < joint.channel_count; ++i) {
    const std::size_t component = layout.channels[joint.first_channel + i].component;
    out[i] = {};
    if (component >= kScale) {
      const std::size_t axis = component - kScale;
      out[i].set_column(axis, axes[axis] * joint.scale_gain[axis]);
    } else if (component >= kTranslation) {
      out[i].set_column(3, parent.column(component - kTranslation));
    } else {
      const Quatd change =
          joint.frame.basis[component] - joint.frame.basis[3] * (2 * values[component]);
      const Vec3d spin = (inverse * change).xyz();
      out[i] = Affine::from_columns((axes[1] * spin.z - axes[2] * spin.y) * scale.x,
                                    (axes[2] * spin.x - axes[0] * spin.z) * scale.y,
                                    (axes[0] * spin.y - axes[1] * spin.x) * scale.z, {});
    }
  }
}

void carry_feedback(const Layout& layout, const Row& from, std::span<const Feedback> known,
                    const Row& to, std::span<Feedback> out) {
  std::ranges::copy(known, out.begin());
  for (std::size_t slot = 0; slot < layout.joints.size(); ++slot) {
    const JointLayout& joint = layout.joints[slot];
    if (joint.channel_count == 0) continue;
    const Affine& a = from.source.model[slot];
    const Affine& b = to.source.model[slot];
    // A gradient transforms by the inverse transpose of what transforms the errors, which is b *
    // inverse(a).
    const Vec3d across = cross(b.column(1), b.column(2));
    const double volume = dot(b.column(0), across);
    if (!std::isnormal(volume)) continue;
    const Affine dual = Affine::from_columns(across, cross(b.column(2), b.column(0)),
                                             cross(b.column(0), b.column(1)), {});
    const auto column = [&, factor = 1 / volume](std::size_t i) {
      return dual.transform_vector(a.row(i) * factor);
    };
    const Affine carry = Affine::from_columns(column(0), column(1), column(2), {});
    for (Feedback& channel : out.subspan(joint.first_channel, joint.channel_count)) {
      channel.gain = carry * channel.gain;
    }
  }
}

FeedbackSolver::FeedbackSolver(const Job& job, const Layout& layout)
    : rig_(job.rig), layout_(&layout) {
  for (const Channel& channel : std::span(layout.channels).first(layout.joint_channel_count)) {
    const RigJoint& joint = rig_->joints[channel.owner];
    double lever = kSmallestJudgedSize * joint.shell;
    if (channel.component < kTranslation) {
      lever = 4 * std::max(lever, 2 * job.budget.joints[channel.owner].room / kLargestStep);
    } else if (channel.component < kScale) {
      lever = kSmallestJudgedSize * joint.parent_size;
    } else {
      lever = kSmallestJudgedSize * joint.parent_size * joint.radii[channel.component - kScale];
    }
    least_levers_.push_back(lever);
  }
  std::vector<double> depths;
  for (const RigJoint& joint : rig_->joints) {
    // No feedback corrects what shows between rows, so it adds up down a long chain.
    const double depth = depths.emplace_back(joint.parent < 0 ? 0 : depths[joint.parent] + 1);
    usual_gap_weight_ = std::max(usual_gap_weight_, std::min(0.01 + depth * depth * 1e-5, 2.0));
  }
  gap_weight_ = usual_gap_weight_;
  for (std::size_t slot = 0; slot < rig_->size(); ++slot) {
    // At its ideal step every channel adds about 0.9 to the cost.
    const double channels = std::max(static_cast<double>(layout.joints[slot].channel_count), 0.3);
    const double error = job.budget.joints[slot].room;
    weights_.push_back(0.9 * channels / (job.search.aimed_error * error * error));
    const int parent = rig_->joints[slot].parent;
    is_steered_.push_back(layout.joints[slot].channel_count > 0 ||
                          (parent >= 0 && is_steered_[parent]));
  }
}

bool FeedbackSolver::weigh_gaps_more() {
  if (gap_weight_ >= kLargestGapWeight) return false;
  gap_weight_ *= 6;
  return true;
}

void FeedbackSolver::weigh_gaps_less() {
  gap_weight_ = std::max(gap_weight_ / 2, usual_gap_weight_);
}

void FeedbackSolver::eliminate(const Row& row, std::size_t slot, Cost& cost,
                               std::span<Feedback> out) const {
  const JointLayout& joint = layout_->joints[slot];
  Tangents tangents;
  find_tangents(*rig_, *layout_, row, slot, tangents);

  // The cost in the joint's own channels, and between them and the error that it inherits.
  std::array<std::array<double, kComponents>, kComponents> own;
  const std::span<Feedback> channels = out.subspan(joint.first_channel, joint.channel_count);
  for (std::size_t i = 0; i < channels.size(); ++i) {
    channels[i].gain = times(cost, tangents[i]);
    for (std::size_t k = 0; k <= i; ++k) own[i][k] = dot(channels[i].gain, tangents[k]);
    const double lever = least_levers_[joint.first_channel + i];
    own[i][i] += weights_[slot] * lever * lever / 3;
  }

  for (std::size_t i = channels.size(); i-- > 0;) {
    Feedback& channel = channels[i];
    const Affine mixed = channel.gain;
    const double inverse = 1 / own[i][i];
    channel.stiffness = own[i][i];
    for (double& entry : channel.gain.m) entry *= inverse;
    for (std::size_t k = 0; k < i; ++k) {
      channel.coupling[k] = own[i][k] * inverse;
      channels[k].gain.add(mixed, -channel.coupling[k]);
      for (std::size_t n = 0; n <= k; ++n) own[k][n] -= channel.coupling[k] * own[i][n];
    }
    for (std::size_t n = 0; n < kAffineSize; ++n) cost[n].add(channel.gain, -mixed.m[n]);
  }
}

void FeedbackSolver::solve(const Row& row, std::span<Feedback> out) {
  for (std::size_t slot = rig_->size(); slot-- > 0;) {
    if (!is_steered_[slot]) continue;
    Subtree subtree{static_cast<int>(slot)};
    if (!pending_.empty() && pending_.back().slot == subtree.slot) {
      subtree = pending_.back();
      pending_.pop_back();
    }
    const RigJoint& joint = rig_->joints[slot];
    const double weight = weights_[slot];
    // A rotation moves two axes, and the farthest point of the ball by as much as either.
    for (std::size_t i = 0; i < 3; ++i) {
      weigh_column(i, weight * joint.radii[i] * joint.radii[i] / 2, subtree.cost);
    }
    weigh_column(3, weight, subtree.cost);
    subtree.weight += weight;
    subtree.inertia += weight * joint.shell * joint.shell;
    if (layout_->joints[slot].channel_count > 0) eliminate(row, slot, subtree.cost, out);

    if (joint.parent < 0 || !is_steered_[joint.parent]) continue;
    if (pending_.empty() || pending_.back().slot != joint.parent)
      pending_.push_back({joint.parent});
    hand_up(row, subtree, pending_.back());
  }
}

void FeedbackSolver::hand_up(const Row& row, const Subtree& child, Subtree& parent) const {
  add_to_parent(child.cost, row.locals[child.slot], parent.cost);

  // What a child cancels at two rows shows between them, the more the faster it moves.
  const auto [angular, linear] = row.speeds[child.slot];
  const double size = rig_->joints[child.slot].parent_size;
  const double exposure =
      gap_weight_ * (angular * child.inertia + linear * child.weight) / (size * size);
  for (std::size_t i = 0; i < 3; ++i) weigh_column(i, exposure, parent.cost);

  const Vec3d bone =
      row.source.model[child.slot].column(3) - row.source.model[parent.slot].column(3);
  parent.inertia += child.inertia + dot(child.moment * 2 + bone * child.weight, bone);
  parent.moment += child.moment + bone * child.weight;
  parent.weight += child.weight;
}

}  // namespace tarsus::detail
