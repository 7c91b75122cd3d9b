// Compressed motion.

#include "sampling.hpp"
#include "tarsus/jobs/compress.hpp"
#include "tarsus/pipeline/open.hpp"

namespace tarsus::python {
namespace {

nb::tuple compressed(const Scene& scene, const nb::dict& options, const Progress& on_progress) {
  const auto settings = options_of<Compression>(options);
  CompressedScene result = checked(
      without_gil([&] { return compress_scene(scene, settings, context_with(on_progress)); }));
  return nb::make_tuple(nb::bytes(result.archive.data(), result.archive.size()),
                        report_of(std::move(result.report)));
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
    const Format* const format = format_by_ending(path, desktop().formats);
    return format != nullptr && format->is_source;
  });
  module.def("read_as_archive", [](const std::string& path) {
    const std::vector<std::byte> bytes =
        checked(without_gil([&] { return read_as_archive(path, context_with()); }));
    return nb::bytes(bytes.data(), bytes.size());
  });
  module.def("archive_in", archive_in);
  module.def("compress", compressed);
}

}  // namespace tarsus::python
