#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "tarsus/core/matrix.hpp"

// What a scene carries only so that it can be written out again. Tarsus draws nothing, so most of
// it stays in glTF's own words, and none of it reaches an archive.

namespace tarsus {

/// A texture's image.
struct SourceImage {
  std::string name;
  /// The image's file as it was embedded; or else empty, with the path of a file that may be read.
  std::vector<std::byte> bytes;
  std::string path;
  /// Why there is neither.
  std::string fault;
};

/// Materials and all that they refer to.
struct Appearance {
  /// A glTF object for each, as JSON.
  std::vector<std::string> materials;
  /// Further members of a glTF's top level, each as `"textures":[...]`.
  std::vector<std::string> members;
  std::vector<SourceImage> images;
  /// The glTF extensions that the JSON above uses, and those of them that a viewer must know.
  std::vector<std::string> extensions_used;
  std::vector<std::string> extensions_required;
  std::string copyright;
};

/// A glTF file as it was read.
struct GltfFile {
  std::string json;
  std::vector<std::vector<std::byte>> buffers;
};

/// The glTF file that a scene was read from. Writing glTF starts from it, and so keeps all that
/// Tarsus has no words for.
struct Original {
  /// Null for a scene from any other source.
  std::shared_ptr<const GltfFile> file;
  /// What has been done to all of the scene since: its axes were swapped, and its lengths
  /// multiplied.
  Mat3d axes;
  double scale = 1;
};

/// Numbers for each vertex, under their name in glTF: `COLOR_0`, `TEXCOORD_1`.
struct VertexAttribute {
  std::string name;
  /// From 1 to 4.
  std::size_t width = 0;
  std::vector<float> values;
};

/// A mesh's part of the appearance.
struct MeshAppearance {
  /// The object that the mesh is a part of, if it has a name of its own. Its parts follow each
  /// other in the scene, and each but the first continues it.
  std::string object;
  bool continues_object = false;
  /// Objects with the same number here, from 0 up, are copies of one mesh, which has this name.
  int geometry = -1;
  std::string geometry_name;
  /// An index among the appearance's materials, or -1.
  int material = -1;
  std::vector<VertexAttribute> attributes;
  /// For points or lines: glTF's number for the mode, from 0 to 3, and the vertices in order.
  int mode = 4;
  std::vector<std::uint32_t> corners;
};

/// A place that is no joint and has no mesh: where a sword is held, a camera, a light.
struct Socket {
  std::string name;
  /// What it hangs on, and how; -1 is model space.
  int joint = -1;
  Mat4d joint_from_socket;
  /// Indices among the glTF cameras and lights of Appearance::members, or -1.
  int camera = -1;
  int light = -1;
};

}  // namespace tarsus
