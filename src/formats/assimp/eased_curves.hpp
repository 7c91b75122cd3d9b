#pragma once

#include <cstddef>
#include <string_view>

#include "tarsus/core/result.hpp"

namespace tarsus::assimp {

/// How many of an FBX file's curves ease or step between keys that differ and are more than a frame
/// apart. Assimp drops what says so, so this looks for each curve's arrays by their names, in the
/// binary or the text form, and understands nothing else of the file.
/// Fails on a key that is NaN or infinite, which in a rotation Assimp would take for 0.
[[nodiscard]] Result<std::size_t> count_eased_curves(std::string_view file, double frames_a_second);

}  // namespace tarsus::assimp
