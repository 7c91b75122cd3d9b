#include "bake/compress/layout.hpp"

#include <algorithm>
#include <cmath>

#include "anim/codec.hpp"

namespace tarsus::detail {
namespace {

/// The smallest unit whose 8-bit lines reach `extent`, and whose residuals can still take up
/// an error of the size `inherited`.
int unit_for(double extent, double inherited, int largest) {
  const double wanted = std::max(extent / 126, inherited / 96) / kBasisOne;
  int unit = 0;
  while (unit < largest && line_factor(unit) < wanted) ++unit;
  return unit;
}

double rounded_to_float(double value) {
  constexpr double kLargest = std::numeric_limits<float>::max();
  return static_cast<float>(std::clamp(value, -kLargest, kLargest));
}

/// Lays out one joint, keeping the channels whose absence could move a point more than `threshold`.
class JointPlanner {
 public:
  JointPlanner(const Job& job, const Survey& survey, std::size_t slot, double threshold,
               std::vector<Channel>& channels)
      : source_(&survey.joints[slot]),
        channels_(&channels),
        slot_(slot),
        error_(job.error),
        shell_(job.rig->joints[slot].shell * job.rig->joints[slot].strictest_below),
        threshold_(threshold) {
    const Transformd rest = job.default_of(slot);
    const Transformd under = job.base_of(slot);
    joint_.first_channel = channels.size();
    plan_rotation(rest.rotation);
    for (std::size_t i = 0; i < 3; ++i) {
      if (under.scale[i] != 0) joint_.scale_gain[i] = under.scale[i];
      plan_scalar(kScale + i, rest.scale[i], 0, joint_.scale_gain[i]);
    }
    for (std::size_t i = 0; i < 3; ++i) {
      plan_scalar(kTranslation + i, rest.translation[i], under.translation[i], 1);
    }
    joint_.channel_count = channels.size() - joint_.first_channel;
  }

  [[nodiscard]] const JointLayout& joint() const { return joint_; }
  /// The most metres by which what was left out moves a point.
  [[nodiscard]] double miss() const { return miss_; }

 private:
  /// Whether a component can be off by this much; if so, counts it.
  bool tolerates(std::size_t component, double offset) {
    const double metres = offset * source_->levers[component];
    if (metres > threshold_) return false;
    miss_ += metres;
    return true;
  }

  void add_channel(std::size_t component, double extent, double gain = 1) {
    const double resolution = error_ / source_->levers[component] / gain;
    // A parent can be twisted about its bone by as much as its shell allows.
    const int unit = component < kTranslation ? unit_for(extent, error_ / shell_, kMaxRotationUnit)
                                              : unit_for(extent / gain, 3 * resolution, 255);
    channels_->push_back({slot_, component, unit, resolution});
  }

  void plan_rotation(Quatd rest) {
    if (tolerates(kRotation, source_->from_rest)) {
      joint_.frame.basis = {{{0, 0, 0, 0}, {0, 0, 0, 0}, {0, 0, 0, 0}, rest}};
      return;
    }
    joint_.has_origin = true;
    if (tolerates(kRotation, source_->from_still)) {
      joint_.frame = source_->still;
      return;
    }
    joint_.frame = source_->moving;
    joint_.is_wide = source_->is_wide;
    const auto extent = [&](std::size_t i) { return source_->ranges[i].farthest_from(0); };
    // w goes first, since the others can make up for any rounding of it. The smallest go next:
    // taking up errors would widen their ranges most.
    if (joint_.is_wide) add_channel(3, extent(3));
    std::array<std::size_t, 3> order{0, 1, 2};
    std::ranges::stable_sort(order, {}, extent);
    for (const std::size_t i : order) {
      if (!tolerates(i, extent(i))) add_channel(i, extent(i));
    }
  }

  /// The joint gets `offset` plus `gain` times what is stored.
  void plan_scalar(std::size_t component, double rest, double offset, double gain) {
    const Interval& range = source_->ranges[component];
    const double stored = rounded_to_float((range.middle() - offset) / gain);
    const double middle = offset + gain * stored;
    double& base = joint_.base[component];
    base = rest;
    if (tolerates(component, range.farthest_from(rest))) return;
    const bool is_constant = tolerates(component, range.farthest_from(middle));
    if (is_constant || range.farthest_from(rest) > 3 * range.farthest_from(middle)) {
      base = middle;
      joint_.constants[component] = static_cast<float>(stored);
    }
    if (!is_constant) add_channel(component, range.farthest_from(base), std::abs(gain));
  }

  const JointSurvey* source_;
  std::vector<Channel>* channels_;
  std::size_t slot_;
  double error_;
  double shell_;
  double threshold_;
  JointLayout joint_;
  double miss_ = 0;
};

/// Returns the most that what was left out could move any point.
double plan_joints(const Job& job, const Survey& survey, double threshold, Layout& layout) {
  std::vector<double> misses;
  double worst = 0;
  for (std::size_t slot = 0; slot < job.rig->size(); ++slot) {
    const JointPlanner planner(job, survey, slot, threshold, layout.channels);
    layout.joints.push_back(planner.joint());
    const int parent = job.rig->joints[slot].parent;
    misses.push_back(planner.miss() + (parent < 0 ? 0 : misses[parent]));
    worst = std::max(worst, misses.back());
  }
  layout.joint_channel_count = layout.channels.size();
  return worst;
}

void plan_tracks(const Job& job, const Survey& survey, Layout& layout) {
  for (std::size_t track = 0; track < survey.tracks.size(); ++track) {
    const double base = rounded_to_float(survey.tracks[track].middle());
    const double extent = survey.tracks[track].farthest_from(base);
    layout.track_bases.push_back(static_cast<float>(base));
    if (extent > job.track_error / 2) {
      layout.channels.push_back(
          {track, 0, unit_for(extent, job.track_error, 255), job.track_error});
    }
  }
}

}  // namespace

JointValues JointLayout::encode(const Transformd& local) const {
  JointValues values{};
  if (has_origin) {
    std::ranges::copy(channels_of(frame.turn_of(local.rotation), is_wide), values.begin());
  }
  for (std::size_t i = 0; i < 3; ++i) {
    values[kTranslation + i] = local.translation[i] - base[kTranslation + i];
    values[kScale + i] = (local.scale[i] - base[kScale + i]) / scale_gain[i];
  }
  return values;
}

Layout choose_layout(const Job& job, const Survey& survey, double still_share) {
  const double allowed = still_share * job.error;
  double threshold = 0.75 * allowed;
  while (true) {
    Layout layout;
    if (plan_joints(job, survey, threshold, layout) > allowed) {
      threshold *= 0.75;
      continue;
    }
    plan_tracks(job, survey, layout);
    return layout;
  }
}

}  // namespace tarsus::detail
