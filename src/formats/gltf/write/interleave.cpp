#include <algorithm>
#include <cmath>

#include "formats/gltf/write/steps.hpp"
#include "tarsus/scene/curves.hpp"
#include "tarsus/scene/evaluate.hpp"

// A glTF channel has one kind of interpolation and one set of times for all its numbers.

namespace tarsus::gltf::out {
namespace {

/// A curve that steps as a linear one with two keys for each step.
Curve without_step_keys(const Curve& curve) {
  if (curve.interpolation != Interpolation::kStep) return curve;
  std::vector<double> times;
  Curve linear;
  for (std::size_t key = 0; key < curve.times->size(); ++key) {
    const double time = (*curve.times)[key];
    if (const double before = time - 0.8 * kKeyTolerance; key > 0 && before > times.back()) {
      times.push_back(before);
      linear.values.push_back(curve.values[key - 1]);
    }
    times.push_back(time);
    linear.values.push_back(curve.values[key]);
  }
  linear.times = std::make_shared<const std::vector<double>>(std::move(times));
  return linear;
}

/// The slope at `from` of the cubic that a curve is between there and `to`.
double slope_at(const Curve& curve, double from, double to) {
  if (std::abs(to - from) <= kKeyTolerance) return 0;
  const auto rise = [&](double thirds) {
    return evaluate_scalar(curve, from + (to - from) * thirds / 3) - evaluate_scalar(curve, from);
  };
  return (9 * rise(1) - 4.5 * rise(2) + rise(3)) / (to - from);
}

/// The same curves, with one kind of interpolation and one set of times.
std::vector<Curve> made_alike(std::span<const Curve> curves) {
  std::vector<Curve> alike;
  std::vector<double> all;
  for (const Curve& curve : curves) {
    const std::vector<double>& own = *alike.emplace_back(without_step_keys(curve)).times;
    all.insert(all.end(), own.begin(), own.end());
  }
  std::ranges::sort(all);
  all.erase(std::unique(all.begin(), all.end()), all.end());
  const auto times = std::make_shared<const std::vector<double>>(all);
  const bool is_cubic =
      std::ranges::count(curves, Interpolation::kCubic, &Curve::interpolation) > 0;
  for (Curve& curve : alike) {
    Curve keyed{is_cubic ? Interpolation::kCubic : Interpolation::kLinear, times};
    for (std::size_t key = 0; key < all.size(); ++key) {
      if (is_cubic) keyed.values.push_back(slope_at(curve, all[key], all[key > 0 ? key - 1 : 0]));
      keyed.values.push_back(evaluate_scalar(curve, all[key]));
      if (is_cubic)
        keyed.values.push_back(slope_at(curve, all[key], all[std::min(key + 1, all.size() - 1)]));
    }
    curve = std::move(keyed);
  }
  return alike;
}

}  // namespace

Curve interleaved(std::span<const Curve> curves) {
  // A single key is the same at all times, so it fits any.
  const Curve* model = &*std::ranges::max_element(
      curves, {}, [](const Curve& curve) { return curve.times->size(); });
  const auto fits = [&](const Curve& curve) {
    return curve.times->size() == 1 ||
           (curve.interpolation == model->interpolation && *curve.times == *model->times);
  };
  std::vector<Curve> alike;
  if (!std::ranges::all_of(curves, fits)) {
    curves = alike = made_alike(curves);
    model = curves.data();
  }
  Curve all{model->interpolation, model->times};
  const std::size_t per_key = detail::values_per_key(all);
  for (std::size_t row = 0; row < model->values.size(); ++row) {
    for (const Curve& curve : curves) {
      const double constant = row % per_key == per_key / 2 ? detail::key_value(curve, 0, 1)[0] : 0;
      all.values.push_back(curve.times->size() == 1 ? constant : curve.values[row]);
    }
  }
  return all;
}

}  // namespace tarsus::gltf::out
