#include "tarsus/pipeline/convert.hpp"

#include <array>
#include <utility>

#include "clip_files.hpp"
#include "pipeline/convert/axis_names.hpp"
#include "pipeline/extensions.hpp"
#include "pipeline/gather.hpp"
#include "pipeline/output.hpp"
#include "tarsus/scene/geometry.hpp"

namespace tarsus {

Result<ConvertReport> convert_files(const ConvertJob& job, const NoteSink& note) {
  if (!can_save_scene(job.output)) {
    return failure(
        ErrorCode::kInvalidArgument,
        job.output + ": end the name in .glb, .gltf or .bvh. 'tarsus compress' writes archives.");
  }
  const bool writes_bvh = detail::has_extension(detail::to_path(job.output), ".bvh");
  const Result<std::vector<std::string>> files = expand_folders(job.inputs);
  if (!files) return failure(files.error());
  if (const auto free = detail::check_output(job.output, *files, job.gather); !free)
    return failure(free.error());

  GatherOptions options = job.gather;
  options.needs_rig = false;
  Result<Gathered> gathered = gather(*files, options, {}, job.parallel_for, note);
  if (!gathered) return failure(gathered.error());
  Scene& scene = gathered->scene;
  if (scene.meshes.empty() && !writes_bvh &&
      (job.show_bones || gathered->rig_format == Format::kArchive))
    add_bone_shapes(scene);
  if (const auto edited = apply_edits(scene, job.edits, job.locomotion); !edited) {
    return failure(files->size() == 1 ? edited.error().at(files->front()) : edited.error());
  }
  for (const std::string& path : detail::clip_paths(job.output, scene.clips)) {
    if (const auto free = detail::check_output(path, *files, job.gather); !free)
      return failure(free.error());
  }

  const double own_unit =
      gathered->rig_format == Format::kBvh ? gathered->rig_unit : BvhOptions{}.unit;
  const double unit = job.out_unit.value_or(writes_bvh ? own_unit : 1);
  if (!writes_bvh && unit != 1) {
    // Against glTF's rule, but some engines want it.
    scale_lengths(scene, 1 / unit);
    if (note) note(job.output + ": glTF is meant to be in metres; read this with the same --unit");
  }
  Result<Saved> saved =
      save_scene(scene, job.output, {{unit, job.order, job.zero_is_rest}, job.meshes});
  if (!saved) return failure(saved.error());
  if (note) std::ranges::for_each(saved->notes, note);
  return ConvertReport{scene.joints.size(), unit, std::move(saved->files),
                       std::move(gathered->skipped)};
}

Result<Axis> parse_axis(std::string_view text) {
  for (const Axis axis : {Axis::kX, Axis::kY, Axis::kZ}) {
    if (detail::equals_ignoring_case(
            text, std::string_view("xyz").substr(static_cast<std::size_t>(axis), 1)))
      return axis;
  }
  return failure(ErrorCode::kInvalidArgument, "an axis is x, y or z");
}

Result<EulerOrder> parse_rotation_order(std::string_view text) {
  constexpr std::array kOrders = {"xyz", "xzy", "yxz", "yzx", "zxy", "zyx"};
  for (std::size_t i = 0; i < kOrders.size(); ++i) {
    if (detail::equals_ignoring_case(text, kOrders[i])) return static_cast<EulerOrder>(i);
  }
  return failure(ErrorCode::kInvalidArgument, "a rotation order is xyz, xzy, yxz, yzx, zxy or zyx");
}

}  // namespace tarsus
