#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "formats/linked_file.hpp"
#include "json.hpp"
#include "tarsus/core/bytes.hpp"
#include "tarsus/core/result.hpp"
#include "tarsus/scene/appearance.hpp"

namespace tarsus::gltf {

inline constexpr std::array<std::string_view, 2> kMeshopt{"EXT_meshopt_compression",
                                                          "KHR_meshopt_compression"};
inline constexpr std::string_view kDraco = "KHR_draco_mesh_compression";
inline constexpr std::string_view kInstancing = "EXT_mesh_gpu_instancing";
inline constexpr std::string_view kLights = "KHR_lights_punctual";
inline constexpr std::string_view kMotion = "TARSUS_motion";
inline constexpr int kMotionVersion = 1;
inline constexpr std::string_view kPointer = "KHR_animation_pointer";
inline constexpr std::string_view kVrmAnimation = "VRMC_vrm_animation";

/// A file's JSON, which has passed the schema, and its buffers.
struct Document {
  Value json = Value::table();
  /// Those of the file, then those that were added. `json` lists only the first.
  std::vector<Bytes> buffers;
  /// What those are views of.
  std::shared_ptr<const GltfFile> file;
  std::vector<std::shared_ptr<const std::vector<std::byte>>> added;
  /// How many numbers the file may make a reader hold. Channels, nodes and skins can share their
  /// data, so without this a small file could ask for any amount.
  std::uint64_t allowance = 0;

  [[nodiscard]] const Value& operator[](std::string_view key) const { return json[key]; }

  /// Returns its index.
  int add_buffer(std::vector<std::byte> bytes);
  /// Appends to an array at the top level, and returns the element's index.
  int append(std::string_view array, const Object& element);
};

/// Checks the version and the required extensions; then, of each property that Tarsus uses, its
/// type, its length if that is fixed, and its range if it is an index into one of the file's
/// arrays.
[[nodiscard]] Result<void> check_schema(const Value& file);

/// Parses glTF or GLB and reads its buffers. Opens no other file.
[[nodiscard]] Result<Document> load_document(Bytes bytes, const detail::Surroundings& surroundings);

/// The same of a file that was loaded before.
[[nodiscard]] Result<Document> reload_document(std::shared_ptr<const GltfFile> file);

/// Decodes what meshoptimizer and Draco have compressed into added buffers, and sets the allowance.
/// A primitive keeps its Draco extension, as a sign that its new accessors are all of floats.
[[nodiscard]] Result<void> unpack(Document& document);

// Its two steps. Where Tarsus is built without Draco, the second fails if the data are needed.
[[nodiscard]] Result<void> unpack_meshopt(Document& document);
[[nodiscard]] Result<void> unpack_draco(Document& document);

/// Null for a view that is not compressed.
[[nodiscard]] const Value& meshopt_of(const Value& view);

}  // namespace tarsus::gltf
