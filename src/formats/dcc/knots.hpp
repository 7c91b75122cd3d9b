#pragma once

#include <ufbx.h>

#include <span>
#include <vector>

#include "follow.hpp"

namespace tarsus::dcc {

/// The seconds that a clip spans.
struct Span {
  double begin = 0;
  double end = 0;
};

/// The keys of the curves within the span, with those of their repeats. The way from one to the
/// next is straight where each curve is flat or baked, as engines play such keys. An end of the
/// span is a knot only if a curve goes past it, so a lead-in stays one. There is at least one.
/// Given the seconds of the file's `frame`, baked curves that were thinned out count as baked.
[[nodiscard]] std::vector<Knot> knots_of(std::span<const ufbx_anim_curve* const> curves, Span span,
                                         Follower& follower, double frame = 0);

/// Whether the curve has about 20 keys a second or more.
[[nodiscard]] bool is_baked(const ufbx_anim_curve& curve);

}  // namespace tarsus::dcc
