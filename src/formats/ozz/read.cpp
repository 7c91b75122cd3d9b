#include <algorithm>
#include <filesystem>
#include <utility>

#include "formats/paths.hpp"
#include "objects.hpp"
#include "tarsus/core/file.hpp"
#include "tarsus/core/messages.hpp"
#include "tarsus/core/text.hpp"
#include "tarsus/formats/ozz.hpp"

namespace tarsus {
namespace ozz {
namespace {

using Joints = std::vector<SourceJoint>;

Result<Joints> skeleton_in(const std::string& path) {
  const Result<std::vector<std::byte>> bytes = read_file(path);
  if (!bytes) return failure(bytes.error());
  if (!is_ozz_skeleton(*bytes))
    return failure(ErrorCode::kBadInput, path + ": this is not an ozz skeleton");
  Result<Contents> contents = read_contents(*bytes);
  if (!contents) return failure(contents.error().at(path));
  return std::move(*contents->joints);
}

std::vector<std::string> archives_beside([[maybe_unused]] const std::string& path) {
  std::vector<std::string> files;
#ifndef __wasi__
  namespace fs = std::filesystem;
  const fs::path folder = detail::to_path(path).parent_path();
  std::error_code error;
  for (fs::directory_iterator entry(folder.empty() ? "." : folder, error);
       !error && entry != fs::end(entry); entry.increment(error)) {
    std::error_code unknown;
    if (detail::equals_ignoring_case(detail::to_utf8(entry->path().extension()), ".ozz") &&
        entry->is_regular_file(unknown)) {
      files.push_back(detail::to_utf8(folder / entry->path().filename()));
    }
  }
  std::ranges::sort(files);
#endif
  return files;
}

Result<Joints> skeleton_beside(const std::string& path, std::size_t count,
                               std::vector<std::string>& notes) {
  std::vector<std::string> fitting;
  Joints joints;
  for (const std::string& file : archives_beside(path)) {
    Result<Joints> found = skeleton_in(file);
    if (!found || found->size() != count) continue;
    fitting.push_back(file);
    joints = std::move(*found);
  }
  if (fitting.size() == 1) {
    notes.push_back("its joints are those of " + fitting.front());
    return joints;
  }
  return failure(
      ErrorCode::kBadInput,
      "an ozz animation needs its skeleton, and " +
          (fitting.empty() ? "none of " + std::to_string(count) + " joints is in its folder"
                           : "several fit: " + detail::listing(fitting)) +
          ". Name one with --skeleton.");
}

Result<Source> read(Bytes bytes, const std::string& path, const ReadOptions& options) {
  Result<Contents> contents = read_contents(bytes);
  if (!contents) return failure(contents.error());
  Source source{.unit = options.unit.value_or(1), .notes = std::move(contents->notes)};
  Scene& scene = source.scene;
  scene.clips = std::move(contents->clips);

  Result<Joints> joints = contents->joints.value_or(Joints());
  if (!contents->joints) {
    joints = options.skeleton
                 ? skeleton_in(*options.skeleton)
                 : skeleton_beside(path, scene.clips.front().joints.size(), source.notes);
  }
  if (!joints) return failure(joints.error());
  scene.joints = std::move(*joints);
  for (std::size_t i = 0; i < scene.joints.size(); ++i) {
    if (scene.joints[i].name.empty()) scene.joints[i].name = "node_" + std::to_string(i);
  }
  for (SourceClip& clip : scene.clips) {
    // An importer passes on the name that Mixamo gives to every take.
    if (clip.name.empty() || clip.name == "mixamo.com") clip.name = detail::stem_of(path);
  }
  scale_lengths(scene, source.unit);
  return validate(scene).map([&] { return std::move(source); });
}

}  // namespace
}  // namespace ozz

bool is_ozz(Bytes bytes) {
  return !bytes.empty() && bytes[0] <= std::byte{1} && !ozz::tag_at(bytes.subspan(1)).empty();
}

bool is_ozz_skeleton(Bytes bytes) {
  const std::string_view tag = is_ozz(bytes) ? ozz::tag_at(bytes.subspan(1)) : "";
  return tag == "ozz-skeleton" || tag == "ozz-raw_skeleton";
}

Result<Source> read_ozz(Bytes bytes, const std::string& path, const ReadOptions& options) {
  Result<Source> source = ozz::read(bytes, path, options);
  if (!source) return failure(source.error().at(path));
  for (std::string& note : source->notes) note.insert(0, path + ": ");
  return source;
}

}  // namespace tarsus
