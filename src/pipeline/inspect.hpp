#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "pipeline/asset.hpp"
#include "tarsus/core/result.hpp"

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
};

/// Counts a source's frames as frames_of(clip, rate) does, and fails where that does.
[[nodiscard]] Result<Summary> inspect(const Asset& asset, std::optional<double> rate = {});

}  // namespace tarsus
