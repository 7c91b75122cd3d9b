#pragma once

#include <string>

#include "tarsus/core/bytes.hpp"
#include "tarsus/play/script.hpp"

namespace tarsus {

/// The inputs of a run of `graph`.
[[nodiscard]] Result<Script> read_script(Bytes toml, const std::string& name, const Graph& graph);

}  // namespace tarsus
