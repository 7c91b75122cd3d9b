// tarsus_fuzz TARGET FOLDER [LIBFUZZER_OPTION...]: puts the target's seeds in the folder and fuzzes
// from there. Given a file instead, runs that one input.

#include <algorithm>
#include <cstdint>
#include <filesystem>

#include "targets.hpp"
#include "tarsus/core/file.hpp"

namespace {
const tarsus::fuzz::Target* chosen = nullptr;
}

// NOLINTBEGIN(readability-identifier-naming): libFuzzer chose these names.
extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  using namespace tarsus::fuzz;  // NOLINT(google-build-using-namespace)
  char** const words = *argv;
  for (const Target* target : kTargets) {
    if (*argc > 2 && target->name == words[1]) chosen = target;
  }
  require(chosen != nullptr, "the arguments start with a target's name and a folder");
  if (std::filesystem::is_directory(words[2])) {
    int number = 0;
    for (const std::string& seed : chosen->seeds()) {
      const std::string path = words[2] + ("/seed" + std::to_string(number++));
      require(tarsus::write_file(path, bytes_in(seed)).has_value(), "the folder can be written");
    }
  }
  std::rotate(words + 1, words + 2, words + *argc);
  --*argc;
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  chosen->run(std::as_bytes(std::span(data, size)));
  return 0;
}
// NOLINTEND(readability-identifier-naming)
