#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tarsus/anim/marks.hpp"
#include "tarsus/anim/skeleton.hpp"
#include "tarsus/anim/skin.hpp"
#include "tarsus/core/matrix.hpp"
#include "tarsus/core/result.hpp"
#include "tarsus/core/transform.hpp"
#include "tarsus/scene/avatar.hpp"
#include "tarsus/scene/source_mesh.hpp"

namespace tarsus {

/// Seconds within which two keys are a step, and by which a step comes before its key.
inline constexpr double kKeyTolerance = 1e-5;

/// The longest name that an archive holds.
inline constexpr std::size_t kMaxNameBytes = 0xFFFF;

/// A coordinate axis.
enum class Axis : std::uint8_t { kX, kY, kZ };

/// How a curve runs between its keys. Each means what it means in glTF 2.0.
enum class Interpolation : std::uint8_t { kStep, kLinear, kCubic };

/// An animation curve: the keys of one property as authored. The curve holds its first key before
/// it and its last after.
struct Curve {
  Interpolation interpolation = Interpolation::kLinear;
  /// Seconds, from 0 up, strictly increasing. Shared, since most curves of a clip have the same.
  std::shared_ptr<const std::vector<double>> times;
  /// For each key 1 number (a float track), 3 (translation, scale) or 4 (rotation: x, y, z, w).
  /// A cubic key is three such values: in-tangent, value, out-tangent.
  std::vector<double> values;
};

/// The motion of one joint. A property without a curve stays at the rest pose.
struct JointCurves {
  std::optional<Curve> translation;
  std::optional<Curve> rotation;
  std::optional<Curve> scale;
};

/// A number that changes with time: a morph weight, or a curve of the user's.
struct SourceTrack {
  std::string name;
  Curve curve;
};

/// What a clip keeps of its glTF animation only to write it again.
struct ClipPassThrough {
  /// The animation's index in the scene's original, or -1.
  int animation = -1;
  /// Its `extras`, as JSON.
  std::string extras;
  /// Its channels that move nothing of the scene, such as those of materials, so that they are
  /// trimmed with the rest. Each is named by its index, and has a curve for each number of a key,
  /// or one of rotations.
  std::vector<SourceTrack> channels;
  /// Its name, where the clip's had to be another: an empty one, or one that was taken.
  std::optional<std::string> name;
};

/// A clip before compression.
struct SourceClip {
  std::string name;
  /// Seconds; no key is later.
  double duration = 0;
  /// Seconds from frame to frame, where the format has frames of its own.
  std::optional<double> frame_interval;
  /// One entry for each joint of the scene.
  std::vector<JointCurves> joints;
  std::vector<SourceTrack> tracks;
  /// These two may be in any order.
  std::vector<Event> events;
  std::vector<Contact> contacts;
  RootMotion root_motion;
  /// Empty, or a transform for each joint. Then the clip is stored as its difference from that
  /// pose, and its error is bounded on top of it. The curves are whole poses either way.
  std::vector<Transformd> additive_base;
  ClipPassThrough pass_through;
};

/// A joint (bone) of the source's rig.
struct SourceJoint {
  std::string name;
  /// Index of the parent, which may come before or after its child; -1 for a root.
  int parent = -1;
  Transformd rest;
  /// Metres from the joint to the farthest skinned vertex that it moves, in the rest pose.
  double reach = 0;
  /// Where the bone ends in the joint's own frame, if the file says: a BVH's End Site.
  std::optional<Vec3d> tip;
};

/// The joints that deform one mesh.
struct SourceSkin {
  std::string name;
  std::vector<int> joints;
  /// For each entry of `joints`: from the mesh's space to that joint's.
  std::vector<Mat4d> inverse_binds;
};

/// The source model that every format reads into: exact curves on a rig, in metres and seconds, in
/// source order.
struct Scene {
  std::vector<SourceJoint> joints;
  std::vector<SourceSkin> skins;
  std::vector<SourceClip> clips;
  std::vector<SourceMesh> meshes;
  std::vector<Socket> sockets;
  /// May be null.
  std::shared_ptr<const Appearance> appearance;
  std::optional<Avatar> avatar;
  Original original;
  /// The axis that a reader told from the data to be up in its file, and has turned to y.
  Axis told_up = Axis::kY;
  /// The description of an animation graph for these clips, as JSON; or empty.
  std::string graph;
};

/// Checks all that the comments above promise, and that every number is finite, no rotation is
/// zero and no joint is its own ancestor. Other functions that take a Scene require that it passes.
[[nodiscard]] Result<void> validate(const Scene& scene);

/// The index of every joint, each after its parent and otherwise in the scene's order.
[[nodiscard]] std::vector<std::size_t> parents_first(const Scene& scene);

/// The rig as the runtime holds it, in floats.
[[nodiscard]] Result<Skeleton> make_skeleton(const Scene& scene);
[[nodiscard]] std::vector<Skin> make_skins(const Scene& scene);

/// Sets each joint's reach from the vertices that have any weight on it. Requires a valid scene.
void measure_reach(Scene& scene);

/// Multiplies every length in the scene by `factor`, which must be positive.
void scale_lengths(Scene& scene, double factor);

}  // namespace tarsus
