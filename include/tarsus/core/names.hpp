#pragma once

#include <span>
#include <string>
#include <vector>

namespace tarsus {

/// The same names, in which each repeat has gained "_2", "_3" and so on. The first to have a name
/// keeps it, and no new name is one of the given ones.
[[nodiscard]] std::vector<std::string> unique_names(std::span<const std::string> names);

}  // namespace tarsus
