// fuzz_seeded TARGET ROUNDS: the same changes to the target's seeds on every run, with no guidance
// by coverage. It needs no build of its own, and finds most under the `sanitize` preset.

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <random>

#include "targets.hpp"

namespace tarsus::fuzz {
namespace {

void change(std::string& input, std::mt19937_64& random) {
  if (input.empty()) return;
  const std::size_t at = random() % input.size();
  const std::size_t length = std::min<std::size_t>(1 + random() % 16, input.size() - at);
  const std::size_t digit = input.find_first_of("0123456789", at);
  switch (random() % 6) {
    case 0:
      input.erase(at, length);
      break;
    case 1:
      input.insert(random() % input.size(), input.substr(at, length));
      break;
    case 2:
      input[at] = "\x00\x01\x7F\x80\xFF"[random() % 5];
      break;
    case 3:
      input[at] = static_cast<char>(random());
      break;
    default:
      // This gets past the syntax of a text, to the checks behind it.
      input[std::min(digit, input.size() - 1)] = static_cast<char>('0' + random() % 10);
  }
}

void run_rounds(const Target& target, std::size_t rounds) {
  const std::vector<std::string> seeds = target.seeds();
  for (const std::string& seed : seeds)
    require(target.run(bytes_in(seed)), "each seed is accepted");

  std::mt19937_64 random(rounds);
  std::size_t accepted = 0;
  for (std::size_t round = 0; round < rounds; ++round) {
    std::string input = seeds[round % seeds.size()];
    for (std::size_t changes = 1 + random() % 3; changes > 0; --changes) change(input, random);
    // Of the exact size, so that a read past its end is one past an allocation.
    const std::vector<char> exact(input.begin(), input.end());
    accepted += target.run(std::as_bytes(std::span(exact))) ? 1 : 0;
  }
  std::printf("%zu of %zu inputs were accepted\n", accepted, rounds);
  require(accepted > 0 && accepted < rounds,
          "the changes reach both the checks and what is behind them");
}

}  // namespace
}  // namespace tarsus::fuzz

int main(int argc, char** argv) {
  for (const tarsus::fuzz::Target* target : tarsus::fuzz::kTargets) {
    if (argc != 3 || target->name != argv[1]) continue;
    tarsus::fuzz::run_rounds(*target, std::strtoul(argv[2], nullptr, 10));
    return EXIT_SUCCESS;
  }
  static_cast<void>(std::fputs("usage: fuzz_seeded TARGET ROUNDS\n", stderr));
  return EXIT_FAILURE;
}
