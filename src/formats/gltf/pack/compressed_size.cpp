#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "formats/gltf/pack/steps.hpp"
#include "tarsus/core/math.hpp"

// A model of Brotli, to choose between two forms of the same data: greedy LZ77, and the entropy of
// the other bytes given the size of the two before each (RFC 7932, section 7.1).

namespace tarsus::gltf::pack {
namespace {

constexpr std::size_t kShortestMatch = 4;
constexpr int kHashBits = 18;
constexpr int kCandidates = 16;
/// For a match's length and the literals before it; and for a distance that was just used.
constexpr double kCommandBits = 6;
constexpr double kRepeatBits = 1;
/// For each byte value that a context's code must describe.
constexpr double kSymbolBits = 3;

std::size_t size_class(unsigned char byte) {
  constexpr std::array kStarts{1, 16, 64, 128, 192, 240, 255};
  return std::ranges::upper_bound(kStarts, byte) - kStarts.begin();
}

class Literals {
 public:
  explicit Literals(std::span<const unsigned char> bytes) : bytes_(bytes) {}

  void add(std::size_t at) { ++counts_[context_of(at)][bytes_[at]]; }

  /// Fixes what each byte costs, and returns the sum for those that were added.
  double settle() {
    double sum = 0;
    for (std::array<double, 256>& context : counts_) {
      double total = 1;
      for (const double count : context) total += count;
      for (double& count : context) {
        const double bits = log(total / std::max(count, 0.5)) / log(2.0);
        sum += count > 0 ? count * bits + kSymbolBits : 0;
        count = bits;
      }
    }
    return sum;
  }

  /// Requires settle().
  [[nodiscard]] double bits(std::size_t at) const { return counts_[context_of(at)][bytes_[at]]; }

 private:
  [[nodiscard]] std::size_t context_of(std::size_t at) const {
    return at < 2 ? 0 : 8 * size_class(bytes_[at - 1]) + size_class(bytes_[at - 2]);
  }

  std::span<const unsigned char> bytes_;
  std::vector<std::array<double, 256>> counts_{64};
};

/// For each place, the last one before it whose first bytes hash alike; or itself.
std::vector<std::uint32_t> chain_alike(std::span<const unsigned char> bytes) {
  std::vector<std::uint32_t> heads(std::size_t{1} << kHashBits);
  std::vector<std::uint32_t> before(bytes.size());
  for (std::uint32_t at = 0; at + kShortestMatch <= bytes.size(); ++at) {
    std::uint32_t word = 0;
    std::memcpy(&word, &bytes[at], sizeof word);
    std::uint32_t& head = heads[word * 0x9E3779B1U >> (32 - kHashBits)];
    before[at] = head;
    head = at;
  }
  return before;
}

}  // namespace

double compressed_size(std::span<const unsigned char> bytes) {
  Literals prices(bytes);
  for (std::size_t at = 0; at < bytes.size(); ++at) prices.add(at);
  prices.settle();
  std::vector<double> price_before{0};
  for (std::size_t at = 0; at < bytes.size(); ++at)
    price_before.push_back(price_before.back() + prices.bits(at));

  const std::vector<std::uint32_t> before = chain_alike(bytes);
  Literals literals(bytes);
  double bits = 0;
  for (std::size_t at = 0, last_distance = 0; at < bytes.size();) {
    struct Match {
      std::size_t length = 0;
      std::size_t distance = 0;
      double bits = 0;
      double saved = 0;
    } best;
    const auto consider = [&](std::size_t distance) {
      const auto rest = bytes.subspan(at);
      const std::size_t length =
          std::ranges::mismatch(rest, bytes.subspan(at - distance)).in1 - rest.begin();
      const double cost = kCommandBits + (distance == last_distance
                                              ? kRepeatBits
                                              : 2 + static_cast<double>(std::bit_width(distance)));
      const double saved = price_before[at + length] - price_before[at] - cost;
      if (saved > best.saved || (length > 256 && length > best.length))
        best = {length, distance, cost, saved};
    };
    if (last_distance > 0) consider(last_distance);
    for (std::size_t from = before[at], tries = 0;
         from > 0 && tries < kCandidates && best.length < 256; from = before[from], ++tries)
      consider(at - from);
    if (best.length == 0) {
      literals.add(at++);
      continue;
    }
    bits += best.bits;
    at += best.length;
    last_distance = best.distance;
  }
  return (bits + literals.settle()) / 8;
}

}  // namespace tarsus::gltf::pack
