#include <algorithm>
#include <cstring>
#include <iterator>
#include <span>
#include <utility>

#include "formats/gltf/write/object.hpp"
#include "formats/isolated.hpp"
#include "import.hpp"
#include "tarsus/formats/fbx.hpp"
#include "tarsus/formats/gltf.hpp"

// Assimp's process hands the scene over as a GLB file, which is then read with all the distrust
// that any file gets. Before it come a Preface and the notes, each ended by a zero byte.

namespace tarsus {
namespace assimp {
namespace {

struct Preface {
  double unit = 1;
  std::size_t skins = 0;
  std::size_t notes = 0;
};

Result<std::string> pack(Source source, const Files& files) {
  const Result<Written> glb = write_gltf(source.scene, GltfContainer::kGlb, files);
  if (!glb) return failure(glb.error());
  // Only its names are the file's own business; the rest comes again when the scene is saved.
  std::ranges::copy_if(glb->notes, std::back_inserter(source.notes), [](const std::string& note) {
    return note.starts_with(gltf::out::kNotUtf8);
  });
  const Preface preface{source.unit, source.scene.skins.size(), source.notes.size()};
  std::string bytes(reinterpret_cast<const char*>(&preface), sizeof preface);
  for (const std::string& note : source.notes) bytes.append(note).push_back('\0');
  return bytes + glb->bytes;
}

Result<Source> unpack(std::string_view bytes, const std::string& path, const ReadOptions& options,
                      const Files& files) {
  Preface preface;
  std::memcpy(&preface, bytes.data(), std::min(sizeof preface, bytes.size()));
  bytes.remove_prefix(std::min(sizeof preface, bytes.size()));
  std::vector<std::string> notes;
  for (std::size_t end = 0;
       notes.size() < preface.notes && (end = bytes.find('\0')) != std::string_view::npos;) {
    notes.push_back(path + ": " + std::string(bytes.substr(0, end)));
    bytes.remove_prefix(end + 1);
  }

  Result<Source> source =
      read_gltf(std::as_bytes(std::span(bytes)), path,
                {.unit = 1, .allow_outside_files = options.allow_outside_files}, files);
  if (!source) return source;
  // The writer adds skins only to mark joints.
  if (preface.skins < source->scene.skins.size()) source->scene.skins.resize(preface.skins);
  source->unit = preface.unit;
  source->notes = std::move(notes);
  return source;
}

Result<Source> read(Bytes bytes, Dialect dialect, const std::string& path,
                    const ReadOptions& options, const Files& files) {
  const Result<std::string> packed = detail::run_isolated("Assimp", bytes.size(), [&] {
    return import_scene(bytes, dialect, path, options, files).and_then([&](Source source) {
      return pack(std::move(source), files);
    });
  });
  if (!packed) return failure(packed.error().at(path));
  return unpack(*packed, path, options, files);
}

}  // namespace
}  // namespace assimp

Result<Source> read_fbx(Bytes bytes, const std::string& path, const ReadOptions& options,
                        const Files& files) {
  return assimp::read(bytes, assimp::Dialect::kFbx, path, options, files);
}

Result<Source> read_collada(Bytes bytes, const std::string& path, const ReadOptions& options,
                            const Files& files) {
  return assimp::read(bytes, assimp::Dialect::kCollada, path, options, files);
}

}  // namespace tarsus
