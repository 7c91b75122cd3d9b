// Exact motion: reading, making, changing and writing it.

#include <nanobind/stl/map.h>

#include "pickling.hpp"
#include "pipeline/convert/axis_names.hpp"
#include "sampling.hpp"
#include "tarsus/bake/arrays.hpp"
#include "tarsus/bake/fit.hpp"
#include "tarsus/pipeline/convert.hpp"
#include "tarsus/pipeline/open.hpp"
#include "tarsus/pipeline/retarget.hpp"
#include "tarsus/scene/frames.hpp"

namespace tarsus::python {
namespace {

using Names = std::vector<std::string>;
using Pairs = std::vector<std::tuple<std::string, std::string, std::string>>;

nb::tuple open_any(const std::string& path, std::optional<double> unit,
                   std::optional<std::string> skeleton, bool allow_outside_files) {
  Source source = checked(without_gil([&] {
    return open_scene(path, {.unit = unit,
                             .allow_outside_files = allow_outside_files,
                             .skeleton = std::move(skeleton)});
  }));
  return nb::make_tuple(std::move(source.scene), source.unit, to_texts(source.notes));
}

Scene rig_of(const Names& names, const std::vector<int>& parents, const Doubles& rest) {
  Scene scene;
  for (const Transformd& local : items_of<const Transformd>(rest))
    scene.joints.push_back({names.at(scene.joints.size()), parents.at(scene.joints.size()), local});
  checked(validate(scene));
  return scene;
}

Scene with_clip(Scene scene, Result<SourceClip> made) {
  SourceClip clip = checked(std::move(made));
  std::erase_if(scene.clips, [&](const SourceClip& other) { return other.name == clip.name; });
  scene.clips.push_back(std::move(clip));
  checked(validate(scene));
  return scene;
}

Scene with_frames(const Scene& scene, const std::string& name, double rate,
                  const Room<const float>& locals) {
  return with_clip(scene, clip_of_frames(scene, name, rate, items_of<const Transform>(locals)));
}

Scene with_fit(Scene scene, const std::string& name, double rate, const Doubles& positions,
               bool fits_rest) {
  if (fits_rest) checked(fit_rest_pose(scene, items_of<const Vec3d>(positions)));
  return with_clip(scene, fit_rotations(scene, name, rate, items_of<const Vec3d>(positions)));
}

Scene with_contacts(Scene scene, Names feet) {
  for (SourceClip& clip : scene.clips) {
    clip.contacts.clear();
    clip.root_motion = {};
  }
  checked(find_locomotion(scene, {.feet = std::move(feet)}));
  return scene;
}

Scene edited(Scene scene, const std::optional<Names>& clips, std::optional<double> from,
             std::optional<double> to, bool loop, bool in_place, std::optional<double> rate,
             double scale, const std::string& up,
             const std::map<std::string, std::string>& renames) {
  const ClipChanges changes{
      .from = from, .to = to, .loop = loop, .in_place = in_place, .rate = rate};
  Edits edits{
      .up = checked(parse_axis(up)), .scale = scale, .rename = renames, .other_clips = changes};
  if (clips) edits.other_clips.reset();
  for (const std::string& name : clips.value_or(Names{}))
    edits.clips.push_back({name, name, changes});
  checked(apply_edits(scene, edits));
  return scene;
}

nb::tuple retargeted(const Scene& source, Scene rig, const std::optional<Pairs>& map,
                     bool plant_feet) {
  RetargetOptions options{.plant_feet = plant_feet};
  if (map) {
    std::vector<JointPair>& pairs = options.map.emplace();
    for (const auto& [role, from, to] : *map) pairs.push_back({role, from, to});
  }
  Retargeted moved = checked(without_gil([&] { return retarget(source, rig, options); }));
  rig.clips = std::move(moved.clips);
  return nb::make_tuple(std::move(rig), to_texts(moved.notes));
}

nb::list matched(const Scene& source, const Scene& rig) {
  nb::list pairs;
  for (const JointPair& pair : without_gil([&] { return match_joints(source, rig); }))
    pairs.append(nb::make_tuple(pair.role, to_text(pair.source), to_text(pair.target)));
  return pairs;
}

nb::tuple saved(const Scene& scene, const std::string& path, double unit, const std::string& order,
                bool meshes) {
  const SaveOptions options{{unit, checked(parse_rotation_order(order))}, meshes};
  const Saved result = checked(without_gil([&] { return save_scene(scene, path, options); }));
  nb::list paths;
  for (const SavedFile& file : result.files) paths.append(to_text(file.path));
  return nb::make_tuple(paths, to_texts(result.notes));
}

nb::list clips_of_scene(const Scene& scene) {
  nb::list clips;
  for (const SourceClip& clip : scene.clips)
    clips.append(describe_clip(clip.name, clip.duration, clip.events, clip.contacts));
  return clips;
}

nb::bytes packed(const Scene& scene) {
  const std::string bytes = without_gil([&] { return pack_scene(scene); });
  return nb::bytes(bytes.data(), bytes.size());
}

}  // namespace

void bind_scenes(nb::module_& module) {
  nb::class_<Scene>(module, "Scene")
      .def("joints", [](const Scene& scene) { return describe_joints(scene.joints); })
      .def("clips", clips_of_scene)
      .def("times",
           [](const Scene& scene, std::size_t clip) {
             return to_array(checked(frames_of(scene.clips.at(clip))).times);
           })
      .def("sample", sample_scene, WithoutGil())
      .def("with_frames", with_frames, WithoutGil())
      .def("with_fit", with_fit, WithoutGil())
      .def("with_contacts", with_contacts, WithoutGil())
      .def("edited", edited, WithoutGil())
      .def("retargeted", retargeted)
      .def("matched", matched)
      .def("save", saved)
      .def("packed", packed);
  module.def("open", open_any);
  module.def("rig_of", rig_of);
  module.def("unpack_scene",
             [](const nb::bytes& bytes) { return checked(unpack_scene(view_of(bytes))); });
}

}  // namespace tarsus::python
