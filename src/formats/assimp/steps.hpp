#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "formats/linked_file.hpp"
#include "tarsus/core/result.hpp"
#include "tarsus/scene/appearance.hpp"
#include "tree.hpp"
#include "values.hpp"

// The steps from Assimp's scene to ours.

namespace tarsus::assimp {

/// How many of an FBX file's curves ease or step between keys that differ and are more than a frame
/// apart. Assimp drops what says so, so this looks for each curve's arrays by their names, in the
/// binary or the text form, and understands nothing else of the file.
/// Fails on a key that is NaN or infinite, which in a rotation Assimp would take for 0.
[[nodiscard]] Result<std::size_t> count_eased_curves(std::string_view file, double frames_a_second);

/// A take with curves for each node of the tree, and a track for each morph target that it drives.
[[nodiscard]] SourceClip read_take(const aiScene& scene, const aiAnimation& take, const Tree& tree);

/// The frames a second of an FBX file. Assimp counts the time of one that names none in seconds.
[[nodiscard]] inline double frame_rate_of(double ticks_a_second) {
  return ticks_a_second > 1 ? ticks_a_second : 30;
}

/// What a node's morph target, and the track that drives it, are called.
[[nodiscard]] std::string morph_name(const Node& node, const aiMesh& mesh, unsigned target);

/// The nearest that glTF has to each material: its colours and opacity, and the textures of its
/// colour, normals and glow. The images are URIs among the members, for the glTF reader to judge.
[[nodiscard]] Appearance read_materials(const aiScene& scene,
                                        const detail::Surroundings& surroundings);

/// Adds each node's meshes and their skins to a scene that has a joint for each node of the tree.
void read_meshes(const aiScene& source, const Tree& tree, Scene& scene,
                 std::vector<std::string>& notes);

/// A note for each way in which the motion that Assimp gave may not be what was authored. The scene
/// has a joint for each node of the tree. `rate` is the file's frames a second, if it is FBX.
/// Fails where count_eased_curves() does.
[[nodiscard]] Result<std::vector<std::string>> find_warnings(std::string_view file,
                                                             std::optional<double> rate,
                                                             const Tree& tree, const Scene& scene);

}  // namespace tarsus::assimp
