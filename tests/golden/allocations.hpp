#pragma once

#include <cstddef>

namespace tarsus::test {

/// The calls of operator new so far, in a program that links allocations.cpp.
extern std::size_t allocations;

}  // namespace tarsus::test
