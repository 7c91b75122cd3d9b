#pragma once

#include <optional>

#include "tarsus/core/bytes.hpp"
#include "tarsus/core/result.hpp"

namespace tarsus::gltf {

/// The parts of a file, as views of its bytes.
struct Chunks {
  Bytes json;
  std::optional<Bytes> binary;
};

[[nodiscard]] bool is_glb(Bytes file) noexcept;

/// Requires is_glb(file).
[[nodiscard]] Result<Chunks> split_glb(Bytes file);

}  // namespace tarsus::gltf
