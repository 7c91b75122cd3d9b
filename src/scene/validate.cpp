#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <limits>
#include <span>
#include <string>
#include <utility>

#include "tarsus/anim/format.hpp"
#include "tarsus/anim/skeleton.hpp"
#include "tarsus/anim/skinning.hpp"
#include "tarsus/core/messages.hpp"
#include "tarsus/scene/curves.hpp"
#include "tarsus/scene/marks.hpp"
#include "tarsus/scene/scene.hpp"

namespace tarsus {
namespace {

using detail::kWeightSumTolerance;
using detail::to_text;

tl::unexpected<Error> bad_mesh(const std::string& cause) {
  return failure(ErrorCode::kBadInput, cause);
}

bool is_storable(double number) { return std::abs(number) <= std::numeric_limits<float>::max(); }
bool is_storable(Vec3 v) { return is_storable(v.x) && is_storable(v.y) && is_storable(v.z); }
bool is_storable(std::array<float, 2> uv) { return is_storable(uv[0]) && is_storable(uv[1]); }

/// Remembers the first fault among a mesh's arrays.
struct ArrayChecker {
  Result<void> result;

  template <class T>
  void require(const std::vector<T>& values, std::size_t count, const std::string& what) {
    if (!result) return;
    const auto bad = std::ranges::find_if(values, [](T value) { return !is_storable(value); });
    if (values.size() != count) {
      result = bad_mesh("it has " + std::to_string(values.size()) + " " + what + " where " +
                        std::to_string(count) + " are needed");
    } else if (bad != values.end()) {
      result = bad_mesh("element " + std::to_string(bad - values.begin()) + " of its " + what +
                        " is NaN, infinite or too large");
    }
  }

