#include "motion.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <span>
#include <utility>

#include "bake/number_text.hpp"
#include "tarsus/bake/frames.hpp"
#include "tarsus/core/math.hpp"

namespace tarsus::bvh {
namespace {

using Times = std::shared_ptr<const std::vector<double>>;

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
  for (; scanner.skip_space_in_line(); ++count) {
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

/// Gives each animated property an empty curve with room for `frames` keys.
std::vector<JointCurves> make_curves(const Hierarchy& hierarchy, const Times& times,
                                     std::size_t frames) {
  std::vector<JointCurves> joints(hierarchy.joints.size());
  const auto start = [&](std::optional<Curve>& curve, std::size_t width) {
    if (!curve) curve.emplace(Curve{.times = times}).values.reserve(frames * width);
  };
  for (const auto& [joint, channels] : hierarchy.groups) {
    for (const Channel channel : channels) {
      if (channel.kind == Channel::Kind::kPosition) start(joints[joint].translation, 3);
      if (channel.kind == Channel::Kind::kRotation) start(joints[joint].rotation, 4);
      if (channel.kind == Channel::Kind::kScale) start(joints[joint].scale, 3);
    }
  }
  return joints;
}

/// Positions replace their part of the offset; each rotation turns about the axes as they then lie.
Transformd apply(Transformd local, std::span<const Channel> channels,
                 std::span<const double> values) {
  for (std::size_t i = 0; i < channels.size(); ++i) {
    const auto [kind, axis] = channels[i];
    if (kind == Channel::Kind::kPosition) {
      local.translation[axis] = values[i];
    } else if (kind == Channel::Kind::kScale) {
      local.scale[axis] = values[i];
    } else if (values[i] != 0) {
      Vec3d direction;
      direction[axis] = 1;
      local.rotation = local.rotation * Quatd::from_axis_angle(direction, values[i] * (kPi / 180));
    }
  }
  return local;
}

void append_keys(const Hierarchy& hierarchy, std::span<const double> row,
                 std::span<JointCurves> joints) {
  const auto append = [](std::optional<Curve>& curve, std::initializer_list<double> key) {
    if (curve) curve->values.insert(curve->values.end(), key);
  };
  for (const auto& [joint, channels] : hierarchy.groups) {
    const auto [t, r, s] = apply(hierarchy.joints[joint].rest, channels, row);
    row = row.subspan(channels.size());
    append(joints[joint].translation, {t.x, t.y, t.z});
    append(joints[joint].rotation, {r.x, r.y, r.z, r.w});
    append(joints[joint].scale, {s.x, s.y, s.z});
  }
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

  std::size_t width = 0;
  for (const ChannelGroup& group : hierarchy.groups) width += group.channels.size();
  // Trust the declared count only as far as the text could hold that many rows.
  const std::size_t room = std::min(header->frames, scanner.bytes_left() / ((2 * width) + 1));
  if (scanner.has_more_lines_than(kMaxSourceFrames)) return too_many_frames(scanner);
  const auto times = std::make_shared<std::vector<double>>();
  SourceClip clip{.joints = make_curves(hierarchy, times, room)};

  std::vector<double> row(width);
  for (std::size_t frame = 0; scanner.skip_space(); ++frame) {
    if (frame > 0 && !has_interval) return failure(bad_interval);
    if (const auto read = read_row(scanner, frame, row); !read) return failure(read.error());
    append_keys(hierarchy, row, clip.joints);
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
  clip.duration = times->back();
  if (has_interval) clip.frame_interval = header->interval;
  return clip;
}

}  // namespace tarsus::bvh
