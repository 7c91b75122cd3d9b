#pragma once

#include <assimp/scene.h>

#include <optional>
#include <span>
#include <string>

#include "tarsus/core/transform.hpp"

// Assimp's values as Tarsus's.

namespace tarsus::assimp {

[[nodiscard]] inline std::string text_of(const aiString& text) { return text.C_Str(); }
[[nodiscard]] inline Vec3 vector_of(const aiVector3D& v) { return {v.x, v.y, v.z}; }

[[nodiscard]] inline Mat4d matrix_of(const aiMatrix4x4& m) {
  return Mat4d::from_columns({m.a1, m.b1, m.c1}, {m.a2, m.b2, m.c2}, {m.a3, m.b3, m.c3},
                             {m.a4, m.b4, m.c4});
}

/// Empty for a null array, whatever its count.
template <class T>
[[nodiscard]] std::span<const T> all(const T* first, unsigned count) {
  return {first, first == nullptr ? 0 : count};
}

[[nodiscard]] inline std::optional<double> number_in(const aiMetadata* data,
                                                     const std::string& key) {
  if (data == nullptr) return std::nullopt;
  if (std::int32_t value = 0; data->Get(key, value)) return value;
  if (float value = 0; data->Get(key, value)) return value;
  if (double value = 0; data->Get(key, value)) return value;
  return std::nullopt;
}

}  // namespace tarsus::assimp
