// Compressed motion.

#include "pipeline/extensions.hpp"
#include "sampling.hpp"
#include "tarsus/bake/compress.hpp"
#include "tarsus/bake/locomotion.hpp"
#include "tarsus/pipeline/open.hpp"

namespace tarsus::python {
namespace {

nb::tuple compressed(const Scene& source, std::optional<double> error, std::optional<double> shell,
                     std::optional<double> rate, bool fast, bool meshes) {
  const CompressOptions options{.error = error,
                                .shell = shell,
                                .rate = rate,
                                .effort = fast ? Effort::kFast : Effort::kDefault,
                                .meshes = meshes};
  const Compressed result = checked(without_gil([&] {
    Scene scene = source;
    return find_locomotion(scene).and_then([&] { return compress(scene, options); });
  }));
  nb::list reports;
  for (const ClipReport& clip : result.clips) {
    reports.append(nb::make_tuple(to_text(clip.name), clip.frames, clip.raw_bytes, clip.bytes,
                                  clip.max_error, clip.max_error_between_frames, clip.error_bound,
                                  clip.is_loosened, clip.track_error_bound));
  }
  return nb::make_tuple(nb::bytes(result.archive.data(), result.archive.size()), reports);
}

Archive archive_in(const nb::bytes& bytes) {
  const Bytes content = view_of(bytes);
  return checked(
      without_gil([&] { return Archive::from_bytes({content.begin(), content.end()}); }));
}

nb::list clips_of_archive(const Archive& archive) {
  nb::list clips;
  for (const Clip& clip : archive.clips())
    clips.append(describe_clip(clip.name(), clip.duration(), clip.events(), clip.contacts()));
  return clips;
}

nb::object stored_times(const Archive& archive, std::size_t index) {
  const Clip& clip = archive.clips()[index];
  std::vector<double> times(clip.frame_count());
  for (std::size_t frame = 0; frame < times.size(); ++frame) times[frame] = clip.frame_time(frame);
  return to_array(std::move(times));
}

}  // namespace

void bind_archives(nb::module_& module) {
  nb::class_<Archive>(module, "Archive")
      .def("joints",
           [](const Archive& archive) { return describe_joints(archive.skeleton().joints()); })
      .def("clips", clips_of_archive)
      .def("times", stored_times)
      .def("sample", sample_archive, WithoutGil())
      .def("decompress", decompress, WithoutGil());
  module.def("is_named_as_source", [](const std::string& path) {
    return detail::has_source_extension(detail::to_path(path));
  });
  module.def("archive_in", archive_in);
  module.def("compress", compressed);
  module.attr("DEFAULT_ERROR") = CompressOptions().default_error;
  module.attr("DEFAULT_TRACK_ERROR") = kDefaultTrackError;
}

}  // namespace tarsus::python
