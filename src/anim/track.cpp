#include "tarsus/anim/track.hpp"

#include <array>
#include <bit>
#include <cassert>

#include "anim/access.hpp"
#include "anim/kernels.hpp"

namespace tarsus {
namespace {

template <class T>
constexpr std::size_t kNumbersIn = sizeof(T) / 4;

/// Whether the float track `index` is called `name` and then '.' and the letter of an axis.
bool is_axis_of(const Clip& clip, std::size_t index, std::string_view name, std::size_t axis) {
  if (index >= clip.track_count()) return false;
  const std::string_view full = clip.track_name(index);
  return full.size() == name.size() + 2 && full.starts_with(name) && full[name.size()] == '.' &&
         full.back() == "xyzw"[axis];
}

std::size_t axes_from(const Clip& clip, std::size_t first, std::string_view name) {
  std::size_t count = 0;
  while (count < 4 && is_axis_of(clip, first + count, name, count)) ++count;
  return count;
}

template <class T>
T sample_numbers(const Track<T>& track, double time) {
  std::array<float, kNumbersIn<T>> numbers;
  assert(track.first + numbers.size() <= track.clip.track_count());
  detail::sample_some_tracks(detail::Access::data(track.clip), time, track.first, numbers);
  return std::bit_cast<T>(numbers);
}

}  // namespace

template <class T>
std::optional<Track<T>> find_track(const Clip& clip, std::string_view name) noexcept {
  constexpr std::size_t kNumbers = kNumbersIn<T>;
  for (std::size_t i = 0; i < clip.track_count(); ++i) {
    if (kNumbers == 1 ? clip.track_name(i) == name : axes_from(clip, i, name) == kNumbers) {
      return Track<T>{clip, i};
    }
  }
  return std::nullopt;
}

template std::optional<Track<float>> find_track(const Clip&, std::string_view) noexcept;
template std::optional<Track<Vec3>> find_track(const Clip&, std::string_view) noexcept;
template std::optional<Track<Quat>> find_track(const Clip&, std::string_view) noexcept;

float sample(const Track<float>& track, double time) noexcept {
  return sample_numbers(track, time);
}

Vec3 sample(const Track<Vec3>& track, double time) noexcept { return sample_numbers(track, time); }

Quat sample(const Track<Quat>& track, double time) noexcept {
  const Quatd q = cast<double>(sample_numbers(track, time));
  return length(q) > 0 ? cast<float>(q / length(q)) : Quat{};
}

}  // namespace tarsus
