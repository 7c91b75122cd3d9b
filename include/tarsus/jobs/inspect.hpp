#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>
#include "tarsus/core/matrix.hpp"
#include "tarsus/core/result.hpp"
#include "tarsus/jobs/open.hpp"

namespace tarsus {

struct JointSummary {
  std::string name;
  /// -1 for a root.
  int parent = -1;
};

struct SkinSummary {
  std::string name;
  std::size_t joints = 0;
};

struct MeshSummary {
  std::string name;
  std::size_t vertices = 0;
  std::size_t triangles = 0;
  /// For each vertex; 0 if the mesh is rigid.
  std::size_t weights = 0;
  std::vector<std::string> targets;
  Skinning skinning = Skinning::kLinear;
};

struct ClipSummary {
  std::string name;
  double duration = 0;
  std::size_t frames = 0;
  /// Seconds before the first key. Always 0 in an archive, which has frames and no keys.
  double lead_in = 0;
  std::vector<std::string> tracks;
  /// Set for a compressed clip.
  std::optional<std::size_t> bytes;
  bool is_additive = false;
  /// Empty but for a compressed clip.
  Box bounds;
  std::vector<Event> events;
  std::vector<Contact> contacts;
  /// The step that the root takes from the clip's start to its end.
  Placement travel;
};

/// What a file holds, in its own order.
struct Summary {
  std::vector<JointSummary> joints;
  std::vector<SkinSummary> skins;
  std::vector<MeshSummary> meshes;
  std::vector<ClipSummary> clips;
  std::optional<Avatar> avatar;
};

/// Counts a source's frames as frames_of(clip, rate) does, and fails where that does.
[[nodiscard]] Result<Summary> inspect(const Asset& asset, std::optional<double> rate = {});

/// One clip of any file, ready to be evaluated: a source exactly, an archive through the runtime.
struct Poser {
  /// Empty for the rest pose of a file that has no clip.
  std::string clip;
  std::vector<std::string> joints;
  std::vector<std::string> tracks;
  std::vector<double> frame_times;
  /// Writes each joint's matrix in model space, and each track's value. Time is clamped to the
  /// clip.
  std::function<void(double time, std::span<Mat4d> matrices, std::span<double> values)> evaluate;
};

/// A poser for the named clip, or else for the first. `rate` sets a source's frames.
/// The asset must outlive the result.
[[nodiscard]] Result<Poser> make_poser(const Asset& asset, const std::optional<std::string>& clip,
                                       std::optional<double> rate = {});

/// The archive that holds a file's meshes: itself, or for a source one with no clips.
[[nodiscard]] Result<Archive> meshes_of(const Asset& asset);

/// Morphs and skins a mesh through the runtime, from what a Poser writes, and gives its vertices in
/// model space.
[[nodiscard]] std::vector<Vec3> posed_vertices(const Mesh& mesh, std::span<const Mat4d> matrices,
                                               std::span<const std::string> track_names,
                                               std::span<const double> track_values);

}  // namespace tarsus
