#include "tarsus/core/math.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cfloat>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "tarsus/core/cpu_dispatch.hpp"

// Each function moves its argument into a short interval and sums a Taylor series there, using only
// operations that IEEE 754 rounds exactly. A float takes the same path in double precision with
// fewer terms, and is rounded once at the end.

static_assert(FLT_EVAL_METHOD == 0,
              "arithmetic must round to its own type, which the x87 does not");

namespace tarsus {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
// Returned by name: the sign of a computed NaN differs between processors.
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

// Constants as sums. All parts but the last are short enough to multiply by a count exactly.
constexpr std::array kHalfPiParts{0x1.921fb544p+0, 0x1.0b4611a6p-34, 0x1.3198a2ep-69,
                                  0x1.b839a252049c1p-104};
constexpr std::array kLn2Parts{0x1.62e42fefa2p-1, 0x1.9ef35793c7673p-41};

constexpr std::array kAtanOfEighths{0.0,
                                    0x1.fd5ba9aac2f6ep-4,
                                    0x1.f5b75f92c80ddp-3,
                                    0x1.6f61941e4def1p-2,
                                    0x1.dac670561bb4fp-2,
                                    0x1.1e00babdefeb4p-1,
                                    0x1.4978fa3269ee1p-1,
                                    0x1.700a7c5784634p-1,
                                    0x1.921fb54442d18p-1};

template <class T>
constexpr std::size_t terms(std::size_t for_float, std::size_t for_double) {
  return std::is_same_v<T, float> ? for_float : for_double;
}

constexpr double factorial(int n) { return n <= 1 ? 1 : n * factorial(n - 1); }

// The coefficients 1 / divisor(first), 1 / divisor(first + step), and so on.
template <std::size_t N, class Divisor>
constexpr std::array<double, N> reciprocals(Divisor divisor, int first, int step) {
  std::array<double, N> coefficients{};
  for (std::size_t i = 0; i < N; ++i) {
    coefficients[i] = 1 / divisor(first + step * static_cast<int>(i));
  }
  return coefficients;
}

template <std::size_t N>
constexpr std::array<double, N> kOddReciprocals =
    reciprocals<N>([](int n) { return static_cast<double>(n); }, 3, 2);

// Even and odd terms are summed apart, which halves the chain of dependent operations.
template <std::size_t N>
double polynomial(const std::array<double, N>& coefficients, double x) {
  const double squared = x * x;
  std::array<double, 2> sums{};
  for (std::size_t i = N; i-- > 0;) {
    sums[i % 2] = i + 2 >= N ? coefficients[i] : sums[i % 2] * squared + coefficients[i];
  }
  return sums[0] + sums[1] * x;
}

// Adding 1.5 * 2^52 leaves no bits for a fraction. Requires |x| < 2^51.
double nearest_integer(double x) { return (x + 0x1.8p52) - 0x1.8p52; }

// Requires an exponent from -1022 to 1023.
double power_of_two(int exponent) {
  return std::bit_cast<double>(static_cast<std::uint64_t>(exponent + 1023) << 52);
}

// The remainder of a positive angle by the double nearest to 2 pi: long division, which is exact.
double without_whole_turns(double angle) {
  double turns = 2 * kPi;
  while (turns <= angle / 2) turns *= 2;
  while (turns >= 2 * kPi) {
    if (angle >= turns) angle -= turns;
    turns /= 2;
  }
  return angle;
}

// An angle as whole quarter turns, and a rest of at most an eighth of a turn either way.
struct Quarters {
  int count;
  double rest;
};

// Requires a finite angle that is not negative.
inline Quarters to_quarters(double angle) {
  if (angle <= kPi / 4) return {0, angle};
  if (angle > 0x1p20) angle = without_whole_turns(angle);
  const double count = nearest_integer(angle * (2 / kPi));
  for (const double part : kHalfPiParts) angle -= count * part;
  return {static_cast<int>(count), angle};
}

template <class T>
double small_sin(double x) {
  static constexpr auto kSeries = reciprocals<terms<T>(5, 8)>(factorial, 3, 2);
  const double z = -(x * x);
  return x + x * z * polynomial(kSeries, z);
}

template <class T>
double small_cos(double x) {
  static constexpr auto kSeries = reciprocals<terms<T>(4, 7)>(factorial, 4, 2);
  const double z = -(x * x);
  return 1 + (z / 2 + z * z * polynomial(kSeries, z));
}

template <class T>
T sine_of(Quarters angle) {
  const double size = (angle.count & 1) != 0 ? small_cos<T>(angle.rest) : small_sin<T>(angle.rest);
  return static_cast<T>((angle.count & 2) != 0 ? -size : size);
}

template <class T>
T sine(T radians) {
  if (!std::isfinite(radians)) return static_cast<T>(kNan);
  const T value = sine_of<T>(to_quarters(std::abs(radians)));
  return std::signbit(radians) ? -value : value;
}

template <class T>
T cosine(T radians) {
  if (!std::isfinite(radians)) return static_cast<T>(kNan);
  const Quarters angle = to_quarters(std::abs(radians));
  return sine_of<T>({angle.count + 1, angle.rest});
}

template <class T>
SinCos<T> sine_and_cosine(T radians) {
  if (!std::isfinite(radians)) return {static_cast<T>(kNan), static_cast<T>(kNan)};
  const Quarters angle = to_quarters(std::abs(radians));
  const auto s = static_cast<T>(small_sin<T>(angle.rest));
  const auto c = static_cast<T>(small_cos<T>(angle.rest));
  // A table, since a branch on the quadrant is hard to predict.
  const std::array<T, 4> sines{s, c, -s, -c};
  const int half_turn_if_negative = std::signbit(radians) ? 2 : 0;
  return {sines[(angle.count + half_turn_if_negative) & 3], sines[(angle.count + 1) & 3]};
}

// Requires a slope in [0, 1]. Starts from the eighth below it, so that nothing cancels.
template <class T>
double small_atan(double slope) {
  const int eighths = static_cast<int>(slope * 8);
  const double below = eighths / 8.0;
  const double x = (slope - below) / (1 + slope * below);
  const double z = -(x * x);
  return kAtanOfEighths[eighths] + (x + x * z * polynomial(kOddReciprocals<terms<T>(4, 8)>, z));
}

template <class T>
T arctangent(double y, double x) {
  if (std::isnan(x) || std::isnan(y)) return static_cast<T>(kNan);
  const double low = std::min(std::abs(x), std::abs(y));
  const double high = std::max(std::abs(x), std::abs(y));
  double angle = 0;
  if (high > 0) angle = small_atan<T>(low == high ? 1 : low / high);
  if (std::abs(y) > std::abs(x)) angle = kPi / 2 - angle;
  if (std::signbit(x)) angle = kPi - angle;
  return static_cast<T>(std::copysign(angle, y));
}

template <class T>
T arccosine(double x) {
  x = std::clamp(x, -1.0, 1.0);
  return arctangent<T>(std::sqrt((1 - x) * (1 + x)), x);
}

template <class T>
T exponential(double x) {
  static constexpr auto kSeries = reciprocals<terms<T>(8, 12)>(factorial, 2, 1);
  if (std::isnan(x)) return static_cast<T>(kNan);
  x = std::clamp(x, -750.0, 750.0);  // Past both underflow and overflow.
  const double doublings = nearest_integer(x * std::numbers::log2e);
  for (const double part : kLn2Parts) x -= doublings * part;
  const double near_one = 1 + (x + x * x * polynomial(kSeries, x));
  // In two steps, since the whole power may be out of range when the result is not.
  const int exponent = static_cast<int>(doublings);
  return static_cast<T>(near_one * power_of_two(exponent / 2) *
                        power_of_two(exponent - exponent / 2));
}

template <class T>
T logarithm(double x) {
  if (x == 0) return static_cast<T>(-kInfinity);
  if (x == kInfinity) return static_cast<T>(kInfinity);
  if (!(x > 0)) return static_cast<T>(kNan);

  // Write x as (1 + f) * 2^exponent, with 1 + f between the roots of 1/2 and 2.
  const int lift = x < std::numeric_limits<double>::min() ? 54 : 0;
  const auto bits = std::bit_cast<std::int64_t>(x * power_of_two(lift));
  const std::int64_t shift = (bits - std::bit_cast<std::int64_t>(std::numbers::sqrt2 / 2)) >> 52;
  const double f = std::bit_cast<double>(bits - (shift << 52)) - 1;
  const auto exponent = static_cast<double>(shift - lift);

  // log(1 + f) is 2 atanh(s), and 2 s is f - s f: the leading term is then exact.
  const double s = f / (2 + f);
  const double z = s * s;
  const double rest = s * (f - 2 * z * polynomial(kOddReciprocals<terms<T>(5, 10)>, z));
  return static_cast<T>(exponent * kLn2Parts[0] + (f - (rest - exponent * kLn2Parts[1])));
}

// Without a branch, so that compilers do several at once.
void of_half_degrees(std::span<const double> degrees, std::span<double> sines,
                     std::span<double> cosines) noexcept {
  const auto bits_of = [](double x) { return std::bit_cast<std::uint64_t>(x); };
  constexpr double kLargest = 0x1p40;
  std::uint64_t too_large = 0;
  for (std::size_t i = 0; i < degrees.size(); ++i) {
    too_large |= bits_of(kLargest - std::abs(degrees[i]));
    // The sum's last two bits count the quarter turns of the half angle.
    const double shifted = degrees[i] * (1.0 / 180) + 0x1.8p52;
    const double rest = (degrees[i] - 180 * (shifted - 0x1.8p52)) * (kPi / 360);
    const std::uint64_t quarters = bits_of(shifted);
    const std::uint64_t sine = bits_of(small_sin<double>(rest));
    const std::uint64_t cosine = bits_of(small_cos<double>(rest));
    const std::uint64_t swap = (sine ^ cosine) & (0 - (quarters & 1));
    sines[i] = std::bit_cast<double>(sine ^ swap ^ (quarters & 2) << 62);
    cosines[i] = std::bit_cast<double>(cosine ^ swap ^ ((quarters + 1) & 2) << 62);
  }
  for (std::size_t i = 0; too_large >> 63 != 0 && i < degrees.size(); ++i) {
    if (std::abs(degrees[i]) <= kLargest) continue;
    const SinCos<double> half = sin_cos(degrees[i] * (kPi / 360));
    sines[i] = half.sin;
    cosines[i] = half.cos;
  }
}

}  // namespace

