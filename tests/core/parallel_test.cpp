#include "tarsus/core/parallel.hpp"

#include <gmock/gmock.h>

#include <cstddef>
#include <vector>

namespace tarsus {
namespace {

std::vector<std::size_t> indices_visited(const ParallelFor& parallel_for) {
  std::vector<std::size_t> visited;
  run_parallel(parallel_for, 3, [&](std::size_t i) { visited.push_back(i); });
  return visited;
}

TEST(RunParallel, LoopsInOrderWithoutAParallelFor) {
  EXPECT_THAT(indices_visited({}), testing::ElementsAre(0, 1, 2));
}

TEST(RunParallel, LeavesTheOrderToTheCallersParallelFor) {
  const ParallelFor backwards = [](std::size_t count, const auto& body) {
    while (count > 0) body(--count);
  };
  EXPECT_THAT(indices_visited(backwards), testing::ElementsAre(2, 1, 0));
}

}  // namespace
}  // namespace tarsus
