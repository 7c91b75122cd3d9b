#pragma once

#include <gmock/gmock.h>

#include <memory>
#include <string>

#include "tarsus/c/tarsus.h"

namespace tarsus::test {

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

template <class T>
Owned<T> owned(T* handle, void (*destroy)(T*)) {
  return {handle, destroy};
}

inline void expect_error(const tarsus_error& error, int code, const std::string& words) {
  EXPECT_EQ(error.code, code);
  EXPECT_THAT(std::string(error.message), testing::HasSubstr(words));
}

}  // namespace tarsus::test
