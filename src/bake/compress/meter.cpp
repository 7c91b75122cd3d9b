#include "bake/compress/meter.hpp"

#include <cmath>
#include <limits>

#include "anim/access.hpp"
#include "anim/archive/read_clip.hpp"
#include "tarsus/anim/blend.hpp"
#include "tarsus/anim/model_space.hpp"
#include "tarsus/anim/sample.hpp"

namespace tarsus::detail {
namespace {

double or_infinity(double value) {
  return std::isnan(value) ? std::numeric_limits<double>::infinity() : value;
}

}  // namespace

Meter::Meter(const Job& job) : rig_(job.rig), pose_(rig_->skeleton), model_(rig_->size()) {
  if (!job.is_additive()) return;
  base_ = difference_ = pose_;
  for (std::size_t slot = 0; slot < rig_->size(); ++slot) {
    base_->set(rig_->joints[slot].index, cast<float>(job.base_of(slot)));
  }
}

Result<void> Meter::load(std::vector<std::byte> payload) {
  const std::size_t size = payload.size();
  payload_ = std::move(payload);
  payload_.resize(size + kBytesAfterPayload);
  const Section section{kClipTag, Bytes(payload_).first(size)};
  return read_clip(section, Access::data(rig_->skeleton)).map([&](ClipData clip) {
    clip_ = std::move(clip);
    tracks_.resize(clip_.track_names.size());
  });
}

Clip Meter::clip() const { return Access::clip(clip_); }

std::span<const Mat4> Meter::model_at(double time) {
  sample(clip(), time, base_ ? *difference_ : pose_);
  if (base_) add({&*difference_}, pose_ = *base_);
  to_model_space(rig_->skeleton, pose_, model_);
  return model_;
}

PoseError Meter::compare_model(const SourcePose& source) const {
  PoseError worst;
  double worst_square = 0;
  double worst_plain = 0;
  for (std::size_t slot = 0; slot < rig_->size(); ++slot) {
    const RigJoint& joint = rig_->joints[slot];
    const Affine error = Affine::from(model_[joint.index]) - source.model[slot];
    // A maximum can skip a NaN; a sum cannot.
    const double square = std::isfinite(dot(error, error))
                              ? joint.squared_error(error)
                              : std::numeric_limits<double>::infinity();
    worst_square = std::max(worst_square, square);
    if (const double plain = square / (joint.strictness * joint.strictness); plain > worst_plain) {
      worst_plain = plain;
      worst.joint = joint.index;
    }
  }
  worst.metres = std::sqrt(worst_square);
  worst.plain_metres = std::sqrt(worst_plain);
  return worst;
}

PoseError Meter::error_at(double time, const SourcePose& source) {
  model_at(time);
  PoseError error = compare_model(source);
  sample_tracks(clip(), time, tracks_);
  for (std::size_t i = 0; i < tracks_.size(); ++i) {
    error.tracks = std::max(error.tracks, or_infinity(std::abs(tracks_[i] - source.tracks[i])));
  }
  return error;
}

double Meter::rounding_error(const SourcePose& source) {
  for (std::size_t slot = 0; slot < rig_->size(); ++slot) {
    pose_.set(rig_->joints[slot].index, cast<float>(source.locals[slot]));
  }
  to_model_space(rig_->skeleton, pose_, model_);
  return compare_model(source).metres;
}

}  // namespace tarsus::detail
