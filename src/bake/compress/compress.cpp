#include "tarsus/bake/compress.hpp"

#include <algorithm>
#include <deque>
#include <set>

#include "bake/compress/budget.hpp"
#include "bake/compress/scene_encoder.hpp"
#include "bake/compress/write_mesh.hpp"
#include "bake/compress/write_rig.hpp"
#include "bake/compress/writer.hpp"
#include "tarsus/anim/archive.hpp"
#include "tarsus/anim/format.hpp"
#include "write_clip.hpp"

namespace tarsus {
namespace {

using detail::EncodedClip;
using detail::Rig;

Result<void> check_options(const CompressOptions& options) {
  const auto refuse = [](const char* message) {
    return failure(ErrorCode::kInvalidArgument, message);
  };
  const auto is_length = [](double metres) {
    return metres > 0 && metres <= detail::kLargestLength;
  };
  if (!is_length(options.error.value_or(options.default_error)))
    return refuse("the error must be more than 0 and at most 1 km");
  if (options.shell && !is_length(*options.shell)) {
    return refuse("the shell must be more than 0 and at most 1 km");
  }
  if (options.track_error && !(*options.track_error > 0 && *options.track_error < 1e30)) {
    return refuse("the track error must be a number more than 0");
  }
  return {};
}

Result<void> check_names(const Scene& scene) {
  const auto is_long = [](const auto& named) { return named.name.size() > kMaxNameBytes; };
  bool any_is_long = std::ranges::any_of(scene.joints, is_long) ||
                     std::ranges::any_of(scene.skins, is_long) ||
                     std::ranges::any_of(scene.clips, is_long);
  std::set<std::string_view> names;
  for (const SourceClip& clip : scene.clips) {
    any_is_long = any_is_long || std::ranges::any_of(clip.tracks, is_long);
    if (!names.insert(clip.name).second) {
      return failure(ErrorCode::kInvalidArgument, "two clips are named '" + clip.name + "'");
    }
    if (clip.tracks.size() > 0xFFFF) {
      return failure(ErrorCode::kLimit, "clip '" + clip.name + "' has more than 65535 tracks");
    }
  }
  if (any_is_long) return failure(ErrorCode::kLimit, "a name is longer than 65535 bytes");
  return {};
}

Result<Compressed> assemble(const Scene& scene, const Rig& rig, std::span<const EncodedClip> clips,
                            bool keep_meshes) {
  const std::vector<std::byte> skeleton = detail::write_skeleton(rig.skeleton);
  std::vector<detail::Section> sections{{detail::kSkeletonTag, skeleton}};
  std::deque<std::vector<std::byte>> payloads;
  if (keep_meshes) {
    for (const SourceSkin& skin : scene.skins) {
      sections.push_back({detail::kSkinTag, payloads.emplace_back(detail::write_skin(skin))});
    }
    for (const SourceMesh& mesh : scene.meshes) {
      Result<std::vector<std::byte>> payload = detail::write_mesh(mesh);
      if (!payload) return failure(payload.error());
      sections.push_back({detail::kMeshTag, payloads.emplace_back(std::move(*payload))});
    }
  }

  Compressed compressed;
  std::vector<std::vector<std::byte>> marks(clips.size());
  for (std::size_t i = 0; i < clips.size(); ++i) {
    sections.push_back({detail::kClipTag, clips[i].payload});
    compressed.clips.push_back(clips[i].report);
    marks[i] = detail::write_marks(scene.clips[i], clips[i].duration);
    if (marks[i].empty()) continue;
    sections.push_back({detail::kMarksTag, marks[i]});
    compressed.clips.back().bytes += sections.back().size_in_file();
  }
  compressed.archive = detail::join_sections(sections);
  if (const auto opened = Archive::view(compressed.archive); !opened) {
    return failure(opened.error().at("the archive would not open"));
  }
  return compressed;
}

}  // namespace

Result<Compressed> compress(const Scene& scene, const CompressOptions& options) {
  const Result<Rig> rig = check_options(options)
                              .and_then([&] { return validate(scene); })
                              .and_then([&] { return check_names(scene); })
                              .and_then([&] { return detail::check_named_errors(scene, options); })
                              .and_then([&] { return detail::make_rig(scene, options.shell); });
  if (!rig) return failure(rig.error());

  const auto clips = detail::encode_clips(scene, *rig, options);
  if (!clips) return failure(clips.error());

  return assemble(scene, *rig, *clips, options.meshes);
}

}  // namespace tarsus
