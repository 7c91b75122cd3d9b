#pragma once

#include "formats/linked_file.hpp"
#include "tarsus/scene/appearance.hpp"
#include "values.hpp"

namespace tarsus::assimp {

/// The nearest that glTF has to each material: its colours and opacity, and the textures of its
/// colour, normals and glow. The images are URIs among the members, for the glTF reader to judge.
[[nodiscard]] Appearance read_materials(const aiScene& scene,
                                        const detail::Surroundings& surroundings);

}  // namespace tarsus::assimp
