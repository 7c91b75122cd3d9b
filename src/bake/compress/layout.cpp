#include "bake/compress/layout.hpp"

#include <algorithm>
#include <cmath>

#include "tarsus/anim/codec2.hpp"

// Constant and default track elimination, for each component, with the error that it costs summed
// down each chain.

namespace tarsus::detail {
namespace {

/// What one joint's channels would have to hold.
struct JointRanges {
  /// The frame for a rotation that moves, and the one for a rotation that does not.
  RotationFrame moving;
  RotationFrame still;
  /// The most that the quaternion differs from the default pose's and the still frame's centre.
  double from_default = 0;
  double from_still = 0;
  std::array<Interval, kComponents> components;
};

double distance(Quatd a, Quatd b) { return length(dot(a, b) < 0 ? a + b : a - b); }

std::vector<JointRanges> measure_ranges(const Job& job, std::span<const RowTime> rows) {
  std::vector<JointRanges> joints;
  std::vector<Quatd> defaults;
  for (std::size_t slot = 0; slot < job.rig->size(); ++slot) {
    const RotationStatistics& rotations = job.survey->joints[slot].rotations;
    const Quatd base = normalized(job.base_of(slot).rotation);
    const double resolution = 0.5 / job.lever(slot, kRotation);
    joints.push_back(
        {rotations.best_frame(base, resolution, job.coarseness()),
         RotationFrame::around(rotations.mean(), base, job.coarseness() * resolution)});
    defaults.push_back(normalized(job.default_of(slot).rotation));
  }
  std::vector<MrpProjector> projectors(joints.size());
  MotionReader reader(job);
  for (const RowTime& row : rows) {
    const SourcePose& pose = reader.read_locals(row.time);
    for (std::size_t slot = 0; slot < joints.size(); ++slot) {
      JointRanges& joint = joints[slot];
      const auto& [translation, rotation, scale] = pose.locals[slot];
      joint.from_default = std::max(joint.from_default, distance(rotation, defaults[slot]));
      joint.from_still = std::max(joint.from_still, distance(rotation, joint.still.basis[3]));
      const Vec3d parameters = projectors[slot].project(joint.moving.to_local(rotation));
      for (std::size_t i = 0; i < 3; ++i) {
        joint.components[kRotation + i].add(parameters[i]);
        joint.components[kTranslation + i].add(translation[i]);
        joint.components[kScale + i].add(scale[i]);
      }
    }
  }
  return joints;
}

/// The smallest unit whose levels reach `extent`, and whose residuals can still take up an error of
/// the size `inherited`.
int unit_for(double extent, double inherited, int largest) {
  const double wanted = std::max(extent / 126, inherited / 96);
  int unit = 0;
  while (unit < largest && codec2::unit_size(unit) < wanted) ++unit;
  return unit;
}

double rounded_to_float(double value) {
  constexpr double kLargest = std::numeric_limits<float>::max();
  return static_cast<float>(std::clamp(value, -kLargest, kLargest));
}

/// Rounded to the largest power of two that is at most `slack`, if there is one.
double coarsened(double value, double slack) {
  if (!std::isnormal(slack)) return value;
  const int exponent = std::ilogb(slack);
  return std::ldexp(std::round(std::ldexp(value, -exponent)), exponent);
}

/// Lays out one joint, keeping the channels whose absence could take more than `threshold` of some
/// point's room.
class JointPlanner {
 public:
  JointPlanner(const Job& job, const JointRanges& ranges, std::size_t slot, double threshold,
               std::vector<Channel>& channels)
      : job_(&job), ranges_(&ranges), channels_(&channels), slot_(slot), threshold_(threshold) {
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
  /// The most of a point's room that what was left out takes.
  [[nodiscard]] double miss() const { return miss_; }

 private:
  /// Whether a component can be off by this much, in radians or its own unit; if so, counts it.
  bool tolerates(std::size_t component, double offset) {
    const double fraction = offset * job_->lever(slot_, component);
    if (fraction > threshold_) return false;
    miss_ += fraction;
    return true;
  }

  void add_channel(std::size_t component, double extent, double gain) {
    const double resolution = 1 / (job_->lever(slot_, component) * gain);
    // A parent can be twisted about its bone by as much as its shell allows.
    const double twist = job_->budget.least_rooms[slot_] / job_->rig->joints[slot_].shell;
    const int unit = component < kTranslation
                         ? unit_for(extent, twist / 4, codec2::kMaxRotationUnit)
                         : unit_for(extent / gain, 3 * resolution, 255);
    channels_->push_back({slot_, component, unit, resolution});
  }

  void plan_rotation(Quatd rest) {
    // A quaternion moves by half the angle.
    if (tolerates(kRotation, 2 * ranges_->from_default)) {
      joint_.frame.basis = {{{0, 0, 0, 0}, {0, 0, 0, 0}, {0, 0, 0, 0}, normalized(rest)}};
      return;
    }
    joint_.has_origin = true;
    if (tolerates(kRotation, 2 * ranges_->from_still)) {
      joint_.frame = ranges_->still;
      return;
    }
    joint_.frame = ranges_->moving;
    const auto extent = [&](std::size_t i) { return ranges_->components[i].farthest_from(0); };
    // The smallest go first: taking up errors would widen their ranges most.
    std::array<std::size_t, 3> order{0, 1, 2};
    std::ranges::stable_sort(order, {}, extent);
    for (const std::size_t i : order) {
      if (!tolerates(i, extent(i) * kRadiansPerUnit)) add_channel(i, extent(i), kRadiansPerUnit);
    }
    // Without channels it is a constant, which has no axes.
    if (channels_->size() == joint_.first_channel)
      add_channel(order[2], extent(order[2]), kRadiansPerUnit);
  }

  /// The joint gets `offset` plus `gain` times what is stored.
  void plan_scalar(std::size_t component, double rest, double offset, double gain) {
    const Interval& range = ranges_->components[component];
    const double slack = job_->coarseness() / (job_->lever(slot_, component) * std::abs(gain));
    const double stored = rounded_to_float(coarsened((range.middle() - offset) / gain, slack));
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

  const Job* job_;
  const JointRanges* ranges_;
  std::vector<Channel>* channels_;
  std::size_t slot_;
  double threshold_;
  JointLayout joint_;
  double miss_ = 0;
};

/// Returns the most of any point's room that what was left out could take.
double plan_joints(const Job& job, std::span<const JointRanges> ranges, double threshold,
                   Layout& layout) {
  std::vector<double> misses;
  double worst = 0;
  for (std::size_t slot = 0; slot < job.rig->size(); ++slot) {
    const JointPlanner planner(job, ranges[slot], slot, threshold, layout.channels);
    layout.joints.push_back(planner.joint());
    const int parent = job.rig->joints[slot].parent;
    misses.push_back(planner.miss() + (parent < 0 ? 0 : misses[parent]));
    worst = std::max(worst, misses.back());
  }
  layout.joint_channel_count = layout.channels.size();
  return worst;
}

void plan_tracks(const Job& job, Layout& layout) {
  for (std::size_t track = 0; track < job.survey->tracks.size(); ++track) {
    const Interval& range = job.survey->tracks[track];
    const double room = job.budget.tracks[track].room;
    const double base = rounded_to_float(range.middle());
    const double extent = range.farthest_from(base);
    layout.track_bases.push_back(static_cast<float>(base));
    if (range.high > range.low && extent > room / 4) {
      layout.channels.push_back({track, 0, unit_for(extent, room, 255), room});
    }
  }
}

}  // namespace

JointValues JointLayout::encode(const Transformd& local, MrpProjector& projector) const {
  const Vec3d parameters = has_origin ? projector.project(frame.to_local(local.rotation)) : Vec3d{};
  JointValues values{};
  for (std::size_t i = 0; i < 3; ++i) {
    values[kRotation + i] = parameters[i];
    values[kTranslation + i] = local.translation[i] - base[kTranslation + i];
    values[kScale + i] = (local.scale[i] - base[kScale + i]) / scale_gain[i];
  }
  return values;
}

Layout choose_layout(const Job& job, const Timeline& timeline, double still_fraction) {
  const std::vector<JointRanges> ranges = measure_ranges(job, timeline.rows);
  const double chords =
      std::ranges::max(timeline.rows, {}, &RowTime::joint_fraction).joint_fraction;
  const double allowed = still_fraction * (1 - chords);
  for (double threshold = 0.75 * allowed;; threshold *= 0.75) {
    Layout layout;
    if (plan_joints(job, ranges, threshold, layout) > allowed) continue;
    plan_tracks(job, layout);
    return layout;
  }
}

}  // namespace tarsus::detail
