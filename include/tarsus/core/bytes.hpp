#pragma once

#include <cstddef>
#include <span>

namespace tarsus {

/// Bytes that someone else owns.
using Bytes = std::span<const std::byte>;

}  // namespace tarsus
