#include <array>
#include <utility>

#include "tarsus/formats/bvh.hpp"
#include "tarsus/formats/fbx.hpp"
#include "tarsus/formats/gltf.hpp"
#include "tarsus/formats/ozz.hpp"
#include "tarsus/pipeline/convert.hpp"
#include "tarsus/pipeline/open.hpp"
#include "tarsus/pipeline/save.hpp"

namespace tarsus {

JobContext desktop() {
  static constexpr std::array kFormats{&kGltfFormat,    &kBvhFormat, &kFbxFormat,
                                       &kColladaFormat, &kOzzFormat, &kRobotFormat};
  return {&disk(), kFormats};
}

Result<Source> open_scene(const std::string& utf8_path, const ReadOptions& options) {
  return open_asset(utf8_path, options, desktop()).and_then(source_of);
}

Result<Saved> save_scene(const Scene& scene, const std::string& path, const SaveOptions& options) {
  std::vector<std::string> notes;
  return save_scene(scene, path, options, desktop().keeping(notes))
      .map([&](std::vector<SavedFile> files) { return Saved{std::move(files), std::move(notes)}; });
}

Result<ConvertReport> convert_files(const ConvertJob& job, const NoteSink& note) {
  JobContext context = desktop();
  if (note) context.note = note;
  return run(job, context);
}

}  // namespace tarsus
