#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tree.hpp"

namespace tarsus::assimp {

/// A note for each way in which the motion that Assimp gave may not be what was authored. The scene
/// has a joint for each node of the tree. `rate` is the file's frames a second, if it is FBX.
/// Fails where count_eased_curves() does.
[[nodiscard]] Result<std::vector<std::string>> find_warnings(std::string_view file,
                                                             std::optional<double> rate,
                                                             const Tree& tree, const Scene& scene);

}  // namespace tarsus::assimp
