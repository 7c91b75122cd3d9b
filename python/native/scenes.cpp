// Exact motion: reading, making, changing and writing it.

#include "moving.hpp"
#include "sampling.hpp"
#include "tarsus/bake/arrays.hpp"
#include "tarsus/bake/fit.hpp"
#include "tarsus/formats/packing.hpp"
#include "tarsus/jobs/convert.hpp"
#include "tarsus/jobs/retarget.hpp"
#include "tarsus/pipeline/open.hpp"
#include "tarsus/scene/axes.hpp"
#include "tarsus/scene/frames.hpp"

namespace tarsus::python {
namespace {

using Names = std::vector<std::string>;

nb::tuple open_any(const std::string& path, const nb::dict& options) {
  const auto read = options_of<ReadOptions>(options);
  Source source = checked(
      without_gil([&] { return open_asset(path, read, context_with()).and_then(source_of); }));
  return nb::make_tuple(std::move(source.scene), source.unit, to_notes(source.notes));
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

Scene with_contacts(const Scene& source, const nb::dict& options) {
  const auto locomotion = options_of<LocomotionOptions>(options);
  const nb::gil_scoped_release released;
  Scene scene = source;
  for (SourceClip& clip : scene.clips) {
    clip.contacts.clear();
    clip.root_motion = {};
  }
  checked(find_locomotion(scene, locomotion));
  return scene;
}

/// `moves` has, for each clip, a transform in the parent's frame for each of `joints`: once, or for
/// each of the clip's frames.
Scene moved(Scene scene, const std::vector<std::size_t>& joints,
            const std::vector<Doubles>& moves) {
  for (std::size_t i = 0; i < scene.clips.size(); ++i)
    checked(move_joints(scene, scene.clips[i], joints, items_of<const Transformd>(moves.at(i))));
  checked(validate(scene));
  return scene;
}

Scene edited(const Scene& source, const nb::dict& options) {
  const auto given = options_of<EditOptions>(options);
  const nb::gil_scoped_release released;
  Scene scene = source;
  checked(apply_edits(scene, given.edits, given.locomotion));
  return scene;
}

nb::tuple retargeted(const Scene& source, const Scene& rig, const nb::dict& options) {
  const auto settings = options_of<Retargeting>(options);
  Names notes;
  RetargetedScene moved = checked(without_gil(
      [&] { return retarget_scene(source, rig, settings, context_with().keeping(notes)); }));
  return nb::make_tuple(std::move(moved.scene), to_notes(notes));
}

nb::list matched(const Scene& source, const Scene& rig) {
  nb::list pairs;
  for (const JointPair& pair : without_gil([&] { return match_joints(source, rig); }))
    pairs.append(report_of(pair));
  return pairs;
}

nb::tuple saved(const Scene& scene, const std::string& path, const nb::dict& options) {
  const auto save = options_of<SaveOptions>(options);
  Names notes;
  nb::list paths;
  for (const SavedFile& file : checked(without_gil(
           [&] { return save_scene(scene, path, save, context_with().keeping(notes)); })))
    paths.append(to_text(file.path));
  return nb::make_tuple(paths, to_notes(notes));
}

nb::list clips_of_scene(const Scene& scene) {
  nb::list clips;
  for (const SourceClip& clip : scene.clips)
    clips.append(describe_clip(clip.name, clip.duration, clip.events, clip.contacts));
  return clips;
}

nb::bytes packed(const Scene& scene) {
  const std::string bytes = without_gil([&] { return pack_source({scene}); });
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
      .def("with_contacts", with_contacts)
      .def("moved", moved, WithoutGil())
      .def("stands_along_x",
           [](const Scene& scene) { return tarsus::detail::tell_up_axis(scene) == Axis::kX; })
      .def("edited", edited)
      .def("retargeted", retargeted)
      .def("matched", matched)
      .def("save", saved)
      .def("packed", packed);
  module.def("open", open_any);
  module.def("rig_of", rig_of);
  module.def("unpack_scene",
             [](const nb::bytes& bytes) { return checked(unpack_source(view_of(bytes))).scene; });
}

}  // namespace tarsus::python
