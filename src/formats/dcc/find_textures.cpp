#include <algorithm>
#include <array>

#include "formats/linked_file.hpp"
#include "tarsus/core/paths.hpp"
#include "tarsus/formats/fbx.hpp"

namespace tarsus {
namespace {

/// Files mostly name a texture by its path on the author's computer, and ship it beside them.
Result<std::string> find_texture(std::string name, const std::string& stem,
                                 const detail::Surroundings& surroundings) {
  if (name.starts_with("file://")) name = detail::percent_decoded(name.substr(7));
  const std::string bare = name.substr(name.find_last_of("/\\") + 1);
  const auto is_there = [&](const std::string& candidate, bool anywhere) {
    const Result<std::string> path =
        detail::linked_file(candidate, {surroundings.files, surroundings.folder, anywhere});
    return path && surroundings.files->kind_of(*path) != Files::Kind::kAbsent;
  };
  const std::string extracted = stem + ".fbm/" + bare;
  for (const std::string& candidate :
       {name, detail::percent_decoded(name), bare, "textures/" + bare, extracted}) {
    if (is_there(candidate, surroundings.allows_outside))
      return detail::linked_file(candidate, surroundings);
  }
  // One that is not found is reported as out of bounds only if it is there.
  return detail::linked_file(is_there(name, /*anywhere=*/true) ? name : bare, surroundings);
}

}  // namespace

Source find_textures(Source source, const std::string& path, const ReadOptions& options,
                     const Files& files) {
  if (!source.scene.appearance) return source;
  const detail::Surroundings surroundings{&files, folder_of(path), options.allow_outside_files};
  Appearance appearance = *source.scene.appearance;
  for (SourceImage& image : appearance.images) {
    if (image.path.empty()) continue;
    const Result<std::string> found = find_texture(image.path, stem_of(path), surroundings);
    image.path = found.value_or("");
    if (!found) image.fault = found.error().message();
  }
  source.scene.appearance = std::make_shared<const Appearance>(std::move(appearance));
  return source;
}

}  // namespace tarsus
