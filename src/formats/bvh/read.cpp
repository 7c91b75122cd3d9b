#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include "formats/bvh/steps.hpp"
#include "hierarchy.hpp"
#include "scanner.hpp"
#include "tarsus/core/messages.hpp"
#include "tarsus/core/paths.hpp"
#include "tarsus/core/text.hpp"
#include "tarsus/core/units.hpp"
#include "tarsus/formats/bvh.hpp"
#include "tarsus/scene/axes.hpp"
#include "tarsus/text/decode.hpp"

namespace tarsus {
namespace {

/// Text that was pasted from a web page is indented with no-break spaces.
std::string_view plain_text(Bytes bytes, std::string& storage) {
  constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
  std::string_view text = decode_text(bytes, storage);
  std::size_t found = text.find(kNoBreakSpace);
  if (found == std::string_view::npos) return text;

  std::string plain;
  for (; found != std::string_view::npos; found = text.find(kNoBreakSpace)) {
    plain.append(text.substr(0, found)).push_back(' ');
    text.remove_prefix(found + kNoBreakSpace.size());
  }
  storage = plain.append(text);
  return storage;
}

}  // namespace

bool is_bvh(Bytes bytes) {
  std::string storage;
  const Bytes start = bytes.first(std::min<std::size_t>(bytes.size(), 1024));
  return bvh::Scanner(plain_text(start, storage), "").accept("hierarchy");
}

Result<Source> read_bvh(Bytes bytes, const std::string& path, const ReadOptions& options) {
  std::string storage;
  bvh::Scanner scanner(plain_text(bytes, storage), path);
  Result<bvh::Hierarchy> hierarchy = bvh::read_hierarchy(scanner);
  if (!hierarchy) return failure(hierarchy.error());

  Source source;
  Result<std::optional<SourceClip>> motion = bvh::read_motion(scanner, *hierarchy, source.notes);
  if (!motion) return failure(motion.error());
  Scene& scene = source.scene;
  scene.joints = std::move(hierarchy->joints);
  if (std::optional<SourceClip>& clip = *motion; clip) {
    clip->name = stem_of(path);
    scene.clips.push_back(std::move(*clip));
  }

  scene.told_up = detail::tell_up_axis(scene);
  if (scene.told_up != Axis::kY) {
    detail::change_axes(scene, detail::y_up_from(scene.told_up));
    source.notes.push_back(
        path + ": its data show that " + (scene.told_up == Axis::kZ ? "z" : "x") +
        " is up, so it is turned to y up" +
        (options.up_option.empty() ? "" : " unless `" + options.up_option + "` is given"));
  }
  if (options.unit) {
    source.unit = *options.unit;
  } else {
    const bvh::Unit unit = bvh::guess_unit(scene);
    source.unit = unit.metres;
    source.notes.push_back(
        path + ": BVH has no unit; read in " + std::string(unit.name) + " (a `unit` of " +
        detail::to_text(unit.metres) + "), which makes the rig " +
        format_length(bvh::height_of(scene) * unit.metres) + " tall in its first pose");
  }
  scale_lengths(scene, source.unit);
  if (const Result<void> valid = validate(scene); !valid) return failure(valid.error().at(path));
  return source;
}

const Format kBvhFormat{
    .name = "bvh",
    .title = "BVH",
    .endings = {".bvh"},
    .begins = is_bvh,
    .read = [](Bytes bytes, const std::string& name, const ReadOptions& options,
               const Files& /*files*/) { return read_bvh(bytes, name, options); },
    .write =
        [](const Scene& scene, const std::string& /*name*/, const SaveOptions& options,
           const Files& /*files*/) {
          return write_bvh(
              scene, scene.clips.empty() ? nullptr : scene.clips.data(),
              {options.unit.value_or(BvhOptions{}.unit), options.order, options.zero_is_rest});
        },
    .is_bare = true};

}  // namespace tarsus
