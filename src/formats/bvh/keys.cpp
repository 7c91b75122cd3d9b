#include "keys.hpp"

#include <algorithm>
#include <utility>

#include "tarsus/core/math.hpp"

namespace tarsus::bvh {
namespace {

/// With their sines and cosines, these fit the nearest cache.
constexpr std::size_t kValuesHeldBack = 1024;

std::span<double> extended(Curve& curve, std::size_t count) {
  curve.values.resize(curve.values.size() + count);
  return std::span(curve.values).last(count);
}

/// Whether the last three channels are the only rotations, and are about three axes.
bool ends_in_three_axes(std::span<const Channel> channels) {
  if (std::ranges::count(channels, Channel::Kind::kRotation, &Channel::kind) != 3) return false;
  unsigned axes = 0;
  for (const auto [kind, axis] : channels.last(3))
    axes |= kind == Channel::Kind::kRotation ? 1U << axis : 0;
  return axes == 7;
}

}  // namespace

std::size_t channel_count(const Hierarchy& hierarchy) noexcept {
  std::size_t count = 0;
  for (const ChannelGroup& group : hierarchy.groups) count += group.channels.size();
  return count;
}

KeyMaker::KeyMaker(const Hierarchy& hierarchy,
                   const std::shared_ptr<const std::vector<double>>& times, std::size_t frames)
    : hierarchy_(&hierarchy),
      width_(channel_count(hierarchy)),
      most_rows_(kValuesHeldBack / (width_ + 1) + 1),
      values_(most_rows_ * width_),
      sines_(values_.size()),
      cosines_(values_.size()),
      joints_(hierarchy.joints.size()) {
  const auto start = [&](std::optional<Curve>& curve, std::size_t width) {
    if (!curve) curve.emplace(Curve{.times = times}).values.reserve(frames * width);
  };
  for (const auto& [joint, channels] : hierarchy.groups) {
    for (const Channel channel : channels) {
      if (channel.kind == Channel::Kind::kPosition) start(joints_[joint].translation, 3);
      if (channel.kind == Channel::Kind::kRotation) start(joints_[joint].rotation, 4);
      if (channel.kind == Channel::Kind::kScale) start(joints_[joint].scale, 3);
    }
  }
}

std::span<double> KeyMaker::next_row() {
  if (rows_ == most_rows_) flush();
  return std::span(values_).subspan(rows_++ * width_, width_);
}

std::vector<JointCurves> KeyMaker::finish() && {
  flush();
  return std::move(joints_);
}

void KeyMaker::flush() {
  detail::sin_cos_of_half_degrees(std::span(values_).first(rows_ * width_), sines_, cosines_);
  std::size_t column = 0;
  for (const auto& [joint, channels] : hierarchy_->groups) {
    const Transformd& rest = hierarchy_->joints[joint].rest;
    auto& [translation, rotation, scale] = joints_[joint];
    if (translation)
      append_parts(Channel::Kind::kPosition, rest.translation, channels, column, *translation);
    if (rotation) append_rotations(channels, column, *rotation);
    if (scale) append_parts(Channel::Kind::kScale, rest.scale, channels, column, *scale);
    column += channels.size();
  }
  rows_ = 0;
}

// Each channel replaces its part of the rest value.
void KeyMaker::append_parts(Channel::Kind kind, Vec3d rest, std::span<const Channel> channels,
                            std::size_t column, Curve& curve) const {
  const std::span<double> keys = extended(curve, 3 * rows_);
  for (std::size_t row = 0; row < rows_; ++row) {
    for (std::size_t axis = 0; axis < 3; ++axis) keys[3 * row + axis] = rest[axis];
    for (std::size_t i = 0; i < channels.size(); ++i) {
      if (channels[i].kind == kind)
        keys[3 * row + channels[i].axis] = values_[row * width_ + column + i];
    }
  }
}

// Each channel turns about its axis as those before have left it.
void KeyMaker::append_rotations(std::span<const Channel> channels, std::size_t column,
                                Curve& curve) const {
  double* key = extended(curve, 4 * rows_).data();
  if (ends_in_three_axes(channels)) {
    const std::span<const Channel> turns = channels.last(3);
    const std::size_t i = turns[0].axis;
    const std::size_t j = turns[1].axis;
    const std::size_t k = turns[2].axis;
    const double parity = (i + 1) % 3 == j ? 1 : -1;
    for (std::size_t row = 0; row < rows_; ++row, key += 4) {
      const std::size_t at = row * width_ + column + channels.size() - 3;
      const double w = cosines_[at] * cosines_[at + 1];
      const double along_i = sines_[at] * cosines_[at + 1];
      const double along_j = cosines_[at] * sines_[at + 1];
      const double along_k = sines_[at] * sines_[at + 1] * parity;
      const double sine = sines_[at + 2];
      const double cosine = cosines_[at + 2];
      key[i] = along_i * cosine + along_j * (sine * parity);
      key[j] = along_j * cosine - along_i * (sine * parity);
      key[k] = along_k * cosine + w * sine;
      key[3] = w * cosine - along_k * sine;
    }
    return;
  }
  for (std::size_t row = 0; row < rows_; ++row) {
    Quatd q;
    for (std::size_t i = 0; i < channels.size(); ++i) {
      if (channels[i].kind != Channel::Kind::kRotation) continue;
      const std::size_t at = row * width_ + column + i;
      Vec3d axis;
      axis[channels[i].axis] = sines_[at];
      q = q * Quatd::from_parts(axis, cosines_[at]);
    }
    key = std::ranges::copy(std::array{q.x, q.y, q.z, q.w}, key).out;
  }
}

}  // namespace tarsus::bvh
