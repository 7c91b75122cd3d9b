#include "play/clip_range.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include "play/in_place.hpp"
#include "tarsus/play/foot_planting.hpp"

namespace tarsus {
namespace detail {
namespace {

/// A position as whole passes through the range and seconds into the next.
struct Lap {
  std::int64_t count = 0;
  double seconds = 0;
};

Lap lap_at(const ClipRange& range, double position) {
  if (range.wrap == Wrap::kClamp || range.length <= 0) {
    return {0, std::clamp(position, 0.0, range.length)};
  }
  constexpr double kMostLaps = 0x1p60;
  const double count = std::clamp(std::floor(position / range.length), -kMostLaps, kMostLaps);
  return {static_cast<std::int64_t>(count),
          std::clamp(position - count * range.length, 0.0, range.length)};
}

bool runs_backwards(const ClipRange& range, std::int64_t lap) {
  return range.wrap == Wrap::kPingPong && lap % 2 != 0;
}

Placement travel_in_clip(const RootMotion& motion, double from, double to) {
  Placement step = step_between(placement_at(motion.path, from), placement_at(motion.path, to));
  step.position += motion.implied_velocity * (to - from);
  return step;
}

Placement repeated(Placement step, std::int64_t count) {
  Placement sum;
  for (; count > 0; count /= 2, step = step * step) {
    if (count % 2 != 0) sum = sum * step;
  }
  return sum;
}

double seconds_into(const ClipRange& range, const Event& event) {
  return std::min(event.time - range.begin, range.length);
}

/// Where on the endless line an event falls in a lap. An event at the end of one lap and one at the
/// start of the next get the very same number.
double position_of(const ClipRange& range, double time, std::int64_t lap) {
  const double seconds = runs_backwards(range, lap) ? range.length - time : time;
  if (seconds >= range.length) return static_cast<double>(lap + 1) * range.length;
  return static_cast<double>(lap) * range.length + seconds;
}

/// A move along the endless line.
struct Sweep {
  double from;
  double to;
  bool is_first;

