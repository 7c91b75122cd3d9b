#include "formats/gltf/write/steps.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

namespace tarsus::gltf::out {
namespace {

constexpr double kQuaternionTolerance = 5e-7;
constexpr int kMostHalvings = 8;

struct Knot {
  double time;
  Quatd value;
  Quatd slope;
};

/// The cubic from one knot to another, at `t` of the way.
Knot between(const Knot& from, const Knot& to, double t) {
  const double seconds = to.time - from.time;
  const double s = 1 - t;
  const Quatd step = to.value - from.value;
  return {
      from.time + seconds * t,
      from.value + step * (t * t * (1 + 2 * s)) +
          (from.slope * s - to.slope * t) * (s * t * seconds),
      step * (6 * s * t / seconds) + from.slope * (s * (1 - 3 * t)) + to.slope * (t * (1 - 3 * s))};
}

/// The value and the slope of the normalised curve.
Knot projected(const Knot& knot) {
  const double size = std::max(length(knot.value), 1e-12);
  const Quatd unit = knot.value / size;
  return {knot.time, unit, (knot.slope - unit * dot(unit, knot.slope)) / size};
}

bool turn_alike(const Knot& a, const Knot& b, const Knot& from, const Knot& to) {
  return std::ranges::all_of(std::array{0.2, 0.5, 0.8}, [&](double t) {
    return length(normalized(between(a, b, t).value) - normalized(between(from, to, t).value)) <=
           kQuaternionTolerance;
  });
}

/// Adds the two knots of each piece.
// NOLINTNEXTLINE(misc-no-recursion): each call halves the span.
void add_pieces(const Knot& from, const Knot& to, int halvings, std::vector<Knot>& out) {
  if (halvings == kMostHalvings || turn_alike(projected(from), projected(to), from, to)) {
    out.insert(out.end(), {projected(from), projected(to)});
    return;
  }
  const Knot middle = between(from, to, 0.5);
  add_pieces(from, middle, halvings + 1, out);
  add_pieces(middle, to, halvings + 1, out);
}

}  // namespace

Curve with_unit_keys(const Curve& rotation) {
  const std::vector<double>& old_times = *rotation.times;
  const auto at = [&](std::size_t i) {
    const double* v = &rotation.values[4 * i];
    return Quatd{v[0], v[1], v[2], v[3]};
  };
  // In pairs: how each key is reached, and how it is left.
  std::vector<Knot> knots{{0, {}, at(0)}};
  for (std::size_t key = 0; key + 1 < old_times.size(); ++key) {
    const Knot from{old_times[key], at(3 * key + 1), at(3 * key + 2)};
    const Knot to{old_times[key + 1], at(3 * key + 4), at(3 * key + 3)};
    const Knot unit_from{from.time, normalized(from.value), from.slope};
    const Knot unit_to{to.time, normalized(to.value), to.slope};
    if (turn_alike(unit_from, unit_to, from, to)) {
      knots.insert(knots.end(), {unit_from, unit_to});
    } else {
      add_pieces(from, to, 0, knots);
    }
  }
  knots.push_back({knots.back().time, knots.back().value, at(3 * old_times.size() - 1)});

  std::vector<double> times;
  Curve curve{Interpolation::kCubic, rotation.times};
  for (std::size_t i = 0; i < knots.size(); i += 2) {
    times.push_back(knots[i + 1].time);
    for (const Quatd q : {knots[i].slope, knots[i + 1].value, knots[i + 1].slope}) {
      curve.values.insert(curve.values.end(), {q.x, q.y, q.z, q.w});
    }
  }
  if (times != old_times)
    curve.times = std::make_shared<const std::vector<double>>(std::move(times));
  return curve;
}

}  // namespace tarsus::gltf::out
