#include "bake/compress/tracks.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>

#include "bake/compress/round_number.hpp"

namespace tarsus::detail {
namespace {

/// What the largest unit spans.
constexpr double kLargestSpan = 2e8;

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

Result<void> check_tracks(const Job& job, const Survey& survey) {
  for (std::size_t i = 0; i < survey.tracks.size(); ++i) {
    const Interval& range = survey.tracks[i];
    const std::string name = "track '" + job.clip->tracks[i].name + "'";
    if (range.high - range.low > kLargestSpan) {
      return failure(ErrorCode::kLimit, name + " varies by more than 2e8, which is the limit");
    }
    // Rounding the sum, the channel and its finest step, with room for a loop's gap.
    const double smallest =
        (1.5 * range.farthest_from(0) + 4.6 * (range.high - range.low)) * 0x1p-24;
    if (job.track_error >= smallest) continue;
    return failure(ErrorCode::kLimit,
                   name + " is too large for single precision to meet the track error; " +
                       next_round_number(smallest).text + " works");
  }
  return {};
}

bool encode_tracks(const Job& job, const Layout& layout, std::span<const Row> rows,
                   Segment& segment) {
  const std::size_t channels = layout.channels.size();
  std::vector<double> values(rows.size());
  for (std::size_t channel = layout.joint_channel_count; channel < channels; ++channel) {
    const Channel& track = layout.channels[channel];
    for (std::size_t row = 0; row < rows.size(); ++row) values[row] = rows[row].values[channel];
    // The decoder rounds floats twice at the size of the channel, and once at that of the sum.
    const double extent =
        std::abs(std::ranges::max(values, {}, [](double v) { return std::abs(v); }));
    const double rounding = (std::abs(layout.track_bases[track.owner]) + 4 * extent) * 0x1p-24;
    const double limit = job.track_error * rows[0].track_share - rounding;
    const std::optional<CurveCode> code = fit_within(values, track.unit, limit);
    if (!code) return false;
    segment.curves[channel] = *code;
    const Grid grid(*code, track.unit, rows.size());
    for (std::size_t row = 0; row < rows.size(); ++row) {
      segment.residuals[row * channels + channel] =
          static_cast<std::int16_t>(grid.nearest(row, values[row]));
    }
  }
  return true;
}

}  // namespace tarsus::detail