  [[nodiscard]] bool passes(double position) const {
    return to >= from ? position > from && position <= to : position < from && position >= to;
  }
};

void fire_lap(const ClipRange& range, std::span<const Event> events, std::int64_t lap,
              const Sweep& sweep, EventSink on_event) {
  const bool backwards = runs_backwards(range, lap);
  const bool last_first = backwards != (sweep.to < sweep.from);
  for (std::size_t i = 0; i < events.size(); ++i) {
    const Event& event = events[last_first ? events.size() - 1 - i : i];
    const double time = seconds_into(range, event);
    // A bounce visits each end once, and the forward laps own both.
    if (backwards && (time <= 0 || time >= range.length)) continue;
    const double position = position_of(range, time, lap);
    // A loop that starts at its seam has not come from the other side of it.
    const double behind = sweep.to < sweep.from ? 0 : range.length;
    const bool starts_here = sweep.is_first && position == sweep.from &&
                             (range.wrap != Wrap::kLoop || time != behind || range.length <= 0);
    if (sweep.passes(position) || starts_here) on_event(event);
  }
}

}  // namespace

double usable_seconds(double seconds) noexcept {
  constexpr double kHour = 3600;
  return std::isfinite(seconds) ? std::clamp(seconds, -kHour, kHour) : 0;
}

double ClipRange::time_at(double position) const noexcept {
  const auto [count, seconds] = lap_at(*this, position);
  return begin + (runs_backwards(*this, count) ? length - seconds : seconds);
}

Placement ClipRange::travel(double from, double to) const noexcept {
  const RootMotion& motion = clip.root_motion();
  if (motion.path.empty() && wrap == Wrap::kLoop) return {motion.implied_velocity * (to - from)};
  const std::int64_t laps = lap_at(*this, to).count - lap_at(*this, from).count;
  if (laps == 0 || wrap != Wrap::kLoop) return travel_in_clip(motion, time_at(from), time_at(to));

  const double exit = laps > 0 ? begin + length : begin;
  const double entry = laps > 0 ? begin : begin + length;
  return travel_in_clip(motion, time_at(from), exit) *
         repeated(travel_in_clip(motion, entry, exit), std::abs(laps) - 1) *
         travel_in_clip(motion, entry, time_at(to));
}

void ClipRange::fire(std::span<const Event> events, double from, double to, bool is_first,
                     EventSink on_event) const {
  if (events.empty() || !on_event) return;
  if (wrap == Wrap::kClamp || length <= 0) {
    const Sweep sweep{std::clamp(from, 0.0, length), std::clamp(to, 0.0, length), is_first};
    fire_lap(*this, events, 0, sweep, on_event);
    return;
  }
  // A lap more at each end, since a position at a seam belongs to two.
  const std::int64_t direction = to < from ? -1 : 1;
  const std::int64_t end = lap_at(*this, to).count + 2 * direction;
  for (std::int64_t lap = lap_at(*this, from).count - direction; lap != end; lap += direction) {
    fire_lap(*this, events, lap, {from, to, is_first}, on_event);
  }
}

void remove_root_path(const BodyClip& clip, double time, std::span<const int> roots,
                      Pose& pose) noexcept {
  const std::vector<RootKey>& path = clip.root_motion().path;
  if (path.empty()) return;
  const Placement along = placement_at(path, time);
  if (clip.holder() >= 0) return remove_path(along, clip.holder(), pose);
  const Transformd back = to_transform(step_between(along, {}));
  for (const int root : roots) pose.set(root, cast<float>(back * cast<double>(pose.get(root))));
}

std::span<const Contact> contacts_in(const ClipRange& range, int joint) noexcept {
  const auto all = std::ranges::equal_range(range.clip.contacts(), joint, {}, &Contact::joint);
  const auto first = std::ranges::lower_bound(all, range.begin, {}, &Contact::end);
  return {first, std::ranges::upper_bound(first, all.end(), range.begin + range.length, {},
                                          &Contact::begin)};
}

double contact_depth(const ClipRange& range, int joint, double time) noexcept {
  constexpr double kNever = std::numeric_limits<double>::infinity();
  // A foot that is up for less than this at a loop's seam has not left the ground.
  constexpr double kSeamGap = 0.07;
  const std::span<const Contact> contacts = contacts_in(range, joint);
  if (contacts.empty()) return -kNever;

  const double end = range.begin + range.length;
  double first_begin = std::max(contacts.front().begin, range.begin);
  double last_end = std::min(contacts.back().end, end);
  const bool loops = range.wrap == Wrap::kLoop;
  if (!loops) {
    if (first_begin - range.begin < kSeamGap / 2) first_begin = -kNever;
    if (end - last_end < kSeamGap / 2) last_end = kNever;
  } else if (range.length - (last_end - first_begin) < kSeamGap) {
    if (contacts.size() == 1) return kNever;
    first_begin = contacts.back().begin - range.length;
    last_end = contacts.front().end + range.length;
  }

  const auto depth_in = [&](const Contact& contact, double at) {
    return std::min(at - (&contact == &contacts.front() ? first_begin : contact.begin),
                    (&contact == &contacts.back() ? last_end : contact.end) - at);
  };
  const auto next = std::ranges::upper_bound(contacts, time, {}, &Contact::begin);
  double depth = next == contacts.end() ? -kNever : depth_in(*next, time);
  if (next != contacts.begin()) depth = std::max(depth, depth_in(next[-1], time));
  if (!loops) return depth;
  return std::max({depth, depth_in(contacts.front(), time - range.length),
                   depth_in(contacts.back(), time + range.length)});
}

std::vector<std::vector<int>> legs_in_contact(const Skeleton& skeleton,
                                              std::span<const BodyClip> clips) {
  std::vector<bool> touches(skeleton.joint_count());
  for (const BodyClip& clip : clips) {
    for (const Contact& contact : clip.contacts()) touches[contact.joint] = true;
  }
  std::vector<std::vector<int>> legs(touches.size());
  for (int joint = 0; joint < std::ssize(touches); ++joint) {
    if (!touches[joint]) continue;
    int top = joint;
    for (int above = joint; above >= 0; above = skeleton.joints()[above].parent) {
      if (touches[above]) top = above;
    }
    if (legs[top].empty()) legs[top].push_back(top);
    if (joint != top) legs[top].push_back(joint);
  }
  std::erase_if(legs, [](const std::vector<int>& leg) { return leg.empty(); });
  return legs;
}

}  // namespace detail

float contact_at(const Clip& clip, int joint, double time, bool loops) noexcept {
  const detail::ClipRange whole{clip, 0, clip.duration(), loops ? Wrap::kLoop : Wrap::kClamp};
  const double depth =
      detail::contact_depth(whole, joint, time > 0 ? std::min(time, whole.length) : 0);
  return static_cast<float>(std::clamp(depth, -detail::kContactHorizon, detail::kContactHorizon));
}

}  // namespace tarsus
