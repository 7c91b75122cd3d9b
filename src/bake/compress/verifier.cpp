#include "bake/compress/verifier.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "bake/compress/writer.hpp"
#include "tarsus/anim/blend.hpp"
#include "tarsus/anim/format.hpp"
#include "tarsus/anim/model_space.hpp"
#include "tarsus/anim/sample.hpp"

namespace tarsus::detail {
namespace {

/// What of a joint's margin must be unused at the times that are measured, for it to be trusted at
/// all others.
constexpr double kSpareMargin = 0.2;

constexpr int kSamplesInFrame = 4;
/// Of the longest side: room for the arcs that points follow between two looks.
constexpr float kMarginFraction = 0.01F;

Box widened(const Box& box, double error) {
  if (box.empty()) return {};
  const Vec3 size = box.high - box.low;
  const float margin =
      static_cast<float>(error) + kMarginFraction * std::max({size.x, size.y, size.z});
  const Box wide{box.low - Vec3{margin, margin, margin}, box.high + Vec3{margin, margin, margin}};
  // A character too large for floats is bounded by all that they hold.
  return std::isfinite(length(cast<double>(wide.high) - cast<double>(wide.low)))
             ? wide
             : Box{Box{}.high, Box{}.low};
}

}  // namespace

Verifier::Verifier(const Job& job) : job_(&job), pose_(job.rig->skeleton), model_(job.rig->size()) {
  if (!job.is_additive()) return;
  base_ = difference_ = pose_;
  for (std::size_t slot = 0; slot < job_->rig->size(); ++slot) {
    base_->set(job_->rig->joints[slot].index, cast<float>(job.base_of(slot)));
  }
}

Result<void> Verifier::load(Bytes payload) {
  const std::vector<std::byte> skeleton = write_skeleton(job_->rig->skeleton);
  const std::array sections{Section{kSkeletonTag, skeleton}, Section{kClipTag, payload}};
  return Archive::from_bytes(join_sections(sections)).map([&](Archive archive) {
    archive_ = std::move(archive);
    tracks_.resize(clip().track_count());
  });
}

Clip Verifier::clip() const { return archive_->clips().front(); }

std::span<const Mat4> Verifier::model_at(double time) {
  sample(clip(), time, base_ ? *difference_ : pose_);
  if (base_) add({&*difference_}, pose_ = *base_);
  to_model_space(job_->rig->skeleton, pose_, model_);
  return model_;
}

PoseError Verifier::error_at(double time, const SourcePose& source) {
  model_at(time);
  PoseError error;
  for (std::size_t slot = 0; slot < model_.size(); ++slot) {
    const RigJoint& joint = job_->rig->joints[slot];
    const double metres =
        std::sqrt(joint.squared_error(Affine::from(model_[joint.index]) - source.model[slot]));
    const Allowance& allowance = job_->budget.joints[slot];
    error.is_within =
        error.is_within && metres <= allowance.bound - kSpareMargin * allowance.margin();
    if (metres <= error.metres) continue;
    error.metres = metres;
    error.slot = slot;
  }
  sample_tracks(clip(), time, tracks_);
  for (std::size_t i = 0; i < tracks_.size(); ++i) {
    const double off = std::abs(tracks_[i] - source.tracks[i]);
    error.is_within = error.is_within && off <= job_->budget.tracks[i].bound;
    error.tracks = std::max(error.tracks, off);
  }
  return error;
}

Box measure_bounds(const Rig& rig, std::span<const RowTime> rows, double error,
                   Verifier& verifier) {
  Box bounds = rig.still_hull;
  const auto add_pose_at = [&](double time) {
    const std::span<const Mat4> model = verifier.model_at(time);
    for (std::size_t joint = 0; joint < model.size(); ++joint) {
      bounds = merged(bounds, transform_box(model[joint], rig.hulls[joint]));
    }
  };
  for (std::size_t row = 0; row < rows.size(); ++row) {
    add_pose_at(rows[row].time);
    if (!rows[row].leads_on) continue;
    const double interval = rows[row + 1].time - rows[row].time;
    for (int i = 1; i < kSamplesInFrame; ++i)
      add_pose_at(rows[row].time + interval * i / kSamplesInFrame);
  }
  return widened(bounds, error);
}

}  // namespace tarsus::detail
