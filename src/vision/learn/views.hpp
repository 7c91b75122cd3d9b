#pragma once

#include "vision/reference.hpp"

namespace tarsus::detail::vision {

/// The features of a picture as cameras would see it from near and far, and from each side.
/// This is done once so that frames need only be described as they are, at whole octaves.
[[nodiscard]] Features describe_views(const Reference& picture);

}  // namespace tarsus::detail::vision
