#include "bake/compress/tracks.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

namespace tarsus::detail {
namespace {

/// The cheapest curve that the fitter finds with no value more than `limit` off.
std::optional<CurveCode> fit_within(std::span<const double> values, int unit, double limit) {
  for (int doublings = 0; doublings < 12; ++doublings) {
    const std::vector<double> weights(values.size(), (1 << doublings) / (limit * limit));
    const CurveCode code = fit_curve(values, weights, unit, true);
    const Grid grid(code, unit, values.size());
    bool fits = true;
    for (std::size_t row = 0; row < values.size() && fits; ++row) {
      fits = std::abs(grid.value(row, grid.nearest(row, values[row])) - values[row]) <= limit;
    }
    if (fits) return code;
  }
  return std::nullopt;
}

}  // namespace

bool encode_tracks(const Job& job, const Layout& layout, std::span<const Row> rows,
                   Segment& segment) {
  const std::size_t channels = layout.channels.size();
  const double share = std::ranges::min(rows, {}, &Row::track_share).track_share;
  std::vector<double> values(rows.size());
  for (std::size_t channel = layout.joint_channel_count; channel < channels; ++channel) {
    const Channel& track = layout.channels[channel];
    for (std::size_t row = 0; row < rows.size(); ++row) values[row] = rows[row].values[channel];
    const double limit = job.budget.tracks[track.owner].room * share;
    const std::optional<CurveCode> code = fit_within(values, track.unit, limit);
    if (!code) return false;
    segment.curves[channel] = *code;
    const Grid grid(*code, track.unit, rows.size());
    const Allowance& allowance = job.budget.tracks[track.owner];
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const int residual = grid.nearest(row, values[row]);
      segment.residuals[row * channels + channel] = static_cast<std::int16_t>(residual);
      // Between rows the error runs straight, but for what the source's chord takes.
      const double off = std::abs(grid.value(row, residual) - values[row]);
      segment.track_error = std::max(
          segment.track_error, off + allowance.bound - allowance.room * rows[row].track_share);
    }
  }
  return true;
}

}  // namespace tarsus::detail
