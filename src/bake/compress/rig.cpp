#include "bake/compress/rig.hpp"

#include <map>

#include "bake/compress/bezier.hpp"
#include "tarsus/anim/format.hpp"
#include "tarsus/scene/evaluate.hpp"

namespace tarsus::detail {
namespace {

constexpr double kDefaultShell = 0.03;
/// The shell of a camera or a light, in errors. That holds its direction within 0.003 degrees, a
/// tenth of a pixel of 1,080 in a view of 30 degrees.
constexpr double kCameraShell = 20000;
/// A joint that some clip scales up by more than this counts as hidden in the rest pose.
constexpr double kHiddenGrowth = 100;

/// Dual quaternions put a vertex at Σ wᵢ pᵢ qᵢ q⁻¹, where q = Σ wᵢ qᵢ and joint i alone would put
/// it at pᵢ. Between two joints that bend by up to a half turn, |q| is at least 1/√2, and the
/// errors of the pᵢ and of the qᵢ each add at most √2 times a ball's.
constexpr double kDualQuaternionGain = 3;

/// A joint that is hidden in the rest pose has no size of its own, and is judged at scale 1.
double size_or_one(double size) { return size > 1e-12 ? size : 1; }

/// Each joint's matrix in the pose that its shell is measured in. That is the rest pose, but for a
/// prop that is hidden there by a tiny scale, whose shell would grow with it to kilometres.
std::vector<Mat4d> judged_matrices(const Scene& scene) {
  std::vector<Transformd> locals;
  for (std::size_t joint = 0; joint < scene.joints.size(); ++joint) {
    Vec3d& scale = locals.emplace_back(scene.joints[joint].rest).scale;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      double largest = 0;
      for (const SourceClip& clip : scene.clips) {
        const std::optional<Curve>& curve = clip.joints[joint].scale;
        if (curve) largest = std::max(largest, range_of(*curve, 3, axis).farthest_from(0));
      }
      if (scale[axis] != 0 && largest > kHiddenGrowth * std::abs(scale[axis]))
        scale[axis] = largest;
    }
  }
  std::vector<Mat4d> model(locals.size());
  to_model_space(scene, locals, model);
  return model;
}

using WeightRanges = std::map<std::string_view, Interval>;

WeightRanges ranges_of_tracks(const Scene& scene) {
  WeightRanges ranges;
  for (const SourceClip& clip : scene.clips) {
    for (const SourceTrack& track : clip.tracks)
      ranges[track.name].add(range_of(track.curve, 1, 0));
  }
  return ranges;
}

struct MorphedVertex {
  /// Where it can be, with its targets anywhere from 0 to 1 or wherever a clip takes them.
  Box box;
  /// How far it moves if each weight that a clip drives is off by 1.
  double pull = 0;
};

std::vector<MorphedVertex> morph_vertices(const SourceMesh& mesh, const WeightRanges& ranges) {
  std::vector<MorphedVertex> vertices;
  vertices.reserve(mesh.positions.size());
  for (const Vec3 position : mesh.positions) vertices.push_back({{position, position}});
  for (const SourceMorphTarget& target : mesh.targets) {
    const auto driven = ranges.find(target.name);
    Interval range = driven == ranges.end() ? Interval{} : driven->second;
    for (const float weight : {0.0F, 1.0F, target.rest_weight}) range.add(weight);
    for (std::size_t i = 0; i < target.vertices.size(); ++i) {
      const Vec3 a = target.positions[i] * static_cast<float>(range.low);
      const Vec3 b = target.positions[i] * static_cast<float>(range.high);
      const Box reach = merged({a, a}, {b, b});
      MorphedVertex& vertex = vertices[target.vertices[i]];
      vertex.box = {vertex.box.low + reach.low, vertex.box.high + reach.high};
      if (driven != ranges.end()) vertex.pull += length(cast<double>(target.positions[i]));
    }
  }
  return vertices;
}

/// The vertices of one mesh that one joint moves.
class Binding {
 public:
  /// `sizes` has the metres in one unit of each of the joint's axes.
  Binding(int joint, const Mat4d& joint_from_mesh, Vec3d sizes)
      : joint_(joint), joint_from_mesh_(joint_from_mesh), sizes_(sizes) {}

  void add(const MorphedVertex& vertex) {
    const Vec3d middle = (cast<double>(vertex.box.low) + cast<double>(vertex.box.high)) / 2;
    const Vec3d half = cast<double>(vertex.box.high) - middle;
    const Vec3d centre = transform_point(joint_from_mesh_, middle);
    Vec3d far;
    for (std::size_t i = 0; i < 3; ++i) {
      far[i] = std::abs(centre[i]);
      for (std::size_t k = 0; k < 3; ++k)
        far[i] += std::abs(joint_from_mesh_.column(k)[i]) * half[k];
    }
    reach_ = std::max(reach_, length(far * sizes_));
    extent_ = std::max(extent_, length(middle) + length(half));
    pull_ = std::max(pull_, vertex.pull);
    hull_ = merged(hull_, transform_box(cast<float>(joint_from_mesh_), vertex.box));
  }

  void add_to_hulls(Rig& rig) const {
    Box& hull = joint_ < 0 ? rig.still_hull : rig.hulls[joint_];
    hull = merged(hull, hull_);
  }

