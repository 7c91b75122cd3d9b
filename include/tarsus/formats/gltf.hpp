#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tarsus/core/bytes.hpp"
#include "tarsus/core/function_ref.hpp"
#include "tarsus/core/result.hpp"
#include "tarsus/formats/source.hpp"

namespace tarsus {

extern const Format kGltfFormat;

/// Whether the bytes begin as a GLB file or a JSON object does.
[[nodiscard]] bool is_gltf(Bytes bytes);

/// Reads the default scene of a glTF 2.0, GLB, VRM or VRMA file from its bytes. `path` names the
/// file in messages, and buffers are read from its folder unless the options allow more. Images are
/// never opened. The joints are those of the skins and the avatar, the animated nodes and all their
/// ancestors, in node order.
[[nodiscard]] Result<Source> read_gltf(Bytes bytes, const std::string& path,
                                       const ReadOptions& options = {},
                                       const Files& files = disk());

/// All is in one file: JSON has its buffer as a data URI. The last two are GLB files that must be
/// an avatar, and an avatar's clip.
enum class GltfContainer : std::uint8_t { kGlb, kJson, kVrm, kVrma };

/// Writes the joints in order, every key as it is, and the meshes with their appearance, whose
/// images are read now. A scene that was read from glTF keeps all else that its file had. Fails
/// past 2 GiB, and where an avatar would stop being one. Requires a scene that passes validate().
[[nodiscard]] Result<Written> write_gltf(const Scene& scene, GltfContainer container,
                                         const Files& files = disk());

struct GltfPacking {
  /// Metres that a vertex may be off, of which the meshes take a share.
  double error = 1e-3;
  /// A GLB or a VRM.
  GltfContainer container = GltfContainer::kGlb;
  /// Whether texture coordinates and tangents stay that no material uses.
  bool keeps_unused_attributes = true;
};

/// The most metres that packing the meshes has moved a vertex, at rest or in any clip.
struct MeshErrors {
  /// For each joint, of the vertices that it moves.
  std::vector<double> of_joints;
  /// Of those that no joint moves.
  double of_the_rest = 0;
};

/// Given the model as the packed file has it, returns its clips as an archive without a skeleton.
/// It is called once, also for a model without clips.
using ClipPacker = FunctionRef<Result<std::vector<std::byte>>(Scene& model, const MeshErrors&)>;

/// As write_gltf(), with the meshes quantized and compressed, and the clips in TARSUS_motion.
[[nodiscard]] Result<Written> write_packed_gltf(const Scene& scene, const GltfPacking& options,
                                                ClipPacker pack_clips, const Files& files = disk());

}  // namespace tarsus
