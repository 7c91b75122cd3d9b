#include <algorithm>
#include <cstddef>
#include <string_view>
#include <utility>

#include "document.hpp"
#include "formats/gltf/read_steps.hpp"
#include "glb.hpp"
#include "rig.hpp"
#include "tarsus/core/paths.hpp"
#include "tarsus/core/text.hpp"
#include "tarsus/core/units.hpp"
#include "tarsus/formats/gltf.hpp"
#include "tarsus/scene/geometry.hpp"
#include "tarsus/text/decode.hpp"

namespace tarsus {
namespace {

Result<Source> read(const gltf::Document& document, const detail::Surroundings& surroundings,
                    const ReadOptions& options) {
  Source source{.unit = options.unit.value_or(1)};
  const Result<gltf::Rig> rig = gltf::read_rig(document, source.notes);
  if (!rig) return failure(rig.error());
  if (const auto fits = gltf::check_sizes(document, *rig); !fits) return failure(fits.error());
  auto clips = gltf::read_clips(document, *rig, source.notes);
  if (!clips) return failure(clips.error());
  Result<Scene> model = gltf::read_model(document, *rig, source.notes);
  if (!model) return failure(model.error());

  Scene& scene = source.scene = std::move(*model);
  scene.clips = std::move(*clips);
  if (!document["extensions"][gltf::kMotion].is_null()) {
    if (const auto added = gltf::read_motion(document, *rig, source); !added)
      return failure(added.error().at(std::string(gltf::kMotion)));
  }
  scene.appearance =
      std::make_shared<const Appearance>(gltf::read_appearance(document, surroundings));
  scene.original.file = document.file;
  // Measuring needs a sound hierarchy, and it and the unit may each overflow a number.
  const Result<void> finished = validate(scene).and_then([&] {
    measure_reach(scene);
    scale_lengths(scene, source.unit);
    return validate(scene);
  });
  if (!finished) return failure(finished.error());

  if (const double size = detail::character_size(scene);
      !options.unit && size > detail::kLargestLikelyCharacter) {
    source.notes.push_back("glTF is in metres, which makes this character " + format_length(size) +
                           " across; if it was made in centimetres, give `unit` as cm");
  }
  return source;
}

GltfContainer container_for(const std::string& name) {
  if (has_ending(name, ".vrm")) return GltfContainer::kVrm;
  if (has_ending(name, ".vrma")) return GltfContainer::kVrma;
  return has_ending(name, ".glb") ? GltfContainer::kGlb : GltfContainer::kJson;
}

}  // namespace

bool is_gltf(Bytes bytes) {
  std::string storage;
  const Bytes start = bytes.first(std::min<std::size_t>(bytes.size(), 1024));
  const std::string_view text = decode_text(start, storage);
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  return gltf::is_glb(bytes) || (first != std::string_view::npos && text[first] == '{');
}

Result<Source> read_gltf(Bytes bytes, const std::string& path, const ReadOptions& options,
                         const Files& files) {
  const detail::Surroundings surroundings{&files, folder_of(path), options.allow_outside_files};
  auto document = gltf::load_document(bytes, surroundings);
  if (!document) return failure(document.error().at(path));
  Result<Source> source =
      gltf::unpack(*document).and_then([&] { return read(*document, surroundings, options); });
  if (!source) return failure(source.error().at(path));
  for (std::string& note : source->notes) note.insert(0, path + ": ");
  return source;
}

const Format kGltfFormat{
    .name = "gltf",
    .title = "glTF",
    .endings = {".glb", ".gltf", ".vrm", ".vrma"},
    .begins = is_gltf,
    .read = read_gltf,
    .write = [](const Scene& scene, const std::string& name, const SaveOptions& /*options*/,
                const Files& files) { return write_gltf(scene, container_for(name), files); }};

}  // namespace tarsus
