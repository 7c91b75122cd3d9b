#include "rigid_pose.hpp"

#include <algorithm>

#include "tarsus/scene/evaluate.hpp"

namespace tarsus::bvh {

RigidPoser::RigidPoser(const Scene& scene, const SourceClip* clip, bool zero_is_rest)
    : scene_(&scene), clip_(clip), order_(parents_first(scene)), locals_(scene.joints.size()) {
  for (std::size_t joint = 0; joint < locals_.size(); ++joint) {
    if (scene.joints[joint].rest.scale != Vec3d{1, 1, 1} ||
        (clip != nullptr && clip->joints[joint].scale)) {
      stretches_.resize(locals_.size());
    }
  }
  if (!zero_is_rest) return;
  turns_.resize(locals_.size());
  for (const std::size_t joint : order_) {
    const SourceJoint& source = scene.joints[joint];
    turns_[joint] =
        normalized((source.parent < 0 ? Quatd{} : turns_[source.parent]) * source.rest.rotation);
  }
}

std::span<const Transformd> RigidPoser::at(double time) {
  if (clip_ != nullptr) {
    evaluate(*scene_, *clip_, time, locals_);
  } else {
    std::ranges::transform(scene_->joints, locals_.begin(),
                           [](const SourceJoint& joint) { return evaluate({}, joint.rest, 0); });
  }
  if (!stretches_.empty()) take_out_scales();
  if (!turns_.empty()) turn_axes();
  return locals_;
}

void RigidPoser::take_out_scales() {
  for (const std::size_t joint : order_) {
    Transformd& local = locals_[joint];
    const int parent = scene_->joints[joint].parent;
    const Mat3d above = parent < 0 ? Mat3d{} : stretches_[parent];
    const Mat3d turn = to_matrix(local.rotation);
    const Mat3d scale =
        Mat3d::from_columns({local.scale.x, 0, 0}, {0, local.scale.y, 0}, {0, 0, local.scale.z});
    stretches_[joint] = transposed(turn) * above * turn * scale;
    local = {above * local.translation, local.rotation};
  }
}

void RigidPoser::turn_axes() {
  for (std::size_t joint = 0; joint < locals_.size(); ++joint) {
    const int parent = scene_->joints[joint].parent;
    const Quatd above = parent < 0 ? Quatd{} : turns_[parent];
    Transformd& local = locals_[joint];
    local = {rotate(above, local.translation), above * local.rotation * conjugate(turns_[joint])};
  }
}

std::span<const Transformd> RigidPoser::translations_at(double time) {
  if (!stretches_.empty() || !turns_.empty() || clip_ == nullptr) return at(time);
  for (std::size_t joint = 0; joint < locals_.size(); ++joint) {
    const std::optional<Curve>& curve = clip_->joints[joint].translation;
    locals_[joint].translation =
        curve ? evaluate_vector(*curve, time) : scene_->joints[joint].rest.translation;
  }
  return locals_;
}

Vec3d RigidPoser::tip_of(std::size_t joint) const {
  const Vec3d tip = (stretches_.empty() ? Mat3d{} : stretches_[joint]) * *scene_->joints[joint].tip;
  return turns_.empty() ? tip : rotate(turns_[joint], tip);
}

}  // namespace tarsus::bvh
