#include <algorithm>
#include <cmath>
#include <limits>

#include "anim/bits.hpp"
#include "anim/reference/reference.hpp"

// Floats are compared with ==, since the document leaves the signs of zeros open.

namespace tarsus::test::reference {
namespace {

bool same_rig(const File& file, const Archive& archive) {
  const auto same_joint = [](const Joint& a, const Joint& b) {
    return a.name == b.name && a.parent == b.parent && a.rest == b.rest;
  };
  const auto same_skin = [](const Skin& a, const Skin& b) {
    return a.name == b.name && a.joints == b.joints && a.inverse_binds == b.inverse_binds;
  };
  return std::ranges::equal(file.joints, archive.skeleton().joints(), same_joint) &&
         std::ranges::equal(file.skins, archive.skins(), same_skin);
}

bool same_names(const StoredClip& stored, const Clip& clip) {
  std::vector<std::string> tracks(clip.track_count());
  for (std::size_t i = 0; i < tracks.size(); ++i) tracks[i] = clip.track_name(i);
  return stored.name == clip.name() && stored.track_names == tracks;
}

bool same_frames(const StoredClip& stored, const Clip& clip) {
  std::size_t frame = 0;
  double start = 0;
  for (const auto& [end_time, intervals] : stored.frames) {
    for (std::uint32_t i = 1; i <= intervals; ++i) {
      const double time = start + (end_time - start) * i / intervals;
      ++frame;
      if (frame >= clip.frame_count() || std::abs(clip.frame_time(frame) - time) > 1e-9) {
        return false;
      }
    }
    start = end_time;
  }
  return frame + 1 == clip.frame_count() && start == clip.duration();
}

std::vector<double> times_to_compare(const Clip& clip) {
  std::vector<double> times{-1, clip.duration() + 1, std::numeric_limits<double>::quiet_NaN()};
  for (std::size_t frame = 0; frame < clip.frame_count(); ++frame) {
    const double time = clip.frame_time(frame);
    for (const double offset : {0.0, -1.1e-5, -0.9e-5, 1.1e-5}) times.push_back(time + offset);
    if (frame == 0) continue;
    const double share = std::fmod(0.618 * static_cast<double>(frame), 1.0);
    times.push_back(time - share * (time - clip.frame_time(frame - 1)));
  }
  return times;
}

std::string compare_clip(const File& file, const StoredClip& stored, const Archive& archive,
                         const Clip& clip) {
  if (!same_names(stored, clip)) return "names";
  if (stored.is_additive != clip.is_additive() || stored.bounds != clip.bounds())
    return "flags or bounds";
  if (!same_frames(stored, clip)) return "frames";
  for (const double time : times_to_compare(clip)) {
    const Decoded expected = decode(file, stored, time);
    const Pose pose = pose_at(archive, clip, time);
    for (std::size_t i = 0; i < expected.pose.size(); ++i) {
      if (pose.get(i) != expected.pose[i]) {
        return "joint " + std::to_string(i) + " at " + std::to_string(time);
      }
    }
    if (tracks_at(clip, time) != expected.tracks) return "tracks at " + std::to_string(time);
  }
  return {};
}

}  // namespace

std::string first_disagreement(Bytes bytes) {
  const Result<Archive> archive = Archive::view(bytes);
  if (!archive) return archive.error().message();
  const File file = parse(bytes);
  if (!same_rig(file, *archive)) return "the skeleton or the skins";
  if (file.clips.size() != archive->clips().size()) return "the number of clips";
  for (std::size_t i = 0; i < file.clips.size(); ++i) {
    const std::string place = compare_clip(file, file.clips[i], *archive, archive->clips()[i]);
    if (!place.empty()) return "clip " + file.clips[i].name + ", " + place;
  }
  return {};
}

}  // namespace tarsus::test::reference
