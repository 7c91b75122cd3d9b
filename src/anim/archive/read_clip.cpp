#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <string>

#include "anim/archive/reader.hpp"
#include "anim/clip_data.hpp"
#include "anim/codec1/format.hpp"
#include "anim/pose_layout.hpp"
#include "anim/table.hpp"
#include "tarsus/anim/codec2.hpp"

namespace tarsus::detail {
namespace {

/// What one page may write to: its joints' translations and scales, or its tracks.
struct PageExtent {
  std::size_t joints;
  std::size_t tracks;

  [[nodiscard]] bool has(std::size_t place) const {
    if (joints == 0) return place < tracks;
    const std::size_t slot = place / kBlockValues * kLanes + place % kLanes;
    return slot < joints && place % kBlockValues >= kTranslation * kLanes;
  }
};

Unaligned<std::uint16_t> read_places(Reader& in, std::size_t count, PageExtent extent) {
  const auto places = in.array<std::uint16_t>(count, "a page's places");
  for (std::size_t i = 0; i < count && in.ok(); ++i) {
    in.require(extent.has(places[i]), "a value belongs to no joint or track of its page");
    in.require(i == 0 || places[i] > places[i - 1], "a page's places do not ascend");
  }
  return places;
}

/// Whether a mask names only joints that there are, of a list of `count` from `first` on.
bool fits(unsigned mask, std::size_t first, std::size_t count) {
  return mask >> std::min(kLanes, count - first) == 0;
}

/// Each returns how many words of origins and axes follow.
std::size_t read_codec1_masks(Reader& in, std::size_t joints, Page& page) {
  const auto blocks = in.array<codec1::BlockMasks>(page.block_count, "a page's masks");
  page.masks = blocks.bytes;
  std::size_t words = 0;
  for (std::size_t block = 0; block < page.block_count && in.ok(); ++block) {
    const codec1::BlockMasks masks = blocks[block];
    in.require(fits(masks.origin, block * kLanes, joints), "a rotation belongs to no joint");
    in.require(((masks.axes | masks.x | masks.y | masks.z | masks.w) & ~masks.origin) == 0,
               "a rotation has channels or axes but no origin");
    words += masks.word_count();
    page.rotation_channel_count += static_cast<std::uint16_t>(masks.channel_count());
  }
  return words;
}

std::size_t read_codec2_masks(Reader& in, std::size_t joints, Page& page) {
  const auto blocks = in.array<codec2::BlockMasks>(page.block_count, "a page's masks");
  page.masks = blocks.bytes;
  for (std::size_t block = 0; block < page.block_count && in.ok(); ++block) {
    const auto [moving, still] = blocks[block];
    in.require(fits(moving | still, block * kLanes, joints), "a rotation belongs to no joint");
    in.require((moving & still) == 0, "a rotation both moves and is constant");
    page.moving_count += static_cast<std::uint8_t>(std::popcount(moving));
    page.still_count += static_cast<std::uint8_t>(std::popcount(still));
  }
  const std::size_t group_count = groups_of(kLanes, page.moving_count);
  const auto groups = in.array<codec2::GroupMasks>(group_count, "a page's masks");
  std::size_t words = std::size_t{2} * (page.moving_count + page.still_count);
  for (std::size_t group = 0; group < group_count && in.ok(); ++group) {
    const codec2::GroupMasks masks = groups[group];
    in.require(fits(masks.x | masks.y | masks.z | masks.axes, group * kLanes, page.moving_count),
               "a rotation has channels or axes but no origin");
    words += std::popcount(masks.axes);
    page.rotation_channel_count += static_cast<std::uint16_t>(masks.channel_count());
  }
  return words;
}

Page read_page(Reader& in, Codec codec, PageExtent extent) {
  const bool is_first = codec == Codec::kFirst;
  Page page{.block_count = static_cast<std::uint16_t>(groups_of(kLanes, extent.joints))};
  const std::size_t words =
      (is_first ? read_codec1_masks : read_codec2_masks)(in, extent.joints, page);
  page.words = in.array<std::uint32_t>(words, "a page's origins and axes").bytes;

  page.constant_count = in.value<std::uint16_t>("a page's constant count");
  page.constant_places = read_places(in, page.constant_count, extent);
  page.constants = in.array<float>(page.constant_count, "a page's constants");
  for (std::size_t i = 0; i < page.constant_count && in.ok(); ++i) {
    in.require(std::isfinite(page.constants[i]), "a constant is not finite");
  }

  // Places ascend and stay inside the page, so it has at most kPageValues channels.
  const auto scalar_count = in.value<std::uint16_t>("a page's channel count");
  page.channel_places = read_places(in, scalar_count, extent);
  page.channel_count = static_cast<std::uint16_t>(page.rotation_channel_count + scalar_count);
  page.units = in.array<std::uint8_t>(page.channel_count, "a page's units").bytes;
  for (std::size_t i = 0; i < page.rotation_channel_count && in.ok(); ++i) {
    in.require(page.units[i] <= (is_first ? codec1::kMaxRotationUnit : codec2::kMaxRotationUnit),
               "a rotation's unit is too large");
  }
  return page;
}

void read_pages(Reader& in, std::size_t joints, ClipData& clip) {
  for (std::size_t first = 0; first < joints && in.ok(); first += kPageJoints) {
    clip.pages.push_back(read_page(in, clip.codec, {std::min(kPageJoints, joints - first), 0}));
  }
  clip.joint_page_count = static_cast<std::uint16_t>(clip.pages.size());
  const std::size_t tracks = clip.track_names.size();
  for (std::size_t first = 0; first < tracks && in.ok(); first += kPageValues) {
    clip.pages.push_back(read_page(in, clip.codec, {0, std::min(kPageValues, tracks - first)}));
  }
  for (Page& page : clip.pages) page.index = clip.page_count++;
}

/// Returns the number of segments.
std::uint32_t read_windows(Reader& in, ClipData& clip) {
  const std::size_t count = groups_of(kWindowRows, clip.row_count);
  clip.windows = in.array<Window>(count, "the windows");
  std::uint32_t segments = 0;
  for (std::size_t i = 0; i < count && in.ok(); ++i) {
    const Window window = clip.windows[i];
    const std::size_t rows = std::min(kWindowRows, clip.row_count - i * kWindowRows);
    in.require((window.starts() & 1U) != 0, "a window does not start with a segment");
    in.require(window.starts() >> (rows - 1) <= 1, "a segment starts after the last row");
    in.require(window.first_segment == segments, "a window miscounts the segments before it");
    segments += std::popcount(window.starts());
  }
  return segments;
}

void check_chunk(Reader& in, const ClipData& clip, SegmentRow segment, std::size_t page) {
  const std::size_t index = segment.segment * clip.pages.size() + page;
  const std::size_t channels = clip.pages[page].channel_count;
  const std::uint8_t* shapes = in.array<std::uint8_t>(channels * kCurveBytes, "a chunk").bytes;
  if (!in.ok()) return;
  const std::size_t bits =
      std::accumulate(shapes, shapes + channels, std::size_t{0},
                      [](std::size_t sum, int shape) { return sum + (shape & 0xF); });
  const std::size_t row_bytes = groups_of(8, bits) * segment.row_count;
  const std::uint8_t* end = in.array<std::uint8_t>(row_bytes, "a chunk's rows").bytes;
  if (!in.ok()) return;
  in.require(
      clip.chunk_offsets[index + 1] == static_cast<std::size_t>(end + row_bytes - clip.chunks),
      "a chunk's size disagrees with its widths");
}

void read_chunks(Reader& in, std::uint32_t segments, ClipData& clip) {
  clip.chunk_offsets =
      in.array<std::uint32_t>(std::uint64_t{segments} * clip.pages.size() + 1, "the chunk offsets");
  clip.chunks = in.array<std::uint8_t>(0, "the chunks").bytes;
  if (!in.ok() || !in.require(clip.chunk_offsets[0] == 0, "the first chunk is misplaced")) return;
  for (std::uint32_t row = 0; row < clip.row_count && in.ok();) {
    const SegmentRow segment = find_segment(clip, row);
    for (std::size_t page = 0; page < clip.pages.size(); ++page) {
      check_chunk(in, clip, segment, page);
    }
    row += segment.row_count;
  }
}

/// Reads and checks the part of a clip that belongs to its codec: pages, windows and chunks.
/// Requires that the clip has its skeleton, codec, tracks and row count.
void read_table(Reader& in, ClipData& clip) {
  read_pages(in, clip.skeleton->joints.size(), clip);
  read_chunks(in, read_windows(in, clip), clip);
}

/// Keeps row and frame numbers well inside a signed 32-bit integer.
constexpr std::uint32_t kMaxRows = 1U << 24U;

void read_runs(Reader& in, ClipData& clip) {
  clip.row_count = in.value<std::uint32_t>("the row count");
  clip.run_count = in.value<std::uint32_t>("the run count");
  clip.runs = in.array<Run>(clip.run_count, "the runs");
  in.require(clip.row_count > 0 && clip.row_count <= kMaxRows, "the row count is out of range");
  in.require(clip.run_count > 0, "the clip has no run of frames");

  Run before{};
  std::uint32_t frames = 0;
  for (std::uint32_t i = 0; i < clip.run_count && in.ok(); ++i) {
    const Run run = clip.runs[i];
    const double span = run.end_time - before.end_time;
    const bool is_one_frame = clip.run_count == 1 && run.intervals == 0 && span == 0;
    in.require(
        is_one_frame || (run.intervals > 0 && span > 0 && std::isnormal(run.intervals / span)),
        "the times of a run do not increase");
    const std::uint64_t own_last = std::uint64_t{before.end_row} + run.intervals;
    const bool loops = i + 1 == clip.run_count && run.end_row == 0;
    in.require(loops || run.end_row == own_last || run.end_row == own_last + 1,
               "a run does not end on its last row or the next");
    in.require(own_last <= clip.row_count && run.end_row < clip.row_count,
               "a run has more frames than the clip has rows");
    frames += run.intervals;
    clip.frames.push_back({run.end_time, frames});
    before = run;
  }
  clip.duration = before.end_time;
  if (in.ok() && frames > 0) clip.first_rate = clip.runs[0].intervals / clip.runs[0].end_time;
}

/// Replaces the frames that the runs gave.
void read_frames(Reader& in, ClipData& clip) {
  clip.frames.clear();
  FrameRun before{};
  for (auto left = in.value<std::uint32_t>("the count of frames"); left > 0 && in.ok(); --left) {
    const auto end_time = in.value<double>("the frames");
    const auto intervals = in.value<std::uint32_t>("the frames");
    in.require(end_time > before.end_time && intervals > 0,
               "the times of the frames do not increase");
    in.require(intervals < kMaxRows - before.end_frame, "the clip has too many frames");
    before = clip.frames.emplace_back(FrameRun{end_time, before.end_frame + intervals});
  }
  in.require(!clip.frames.empty() && before.end_time == clip.duration,
             "the last frame is not at the clip's end");
}

Box read_bounds(Reader& in) {
  const auto box = in.value<Box>("the clip's bounds");
  const Box everything{Box{}.high, Box{}.low};
  in.require(everything.contains(box.low) && everything.contains(box.high) && box.contains(box.low),
             "the clip's bounds are inside out, or not finite");
  return box;
}

constexpr std::array<PoseBlock, kPageBlocks> kIdentityPage = [] {
  std::array<PoseBlock, kPageBlocks> page{};
  for (std::size_t slot = 0; slot < kPageJoints; ++slot) {
    write_lane(page[slot / kLanes], slot % kLanes, {});
  }
  return page;
}();

/// Times are stored as fractions of the duration, so that both ends are exact.
double read_time(Reader& in, double duration) {
  const auto fraction = in.value<float>("a time");
  in.require(fraction >= 0 && fraction <= 1, "a time is outside the clip");
  return fraction * duration;
}

double read_finite(Reader& in, const char* what) {
  const auto number = in.value<float>(what);
  in.require(std::isfinite(number), "the root motion has a number that is not finite");
  return number;
}

Vec3d read_vector(Reader& in, const char* what) {
  return {read_finite(in, what), read_finite(in, what), read_finite(in, what)};
}

void read_events(Reader& in, ClipData& clip) {
  const auto count = in.value<std::uint32_t>("the event count");
  for (double earliest = 0; clip.events.size() < count && in.ok();) {
    const auto time = in.value<double>("an event's time");
    in.require(time >= earliest && time <= clip.duration,
               "an event is out of order or outside the clip");
    clip.events.push_back({time, std::string(in.text("an event's name"))});
    earliest = time;
  }
}

void read_contacts(Reader& in, ClipData& clip) {
  const auto count = in.value<std::uint32_t>("the contact count");
  for (Contact before; clip.contacts.size() < count && in.ok();) {
    const Contact contact{in.value<std::uint16_t>("a contact's joint"),
                          read_time(in, clip.duration), read_time(in, clip.duration)};
    in.require(contact.joint < std::ssize(clip.skeleton->joints),
               "a contact is on a joint that the skeleton lacks");
    const bool follows = contact.joint > before.joint ||
                         (contact.joint == before.joint && contact.begin >= before.end);
    in.require(follows && contact.begin <= contact.end, "the contacts are out of order");
    clip.contacts.push_back(before = contact);
  }
}

void read_root_motion(Reader& in, ClipData& clip) {
  RootMotion& motion = clip.root_motion;
  motion.implied_velocity = read_vector(in, "the implied velocity");
  const auto count = in.value<std::uint32_t>("the root key count");
  for (double earliest = 0; motion.path.size() < count && in.ok();) {
    const RootKey key{read_time(in, clip.duration),
                      {read_vector(in, "a root key"), read_finite(in, "a root key")}};
    in.require(key.time >= earliest, "the root keys are out of order");
    motion.path.push_back(key);
    earliest = key.time;
  }
}

const std::uint8_t* read_keyed(Reader& in, std::size_t joint_count) {
  const std::uint8_t* const runs = in.array<std::uint8_t>(0, "what is keyed").bytes;
  std::size_t joints = 0;
  while (joints < joint_count && in.ok()) joints += in.value<std::uint8_t>("what is keyed") / 8 + 1;
  in.require(joints == joint_count, "more joints are keyed than the skeleton has");
  return runs;
}

}  // namespace

Result<ClipData> read_clip(const Section& section, const SkeletonData& skeleton) {
  Reader in(section);
  Allocator* const allocator = skeleton.rest.get_allocator().source;
  ClipData clip{.pages = Buffer<Page>(allocator),
                .skeleton = &skeleton,
                .track_names = Buffer<std::string_view>(allocator),
                .frames = Buffer<FrameRun>(allocator)};
  clip.size_bytes = section.size_in_file();
  clip.name = in.text("the clip's name");
  const auto codec = in.value<std::uint16_t>("the codec's number");
  if (codec != 1 && codec != 2) {
    in.fail("the clip uses codec " + std::to_string(codec) + ", which needs a newer Tarsus",
            ErrorCode::kUnsupported);
  }
  clip.codec = codec == 1 ? Codec::kFirst : Codec::kSecond;
  const auto flags = in.value<std::uint8_t>("the clip's flags");
  in.require(flags <= (kHoldsFlag | kAdditiveFlag | kBoundsFlag | kFramesFlag | kKeyedFlag),
             "the clip has an unknown flag");
  clip.holds = (flags & kHoldsFlag) != 0;
  clip.is_additive = (flags & kAdditiveFlag) != 0;
  clip.defaults = clip.is_additive ? kIdentityPage.data() : skeleton.rest.data();
  const auto tracks = in.value<std::uint16_t>("the track count");
  while (clip.track_names.size() < tracks && in.ok()) {
    clip.track_names.push_back(in.text("a track's name"));
  }
  read_runs(in, clip);
  if ((flags & kFramesFlag) != 0) read_frames(in, clip);
  read_table(in, clip);
  if ((flags & kBoundsFlag) != 0) clip.bounds = read_bounds(in);
  if ((flags & kKeyedFlag) != 0) clip.keyed = read_keyed(in, skeleton.joints.size());
  if (auto read = in.finish(); !read) return failure(read.error());
  return clip;
}

Result<void> read_marks(const Section& section, ClipData& clip) {
  Reader in(section);
  in.require(!clip.has_marks, "the clip has marks already");
  clip.has_marks = true;
  read_events(in, clip);
  read_contacts(in, clip);
  read_root_motion(in, clip);
  clip.size_bytes += section.size_in_file();
  return in.finish();
}

}  // namespace tarsus::detail
