#include "bake/compress/motion.hpp"

#include "tarsus/scene/evaluate.hpp"

namespace tarsus::detail {

Transformd Motion::base_of(std::size_t slot) const {
  if (!is_additive()) return {};
  Transformd base = clip->additive_base[rig->joints[slot].index];
  base.rotation = base.rotation / length(base.rotation);
  return cast<double>(cast<float>(base));
}

MotionReader::MotionReader(const Motion& motion)
    : motion_(motion),
      pose_{.model = std::vector<Affine>(motion.rig->size()),
            .tracks = std::vector<double>(motion.clip->tracks.size())} {
  for (const RigJoint& joint : motion.rig->joints) {
    Transformd& rest = pose_.locals.emplace_back(motion.scene->joints[joint.index].rest);
    rest.rotation = rest.rotation / length(rest.rotation);
  }
}

const SourcePose& MotionReader::read_locals(double time) {
  for (std::size_t slot = 0; slot < pose_.locals.size(); ++slot) {
    const auto& [translation, rotation, scale] = motion_.curves_of(slot);
    Transformd& local = pose_.locals[slot];
    if (translation) local.translation = evaluate_vector(*translation, time);
    if (scale) local.scale = evaluate_vector(*scale, time);
    if (!rotation) continue;
    const Quatd turn = evaluate_rotation(*rotation, time);
    local.rotation = dot(turn, local.rotation) < 0 ? -turn : turn;
  }
  for (std::size_t i = 0; i < pose_.tracks.size(); ++i) {
    pose_.tracks[i] = evaluate_scalar(motion_.clip->tracks[i].curve, time);
  }
  return pose_;
}

const SourcePose& MotionReader::read(double time) {
  read_locals(time);
  for (std::size_t slot = 0; slot < pose_.locals.size(); ++slot) {
    pose_.model[slot] =
        motion_.rig->parent_of(slot, pose_.model.data()) * Affine::from(pose_.locals[slot]);
  }
  return pose_;
}

}  // namespace tarsus::detail
