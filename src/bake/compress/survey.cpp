#include "bake/compress/survey.hpp"

#include <cmath>

namespace tarsus::detail {
namespace {

/// Dividing by w stretches a turn; below this (106 degrees from the centre) a channel costs less.
constexpr double kSmallestW = 0.6;
/// The share of a frame by which a rotation may run early or late between frames.
constexpr double kLargestSkew = 0.01;
/// The radians that this may come to in any one frame.
constexpr double kLargestLag = 0.02;

/// How far each joint's subtree reaches from it in one pose, at most.
void measure_extents(const Rig& rig, const SourcePose& pose, std::vector<double>& extents) {
  std::ranges::fill(extents, 0);
  for (std::size_t slot = rig.size(); slot-- > 0;) {
    const RigJoint& joint = rig.joints[slot];
    const Affine& matrix = pose.model[slot];
    Affine axes = matrix;
    axes.set_column(3, {});
    extents[slot] =
        std::max({extents[slot], std::sqrt(joint.squared_error(axes)) / joint.strictness,
                  joint.shell * kSmallestJudgedSize});
    if (joint.parent < 0) continue;
    const double bone = length(matrix.column(3) - pose.model[joint.parent].column(3));
    extents[joint.parent] = std::max(extents[joint.parent], bone + extents[slot]);
  }
}

void add_pose(const Rig& rig, const SourcePose& pose, std::size_t slot, double extent,
              JointSurvey& joint) {
  const Transformd& local = pose.locals[slot];
  const double parent_size = std::max(longest_axis(rig.parent_of(slot, pose.model.data())),
                                      rig.joints[slot].parent_size * kSmallestJudgedSize);
  const auto raise = [&](std::size_t component, double lever) {
    joint.levers[component] =
        std::max(joint.levers[component], lever * rig.joints[slot].strictest_below);
  };
  // A turn's component is half an angle.
  for (std::size_t i = 0; i < 4; ++i) raise(kRotation + i, 2 * extent);
  for (std::size_t i = 0; i < 3; ++i) {
    joint.ranges[kTranslation + i].add(local.translation[i]);
    joint.ranges[kScale + i].add(local.scale[i]);
    raise(kTranslation + i, parent_size);
    const double floor =
        std::max(std::abs(rig.joints[slot].rest.scale[i]) * kSmallestJudgedSize, 1e-3);
    raise(kScale + i, extent / std::max(std::abs(local.scale[i]), floor));
  }
}

double distance(Quatd a, Quatd b) { return length(dot(a, b) < 0 ? a + b : a - b); }

/// Watches a joint's turns and decides whether they need four channels.
class TurnWatcher {
 public:
  void add(Quatd rotation, const JointSurvey& joint, double error) {
    const std::array<double, 4> turn = joint.moving.turn_of(rotation);
    const double w = turn[3];
    if (!first_) first_ = rotation;
    ends_negated_ = dot(rotation, *first_) < 0;
    smallest_w_ = std::min(smallest_w_, w);
    for (std::size_t i = 0; i < 4; ++i) wide_[i].add(channels_of(turn, true)[i]);
    if (w < kSmallestW) return;
    for (std::size_t i = 0; i < 4; ++i) narrow_[i].add(channels_of(turn, false)[i]);

    // Divided turns interpolate along the right arc, but run early or late by this share of a
    // frame.
    const double skew = std::abs(w - previous_w_) / (w + previous_w_) / 2;
    const double half_angle = skew * length(rotation - previous_);
    if (count_++ > 0 && half_angle * joint.levers[kRotation] > 4 * error) {
      skewed_count_ += skew > kLargestSkew ? 1 : 0;
      largest_lag_ = std::max(largest_lag_, 2 * half_angle);
    }
    previous_ = rotation;
    previous_w_ = w;
  }

  void conclude(JointSurvey& joint) const {
    // A few quick frames in a long clip are not worth a channel, but a jump from a T-pose is.
    joint.is_wide =
        smallest_w_ < kSmallestW || skewed_count_ * 100 > count_ || largest_lag_ > kLargestLag;
    joint.ends_negated = ends_negated_;
    std::ranges::copy(joint.is_wide ? wide_ : narrow_, joint.ranges.begin() + kRotation);
  }

 private:
  std::array<Interval, 4> narrow_;
  std::array<Interval, 4> wide_;
  std::optional<Quatd> first_;
  bool ends_negated_ = false;
  Quatd previous_;
  double previous_w_ = 1;
  double smallest_w_ = 1;
  double largest_lag_ = 0;
  std::size_t count_ = 0;
  std::size_t skewed_count_ = 0;
};

void survey_ranges(const Job& job, std::span<const Moment> rows, Survey& survey) {
  const Rig& rig = *job.rig;
  std::vector<RotationStatistics> statistics(rig.size());
  std::vector<double> extents(rig.size());
  MotionReader reader = job.reader();
  for (const Moment moment : rows) {
    const SourcePose& pose = reader.read(moment);
    measure_extents(rig, pose, extents);
    for (std::size_t slot = 0; slot < rig.size(); ++slot) {
      add_pose(rig, pose, slot, extents[slot], survey.joints[slot]);
      statistics[slot].add(pose.locals[slot].rotation);
    }
    for (std::size_t i = 0; i < pose.tracks.size(); ++i) survey.tracks[i].add(pose.tracks[i]);
  }
  for (std::size_t slot = 0; slot < rig.size(); ++slot) {
    JointSurvey& joint = survey.joints[slot];
    const Quatd base = normalized(job.base_of(slot).rotation);
    joint.still = RotationFrame::around(statistics[slot].mean(), base);
    joint.moving = statistics[slot].best_frame(base, job.error / joint.levers[kRotation]);
  }
}

void survey_turns(const Job& job, std::span<const Moment> rows, Survey& survey) {
  const Rig& rig = *job.rig;
  std::vector<TurnWatcher> watchers(rig.size());
  std::vector<Quatd> defaults(rig.size());
  for (std::size_t slot = 0; slot < rig.size(); ++slot)
    defaults[slot] = job.default_of(slot).rotation;
  MotionReader reader = job.reader();
  for (const Moment moment : rows) {
    const SourcePose& pose = reader.read(moment);
    for (std::size_t slot = 0; slot < rig.size(); ++slot) {
      JointSurvey& joint = survey.joints[slot];
      const Quatd rotation = pose.locals[slot].rotation;
      joint.from_rest = std::max(joint.from_rest, distance(rotation, defaults[slot]));
      joint.from_still = std::max(joint.from_still, distance(rotation, joint.still.basis[3]));
      watchers[slot].add(rotation, joint, job.error);
    }
  }
  for (std::size_t slot = 0; slot < rig.size(); ++slot)
    watchers[slot].conclude(survey.joints[slot]);
}

}  // namespace

std::array<double, 4> channels_of(std::array<double, 4> turn, bool is_wide) {
  const auto [x, y, z, w] = turn;
  if (is_wide) return {x, y, z, w - 1};
  const double factor = 1 / w;
  return {x * factor, y * factor, z * factor, 0};
}

Survey survey_motion(const Job& job, std::span<const Moment> rows) {
  Survey survey{std::vector<JointSurvey>(job.rig->size()),
                std::vector<Interval>(job.clip->tracks.size())};
  survey_ranges(job, rows, survey);
  survey_turns(job, rows, survey);
  return survey;
}

}  // namespace tarsus::detail
