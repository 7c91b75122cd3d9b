#include "formats/bvh/steps.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <span>
#include <utility>

#include "keys.hpp"
#include "tarsus/core/messages.hpp"
#include "tarsus/scene/frames.hpp"

namespace tarsus::bvh {
namespace {

struct Header {
  std::size_t frames = 0;
  double interval = 0;
};

tl::unexpected<Error> too_many_frames(const Scanner& scanner) {
  return scanner.fail(
      "the clip passes the limit of " + std::to_string(kMaxSourceFrames) + " frames",
      ErrorCode::kLimit);
}

Result<Header> read_header(Scanner& scanner) {
  if (!scanner.accept("frames")) return scanner.expected("'Frames:'");
  scanner.accept(":");
  const std::optional<double> frames = scanner.number();
  if (!frames) return scanner.expected("the number of frames");
  if (*frames < 0 || *frames != std::floor(*frames)) {
    return scanner.fail("the number of frames must be a whole number");
  }
  if (*frames > kMaxSourceFrames) return too_many_frames(scanner);

  const bool named =
      scanner.accept("frametime") || (scanner.accept("frame") && scanner.accept("time"));
  if (!named) return scanner.expected("'Frame Time:'");
  scanner.accept(":");
  if (!scanner.skip_space_in_line()) return scanner.fail("'Frame Time:' has no value");
  const std::optional<double> interval = scanner.number();
  if (!interval) return scanner.expected("the seconds from frame to frame");
  if (scanner.skip_space_in_line()) return scanner.expected("a new line after the frame time");
  return Header{static_cast<std::size_t>(*frames), *interval};
}

Result<void> read_row(Scanner& scanner, std::size_t frame, std::span<double> row) {
  std::size_t count = 0;
  for (;; ++count) {
    if (count < row.size()) count += scanner.numbers(row.subspan(count));
    if (!scanner.skip_space_in_line()) break;
    const std::optional<double> value = scanner.number();
    if (!value) {
      return scanner.expected("a number as value " + std::to_string(count + 1) + " of frame " +
                              std::to_string(frame));
    }
    if (count < row.size()) row[count] = *value;
  }
  if (count == row.size()) return {};
  return scanner.fail("frame " + std::to_string(frame) + " has " + std::to_string(count) +
                      " values, but the hierarchy declares " + std::to_string(row.size()) +
                      " channels");
}

}  // namespace

Result<std::optional<SourceClip>> read_motion(Scanner& scanner, const Hierarchy& hierarchy,
                                              std::vector<std::string>& notes) {
  const Result<Header> header = read_header(scanner);
  if (!header) return failure(header.error());
  // A single pose has no use for a frame time, and some exporters write 0.
  const bool has_interval = header->interval > 2 * kKeyTolerance;
  const Error bad_interval = scanner.fail("the frame time must be more than 0.00002 s").value();

  if (header->interval >= 10) {
    notes.push_back(scanner.place() + ": its frames are " + detail::to_text(header->interval) +
                    " s apart; 'Frame Time:' is in seconds, and is not a rate");
  }

  const std::size_t width = channel_count(hierarchy);
  // Trust the declared count only as far as the text could hold that many rows.
  const std::size_t room = std::min(header->frames, scanner.bytes_left() / ((2 * width) + 1));
  if (scanner.has_more_lines_than(kMaxSourceFrames)) return too_many_frames(scanner);
  const auto times = std::make_shared<std::vector<double>>();
  KeyMaker keys(hierarchy, times, room);
  for (std::size_t frame = 0; scanner.skip_space(); ++frame) {
    if (frame > 0 && !has_interval) return failure(bad_interval);
    if (const auto read = read_row(scanner, frame, keys.next_row()); !read)
      return failure(read.error());
    times->push_back(frame == 0 ? 0 : static_cast<double>(frame) * header->interval);
  }

  const std::string counts =
      std::to_string(times->size()) + " frames, but declares " + std::to_string(header->frames);
  if (times->size() < header->frames && width > 0) {
    return scanner.fail("the file ends after " + counts +
                        ". It is cut short, or else 'Frames:' needs correcting.");
  }
  if (times->size() > header->frames) {
    notes.push_back(scanner.place() + ": the file has " + counts + "; all were read");
  }
  if (times->empty()) return std::nullopt;
  SourceClip clip{.duration = times->back(), .joints = std::move(keys).finish()};
  if (has_interval) clip.frame_interval = header->interval;
  return clip;
}

}  // namespace tarsus::bvh
