#pragma once

#include <string>
#include <string_view>

#include "tarsus/core/files.hpp"
#include "tarsus/core/result.hpp"

namespace tarsus::detail {

/// Where a file may find the others that it names.
struct Surroundings {
  const Files* files;
  /// The file's own folder; empty for the current one.
  std::string folder;
  bool allows_outside = false;
};

/// `%20` and the like as their bytes.
[[nodiscard]] std::string percent_decoded(std::string_view uri);

/// The path of a file that another names. Refuses URLs, network shares and all that is not a plain
/// file; and, unless that is allowed, all outside the folder, also by way of a symbolic link.
/// The file need not exist.
[[nodiscard]] Result<std::string> linked_file(std::string name, const Surroundings& surroundings);

}  // namespace tarsus::detail
