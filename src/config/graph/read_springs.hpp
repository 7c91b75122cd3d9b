#pragma once

#include "tarsus/fields/table.hpp"
#include "tarsus/play/springs.hpp"

namespace tarsus::detail {

/// Reads a graph's [springs] table, as docs/springs.md describes it. Faults go to its document.
[[nodiscard]] SpringOptions read_springs(const Table& table);

}  // namespace tarsus::detail
