#pragma once

#include <string>

#include "play/script.hpp"
#include "tarsus/core/bytes.hpp"

namespace tarsus {

/// The inputs of a run of `graph`.
[[nodiscard]] Result<Script> read_script(Bytes toml, const std::string& name, const Graph& graph);

}  // namespace tarsus
