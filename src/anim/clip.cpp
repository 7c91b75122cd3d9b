#include "tarsus/anim/clip.hpp"

#include <algorithm>

#include "anim/clip_data.hpp"
#include "anim/codec1/format.hpp"
#include "anim/pose_layout.hpp"
#include "tarsus/anim/codec2.hpp"

namespace tarsus {
namespace {

using detail::ClipData;
using detail::FrameRun;
using detail::Run;

/// Seconds from a step within which a frame is that step's.
constexpr double kStepTolerance = 1.001e-5;

double time_in_run(double start, double end, std::size_t interval, std::size_t intervals) {
  if (interval == intervals) return end;
  return start + (end - start) * static_cast<double>(interval) / static_cast<double>(intervals);
}

bool ends_in_step(const ClipData& clip, std::size_t index) {
  const Run run = clip.runs[index];
  const std::size_t first_row = index == 0 ? 0 : clip.runs[index - 1].end_row;
  // After the last row comes the first.
  return run.end_row != (first_row + run.intervals) % clip.row_count;
}

}  // namespace

std::vector<detail::Key> detail::keys_of(const Clip& clip) {
  const ClipData& data = Access::data(clip);
  const double lead =
      data.codec == Codec::kFirst ? codec1::kFrameTolerance : codec2::kFrameTolerance;
  std::vector<Key> keys{{0, false, 0}};
  for (std::size_t index = 0; index < data.run_count; ++index) {
    const Run run = data.runs[index];
    const double start = keys.back().time;
    for (std::size_t i = 1; i <= run.intervals; ++i) {
      keys.push_back({time_in_run(start, run.end_time, i, run.intervals),
                      data.holds || (i == run.intervals && ends_in_step(data, index)), lead});
    }
  }
  // Codec 2 puts each step before its key, so what it holds at the end has been there a while.
  if (data.holds && data.codec == Codec::kSecond && keys.size() > 1) keys.pop_back();
  return keys;
}

std::size_t detail::row_count_of(const Clip& clip) noexcept { return Access::data(clip).row_count; }

std::string_view Clip::name() const noexcept { return data_->name; }

double Clip::duration() const noexcept { return data_->duration; }

std::size_t Clip::size_bytes() const noexcept { return data_->size_bytes; }

bool Clip::is_additive() const noexcept { return data_->is_additive; }

Box Clip::bounds() const noexcept { return data_->bounds; }

bool Clip::is_keyed(std::size_t joint, Property property) const noexcept {
  const std::uint8_t* run = data_->keyed;
  if (run == nullptr) return true;
  for (; joint > *run / 8U; ++run) joint -= *run / 8U + 1;
  return (*run >> static_cast<unsigned>(property) & 1U) != 0;
}

std::size_t Clip::frame_count() const noexcept { return data_->frames.back().end_frame + 1; }

double Clip::frame_time(std::size_t frame) const noexcept {
  const auto run = std::ranges::lower_bound(data_->frames, frame, {}, &FrameRun::end_frame);
  const FrameRun before = run == data_->frames.begin() ? FrameRun{} : run[-1];
  return time_in_run(before.end_time, run->end_time, frame - before.end_frame,
                     run->end_frame - before.end_frame);
}

bool Clip::steps_at(std::size_t frame) const noexcept {
  if (frame == 0 || data_->holds) return frame != 0;
  const double time = frame_time(frame);
  std::size_t index = detail::first_run_after(*data_, time - kStepTolerance);
  for (; index < data_->run_count && data_->runs[index].end_time < time + kStepTolerance; ++index) {
    if (ends_in_step(*data_, index)) return true;
  }
  return false;
}

std::size_t Clip::track_count() const noexcept { return data_->track_names.size(); }

std::string_view Clip::track_name(std::size_t track) const noexcept {
  return data_->track_names[track];
}

std::span<const Event> Clip::events() const noexcept { return data_->events; }

std::span<const Contact> Clip::contacts() const noexcept { return data_->contacts; }

const RootMotion& Clip::root_motion() const noexcept { return data_->root_motion; }

}  // namespace tarsus
