#pragma once

#include <string>

#include "tarsus/core/bytes.hpp"
#include "tarsus/scene/scene.hpp"

// A scene's exact bits, for another process with the same version of Tarsus. Not a file format.

namespace tarsus::python {

[[nodiscard]] std::string pack_scene(const Scene& scene);
[[nodiscard]] Result<Scene> unpack_scene(Bytes bytes);

}  // namespace tarsus::python
