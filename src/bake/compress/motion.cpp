#include "bake/compress/motion.hpp"

#include "tarsus/bake/evaluate.hpp"

namespace tarsus::detail {

MotionReader::MotionReader(const Scene& scene, const SourceClip& clip, const Rig& rig)
    : scene_(&scene),
      clip_(&clip),
      rig_(&rig),
      pose_{std::vector<Transformd>(rig.size()), std::vector<Affine>(rig.size()),
            std::vector<double>(clip.tracks.size())} {}

const SourcePose& MotionReader::read(Moment moment) {
  const auto when = [&](const Curve& curve) {
    return curve.interpolation == Interpolation::kStep ? moment.step_time : moment.time;
  };
  for (std::size_t slot = 0; slot < rig_->size(); ++slot) {
    const std::size_t index = rig_->joints[slot].index;
    const auto& [translation, rotation, scale] = clip_->joints[index];
    const Transformd& rest = scene_->joints[index].rest;
    Transformd& local = pose_.locals[slot];
    const Quatd turn = rotation ? evaluate_rotation(*rotation, when(*rotation))
                                : rest.rotation / length(rest.rotation);
    local = {translation ? evaluate_vector(*translation, when(*translation)) : rest.translation,
             dot(turn, local.rotation) < 0 ? -turn : turn,
             scale ? evaluate_vector(*scale, when(*scale)) : rest.scale};
    pose_.model[slot] = rig_->parent_of(slot, pose_.model.data()) * Affine::from(local);
  }
  for (std::size_t i = 0; i < pose_.tracks.size(); ++i) {
    const Curve& curve = clip_->tracks[i].curve;
    pose_.tracks[i] = evaluate_scalar(curve, when(curve));
  }
  return pose_;
}

}  // namespace tarsus::detail
