#pragma once

#include <functional>

#include "vision/scene.hpp"

namespace tarsus::test {

/// Describes `picture`, and returns the usual way to find it with OpenCV on one thread: ORB with
/// 1,000 features, brute-force matching with a ratio test, and findHomography with RANSAC.
[[nodiscard]] std::function<void(const Grey&)> orb_finder(const Grey& picture);

}  // namespace tarsus::test
