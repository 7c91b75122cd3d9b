#pragma once

#include <string>

#include "bridge.hpp"
#include "config/toml_tree.hpp"

namespace tarsus::web {

/// JavaScript sends an object as the tree that TOML would give, with a number of its own for each
/// value in place of a line. `label` is what messages call it.
[[nodiscard]] detail::TomlNode read_tree(Request& request, std::string label);

}  // namespace tarsus::web
