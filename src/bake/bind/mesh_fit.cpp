#include <algorithm>
#include <cmath>

#include "bake/bind/steps.hpp"
#include "tarsus/core/messages.hpp"
#include "tarsus/scene/evaluate.hpp"

// A mesh follows its joints' whole matrices. So a clip must agree with the rig on the length of a
// metre, on the length of a joint's unit, and on which way each joint's axes point.

namespace tarsus::binding {
namespace {

/// Bones that are more than this many times the rig's belong to a figure in another unit.
constexpr double kMostSizeRatio = 1.5;
constexpr double kMostScaleSlack = 0.01;
/// The cosine of 12 degrees. Characters from one rigging tool keep four fifths of their bones'
/// length within that of each other.
constexpr double kSameDirection = 0.978;

double median_or_one(std::vector<double> ratios) {
  std::erase_if(ratios, [](double ratio) { return !(ratio > 0 && std::isfinite(ratio)); });
  std::ranges::sort(ratios);
  return ratios.empty() ? 1 : ratios[ratios.size() / 2];
}

/// The rig's joints that carry vertices and are paired.
std::vector<bool> find_carriers(const Scene& rig, const Pairing& pairing) {
  std::vector<bool> carries(rig.joints.size());
  for (const SourceMesh& mesh : rig.meshes) {
    if (mesh.joint >= 0) carries[mesh.joint] = true;
  }
  for (const SourceSkin& skin : rig.skins) {
    for (const int joint : skin.joints) carries[joint] = true;
  }
  for (std::size_t joint = 0; joint < carries.size(); ++joint)
    carries[joint] = carries[joint] && pairing.in_source[joint] != kUnpaired;
  return carries;
}

/// Each list has the rig's measure over the source's.
struct Comparison {
  std::vector<double> bone_lengths;
  std::vector<double> joint_units;
  /// The length of all bones, and of those that point another way in their joints' own frames.
  double length = 0;
  double askew_length = 0;
  std::string first_askew;
};

Comparison compare(const Scene& rig, const Scene& source, const Pairing& pairing) {
  const std::vector<Mat4d> ours = rest_matrices(rig);
  const std::vector<Mat4d> theirs = rest_matrices(source);
  const std::vector<bool> carries = find_carriers(rig, pairing);
  const auto unit_of = [](const Mat4d& m) { return length(m.column(0)); };
  Comparison all;
  for (std::size_t joint = 0; joint < carries.size(); ++joint) {
    const int partner = pairing.in_source[joint];
    if (carries[joint]) all.joint_units.push_back(unit_of(ours[joint]) / unit_of(theirs[partner]));
    const int parent = rig.joints[joint].parent;
    if (partner == kUnpaired || parent < 0 || !carries[parent]) continue;
    const Mat4d& their_parent = theirs[pairing.in_source[parent]];
    const Vec3d our_bone = ours[joint].column(3) - ours[parent].column(3);
    const Vec3d their_bone = theirs[partner].column(3) - their_parent.column(3);
    if (length(our_bone) == 0 || length(their_bone) == 0) continue;
    all.bone_lengths.push_back(length(our_bone) / length(their_bone));
    all.length += length(our_bone);
    if (dot(normalized(transposed(ours[parent].linear()) * our_bone),
            normalized(transposed(their_parent.linear()) * their_bone)) < kSameDirection) {
      all.askew_length += length(our_bone);
      if (all.first_askew.empty()) all.first_askew = rig.joints[parent].name;
    }
  }
  return all;
}

/// Makes each joint's own unit `factor` times as long, and leaves every joint where it is.
void scale_joint_units(Scene& scene, double factor) {
  const auto multiply = [](std::optional<Curve>& curve, double by) {
    for (std::size_t i = 0; curve && i < curve->values.size(); ++i) curve->values[i] *= by;
  };
  for (std::size_t joint = 0; joint < scene.joints.size(); ++joint) {
    const bool is_root = scene.joints[joint].parent < 0;
    const auto change = [&](Transformd& local) {
      (is_root ? local.scale : local.translation) *= is_root ? factor : 1 / factor;
    };
    change(scene.joints[joint].rest);
    for (SourceClip& clip : scene.clips) {
      JointCurves& curves = clip.joints[joint];
      multiply(is_root ? curves.scale : curves.translation, is_root ? factor : 1 / factor);
      if (!clip.additive_base.empty()) change(clip.additive_base[joint]);
    }
  }
}

}  // namespace

Result<void> fit_to_mesh(const Scene& rig, const Pairing& pairing, Scene& source,
                         std::vector<std::string>& notes) {
  const Comparison measured = compare(rig, source, pairing);
  // One or two bones may have been moved, or be saved in a pose.
  const bool has_enough = measured.bone_lengths.size() >= 3;
  if (has_enough && 3 * measured.askew_length > measured.length && !rig.meshes.empty()) {
    return failure(ErrorCode::kBadInput, "its joints have other axes than the rig's, as '" +
                                             measured.first_askew +
                                             "' has, so its clips would twist the mesh");
  }
  const double size = has_enough ? median_or_one(measured.bone_lengths) : 1;
  if (size > kMostSizeRatio || size < 1 / kMostSizeRatio) {
    scale_lengths(source, size);
    notes.push_back("its lengths are multiplied by " + detail::to_text(size) +
                    ", which gives it the size of the rig");
  }
  if (const double unit = median_or_one(measured.joint_units); std::abs(unit - 1) > kMostScaleSlack)
    scale_joint_units(source, unit);
  return {};
}

}  // namespace tarsus::binding
