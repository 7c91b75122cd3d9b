#pragma once

#include <vector>

#include "bake/compress/survey.hpp"

// What single precision costs between the archive's numbers and a vertex: decoding, adding to a
// base, model space and skinning. The rest of the compressor works in doubles.
//
// A sum is off by at most half a unit in its last place, and those halves are added up. The many
// small roundings of rotations, and the sums down a long chain, are taken to be independent instead
// (Higham and Mary, 2019), and get the margin that they pass about once in 10^7 poses.

namespace tarsus::detail {

/// Metres, by slot.
[[nodiscard]] std::vector<double> rounding_margins(const Motion& motion, const Survey& survey);

/// For a float track with values in this range.
[[nodiscard]] double rounding_margin(const Interval& range);

}  // namespace tarsus::detail
