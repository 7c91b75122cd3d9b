#pragma once

#include <gmock/gmock.h>

#include "compress/judge.hpp"
#include "compress/scenes.hpp"

namespace tarsus::test {

/// The tests of a suite that derives from this run once at each effort.
class AtEachEffort : public testing::TestWithParam<Effort> {
 protected:
  /// Compresses the scene and checks the bound.
  static Judge checked(const Scene& scene, CompressOptions options = {}) {
    options.effort = GetParam();
    Judge judge(scene, options);
    judge.expect_bound();
    return judge;
  }

  Random random;
};

}  // namespace tarsus::test

#define TARSUS_SUITE_AT_EACH_EFFORT(Suite)                             \
  class Suite : public AtEachEffort {};                                \
  INSTANTIATE_TEST_SUITE_P(                                            \
      Effort, Suite, testing::Values(Effort::kFast, Effort::kDefault), \
      [](const auto& test) { return test.param == Effort::kFast ? "Fast" : "Default"; })
