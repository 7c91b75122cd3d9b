#include "bake/compress/rotation_frame.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "tarsus/anim/format.hpp"
#include "tarsus/core/math.hpp"

// Principal component analysis of a joint's rotations. It is mostly of their second differences,
// since bits go to what a smooth curve misses.

namespace tarsus::detail {
namespace {

constexpr std::array<Quatd, 4> kUnits{{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}};

std::array<double, 4> numbers_of(Quatd q) { return {q.x, q.y, q.z, q.w}; }

Quatd unpack_axes(std::uint32_t word) {
  const auto field = [](std::uint32_t top) {
    return static_cast<std::int32_t>(top & kAxisMask) * double{kAxisFactor};
  };
  return normalized(
      Quatd{field(word), field(word << kAxisBits), field(word << (2 * kAxisBits)), 1});
}

std::uint32_t pack_axes(Quatd axes) {
  const auto field = [&](double component, int bits) {
    const double half = 1 << (bits - 1);
    const double steps = std::clamp(std::round(component / axes.w * 2 * half), -half, half - 1);
    return static_cast<std::uint32_t>(static_cast<std::int32_t>(steps)) << (32 - bits);
  };
  return field(axes.x, kAxisBits) | field(axes.y, kAxisBits) >> kAxisBits |
         field(axes.z, 32 - 2 * kAxisBits) >> (2 * kAxisBits);
}

/// An origin's length is free, so of many lengths one rounds far better than 16 bits promise.
std::array<std::int16_t, 4> pack_origin(Quatd q, double slack) {
  const double largest = std::max({std::abs(q.x), std::abs(q.y), std::abs(q.z), std::abs(q.w)});
  Quatd best;
  double best_miss = std::numeric_limits<double>::infinity();
  for (int bits = slack > 0 ? 6 : 15; bits <= 15 && best_miss > slack * slack; ++bits) {
    for (int top = (1 << bits) - 1; top >= (1 << bits) - 32; --top) {
      const Quatd exact = q * (top / largest);
      const Quatd rounded{std::round(exact.x), std::round(exact.y), std::round(exact.z),
                          std::round(exact.w)};
      const Quatd miss = rounded - q * dot(rounded, q);
      if (dot(miss, miss) < best_miss) {
        best_miss = dot(miss, miss);
        best = rounded;
      }
    }
  }
  return {static_cast<std::int16_t>(best.x), static_cast<std::int16_t>(best.y),
          static_cast<std::int16_t>(best.z), static_cast<std::int16_t>(best.w)};
}

/// The rotation whose columns are the eigenvectors of a symmetric matrix, by Jacobi's method. It
/// needs only roots, so unlike a library's it is deterministic on every CPU.
Quatd eigenvectors(const Mat3d& symmetric) {
  Quatd vectors;
  for (std::size_t step = 0; step < 18; ++step) {
    const std::size_t axis = step % 3;
    const Mat3d columns = to_matrix(vectors);
    const Vec3d p = columns.column((axis + 1) % 3);
    const Vec3d q = columns.column((axis + 2) % 3);
    const double gap = dot(p, symmetric * p) - dot(q, symmetric * q);
    const double mixed = 2 * dot(p, symmetric * q) * (gap < 0 ? -1 : 1);
    if (std::abs(mixed) < 1e-100) continue;
    // The angle to rotate by is half that of (|gap|, mixed), and a quaternion halves it again.
    const double x = std::abs(gap) + std::sqrt(gap * gap + mixed * mixed);
    Vec3d sine;
    sine[axis] = mixed;
    const Quatd givens = Quatd::from_parts(sine, x + std::sqrt(x * x + mixed * mixed));
    vectors = normalized(vectors * (givens / length(givens)));
  }
  return vectors;
}

/// Of the 24 rotations that have these columns in some order and sign, the smallest.
Quatd nearest_to_identity(Quatd q) {
  Quatd best = q;
  // Up to length, a cube's rotations are the quaternions of 0s and ±1s with 1, 2 or 4 that are not
  // 0.
  for (int code = 0; code < 81; ++code) {
    const auto digit = [&](int place) { return static_cast<double>(code / place % 3 - 1); };
    const Quatd cube{digit(1), digit(3), digit(9), digit(27)};
    if (dot(cube, cube) == 0 || dot(cube, cube) == 3) continue;
    const Quatd candidate = q * normalized(cube);
    if (candidate.w > best.w) best = candidate;
  }
  return best;
}

/// The volume of the box around a distribution, squared: bits grow with its logarithm.
double box_volume(const Mat3d& spread, std::uint32_t axes, double resolution) {
  const Mat3d columns = to_matrix(conjugate(unpack_axes(axes)));
  double volume = 1;
  for (std::size_t i = 0; i < 3; ++i) {
    volume *= dot(columns.column(i), spread * columns.column(i)) + resolution * resolution;
  }
  return volume;
}

/// A hinge leaves the angle about it free, and some angles round much better than others.
std::uint32_t best_rounding(Quatd vectors, const Mat3d& spread, double resolution) {
  std::uint32_t best = pack_axes(conjugate(vectors));
  double best_volume = box_volume(spread, best, resolution);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    for (int step = -16; step <= 16; ++step) {
      Vec3d sine;
      sine[axis] = step * 0.0013;
      const std::uint32_t axes = pack_axes(conjugate(vectors * Quatd::from_parts(sine, 1)));
      // A clear gain only, since the angle is not free for other joints.
      if (const double volume = box_volume(spread, axes, resolution); volume < 0.98 * best_volume) {
        best = axes;
        best_volume = volume;
      }
    }
  }
  return best;
}

template <class Moments>
void add_moments(Quatd q, double weight, Moments& moments) {
  const std::array<double, 4> v = numbers_of(q);
  for (std::size_t i = 0; i < 4; ++i) {
    for (std::size_t k = 0; k < 4; ++k) moments[i][k] += v[i] * weight * v[k];
  }
}

/// The part of the moments that lies across `centre`, in its coordinates.
template <class Moments>
Mat3d across(Quatd centre, const Moments& moments, double factor) {
  Mat3d spread;
  for (std::size_t entry = 0; entry < spread.m.size(); ++entry) {
    const std::array<double, 4> a = numbers_of(centre * kUnits[entry / 3]);
    const std::array<double, 4> b = numbers_of(centre * kUnits[entry % 3]);
    double sum = 0;
    for (std::size_t i = 0; i < 16; ++i) sum += a[i / 4] * moments[i / 4][i % 4] * b[i % 4];
    spread.m[entry] = sum * factor;
  }
  return spread;
}

}  // namespace

