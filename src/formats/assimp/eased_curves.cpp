#include "formats/assimp/steps.hpp"

#include <fast_float/fast_float.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

namespace tarsus::assimp {
namespace {

constexpr double kTicksASecond = 46186158000;
/// Of a key's flags: it is held, or starts a spline.
constexpr std::int64_t kHeldOrCubic = 0x2 | 0x8;
/// In the file's unit, or degrees.
constexpr double kSmallestChange = 0.01;
constexpr std::size_t kBestDeflateRatio = 1032;

/// The count, whether it is deflated, the size in bytes, and then the data.
template <class Stored>
std::vector<double> binary_array(std::string_view rest) {
  std::array<std::uint32_t, 3> head{};
  if (rest.size() < sizeof head) return {};
  std::memcpy(head.data(), rest.data(), sizeof head);
  const std::string_view data = rest.substr(sizeof head, head[2]);
  uLongf size = uLongf{head[0]} * sizeof(Stored);
  if (size == 0 || size > data.size() * (head[1] == 0 ? 1 : kBestDeflateRatio)) return {};

  std::vector<Stored> values(head[0]);
  if (head[1] == 0) {
    std::memcpy(values.data(), data.data(), size);
  } else if (uncompress(reinterpret_cast<Bytef*>(values.data()), &size,
                        reinterpret_cast<const Bytef*>(data.data()), data.size()) != Z_OK) {
    return {};
  }
  return {values.begin(), values.end()};
}

/// `: *3 { a: 1,2,3 }`
std::vector<double> text_array(std::string_view rest) {
  rest = rest.substr(0, rest.find('}'));
  std::vector<double> values;
  for (std::size_t at = rest.find("a:"); at != std::string_view::npos; at = rest.find(',', at)) {
    at = rest.find_first_not_of("a:, \t\r\n", at);
    if (at == std::string_view::npos) break;
    fast_float::from_chars(&rest[at], rest.data() + rest.size(), values.emplace_back());
  }
  return values;
}

/// Reads the next array of this name, and moves `rest` to it.
template <class Stored>
std::vector<double> next_array(std::string_view& rest, std::string_view name) {
  const std::size_t found = rest.find(name);
  rest.remove_prefix(found == std::string_view::npos ? rest.size() : found + name.size());
  if (rest.empty()) return {};
  return rest.front() == ':' ? text_array(rest) : binary_array<Stored>(rest.substr(1));
}

}  // namespace

Result<std::size_t> count_eased_curves(std::string_view file, double frames_a_second) {
  std::size_t count = 0;
  for (std::size_t curve = 0; !file.empty(); ++curve) {
    const std::vector<double> times = next_array<std::int64_t>(file, "KeyTime");
    const std::vector<double> values = next_array<float>(file, "KeyValueFloat");
    const auto bad =
        std::ranges::find_if(values, [](double value) { return !std::isfinite(value); });
    if (bad != values.end()) {
      return failure(ErrorCode::kBadInput, "AnimationCurve " + std::to_string(curve) + ": key " +
                                               std::to_string(bad - values.begin()) +
                                               " is NaN or infinite");
    }
    // Runs of keys share their flags.
    const std::vector<double> flags = next_array<std::int32_t>(file, "KeyAttrFlags");
    const std::vector<double> lengths = next_array<std::int32_t>(file, "KeyAttrRefCount");
    if (values.size() != times.size() || flags.size() != lengths.size() || flags.empty()) continue;

    std::size_t run = 0;
    double run_end = lengths[0];
    for (std::size_t key = 0; key + 1 < times.size(); ++key) {
      while (static_cast<double>(key) >= run_end && run + 1 < flags.size())
        run_end += lengths[++run];
      const bool is_sparse = (times[key + 1] - times[key]) / kTicksASecond * frames_a_second > 1.5;
      if (is_sparse && std::abs(values[key + 1] - values[key]) > kSmallestChange &&
          (std::llround(flags[run]) & kHeldOrCubic) != 0) {
        ++count;
        break;
      }
    }
  }
  return count;
}

}  // namespace tarsus::assimp
