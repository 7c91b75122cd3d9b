#include "targets.hpp"

#include <cstdio>
#include <cstdlib>

#include "tarsus/core/file.hpp"

namespace tarsus::fuzz {

void require(bool holds, const char* promise) {
  if (holds) return;
  static_cast<void>(std::fprintf(stderr, "A promise is broken: %s\n", promise));
  std::abort();
}

std::string golden_file(const std::string& name) {
  const Result<std::vector<std::byte>> bytes = read_file(TARSUS_GOLDEN_DIR "/" + name);
  require(bytes.has_value(), "the golden files are there");
  return {reinterpret_cast<const char*>(bytes->data()), bytes->size()};
}

}  // namespace tarsus::fuzz
