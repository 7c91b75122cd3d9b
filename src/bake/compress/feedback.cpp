#include "bake/compress/feedback.hpp"

#include <algorithm>
#include <cmath>

namespace tarsus::detail {
namespace {

using Cost = std::array<Affine, kAffineSize>;

/// Keeps rotations where the linear model holds, however large the error allowed.
constexpr double kLargestStep = 0.05;
/// A rotation's length is free at frames, but sets its pace between them.
constexpr double kLargestWStep = 0.01;

void add_own_points(const RigJoint& joint, double weight, Cost& cost) {
  for (std::size_t point = 0; point < 3; ++point) {
    const double reach = joint.points[point];
    for (std::size_t i = 0; i < 3; ++i) {
      const std::size_t axis = 3 * point + i;
      const std::size_t origin = 9 + i;
      cost[axis].m[axis] += weight * reach * reach;
      cost[axis].m[origin] += weight * reach;
      cost[origin].m[axis] += weight * reach;
      cost[origin].m[origin] += weight;
    }
  }
}

/// pull_to_parent, applied to every column of the form at once.
Cost pull_rows(const Cost& cost, const Affine& local) {
  Cost pulled;
  for (std::size_t k = 0; k < 3; ++k) {
    for (std::size_t i = 0; i < 3; ++i) {
      for (std::size_t n = 0; n < kAffineSize; ++n) {
        pulled[3 * k + i].m[n] = cost[i].m[n] * local.m[k] + cost[3 + i].m[n] * local.m[3 + k] +
                                 cost[6 + i].m[n] * local.m[6 + k] +
                                 cost[9 + i].m[n] * local.m[9 + k];
      }
    }
  }
  std::copy(cost.begin() + 9, cost.end(), pulled.begin() + 9);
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
    return slope.column(0) * local.m[k] + slope.column(1) * local.m[3 + k] +
           slope.column(2) * local.m[6 + k] + slope.column(3) * local.m[9 + k];
  };
  return Affine::from_columns(column(0), column(1), column(2), slope.column(3));
}

void find_tangents(const Rig& rig, const Layout& layout, const Row& row, std::size_t slot,
                   Tangents& out) {
  const JointLayout& joint = layout.joints[slot];
  const Affine& parent = rig.parent_of(slot, row.source.model.data());
  const auto [translation, rotation, scale] = joint.decode(row.values_of(layout, joint));
  const Mat3d turned = to_matrix(rotation);
  const std::array<Vec3d, 3> axes{parent.turn(turned.column(0)), parent.turn(turned.column(1)),
                                  parent.turn(turned.column(2))};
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
      const Vec3d spin = (inverse * joint.frame.basis[component]).xyz();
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
    // A slope turns with the inverse transpose of what turns the errors, which is b * inverse(a).
    const Vec3d across = cross(b.column(1), b.column(2));
    const double volume = dot(b.column(0), across);
    if (!std::isnormal(volume)) continue;
    const Affine dual = Affine::from_columns(across, cross(b.column(2), b.column(0)),
                                             cross(b.column(0), b.column(1)), {});
    const auto column = [&, factor = 1 / volume](std::size_t i) {
      return dual.turn(Vec3d{a.m[i], a.m[3 + i], a.m[6 + i]} * factor);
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
      lever = std::max(lever, job.error / (channel.component == 3 ? kLargestWStep : kLargestStep));
    } else if (channel.component < kScale) {
      lever = kSmallestJudgedSize * joint.parent_size;
    } else {
      lever = kSmallestJudgedSize * joint.parent_size * joint.points[channel.component - kScale];
    }
    least_levers_.push_back(lever);
  }
  for (std::size_t slot = 0; slot < rig_->size(); ++slot) {
    // At its ideal step every channel adds about 0.9 to the cost, which a joint's three points
    // share.
    const double channels = std::max(static_cast<double>(layout.joints[slot].channel_count), 0.3);
    const double error = job.error / rig_->joints[slot].strictness;
    weights_.push_back(0.3 * channels / (job.search.aimed_error * error * error));
    const int parent = rig_->joints[slot].parent;
    is_steered_.push_back(layout.joints[slot].channel_count > 0 ||
                          (parent >= 0 && is_steered_[parent]));
  }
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
    own[i][i] += weights_[slot] * lever * lever;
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
    Cost cost{};
    if (!pending_.empty() && pending_.back().first == static_cast<int>(slot)) {
      cost = pending_.back().second;
      pending_.pop_back();
    }
    add_own_points(rig_->joints[slot], weights_[slot], cost);
    if (layout_->joints[slot].channel_count > 0) eliminate(row, slot, cost, out);

    const int parent = rig_->joints[slot].parent;
    if (parent < 0 || !is_steered_[parent]) continue;
    if (pending_.empty() || pending_.back().first != parent) pending_.emplace_back(parent, Cost{});
    add_to_parent(cost, row.locals[slot], pending_.back().second);
  }
}

}  // namespace tarsus::detail
