#pragma once

#include <cstddef>
#include <string_view>

namespace tarsus::assimp {

/// How many of an FBX file's curves ease or step between keys that differ and are more than a frame
/// apart. Assimp drops what says so, so this looks for each curve's arrays by their names, in the
/// binary or the text form, and understands nothing else of the file.
[[nodiscard]] std::size_t count_eased_curves(std::string_view file, double frames_a_second);

}  // namespace tarsus::assimp
