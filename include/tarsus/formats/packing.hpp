#pragma once

#include <string>

#include "tarsus/core/bytes.hpp"
#include "tarsus/formats/source.hpp"

// A source's exact bits, for another process or WebAssembly module with the same version of Tarsus.
// Not a file format.

namespace tarsus {

[[nodiscard]] std::string pack_source(const Source& source);

/// Fails on bytes that are cut short, and on a scene that is not valid.
[[nodiscard]] Result<Source> unpack_source(Bytes bytes);

}  // namespace tarsus
