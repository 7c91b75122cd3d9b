#include "tarsus/play/playback.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "play/clip_range.hpp"
#include "play/in_place.hpp"
#include "tarsus/anim/sample.hpp"

namespace tarsus {

Playback::Playback(Clip clip, Wrap wrap, double time) noexcept
    : clip_(clip), position_(time > 0 ? std::min(time, clip.duration()) : 0), wrap_(wrap) {}

double Playback::time() const noexcept {
  return detail::ClipRange{clip_, 0, clip_.duration(), wrap_}.time_at(position_);
}

bool Playback::finished() const noexcept {
  return wrap_ == Wrap::kClamp && position_ >= clip_.duration();
}

Placement Playback::advance(double seconds, EventSink on_event) {
  const detail::ClipRange range{clip_, 0, clip_.duration(), wrap_};
  const double from = position_;
  // Each lap's events are fired, so a move must have a bound.
  constexpr double kMostLaps = 1e7;
  const double most = std::max(3600.0, kMostLaps * range.length);
  if (std::isfinite(seconds)) position_ += std::clamp(seconds, -most, most);
  if (wrap_ == Wrap::kClamp) position_ = std::clamp(position_, 0.0, range.length);
  range.fire(clip_.events(), from, position_, !std::exchange(started_, true), on_event);
  return range.travel(from, position_);
}

void sample_in_place(const Clip& clip, double time, Pose& out) noexcept {
  sample(clip, time, out);
  const std::vector<RootKey>& path = clip.root_motion().path;
  if (path.empty()) return;
  const detail::PathProbes probes(path);
  const int holder = detail::find_holder(out.skeleton(), probes, [&](std::size_t probe, int joint) {
    return sample_joint(clip, probes.keys[probe].time, joint);
  });
  detail::remove_path(placement_at(path, time > 0 ? time : 0), holder, out);
}

}  // namespace tarsus
