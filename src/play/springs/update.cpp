#include <algorithm>
#include <cmath>
#include <numbers>

#include "play/springs/springs_data.hpp"

// Fits the frames of a game to the fixed steps of the spring bones (Fiedler, "Fix Your Timestep!").
// A step that falls inside a frame sees the anchors and colliders part of the way from the last
// frame's. What is left of the frame is shown, and not kept, so there is no lag. Frames of nearly
// whole steps stretch those a little instead, so that 60 Hz with jitter costs one pass.

namespace tarsus {
namespace detail {
namespace {

static_assert(sizeof(SpringClock) == 15 * sizeof(double) && sizeof(SpringTips) == 96 &&
              sizeof(PlacedCollider) == 32);

/// The most by which a step is longer or shorter than it should be, as a fraction.
constexpr double kMostStretch = 0.06;
/// Only the end of a longer frame is simulated.
constexpr double kMostSteps = 30;
/// An anchor has teleported if it is this far from where it was and from where it was going: a
/// fraction of the skeleton's size, and so many sizes for each second of the frame.
constexpr double kTeleportDistance = 0.15;
constexpr double kTeleportSpeed = 12;
/// The same for the model's rotation, in radians.
constexpr double kTeleportAngle = 0.75;
constexpr double kTeleportYawRate = 15;

template <class T>
std::span<T> take_part(std::span<std::byte>& bytes, std::size_t count) {
  T* const first = reinterpret_cast<T*>(bytes.data());
  bytes = bytes.subspan(count * sizeof(T));
  return {first, count};
}

bool is_sound(const Transformd& transform) {
  const auto& [translation, rotation, scale] = transform;
  const double volume = std::abs(scale.x * scale.y * scale.z);
  return dot(translation, translation) < 1e30 && std::abs(dot(rotation, rotation) - 1) < 1e-3 &&
         volume > 1e-30 && dot(scale, scale) < 1e30;
}

/// A displacement in the world, in a model's space.
Vec3d into_model(const Transformd& world_from_model, Vec3d v) {
  const Vec3d turned = rotate(conjugate(world_from_model.rotation), v);
  const Vec3d scale = world_from_model.scale;
  return {turned.x / scale.x, turned.y / scale.y, turned.z / scale.z};
}

/// From one model space to the next. Large translations cancel in doubles.
Mat4 between(const Transformd& before, const Transformd& now) {
  const auto axis = [&](Vec3d unit) {
    return into_model(now, rotate(before.rotation, unit * before.scale));
  };
  return cast<float>(Mat4d::from_columns(axis({1, 0, 0}), axis({0, 1, 0}), axis({0, 0, 1}),
                                         into_model(now, before.translation - now.translation)));
}

/// What keeps a point in its place on a joint. One that had no size leaves it alone.
Mat4 between(const Mat4& before, const Mat4& now) {
  if (before == now) return {};
  const std::optional<Mat4> inverse = affine_inverse(before);
  return inverse ? now * *inverse : Mat4{};
}

/// Each axis keeps its length, which a plain mix would shorten as it turns.
Mat4 part_way(const Mat4& from, const Mat4& to, float fraction) {
  const auto axis = [&](std::size_t i) {
    const float before = length(from.column(i));
    return normalized(lerp(from.column(i), to.column(i), fraction)) *
           (before + (length(to.column(i)) - before) * fraction);
  };
  return Mat4::from_columns(axis(0), axis(1), axis(2),
                            lerp(from.column(3), to.column(3), fraction));
}

PlacedCollider part_way(const PlacedCollider& from, const PlacedCollider& to, float fraction) {
  const float before = length(from.axis);
  return {lerp(from.center, to.center, fraction), std::max(from.reach, to.reach),
          normalized(lerp(from.axis, to.axis, fraction)) *
              (before + (length(to.axis) - before) * fraction),
          from.radius + (to.radius - from.radius) * fraction};
}

Transformd part_way(const Transformd& from, const Transformd& to, double fraction) {
  const Vec3d mirror = from.scale * to.scale;
  const bool flips = std::min({mirror.x, mirror.y, mirror.z}) < 0;
  return {lerp(from.translation, to.translation, fraction),
          nlerp(from.rotation, to.rotation, fraction),
          flips ? to.scale : lerp(from.scale, to.scale, fraction)};
}

/// One call of SpringBones::update.
class SpringUpdate {
 public:
  SpringUpdate(const SpringsData& data, std::span<std::byte> bytes, const SpringFrame& frame,
               Pose& pose, std::span<Mat4> model)
      : data_(&data),
        state_{take_part<SpringClock>(bytes, 1).data(), take_part<Mat4>(bytes, data.anchors.size()),
               take_part<PlacedCollider>(bytes, data.colliders.size()),
               take_part<SpringTips>(bytes, data.swinging_batches)},
        frame_(frame),
        pose_(&pose),
        model_(model) {
    frame_.world_from_model.rotation = normalized(frame.world_from_model.rotation);
    if (!(dot(frame.wind, frame.wind) < 1e12)) frame_.wind = {};
  }

