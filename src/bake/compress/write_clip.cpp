#include "bake/compress/writer.hpp"

#include <algorithm>
#include <map>
#include <utility>
#include "tarsus/scene/marks.hpp"

namespace tarsus::detail {
namespace {

/// A page's constants and channels by their places, which puts them in ascending order.
struct Scalars {
  std::map<std::size_t, float> constants;
  std::map<std::size_t, std::size_t> channels;
};

/// Writes all of a page that follows its rotations, and adds the scalars' channels to `order`.
void write_scalars(const Layout& layout, const Scalars& scalars, std::vector<std::size_t>& order,
                   Writer& out) {
  out.value<std::uint16_t>(scalars.constants.size());
  for (const auto& [place, constant] : scalars.constants) out.value<std::uint16_t>(place);
  for (const auto& [place, constant] : scalars.constants) out.value<float>(constant);
  out.value<std::uint16_t>(scalars.channels.size());
  for (const auto& [place, channel] : scalars.channels) {
    out.value<std::uint16_t>(place);
    order.push_back(channel);
  }
  for (const std::size_t channel : order) out.value<std::uint8_t>(layout.channels[channel].unit);
}

using Joints = std::vector<const JointLayout*>;

/// A bit for each of the eight joints from `first` on that `wanted` holds for.
template <class Wanted>
std::uint8_t mask_of(const Joints& joints, std::size_t first, Wanted wanted) {
  unsigned mask = 0;
  for (std::size_t lane = 0; lane < std::min(kLanes, joints.size() - first); ++lane) {
    if (wanted(*joints[first + lane])) mask |= 1U << lane;
  }
  return static_cast<std::uint8_t>(mask);
}

void write_origins(const Joints& joints, Writer& out) {
  for (const std::size_t first : {0, 2}) {
    for (const JointLayout* joint : joints) {
      out.array(std::span<const std::int16_t>(joint->frame.origin).subspan(first, 2));
    }
  }
}

/// Writes a page's masks, origins and axes, and adds its rotations' channels to `order`.
void write_rotations(const Layout& layout, const Joints& joints, std::vector<std::size_t>& order,
                     Writer& out) {
  Joints moving;
  Joints still;
  for (std::size_t first = 0; first < joints.size(); first += kLanes) {
    for (const bool moves : {true, false}) {
      out.value<std::uint8_t>(mask_of(joints, first, [&](const JointLayout& joint) {
        // A rotation's channels come first among its joint's.
        const bool has_channel = joint.channel_count > 0 &&
                                 layout.channels[joint.first_channel].component < kTranslation;
        if (!joint.has_origin || has_channel != moves) return false;
        (moves ? moving : still).push_back(&joint);
        return true;
      }));
    }
  }
  std::vector<std::uint32_t> axes;
  for (std::size_t first = 0; first < moving.size(); first += kLanes) {
    for (std::size_t component = 0; component < 3; ++component) {
      out.value<std::uint8_t>(mask_of(moving, first, [&](const JointLayout& joint) {
        const auto own =
            std::span(layout.channels).subspan(joint.first_channel, joint.channel_count);
        const auto found = std::ranges::find(own, component, &Channel::component);
        if (found != own.end()) order.push_back(joint.first_channel + (found - own.begin()));
        return found != own.end();
      }));
    }
    out.value<std::uint8_t>(mask_of(moving, first, [&](const JointLayout& joint) {
      if (joint.frame.axes != 0) axes.push_back(joint.frame.axes);
      return joint.frame.axes != 0;
    }));
  }
  write_origins(moving, out);
  write_origins(still, out);
  out.array<std::uint32_t>(axes);
}

void write_chunk(const Segment& segment, std::span<const std::size_t> order,
                 std::vector<std::uint8_t>& out) {
  const std::vector<CurveCode>& curves = segment.curves;
  const auto add = [&](int byte) { out.push_back(static_cast<std::uint8_t>(byte)); };
  for (const std::size_t i : order) add(curves[i].width | curves[i].range << 4);
  for (const std::size_t i : order) add(curves[i].terms[0]);
  for (const std::size_t i : order) {
    int word = 0;
    for (std::size_t term = 1; term < kTerms; ++term) {
      const int bits = codec2::kTermBits[term];
      word = word << bits | (curves[i].terms[term] & ((1 << bits) - 1));
    }
    add(word);
    add(word >> 8);
  }
  for (std::size_t row = 0; row < segment.row_count; ++row) {
    std::uint32_t pending = 0;
    int pending_bits = 0;
    for (const std::size_t i : order) {
      const int width = curves[i].width;
      const auto residual = static_cast<std::uint32_t>(segment.residuals[row * curves.size() + i]);
      pending = pending << width | (residual & ((1U << width) - 1));
      for (pending_bits += width; pending_bits >= 8; pending_bits -= 8) {
        out.push_back(static_cast<std::uint8_t>(pending >> (pending_bits - 8)));
      }
    }
    if (pending_bits > 0) out.push_back(static_cast<std::uint8_t>(pending << (8 - pending_bits)));
  }
}

}  // namespace

ClipWriter::ClipWriter(const SourceClip& clip, const Layout& layout)
    : clip_(&clip), layout_(&layout) {
  for (std::size_t i = 0; i < layout.joints.size(); i += kPageJoints) add_joint_page(i);
  for (std::size_t i = 0; i < layout.track_bases.size(); i += kPageValues) add_track_page(i);
}

void ClipWriter::add_joint_page(std::size_t first_slot) {
  const std::span<const JointLayout> all = layout_->joints;
  const std::size_t end = std::min(first_slot + kPageJoints, all.size());
  std::vector<std::size_t>& order = page_channels_.emplace_back();
  Joints joints;
  for (std::size_t slot = first_slot; slot < end; ++slot) joints.push_back(&all[slot]);
  write_rotations(*layout_, joints, order, pages_);

  Scalars scalars;
  for (std::size_t slot = first_slot; slot < end; ++slot) {
    const JointLayout& joint = all[slot];
    for (std::size_t component = kTranslation; component < kComponents; ++component) {
      if (!joint.constants[component]) continue;
      scalars.constants[place_in_page(slot, component)] = *joint.constants[component];
    }
    for (std::size_t i = joint.first_channel; i < joint.first_channel + joint.channel_count; ++i) {
      const std::size_t component = layout_->channels[i].component;
      if (component >= kTranslation) scalars.channels[place_in_page(slot, component)] = i;
    }
  }
  write_scalars(*layout_, scalars, order, pages_);
}

void ClipWriter::add_track_page(std::size_t first_track) {
  const std::size_t end = std::min(first_track + kPageValues, layout_->track_bases.size());
  Scalars scalars;
  for (std::size_t track = first_track; track < end; ++track) {
    const float base = layout_->track_bases[track];
    if (base != 0) scalars.constants[track - first_track] = base;
  }
  for (std::size_t i = layout_->joint_channel_count; i < layout_->channels.size(); ++i) {
    const std::size_t track = layout_->channels[i].owner;
    if (track >= first_track && track < end) scalars.channels[track - first_track] = i;
  }
  write_scalars(*layout_, scalars, page_channels_.emplace_back(), pages_);
}

void ClipWriter::add(const Segment& segment) {
  const std::size_t row = row_count_ % kWindowRows;
  if (row == 0) windows_.push_back({0, 0, segment_count_});
  (row < 32 ? windows_.back().starts_low : windows_.back().starts_high) |= 1U << row % 32;
  row_count_ += segment.row_count;
  ++segment_count_;
  for (const std::vector<std::size_t>& order : page_channels_) {
    write_chunk(segment, order, chunks_);
    chunk_offsets_.push_back(static_cast<std::uint32_t>(chunks_.size()));
  }
}

std::vector<std::byte> ClipWriter::finish(const Timeline& timeline, bool loops) const {
  std::vector<Run> runs = timeline.runs;
  if (loops) runs.back().end_row = 0;
  Writer out;
  out.text(clip_->name);
  out.value<std::uint16_t>(Codec::kSecond);
  out.value<std::uint8_t>((timeline.holds ? kHoldsFlag : 0) |
                          (timeline.frames.empty() ? 0 : kFramesFlag) |
                          (clip_->additive_base.empty() ? 0 : kAdditiveFlag));
  out.value<std::uint16_t>(clip_->tracks.size());
  for (const SourceTrack& track : clip_->tracks) out.text(track.name);
  out.value<std::uint32_t>(row_count_);
  out.value<std::uint32_t>(runs.size());
  out.array<Run>(runs);
  if (!timeline.frames.empty()) out.value<std::uint32_t>(timeline.frames.size());
  for (std::uint32_t before = 0; const FrameRun& run : timeline.frames) {
    out.value<double>(run.end_time);
    out.value<std::uint32_t>(run.end_frame - std::exchange(before, run.end_frame));
  }
  out.array<std::byte>(Writer(pages_).take());
  out.array<Window>(windows_);
  out.array<std::uint32_t>(chunk_offsets_);
  out.array<std::uint8_t>(chunks_);
  return out.take();
}

void append_bounds(const Box& bounds, const SourceClip& clip, std::vector<std::byte>& payload) {
  if (bounds.empty()) return;
  const std::size_t flags = sizeof(std::uint16_t) + clip.name.size() + sizeof(std::uint16_t);
  payload[flags] |= std::byte{kBoundsFlag};
  const auto bytes = std::as_bytes(std::span(&bounds, 1));
  payload.insert(payload.end(), bytes.begin(), bytes.end());
}

std::vector<std::byte> with_keyed(std::vector<std::byte> payload, const Scene& scene,
                                  const SourceClip& clip) {
  std::vector<unsigned> runs;
  for (std::size_t joint = 0; joint < clip.joints.size(); ++joint) {
    const JointCurves& curves = clip.joints[joint];
    const Transformd& rest = scene.joints[joint].rest;
    // An additive clip changes whatever its base has moved, with or without a curve.
    const Transformd& base = clip.additive_base.empty() ? rest : clip.additive_base[joint];
    const unsigned bits = (curves.translation || base.translation != rest.translation ? 1U : 0U) |
                          (curves.rotation || base.rotation != rest.rotation ? 2U : 0U) |
                          (curves.scale || base.scale != rest.scale ? 4U : 0U);
    if (!runs.empty() && runs.back() % 8 == bits && runs.back() + 8 < 256) {
      runs.back() += 8;
    } else {
      runs.push_back(bits);
    }
  }
  if (std::ranges::all_of(runs, [](unsigned run) { return run % 8 == 7; })) return payload;
  // The flags follow the name and the codec.
  payload[2 + clip.name.size() + 2] |= std::byte{kKeyedFlag};
  for (const unsigned run : runs) payload.push_back(static_cast<std::byte>(run));
  return payload;
}

std::vector<std::byte> write_marks(const SourceClip& clip, double duration) {
  const RootMotion& motion = clip.root_motion;
  if (clip.events.empty() && clip.contacts.empty() && motion.path.empty() &&
      motion.implied_velocity == Vec3d{}) {
    return {};
  }
  Writer out;
  const auto write_fraction = [&](double time) {
    out.value<float>(duration > 0 ? std::min(time / duration, 1.0) : 0);
  };

  std::vector<Event> events = clip.events;
  std::ranges::stable_sort(events, {}, &Event::time);
  out.value<std::uint32_t>(events.size());
  for (const Event& event : events) {
    out.value<double>(event.time > duration - kKeyTolerance ? duration : event.time);
    out.text(event.name);
  }

  out.value<std::uint32_t>(clip.contacts.size());
  for (const Contact& contact : by_joint_and_time(clip.contacts)) {
    out.value<std::uint16_t>(contact.joint);
    write_fraction(contact.begin);
    write_fraction(contact.end);
  }

  out.value<Vec3>(cast<float>(motion.implied_velocity));
  out.value<std::uint32_t>(motion.path.size());
  for (const RootKey& key : motion.path) {
    write_fraction(key.time);
    out.value<Vec3>(cast<float>(key.placement.position));
    out.value<float>(key.placement.heading);
  }
  return out.take();
}

}  // namespace tarsus::detail
