#include "rigid_pose.hpp"

#include <algorithm>

#include "tarsus/bake/evaluate.hpp"

namespace tarsus::bvh {

RigidPoser::RigidPoser(const Scene& scene, const SourceClip* clip)
    : scene_(&scene), clip_(clip), order_(parents_first(scene)), locals_(scene.joints.size()) {
  for (std::size_t joint = 0; joint < locals_.size(); ++joint) {
    if (scene.joints[joint].rest.scale != Vec3d{1, 1, 1} ||
        (clip != nullptr && clip->joints[joint].scale)) {
      stretches_.resize(locals_.size());
    }
  }
}

std::span<const Transformd> RigidPoser::at(double time) {
  if (clip_ != nullptr) {
    evaluate(*scene_, *clip_, time, locals_);
  } else {
    std::ranges::transform(scene_->joints, locals_.begin(),
                           [](const SourceJoint& joint) { return evaluate({}, joint.rest, 0); });
  }
  if (!is_scaled()) return locals_;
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
  return locals_;
}

std::span<const Transformd> RigidPoser::translations_at(double time) {
  if (is_scaled() || clip_ == nullptr) return at(time);
  for (std::size_t joint = 0; joint < locals_.size(); ++joint) {
    const std::optional<Curve>& curve = clip_->joints[joint].translation;
    locals_[joint].translation =
        curve ? evaluate_vector(*curve, time) : scene_->joints[joint].rest.translation;
  }
  return locals_;
}

Vec3d RigidPoser::tip_of(std::size_t joint) const {
  const Vec3d tip = *scene_->joints[joint].tip;
  return is_scaled() ? stretches_[joint] * tip : tip;
}

}  // namespace tarsus::bvh