  void run() {
    SpringClock& clock = *state_.clock;
    // Nothing of a model without a size or a place can be seen.
    if (!is_sound(frame_.world_from_model)) {
      clock = {};
      return;
    }
    if (clock.is_started != 1 || !is_sound(clock.world_from_model) ||
        !(clock.pending >= 0 && clock.pending < 1 + kMostStretch)) {
      start();
      return pass(0, false, true);
    }
    const double seconds = frame_.seconds > 0 ? std::min(frame_.seconds, 3600.0) : 0;
    const bool is_cut = frame_.is_teleported || seconds == 0 || has_jumped(seconds);
    if (seconds > 0) {
      clock.velocity =
          (frame_.world_from_model.translation - clock.world_from_model.translation) / seconds;
    }
    if (!is_cut) return simulate(seconds * kSpringRate);
    // No time passes, so a character that runs on from there finds its chains in mid-flight.
    skip(1);
    pass(clock.pending, false, true);
  }

 private:
  [[nodiscard]] const Mat4& matrix_of(int joint) const {
    static constexpr Mat4 kModelSpace;
    return joint < 0 ? kModelSpace : model_[joint];
  }

  [[nodiscard]] PlacedCollider placed(const SpringCollider& collider) const {
    constexpr float kEverywhere = 1e15F;
    const Mat4& joint = matrix_of(collider.joint);
    const Vec3 center = transform_point(joint, collider.center);
    if (collider.kind == SpringCollider::Kind::kPlane) {
      return {center, kEverywhere, normalized(normal_matrix(joint) * collider.axis)};
    }
    const Vec3 axis = joint.linear() * collider.axis;
    const float radius = collider.radius * mean_scale(joint);
    const bool is_inside = collider.kind == SpringCollider::Kind::kInside;
    return {center, is_inside ? kEverywhere : radius + length(axis), axis, radius};
  }

  void start() {
    *state_.clock = {.world_from_model = frame_.world_from_model, .is_started = 1};
    for (std::size_t i = 0; i < state_.anchors.size(); ++i) {
      state_.anchors[i] = matrix_of(data_->anchors[i]);
    }
    for (std::size_t i = 0; i < state_.colliders.size(); ++i) {
      state_.colliders[i] = placed(data_->colliders[i]);
    }
    std::ranges::fill(state_.tips, SpringTips{{{kNoTip, kNoTip, kNoTip, kNoTip}}});
  }

  [[nodiscard]] bool has_jumped(double seconds) const {
    const Transformd& before = state_.clock->world_from_model;
    const Transformd& now = frame_.world_from_model;
    const double angle = std::min(kTeleportAngle + kTeleportYawRate * seconds, kPi);
    const double nearness = std::abs(dot(before.rotation, now.rotation));
    // No angle that is tested is less than 2 acos(0.95).
    if (nearness < 0.95 && nearness < cos(angle / 2)) return true;

    const double most = (kTeleportDistance + kTeleportSpeed * seconds) * data_->size *
                        length(now.scale) / std::numbers::sqrt3;
    for (std::size_t i = 0; i < state_.anchors.size(); ++i) {
      const Vec3d moved =
          transform_point(now, cast<double>(matrix_of(data_->anchors[i]).column(3))) -
          transform_point(before, cast<double>(state_.anchors[i].column(3)));
      const Vec3d unexpected = moved - state_.clock->velocity * seconds;
      if (!(dot(moved, moved) <= most * most || dot(unexpected, unexpected) <= most * most)) {
        return true;
      }
    }
    return false;
  }

  /// Where an anchor is after `fraction` of the way that is left to the end of the frame.
  [[nodiscard]] Mat4 anchor_after(std::size_t anchor, double fraction) const {
    const Mat4& last = matrix_of(data_->anchors[anchor]);
    return fraction >= 1 ? last
                         : part_way(state_.anchors[anchor], last, static_cast<float>(fraction));
  }