  void add_to_bound(double gain, Rig& rig, MorphedMesh& morphed) const {
    if (hull_.empty()) return;
    const int slot = joint_ < 0 ? -1 : slot_order(rig.skeleton).slot_of_joint[joint_];
    const double stretch = longest_axis(Affine::from(joint_from_mesh_));
    if (pull_ > 0) morphed.pulls.push_back({slot, pull_ * stretch});
    if (slot < 0) return;
    RigJoint& joint = rig.joints[slot];
    joint.shell = std::max(joint.shell, reach_);
    joint.gain = std::max(joint.gain, gain);
    joint.mesh_extent = std::max(joint.mesh_extent, extent_ * stretch);
  }

 private:
  int joint_;
  Mat4d joint_from_mesh_;
  Vec3d sizes_;
  double reach_ = 0;
  double extent_ = 0;
  double pull_ = 0;
  Box hull_;
};

std::vector<Binding> bind_vertices(const Scene& scene, const SourceMesh& mesh,
                                   const WeightRanges& ranges, std::span<const Vec3d> sizes) {
  const std::vector<MorphedVertex> vertices = morph_vertices(mesh, ranges);
  std::vector<Binding> bindings;
  if (mesh.skin < 0) {
    bindings.emplace_back(mesh.joint, mesh.joint_from_mesh,
                          mesh.joint < 0 ? Vec3d{1, 1, 1} : sizes[mesh.joint]);
    for (const MorphedVertex& vertex : vertices) bindings[0].add(vertex);
    return bindings;
  }
  const SourceSkin& skin = scene.skins[mesh.skin];
  for (std::size_t i = 0; i < skin.joints.size(); ++i) {
    bindings.emplace_back(skin.joints[i], skin.inverse_binds[i], sizes[skin.joints[i]]);
  }
  for (std::size_t i = 0; i < mesh.joints.size(); ++i) {
    if (mesh.weights[i] != 0) bindings[mesh.joints[i]].add(vertices[i / mesh.influences]);
  }
  return bindings;
}

void add_meshes(const Scene& scene, std::span<const Vec3d> sizes, bool bounds_vertices, Rig& rig) {
  const WeightRanges ranges = ranges_of_tracks(scene);
  for (const SourceMesh& mesh : scene.meshes) {
    MorphedMesh morphed;
    const bool is_dual = mesh.skinning() != Skinning::kLinear && mesh.influences > 1;
    for (const Binding& binding : bind_vertices(scene, mesh, ranges, sizes)) {
      binding.add_to_hulls(rig);
      if (bounds_vertices) binding.add_to_bound(is_dual ? kDualQuaternionGain : 1, rig, morphed);
    }
    if (morphed.pulls.empty()) continue;
    for (const SourceMorphTarget& target : mesh.targets) morphed.targets.emplace_back(target.name);
    rig.morphed.push_back(std::move(morphed));
  }
}

/// What a camera sees and a light shines on is far from its joint.
void add_cameras_and_lights(const Scene& scene, std::span<const Mat4d> rest, double error,
                            Rig& rig) {
  const SlotOrder order = slot_order(rig.skeleton);
  for (const Socket& socket : scene.sockets) {
    if (socket.joint < 0 || (socket.camera < 0 && socket.light < 0)) continue;
    const double offset = length(rest[socket.joint].linear() * socket.joint_from_socket.column(3));
    double& shell = rig.joints[order.slot_of_joint[socket.joint]].shell;
    shell = std::max(shell, offset + kCameraShell * error);
  }
}

}  // namespace

Result<Rig> make_rig(const Scene& scene, std::optional<double> shell, double error) {
  const Result<Skeleton> skeleton = make_skeleton(scene);
  if (!skeleton) return failure(skeleton.error());
  const SlotOrder order = slot_order(*skeleton);
  const std::vector<Mat4d> rest = judged_matrices(scene);
  std::vector<Vec3d> sizes(rest.size());
  for (std::size_t i = 0; i < rest.size(); ++i) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      sizes[i][axis] = size_or_one(length(rest[i].column(axis)));
    }
  }

  Rig rig{.skeleton = *skeleton, .hulls = std::vector<Box>(rest.size())};
  for (const std::size_t index : order.joint_of_slot) {
    const int parent = skeleton->joints()[index].parent;
    rig.joints.push_back(
        {.index = index,
         .parent = parent < 0 ? -1 : order.slot_of_joint[parent],
         .rest = cast<double>(skeleton->joints()[index].rest),
         .shell = shell.value_or(std::max(kDefaultShell, scene.joints[index].reach)),
         .parent_size = parent < 0 ? 1 : size_or_one(longest_axis(Affine::from(rest[parent])))});
  }
  add_meshes(scene, sizes, !shell, rig);
  const auto radii_of = [&](const RigJoint& joint) {
    const Vec3d size = sizes[joint.index];
    return Vec3d{joint.shell / size.x, joint.shell / size.y, joint.shell / size.z};
  };
  for (const RigJoint& joint : rig.joints) {
    const Vec3 radii = cast<float>(radii_of(joint));
    if (scene.meshes.empty()) rig.hulls[joint.index] = {-radii, radii};
  }
  // After the hulls, since neither takes up room.
  if (!shell) add_cameras_and_lights(scene, rest, error, rig);
  for (RigJoint& joint : rig.joints) joint.radii = radii_of(joint);
  return rig;
}

}  // namespace tarsus::detail
