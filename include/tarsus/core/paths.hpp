#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "tarsus/core/text.hpp"

// Tarsus's paths are UTF-8, and on Windows std::filesystem takes a plain string for a code page's.

namespace tarsus {

[[nodiscard]] inline std::filesystem::path to_path(std::string_view utf8) {
#ifdef _WIN32
  return std::u8string(utf8.begin(), utf8.end());
#else
  return utf8;
#endif
}

[[nodiscard]] inline std::string to_utf8(const std::filesystem::path& path) {
#ifdef _WIN32
  const std::u8string text = path.u8string();
  return {text.begin(), text.end()};
#else
  return path.string();
#endif
}

/// Empty for the current folder.
[[nodiscard]] inline std::string folder_of(std::string_view utf8) {
  return to_utf8(to_path(utf8).parent_path());
}

/// A file's name without its folder and its extension.
[[nodiscard]] inline std::string stem_of(std::string_view utf8) {
  return to_utf8(to_path(utf8).stem());
}

/// `name` as seen from where `folder` is seen from.
[[nodiscard]] inline std::string joined(std::string_view folder, std::string_view name) {
  return to_utf8(to_path(folder) / to_path(name));
}

/// Whether the name ends so, in any letter case.
[[nodiscard]] inline bool has_ending(std::string_view name, std::string_view lower_case) noexcept {
  return name.size() >= lower_case.size() &&
         detail::equals_ignoring_case(name.substr(name.size() - lower_case.size()), lower_case);
}

}  // namespace tarsus
