// Archives: their joints, clips and float tracks.

#include <algorithm>
#include <optional>

#include "c/arguments.hpp"
#include "c/handles.hpp"
#include "tarsus/anim/sample.hpp"
#include "tarsus/anim/track.hpp"

namespace c = tarsus::c;

namespace {

tarsus_archive* hold_archive(const tarsus::Result<tarsus::Archive>& archive, tarsus_error* error) {
  if (!c::check(archive, error)) return nullptr;
  auto* const handle = new tarsus_archive{*archive};
  for (const tarsus::Clip& clip : archive->clips()) {
    handle->clips.push_back({std::string(clip.name())});
    for (std::size_t track = 0; track < clip.track_count(); ++track)
      handle->clips.back().tracks.emplace_back(clip.track_name(track));
  }
  c::list_meshes(*handle);
  return handle;
}

// A size of -1 from a failed read is the likely mistake.
bool check_size(size_t size, tarsus_error* error) {
  return size <= INT32_MAX ||
         c::report({tarsus::ErrorCode::kLimit,
                    "size is " + std::to_string(size) + ", but the limit for a file is 2 GiB"},
                   error);
}

std::span<const std::string> track_names(const tarsus_archive& archive, int32_t clip) {
  const auto* const found = c::item_at(archive.clips, clip);
  return found != nullptr ? found->tracks : std::span<const std::string>();
}

}  // namespace

tarsus_archive* tarsus_archive_open(const char* path, tarsus_error* error) {
  return hold_archive(tarsus::Archive::open(path), error);
}

tarsus_archive* tarsus_archive_from_bytes(const void* bytes, size_t size, tarsus_error* error) {
  if (!check_size(size, error)) return nullptr;
  const tarsus::Bytes given = c::bytes_at(bytes, size);
  return hold_archive(tarsus::Archive::from_bytes({given.begin(), given.end()}), error);
}

tarsus_archive* tarsus_archive_view(const void* bytes, size_t size, tarsus_error* error) {
  if (!check_size(size, error)) return nullptr;
  return hold_archive(tarsus::Archive::view(c::bytes_at(bytes, size)), error);
}

void tarsus_archive_destroy(tarsus_archive* archive) { delete archive; }

int32_t tarsus_archive_joint_count(const tarsus_archive* archive) {
  return static_cast<int32_t>(archive->archive.skeleton().joint_count());
}

const char* tarsus_archive_joint_name(const tarsus_archive* archive, int32_t joint) {
  return c::name_at(archive->archive.skeleton().joints(), joint);
}

int32_t tarsus_archive_joint_parent(const tarsus_archive* archive, int32_t joint) {
  const tarsus::Joint* const found = c::item_at(archive->archive.skeleton().joints(), joint);
  return found != nullptr ? found->parent : -1;
}

int32_t tarsus_archive_find_joint(const tarsus_archive* archive, const char* name) {
  const std::optional<std::size_t> joint = archive->archive.skeleton().find_joint(name);
  return joint ? static_cast<int32_t>(*joint) : -1;
}

int32_t tarsus_archive_clip_count(const tarsus_archive* archive) {
  return static_cast<int32_t>(archive->clips.size());
}

const char* tarsus_archive_clip_name(const tarsus_archive* archive, int32_t clip) {
  return c::name_at(archive->clips, clip);
}

double tarsus_archive_clip_duration(const tarsus_archive* archive, int32_t clip) {
  const tarsus::Clip* const found = c::item_at(archive->archive.clips(), clip);
  return found != nullptr ? found->duration() : 0;
}

bool tarsus_archive_clip_is_additive(const tarsus_archive* archive, int32_t clip) {
  const tarsus::Clip* const found = c::item_at(archive->archive.clips(), clip);
  return found != nullptr && found->is_additive();
}

int32_t tarsus_archive_find_clip(const tarsus_archive* archive, const char* name) {
  const tarsus::Clip* const clip = archive->archive.find_clip(name);
  return clip != nullptr ? static_cast<int32_t>(clip - archive->archive.clips().data()) : -1;
}

int32_t tarsus_archive_track_count(const tarsus_archive* archive, int32_t clip) {
  return static_cast<int32_t>(track_names(*archive, clip).size());
}

const char* tarsus_archive_track_name(const tarsus_archive* archive, int32_t clip, int32_t track) {
  const std::string* const name = c::item_at(track_names(*archive, clip), track);
  return name != nullptr ? name->c_str() : nullptr;
}

int32_t tarsus_archive_find_track(const tarsus_archive* archive, int32_t clip, const char* name) {
  const std::span<const std::string> names = track_names(*archive, clip);
  const auto found = std::ranges::find(names, std::string_view(name));
  return found != names.end() ? static_cast<int32_t>(found - names.begin()) : -1;
}

bool tarsus_archive_sample_tracks(const tarsus_archive* archive, int32_t clip, double time,
                                  float* values, int32_t track_count, tarsus_error* error) {
  const auto* const found = c::checked_item_at("clip", archive->archive.clips(), clip, error);
  if (found == nullptr || !c::check_count("track_count", track_count, found->track_count(), error))
    return false;
  sample_tracks(*found, time, {values, found->track_count()});
  return true;
}

bool tarsus_archive_sample_track(const tarsus_archive* archive, int32_t clip, int32_t track,
                                 double time, float* value, tarsus_error* error) {
  const auto* const found = c::checked_item_at("clip", archive->archive.clips(), clip, error);
  if (found == nullptr ||
      c::checked_item_at("track", track_names(*archive, clip), track, error) == nullptr)
    return false;
  *value = sample(tarsus::Track<float>{*found, static_cast<std::size_t>(track)}, time);
  return true;
}
