#pragma once

#include "tarsus/scene/scene.hpp"

namespace tarsus::gltf::out {

/// The same cubic rotation, within a microradian, with keys of unit length as glTF requires.
/// Between its keys a cubic is shorter than that, so one that was cut there needs more keys to keep
/// its pace.
[[nodiscard]] Curve with_unit_keys(const Curve& rotation);

}  // namespace tarsus::gltf::out