  template <class T>
  void allow(const std::vector<T>& values, std::size_t count, const std::string& what) {
    if (!values.empty()) require(values, count, what);
  }
};

Result<void> check_attributes(const SourceMesh& mesh) {
  const std::size_t count = mesh.positions.size();
  ArrayChecker arrays;
  arrays.require(mesh.positions, count, "positions");
  arrays.allow(mesh.normals, count, "normals");
  arrays.allow(mesh.tangents, count, "tangents");
  arrays.require(mesh.tangent_signs, mesh.tangents.size(), "tangent signs");
  arrays.allow(mesh.uvs, count, "texture coordinates");
  arrays.require(mesh.joints, count * mesh.influences, "joints");
  arrays.require(mesh.weights, count * mesh.influences, "weights");
  arrays.allow(mesh.dual_weights, mesh.influences > 0 ? count : 0, "dual weights");
  for (const VertexAttribute& attribute : mesh.appearance.attributes) {
    if (attribute.width < 1 || attribute.width > 4) return bad_mesh("an attribute has no width");
    arrays.require(attribute.values, count * attribute.width, attribute.name);
  }
  if (!arrays.result) return arrays.result;

  if (std::ranges::any_of(mesh.tangent_signs, [](float sign) { return std::abs(sign) != 1; })) {
    return bad_mesh("a tangent's sign is neither 1 nor -1");
  }
  if (std::ranges::any_of(mesh.dual_weights, [](float weight) { return weight < 0 || weight > 1; }))
    return bad_mesh("a dual weight is not from 0 to 1");
  if (mesh.indices.size() % 3 != 0) {
    return bad_mesh("its " + std::to_string(mesh.indices.size()) +
                    " indices are not whole triangles");
  }
  for (std::size_t i = 0; i < mesh.indices.size(); ++i) {
    if (mesh.indices[i] < count) continue;
    return bad_mesh("triangle " + std::to_string(i / 3) + " uses vertex " +
                    std::to_string(mesh.indices[i]) + " of " + std::to_string(count));
  }
  return {};
}

Result<void> check_rigid(const SourceMesh& mesh, const Scene& scene) {
  if (mesh.influences != 0) return bad_mesh("it has weights but no skin");
  if (mesh.joint < -1 || mesh.joint >= std::ssize(scene.joints)) {
    return bad_mesh("the rig has no joint " + std::to_string(mesh.joint));
  }
  if (std::ranges::all_of(mesh.joint_from_mesh.m, [](double v) { return is_storable(v); }))
    return {};
  return bad_mesh("its matrix is NaN, infinite or too large");
}

Result<void> check_influences(const SourceMesh& mesh, const Scene& scene) {
  if (mesh.skin < 0 || mesh.skin >= std::ssize(scene.skins)) {
    return bad_mesh("the scene has no skin " + std::to_string(mesh.skin));
  }
  if (mesh.influences == 0 || mesh.influences > kMaxInfluences) {
    return bad_mesh("it has " + std::to_string(mesh.influences) +
                    " influences for each vertex, and needs 1 to 8");
  }
  const std::size_t palette = scene.skins[mesh.skin].joints.size();
  for (std::size_t vertex = 0; vertex < mesh.positions.size(); ++vertex) {
    const std::size_t first = vertex * mesh.influences;
    bool are_positive = mesh.weights[first] > 0;
    float sum = 0;
    for (std::size_t i = first; i < first + mesh.influences; ++i) {
      if (mesh.joints[i] >= palette) {
        return bad_mesh("vertex " + std::to_string(vertex) + " follows joint " +
                        std::to_string(mesh.joints[i]) + " of a skin that has " +
                        std::to_string(palette));
      }
      are_positive = are_positive && mesh.weights[i] >= 0;
      sum += mesh.weights[i];
    }
    if (are_positive && std::abs(sum - 1) <= kWeightSumTolerance) continue;
    return bad_mesh(
        "the weights of vertex " + std::to_string(vertex) +
        (are_positive ? " add up to " + to_text(sum) : " start with 0, or are negative") +
        "; normalize_weights() mends that");
  }
  return {};
}

Result<void> check_target(const SourceMorphTarget& target, const SourceMesh& mesh) {
  if (!is_storable(target.rest_weight)) return bad_mesh("its weight is NaN or infinite");
  const std::size_t count = target.vertices.size();
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint32_t vertex = target.vertices[i];
    if (vertex < mesh.positions.size() && (i == 0 || vertex > target.vertices[i - 1])) continue;
    return bad_mesh("its vertex " + std::to_string(vertex) +
                    " is out of order, or outside the mesh");
  }
  ArrayChecker arrays;
  arrays.require(target.positions, count, "positions");
  arrays.allow(target.normals, mesh.normals.empty() ? 0 : count, "normals");
  arrays.allow(target.tangents, mesh.tangents.empty() ? 0 : count, "tangents");
  return arrays.result;
}

/// The part of validate() for one mesh. Requires that the scene's joints and skins have passed.
Result<void> check_mesh(const SourceMesh& mesh, const Scene& scene) {
  if (auto checked = check_attributes(mesh); !checked) return checked;
  for (const SourceMorphTarget& target : mesh.targets) {
    const Result<void> checked = check_target(target, mesh);
    if (!checked) return failure(checked.error().at("morph target '" + target.name + "'"));
  }
  return mesh.skin == -1 ? check_rigid(mesh, scene) : check_influences(mesh, scene);
}

constexpr std::size_t kRotationWidth = 4;

tl::unexpected<Error> fault(std::string cause) {
  return failure(ErrorCode::kBadInput, std::move(cause));
}

/// Finite in the runtime's precision too.
bool is_finite(double number) { return std::abs(number) <= std::numeric_limits<float>::max(); }

bool is_rotation(Quatd rotation) { return length(rotation) >= 1e-6; }

Result<void> check_transform(const Transformd& local, const std::string& whose) {
  const auto& [t, r, s] = local;
  if (!std::ranges::all_of(std::array{t.x, t.y, t.z, r.x, r.y, r.z, r.w, s.x, s.y, s.z},
                           is_finite)) {
    return fault(whose + " pose has a number that is NaN, infinite or too large");
  }
  if (!is_rotation(r)) return fault(whose + " rotation is a zero quaternion");
  return {};
}

Result<void> check_joint(const SourceJoint& joint, std::size_t joint_count) {
  if (joint.parent < -1 || std::cmp_greater_equal(joint.parent, joint_count)) {
    return fault("its parent, " + std::to_string(joint.parent) + ", is not a joint");
  }
  if (auto checked = check_transform(joint.rest, "its rest"); !checked) return checked;
  if (!is_finite(joint.reach) || joint.reach < 0) {
    return fault("its reach is " + to_text(joint.reach));
  }
  if (joint.tip && !is_finite(length(*joint.tip))) return fault("its tip is NaN or too far away");
  return {};
}

Result<void> check_joints(const Scene& scene) {
  if (scene.joints.size() > kMaxJoints) {
    return failure(ErrorCode::kLimit, "the rig has " + std::to_string(scene.joints.size()) +
                                          " joints; the limit is " + std::to_string(kMaxJoints));
  }
  for (const SourceJoint& joint : scene.joints) {
    const Result<void> checked = check_joint(joint, scene.joints.size());
    if (!checked) return failure(checked.error().at("joint '" + joint.name + "'"));
  }
  // No order puts every joint of a cycle after its parent.
  std::vector<bool> seen(scene.joints.size());
  for (const std::size_t index : parents_first(scene)) {
    const SourceJoint& joint = scene.joints[index];
    if (joint.parent >= 0 && !seen[joint.parent]) {
      return fault("joint '" + joint.name + "' is its own ancestor");
    }
    seen[index] = true;
  }
  return {};
}

Result<void> check_skin(const SourceSkin& skin, std::size_t joint_count) {
  if (skin.inverse_binds.size() != skin.joints.size()) {
    return fault("it has " + std::to_string(skin.joints.size()) + " joints but " +
                 std::to_string(skin.inverse_binds.size()) + " inverse bind matrices");
  }
  for (std::size_t i = 0; i < skin.joints.size(); ++i) {
    if (skin.joints[i] < 0 || std::cmp_greater_equal(skin.joints[i], joint_count)) {
      return fault("the rig has no joint " + std::to_string(skin.joints[i]));
    }
    if (!std::ranges::all_of(skin.inverse_binds[i].m, is_finite)) {
      return fault("inverse bind matrix " + std::to_string(i) + " is NaN, infinite or too large");
    }
  }
  return {};
}

Result<void> check_times(std::span<const double> times, double duration) {
  for (std::size_t key = 0; key < times.size(); ++key) {
    const auto misplaced = [&](const std::string& where) {
      return fault("key " + std::to_string(key) + " is at " + to_text(times[key]) + " s, " + where);
    };
    if (std::isnan(times[key])) return misplaced("which is no time");
    if (times[key] < 0) return misplaced("before the clip starts");
    if (times[key] > duration) return misplaced("after the clip ends");
    if (key > 0 && times[key] <= times[key - 1]) {
      return misplaced("not after the key before it, at " + to_text(times[key - 1]) + " s");
    }
  }
  return {};
}

/// True of nearly every curve of rotations, and quick to tell.
bool are_unit_quaternions(std::span<const double> v) {
  std::uint64_t strays = 0;
  for (std::size_t i = 0; i < v.size(); i += kRotationWidth) {
    const Quatd q{v[i], v[i + 1], v[i + 2], v[i + 3]};
    // Only numbers from 0.5 up to 2 share these bits with 1.
    strays |= (std::bit_cast<std::uint64_t>(dot(q, q)) ^ std::bit_cast<std::uint64_t>(1.0)) >> 53;
  }
  return strays == 0;
}

/// The limit of a clip's times, and the last that were found within it: most curves share theirs.
struct TimeCheck {
  double duration = 0;
  const std::vector<double>* passed = nullptr;
};

Result<void> check_curve(const Curve& curve, std::size_t width, TimeCheck& times) {
  if (!curve.times || curve.times->empty()) return fault("the curve has no keys");
  if (curve.times.get() != times.passed) {
    if (auto checked = check_times(*curve.times, times.duration); !checked) return checked;
    times.passed = curve.times.get();
  }

  const std::size_t keys = curve.times->size();
  const std::size_t key_size = width * detail::values_per_key(curve);
  if (curve.values.size() != keys * key_size) {
    return fault(std::to_string(keys) + " keys need " + std::to_string(keys * key_size) +
                 " numbers, not " + std::to_string(curve.values.size()));
  }
  if (width == kRotationWidth && are_unit_quaternions(curve.values)) return {};
  for (std::size_t key = 0; key < keys; ++key) {
    if (!std::ranges::all_of(std::span(curve.values).subspan(key * key_size, key_size),
                             is_finite)) {
      return fault("key " + std::to_string(key) + " is NaN, infinite or too large");
    }
    const std::span<const double> v = detail::key_value(curve, key, width);
    if (width == kRotationWidth && !is_rotation({v[0], v[1], v[2], v[3]})) {
      return fault("key " + std::to_string(key) + " is a zero quaternion");
    }
  }
  return {};
}

Result<void> check_joint_curves(const JointCurves& curves, const std::string& joint,
                                TimeCheck& times) {
  const auto check = [&](const std::optional<Curve>& curve, std::size_t width,
                         const char* property) -> Result<void> {
    if (!curve) return {};
    return check_curve(*curve, width, times).map_error([&](const Error& error) {
      return error.at(property + (" of '" + joint + "'"));
    });
  };
  if (auto checked = check(curves.translation, 3, "translation"); !checked) return checked;
  if (auto checked = check(curves.rotation, kRotationWidth, "rotation"); !checked) return checked;
  return check(curves.scale, 3, "scale");
}

Result<void> check_base(std::span<const Transformd> base, std::span<const SourceJoint> joints) {
  if (!base.empty() && base.size() != joints.size()) {
    return fault("its additive base has " + std::to_string(base.size()) +
                 " joints, but the rig has " + std::to_string(joints.size()));
  }
  for (std::size_t i = 0; i < base.size(); ++i) {
    const Result<void> checked = check_transform(base[i], "its base");
    if (!checked) return failure(checked.error().at("joint '" + joints[i].name + "'"));
  }
  return {};
}

Result<void> check_clip(const SourceClip& clip, std::span<const SourceJoint> joints) {
  if (!is_finite(clip.duration) || clip.duration < 0) {
    return fault("its duration is " + to_text(clip.duration) + " s");
  }
  if (const auto interval = clip.frame_interval;
      interval && (!is_finite(*interval) || *interval <= 2 * kKeyTolerance)) {
    return fault("its frames are " + to_text(*interval) + " s apart");
  }
  if (clip.joints.size() != joints.size()) {
    return fault("it has curves for " + std::to_string(clip.joints.size()) +
                 " joints, but the rig has " + std::to_string(joints.size()));
  }
  TimeCheck times{clip.duration};
  for (std::size_t i = 0; i < joints.size(); ++i) {
    auto checked = check_joint_curves(clip.joints[i], joints[i].name, times);
    if (!checked) return checked;
  }
  for (const SourceTrack& track : clip.tracks) {
    const Result<void> checked = check_curve(track.curve, 1, times);
    if (!checked) return failure(checked.error().at("track '" + track.name + "'"));
  }
  for (const auto& [name, curve] : clip.pass_through.channels) {
    const bool turns =
        curve.times && curve.values.size() > curve.times->size() * detail::values_per_key(curve);
    const Result<void> checked = check_curve(curve, turns ? kRotationWidth : 1, times);
    if (!checked) return failure(checked.error().at("channel " + name));
  }
  if (auto checked = check_base(clip.additive_base, joints); !checked) return checked;
  return detail::check_marks(clip);
}

bool fits(const Avatar& avatar, std::size_t joint_count) {
  bool is_sound = true;
  const auto below = [&](std::size_t count) {
    return [&is_sound, count](int index) { is_sound &= index >= 0 && std::cmp_less(index, count); };
  };
  detail::for_each_joint(avatar, below(joint_count));
  for (const Spring& spring : avatar.springs)
    std::ranges::for_each(spring.collider_groups, below(avatar.collider_groups.size()));
  for (const std::vector<int>& group : avatar.collider_groups)
    std::ranges::for_each(group, below(avatar.colliders.size()));
  return is_sound;
}

}  // namespace

Result<void> validate(const Scene& scene) {
  if (auto checked = check_joints(scene); !checked) return checked;
  for (const SourceSkin& skin : scene.skins) {
    const Result<void> checked = check_skin(skin, scene.joints.size());
    if (!checked) return failure(checked.error().at("skin '" + skin.name + "'"));
  }
  for (const SourceMesh& mesh : scene.meshes) {
    const Result<void> checked = check_mesh(mesh, scene);
    if (!checked) return failure(checked.error().at("mesh '" + mesh.name + "'"));
  }
  for (const Socket& socket : scene.sockets) {
    if (socket.joint < -1 || socket.joint >= std::ssize(scene.joints) ||
        !std::ranges::all_of(socket.joint_from_socket.m, is_finite)) {
      return fault("node '" + socket.name + "' hangs on no joint, or its matrix is not finite");
    }
  }
  if (scene.avatar && !fits(*scene.avatar, scene.joints.size()))
    return fault("the avatar names a joint or a collider that is not there");
  for (const SourceClip& clip : scene.clips) {
    const Result<void> checked = check_clip(clip, scene.joints);
    if (!checked) return failure(checked.error().at("clip '" + clip.name + "'"));
  }
  return {};
}

}  // namespace tarsus
