#include <algorithm>
#include <utility>

#include "objects.hpp"
#include "tarsus/core/messages.hpp"
#include "tarsus/core/paths.hpp"
#include "tarsus/core/text.hpp"
#include "tarsus/formats/ozz.hpp"

namespace tarsus {
namespace ozz {
namespace {

using Joints = std::vector<SourceJoint>;

Result<Joints> skeleton_in(const std::string& path, const Files& files) {
  const Result<std::vector<std::byte>> bytes = files.read(path);
  if (!bytes) return failure(bytes.error());
  if (!is_ozz_skeleton(*bytes))
    return failure(ErrorCode::kBadInput, path + ": this is not an ozz skeleton");
  Result<Contents> contents = read_contents(*bytes);
  if (!contents) return failure(contents.error().at(path));
  return std::move(*contents->joints);
}

Result<Joints> skeleton_beside(const std::string& path, std::size_t count, const Files& files,
                               std::vector<std::string>& notes) {
  std::vector<std::string> fitting;
  Joints joints;
  for (const std::string& file : files.list(folder_of(path)).value_or(std::vector<std::string>())) {
    if (!has_ending(file, ".ozz") || files.kind_of(file) != Files::Kind::kFile) continue;
    Result<Joints> found = skeleton_in(file, files);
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
          ". Name one with `skeleton`.");
}

Result<Source> read(Bytes bytes, const std::string& path, const ReadOptions& options,
                    const Files& files) {
  Result<Contents> contents = read_contents(bytes);
  if (!contents) return failure(contents.error());
  Source source{.unit = options.unit.value_or(1), .notes = std::move(contents->notes)};
  Scene& scene = source.scene;
  scene.clips = std::move(contents->clips);

  Result<Joints> joints = contents->joints.value_or(Joints());
  if (!contents->joints) {
    joints = options.skeleton
                 ? skeleton_in(*options.skeleton, files)
                 : skeleton_beside(path, scene.clips.front().joints.size(), files, source.notes);
  }
  if (!joints) return failure(joints.error());
  scene.joints = std::move(*joints);
  for (std::size_t i = 0; i < scene.joints.size(); ++i) {
    if (scene.joints[i].name.empty()) scene.joints[i].name = "node_" + std::to_string(i);
  }
  for (SourceClip& clip : scene.clips) {
    // An importer passes on the name that Mixamo gives to every take.
    if (clip.name.empty() || clip.name == "mixamo.com") clip.name = stem_of(path);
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

Result<Source> read_ozz(Bytes bytes, const std::string& path, const ReadOptions& options,
                        const Files& files) {
  Result<Source> source = ozz::read(bytes, path, options, files);
  if (!source) return failure(source.error().at(path));
  for (std::string& note : source->notes) note.insert(0, path + ": ");
  return source;
}

const Format kOzzFormat{.name = "ozz",
                        .title = "ozz",
                        .endings = {".ozz"},
                        .begins = is_ozz,
                        .read = read_ozz,
                        .is_skeleton = is_ozz_skeleton};

}  // namespace tarsus
