#include "bake/lead_in.hpp"

#include <algorithm>
#include <memory>
#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

#include "curves.hpp"
#include "marks.hpp"

namespace tarsus {

double lead_in(const SourceClip& clip) {
  std::optional<double> first_key;
  std::optional<double> first_motion;
  detail::for_each_curve(clip, [&](const Curve& curve) {
    std::optional<double>& first = curve.times->size() > 1 ? first_motion : first_key;
    first = std::min(first.value_or(clip.duration), curve.times->front());
  });
  const double seconds = first_motion.value_or(first_key.value_or(0));
  return seconds > kKeyTolerance ? seconds : 0;
}

void trim_lead_in(SourceClip& clip) {
  const double seconds = lead_in(clip);
  if (seconds == 0) return;

  using Times = std::shared_ptr<const std::vector<double>>;
  std::unordered_map<Times, Times> trimmed;
  detail::for_each_curve(clip, [&](Curve& curve) {
    Times& shared = trimmed[curve.times];
    if (!shared) {
      std::vector<double> times = *curve.times;
      for (double& time : times) time = std::max(time - seconds, 0.0);
      shared = std::make_shared<const std::vector<double>>(std::move(times));
    }
    curve.times = shared;
  });
  detail::advance_marks(clip, seconds);
  clip.duration -= seconds;
}

}  // namespace tarsus