  [[nodiscard]] Transformd world_after(double fraction) const {
    const Transformd& last = frame_.world_from_model;
    return fraction >= 1 ? last : part_way(state_.clock->world_from_model, last, fraction);
  }

  void move_surroundings(double fraction) {
    state_.clock->world_from_model = world_after(fraction);
    for (std::size_t i = 0; i < state_.anchors.size(); ++i) {
      state_.anchors[i] = anchor_after(i, fraction);
    }
    for (std::size_t i = 0; i < state_.colliders.size(); ++i) {
      if (data_->colliders[i].is_swung) continue;
      const PlacedCollider last = placed(data_->colliders[i]);
      state_.colliders[i] =
          fraction >= 1 ? last : part_way(state_.colliders[i], last, static_cast<float>(fraction));
    }
  }

  /// Takes each tip on with the anchor that its node's `space` names; with -1, with the world.
  template <class Index>
  void move_on(double fraction, Index SpringNode::* space) {
    const Mat4 in_world = between(state_.clock->world_from_model, world_after(fraction));
    int known = -1;
    Mat4 now_from_before = in_world;
    for (const SpringBatch& batch : data_->batches) {
      for (std::size_t lane = 0; lane < batch.count; ++lane) {
        if (!batch.nodes[lane].swings) continue;
        if (const int anchor = batch.nodes[lane].*space; anchor != known) {
          known = anchor;
          now_from_before = anchor < 0
                                ? in_world
                                : between(state_.anchors[anchor], anchor_after(anchor, fraction));
        }
        auto& [position, velocity] = state_.tips[batch.tips];
        position.set(lane, transform_point(now_from_before, position.at(lane)));
        velocity.set(lane, now_from_before.linear() * velocity.at(lane));
      }
    }
    move_surroundings(fraction);
  }

  /// Goes on with the chains fixed to what they hang from.
  void skip(double fraction) { move_on(fraction, &SpringNode::anchor); }

  /// Goes on with the tips left where they are, in the world or on their center.
  void advance(double fraction) { move_on(fraction, &SpringNode::center); }

  void pass(double steps, bool commits, bool is_last) {
    const Transformd& world = state_.clock->world_from_model;
    const auto direction = [&](Vec3d unit) {
      return cast<float>(normalized(into_model(world, unit)));
    };
    step_springs(
        *data_, state_,
        {static_cast<float>(steps), commits, is_last,
         Mat3::from_columns(direction({1, 0, 0}), direction({0, 1, 0}), direction({0, 0, 1})),
         cast<float>(into_model(world, frame_.wind / kSpringRate))},
        *pose_, model_);
    for (std::size_t i = 0; i < state_.colliders.size(); ++i) {
      if (data_->colliders[i].is_swung) state_.colliders[i] = placed(data_->colliders[i]);
    }
  }

  /// `left` is the frame's length in steps.
  void simulate(double left) {
    double& pending = state_.clock->pending;
    if (left > kMostSteps) {
      skip(1 - kMostSteps / left);
      left = kMostSteps;
    }
    // Frames of about whole steps draw the steps towards their own ends.
    const double whole = std::floor(left + 0.5);
    const double count = std::floor(pending + left + 0.5);
    double step = 1;
    if (std::abs(left - whole) <= kMostStretch * whole) {
      step = std::clamp((pending + left) / count, 1 - kMostStretch, 1 + kMostStretch);
    }
    constexpr double kRounding = 1e-5;
    while (pending + left > step + kRounding) {
      const double taken = std::max(step - pending, 0.0);
      advance(taken / left);
      pass(pending + taken, true, false);
      left -= taken;
      pending = 0;
    }
    advance(1);
    pending += left;
    const bool commits = pending > step - kRounding;
    pass(std::abs(pending - 1) < kRounding ? 1 : pending, commits, true);
    if (commits) pending = 0;
  }

  const SpringsData* data_;
  SpringState state_;
  SpringFrame frame_;
  Pose* pose_;
  std::span<Mat4> model_;
};

}  // namespace
}  // namespace detail

std::size_t SpringBones::state_bytes() const noexcept {
  return sizeof(detail::SpringClock) + data_->anchors.size() * sizeof(Mat4) +
         data_->colliders.size() * sizeof(detail::PlacedCollider) +
         data_->swinging_batches * sizeof(detail::SpringTips);
}

void SpringBones::update(std::span<std::byte> state, const SpringFrame& frame, Pose& pose,
                         std::span<Mat4> model) const noexcept {
  detail::SpringUpdate(*data_, state, frame, pose, model).run();
}

}  // namespace tarsus
