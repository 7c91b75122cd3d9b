#include "bake/compress/motion.hpp"

#include <cmath>

#include "tarsus/scene/evaluate.hpp"

namespace tarsus::detail {
namespace {

void raise(double& most, double value) { most = std::max(most, value); }

/// `extent` is how far the joint's subtree reaches from it in this pose, at most.
void add_levers(const RigJoint& joint, const Transformd& local, double parent_size, double extent,
                JointSurvey& survey) {
  for (std::size_t i = 0; i < 3; ++i) {
    raise(survey.levers[kRotation + i], extent);
    raise(survey.levers[kTranslation + i],
          std::max(parent_size, joint.parent_size * kSmallestJudgedSize));
    const double floor = std::max(std::abs(joint.rest.scale[i]) * kSmallestJudgedSize, 1e-3);
    raise(survey.levers[kScale + i], extent / std::max(std::abs(local.scale[i]), floor));
  }
}

/// Children come first, and hand their extents up.
void add_pose(const Rig& rig, const SourcePose& pose, std::vector<double>& extents, Survey& out) {
  std::ranges::fill(extents, 0);
  for (std::size_t slot = rig.size(); slot-- > 0;) {
    const RigJoint& joint = rig.joints[slot];
    const Affine& matrix = pose.model[slot];
    const Affine& parent = rig.parent_of(slot, pose.model.data());
    const auto [x, y, z, t] = column_dots(matrix, matrix);
    const double radius = std::sqrt(largest_component(Vec3d{x, y, z} * joint.radii * joint.radii));
    raise(extents[slot], std::max(radius, joint.shell * kSmallestJudgedSize));
    const double bone = length(matrix.column(3) - parent.column(3));
    if (joint.parent >= 0) raise(extents[joint.parent], bone + extents[slot]);

    JointSurvey& survey = out.joints[slot];
    add_levers(joint, pose.locals[slot], longest_axis(parent), extents[slot], survey);
    survey.rotations.add(pose.locals[slot].rotation);
    raise(survey.size, longest_axis(matrix));
    raise(survey.bone, bone);
    for (std::size_t i = 0; i < 3; ++i) raise(survey.position[i], std::abs(matrix.column(3)[i]));
  }
}

}  // namespace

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
    const Quatd sampled = evaluate_rotation(*rotation, time);
    local.rotation = dot(sampled, local.rotation) < 0 ? -sampled : sampled;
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

Survey survey_motion(const Motion& motion, std::span<const double> frames) {
  Survey survey{.frame_count = frames.size(),
                .joints = std::vector<JointSurvey>(motion.rig->size())};
  for (const SourceTrack& track : motion.clip->tracks) {
    survey.tracks.push_back(range_of(track.curve, 1, 0));
  }
  std::vector<double> extents(motion.rig->size());
  MotionReader reader(motion);
  for (const double time : frames) add_pose(*motion.rig, reader.read(time), extents, survey);
  return survey;
}

}  // namespace tarsus::detail
