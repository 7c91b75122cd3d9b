#include <algorithm>
#include <filesystem>
#include <system_error>

#include "pipeline/extensions.hpp"
#include "pipeline/gather.hpp"
#include "tarsus/bake/locomotion.hpp"
#include "tarsus/core/file.hpp"
#include "tarsus/core/messages.hpp"
#include "tarsus/pipeline/retarget.hpp"

namespace tarsus {
namespace {

Result<void> check_retarget_output(const RetargetJob& job, const std::string& output) {
  if (!can_save_scene(output) && !detail::has_extension(detail::to_path(output), ".tarsus")) {
    return failure(ErrorCode::kInvalidArgument,
                   output + ": end the name in .tarsus, .glb, .gltf or .bvh");
  }
  for (const std::string& input : {job.input, job.rig}) {
    std::error_code error;
    if (std::filesystem::equivalent(detail::to_path(input), detail::to_path(output), error)) {
      return failure(ErrorCode::kInvalidArgument,
                     output + ": the output is one of the inputs. Give it another name.");
    }
  }
  return {};
}

Scene scene_told(Asset asset, const NoteSink& note) {
  std::ranges::for_each(asset.notes, note);
  const auto* archive = std::get_if<Archive>(&asset.content);
  return archive != nullptr ? decompress(*archive) : std::get<Scene>(std::move(asset.content));
}

Result<Asset> open_rig(const RetargetJob& job, Format input_format) {
  ReadOptions options{.unit = job.rig_unit, .allow_outside_files = job.read.allow_outside_files};
  Result<Asset> rig = open_asset(job.rig, options);
  if (!rig || job.rig_unit || !job.read.unit || rig->format != input_format) return rig;
  options.unit = job.read.unit;
  return open_asset(job.rig, options);
}

Result<void> keep_named_clips(Scene& scene, std::span<const std::string> wanted) {
  std::vector<std::string> names;
  names.reserve(scene.clips.size());
  for (const SourceClip& clip : scene.clips) names.push_back(clip.name);
  if (names.empty()) return failure(ErrorCode::kBadInput, "it has no clip to retarget");
  for (const std::string& name : wanted) {
    if (std::ranges::count(names, name) > 0) continue;
    return failure(ErrorCode::kInvalidArgument,
                   "no clip is named '" + name + "'" + detail::suggest(name, names));
  }
  std::erase_if(scene.clips, [&](const SourceClip& clip) {
    return !wanted.empty() && std::ranges::count(wanted, clip.name) == 0;
  });
  return {};
}

Result<Saved> save_retargeted(Scene& scene, const RetargetJob& job, const std::string& path,
                              const BvhOptions& bvh) {
  if (can_save_scene(path)) return save_scene(scene, path, {bvh});
  return find_locomotion(scene, {.parallel_for = job.compress.parallel_for})
      .and_then([&] { return compress(scene, job.compress); })
      .and_then([&](const Compressed& compressed) {
        SavedFile file{path, compressed.archive.size()};
        for (const SourceClip& clip : scene.clips) file.clips.push_back(clip.name);
        return write_file(path, compressed.archive).map([&] { return Saved{{file}}; });
      });
}

}  // namespace

Result<RetargetReport> retarget_file(const RetargetJob& job, const NoteSink& note) {
  const NoteSink tell = note ? note : [](const std::string& /*text*/) {};
  if (const auto fine = job.output ? check_retarget_output(job, *job.output) : Result<void>();
      !fine)
    return failure(fine.error());
  RetargetOptions options = job.retarget;
  if (job.map_file) {
    auto map = read_file(*job.map_file).and_then([&](const std::vector<std::byte>& bytes) {
      return read_joint_map(bytes, *job.map_file);
    });
    if (!map) return failure(map.error());
    options.map = std::move(*map);
  }
  Result<Asset> input = open_asset(job.input, job.read);
  if (!input) return failure(input.error());
  Result<Asset> rig_asset = open_rig(job, input->format);
  if (!rig_asset) return failure(rig_asset.error());
  BvhOptions bvh;
  bvh.unit = job.out_unit.value_or(rig_asset->format == Format::kBvh ? rig_asset->unit : bvh.unit);
  Scene source = scene_told(std::move(*input), tell);
  Scene rig = scene_told(std::move(*rig_asset), tell);
  if (!job.output) return RetargetReport{options.map ? *options.map : match_joints(source, rig)};

  if (const auto kept = keep_named_clips(source, job.clips); !kept)
    return failure(kept.error().at(job.input));
  const std::string place = job.input + " onto " + job.rig;
  Result<Retargeted> moved = retarget(source, rig, options);
  if (!moved) return failure(moved.error().at(job.map_file.value_or(place)));
  for (const std::string& text : moved->notes) tell(std::string(place).append(": ").append(text));
  rig.clips = std::move(moved->clips);
  Result<Saved> saved = save_retargeted(rig, job, *job.output, bvh);
  if (!saved) return failure(saved.error());
  std::ranges::for_each(saved->notes, tell);
  return RetargetReport{std::move(moved->map), std::move(saved->files)};
}

}  // namespace tarsus