RotationFrame RotationFrame::around(Quatd centre, Quatd base, double slack, std::uint32_t axes) {
  const Quatd right = unpack_axes(axes);
  RotationFrame frame{pack_origin(conjugate(base) * centre * conjugate(right), slack), axes, {}};
  const auto [x, y, z, w] = frame.origin;
  const Quatd left = base * normalized(cast<double>(QuatT<std::int16_t>{x, y, z, w}));
  for (std::size_t i = 0; i < 4; ++i) frame.basis[i] = left * kUnits[i] * right;
  return frame;
}

void RotationStatistics::add(Quatd q) {
  sum_ = sum_ + q;
  add_moments(q, 1, positions_);
  const Quatd change = count_ == 0 ? Quatd{0, 0, 0, 0} : q - previous_;
  // Bits go to what a smooth curve misses. Dividing by the size keeps one jump from deciding alone.
  const Quatd acceleration = change - previous_change_;
  if (const double size = length(acceleration); count_ > 1 && size > 1e-12) {
    add_moments(acceleration, 1 / size, accelerations_);
    acceleration_sum_ += size;
  }
  previous_ = q;
  previous_change_ = change;
  ++count_;
}

Quatd RotationStatistics::mean() const {
  // Full turns cancel out; then any rotation on their circle serves.
  return length(sum_) > 1e-3 ? normalized(sum_) : previous_;
}

RotationFrame RotationStatistics::best_frame(Quatd base, double resolution,
                                             double coarseness) const {
  const Quatd centre = mean();
  const auto count = static_cast<double>(count_);
  const Mat3d positions = across(centre, positions_, 1 / count);
  Mat3d spread = across(centre, accelerations_, acceleration_sum_ / (count * count));
  // A little of the motion's own shape decides where it is perfectly smooth.
  for (std::size_t i = 0; i < spread.m.size(); ++i) spread.m[i] += positions.m[i] * 0.002;

  // Well under the resolution, since an axis with no motion at all needs no channel.
  const double fine = resolution / 64;
  const std::uint32_t axes = best_rounding(nearest_to_identity(eigenvectors(spread)), spread, fine);
  const double gain = box_volume(spread, 0, fine) / box_volume(spread, axes, fine);
  const double bits_saved = count * log(gain) * (0.5 / log(2.0));
  const std::uint32_t kept = bits_saved > 32 ? axes : 0;
  // Channels take up an origin's error, so it only matters along an axis that could go without one.
  const Mat3d columns = to_matrix(conjugate(unpack_axes(kept)));
  double narrowest = 1;
  for (std::size_t i = 0; i < 3; ++i)
    narrowest = std::min(narrowest, dot(columns.column(i), positions * columns.column(i)));
  const double room = std::max(resolution, 3 * std::sqrt(std::max(narrowest, 0.0)));
  return RotationFrame::around(centre, base, coarseness * room, kept);
}

}  // namespace tarsus::detail
