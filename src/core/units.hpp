#pragma once

#include <string>
#include <string_view>

#include "tarsus/core/result.hpp"

namespace tarsus {

/// Metres in a length written by a person: `0.1mm`, `3 cm`, `1e-4`. The units are um, mm, cm, m,
/// km, in and ft. A number alone is in metres, and a unit alone is one of it. The locale plays no
/// part. The result is finite and not negative; anything else fails with kInvalidArgument.
[[nodiscard]] Result<double> parse_length(std::string_view text);

/// A length for people to read, to three significant digits: `0.0987 mm`, `3 cm`, `1.75 m`.
[[nodiscard]] std::string format_length(double metres);

}  // namespace tarsus
