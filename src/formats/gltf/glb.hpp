#pragma once

#include <optional>
#include <string>
#include <string_view>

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

/// Leaves out a binary chunk that is empty. Requires one whose size is a multiple of 4.
[[nodiscard]] std::string join_glb(std::string json, std::string_view binary);

}  // namespace tarsus::gltf
