#pragma once

#include "json.hpp"
#include "sidelines.hpp"

namespace tarsus::gltf {

/// Takes any JSON at all.
[[nodiscard]] Sidelines read_sidelines(const Json& file);

}  // namespace tarsus::gltf
