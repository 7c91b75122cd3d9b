#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hierarchy.hpp"
#include "scanner.hpp"
#include "tarsus/scene/scene.hpp"

namespace tarsus::bvh {

/// Reads what follows the word MOTION into an unnamed clip; a file of no frames has none.
[[nodiscard]] Result<std::optional<SourceClip>> read_motion(Scanner& scanner,
                                                            const Hierarchy& hierarchy,
                                                            std::vector<std::string>& notes);

}  // namespace tarsus::bvh
