#pragma once

#include <span>
#include <string>
#include <vector>

#include "pipeline/asset.hpp"

namespace tarsus {

/// The archive that holds a file's meshes: itself, or for a source one with no clips.
[[nodiscard]] Result<Archive> meshes_of(const Asset& asset);

/// Morphs and skins a mesh through the runtime, from what a Poser writes, and gives its vertices in
/// model space.
[[nodiscard]] std::vector<Vec3> posed_vertices(const Mesh& mesh, std::span<const Mat4d> matrices,
                                               std::span<const std::string> track_names,
                                               std::span<const double> track_values);

}  // namespace tarsus
