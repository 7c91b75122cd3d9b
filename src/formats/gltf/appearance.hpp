#pragma once

#include "document.hpp"
#include "formats/linked_file.hpp"
#include "rig.hpp"
#include "tarsus/scene/scene.hpp"

namespace tarsus::gltf {

/// Gives the scene its appearance, its sockets, and the tips of its joints: those plain children
/// that are named after the joint with `_end`. Copies embedded images, and opens no other.
void read_appearance(const Document& document, const Rig& rig,
                     const detail::Surroundings& surroundings, Scene& scene);

}  // namespace tarsus::gltf
