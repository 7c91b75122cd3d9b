#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "tarsus/core/bytes.hpp"

namespace tarsus::fuzz {

struct Target {
  std::string_view name;
  /// Reads the input and uses all that comes of it. Says whether it was accepted.
  bool (*run)(Bytes input);
  /// Inputs that are accepted.
  std::vector<std::string> (*seeds)();
};

extern const Target kArchive;
extern const Target kBvh;
extern const Target kFbx;
extern const Target kGltf;
extern const Target kOzz;
/// CSV, Exif, URDF and every kind of TOML, as the first byte chooses.
extern const Target kSettings;

inline constexpr std::array kTargets = {&kArchive, &kBvh, &kFbx, &kGltf, &kOzz, &kSettings};

/// Stops the program, as a sanitizer would, if a promise is broken.
void require(bool holds, const char* promise);

[[nodiscard]] inline Bytes bytes_in(std::string_view text) {
  return std::as_bytes(std::span(text));
}

/// A file below tests/golden.
[[nodiscard]] std::string golden_file(const std::string& name);

}  // namespace tarsus::fuzz