SinCos<float> sin_cos(float radians) noexcept { return sine_and_cosine(radians); }
SinCos<double> sin_cos(double radians) noexcept { return sine_and_cosine(radians); }

template <std::floating_point T>
T sin(T radians) noexcept {
  return sine(radians);
}

template <std::floating_point T>
T cos(T radians) noexcept {
  return cosine(radians);
}

template <std::floating_point T>
T atan2(T y, T x) noexcept {
  return arctangent<T>(y, x);
}

template <std::floating_point T>
T acos(T x) noexcept {
  return arccosine<T>(x);
}

template <std::floating_point T>
T exp(T x) noexcept {
  return exponential<T>(x);
}

template <std::floating_point T>
T log(T x) noexcept {
  return logarithm<T>(x);
}

template float sin(float) noexcept;
template double sin(double) noexcept;
template float cos(float) noexcept;
template double cos(double) noexcept;
template float atan2(float, float) noexcept;
template double atan2(double, double) noexcept;
template float acos(float) noexcept;
template double acos(double) noexcept;
template float exp(float) noexcept;
template double exp(double) noexcept;
template float log(float) noexcept;
template double log(double) noexcept;

void detail::sin_cos_of_half_degrees(std::span<const double> degrees, std::span<double> sines,
                                     std::span<double> cosines) noexcept {
  run_for_this_cpu([&] { of_half_degrees(degrees, sines, cosines); });
}

}  // namespace tarsus
