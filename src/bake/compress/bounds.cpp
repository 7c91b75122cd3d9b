#include "bake/compress/bounds.hpp"

#include <algorithm>
#include <cmath>

namespace tarsus::detail {
namespace {

constexpr int kLooksInFrame = 4;
/// Of the longest side: room for the arcs that points follow between two looks.
constexpr float kMarginShare = 0.01F;

Box widened(const Box& box, double error) {
  if (box.empty()) return {};
  const Vec3 size = box.high - box.low;
  const float margin =
      static_cast<float>(error) + kMarginShare * std::max({size.x, size.y, size.z});
  const Box wide{box.low - Vec3{margin, margin, margin}, box.high + Vec3{margin, margin, margin}};
  // A figure too large for floats is bounded by all that they hold.
  return std::isfinite(length(cast<double>(wide.high) - cast<double>(wide.low)))
             ? wide
             : Box{Box{}.high, Box{}.low};
}

}  // namespace

Box measure_bounds(const Rig& rig, std::span<const Moment> rows, double error, Meter& meter) {
  Box bounds = rig.still_hull;
  const auto look = [&](double time) {
    const std::span<const Mat4> model = meter.model_at(time);
    for (std::size_t joint = 0; joint < model.size(); ++joint) {
      bounds = merged(bounds, transform_box(model[joint], rig.hulls[joint]));
    }
  };
  for (std::size_t row = 0; row < rows.size(); ++row) {
    look(rows[row].time);
    if (!rows[row].leads_on) continue;
    const double interval = rows[row + 1].time - rows[row].time;
    for (int i = 1; i < kLooksInFrame; ++i) look(rows[row].time + interval * i / kLooksInFrame);
  }
  return widened(bounds, error);
}

}  // namespace tarsus::detail
