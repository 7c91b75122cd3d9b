#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "formats/gltf/document.hpp"
#include "formats/gltf/rig.hpp"
#include "sensitivity.hpp"
#include "tarsus/formats/gltf.hpp"

// The steps of packing a glTF document for the web.

namespace tarsus::gltf::pack {

/// What meshoptimizer's decoder does to each element after it has decoded a stream.
enum class Filter : std::uint8_t { kNone, kOctahedral, kExponential };

/// One attribute of a mesh or of a morph target, as it is stored.
struct Column {
  std::string name;
  /// The morph target, or -1.
  int target = -1;
  int component_type = 0;
  bool is_normalized = false;
  std::size_t width = 0;
  /// Bytes for each vertex, a multiple of 4.
  std::size_t stride = 0;
  Filter filter = Filter::kNone;
  std::vector<unsigned char> bytes;

  [[nodiscard]] std::size_t count() const { return bytes.size() / stride; }
};

// Ways to store an attribute. Each leaves the name and the target to its caller.

/// As the accessor that the numbers came from has them.
[[nodiscard]] Column exact_column(std::span<const double> numbers, const Value& accessor);
/// Floats, rounded to the largest power of two that is at most `step`.
[[nodiscard]] Column lattice_column(std::span<const double> numbers, std::size_t width,
                                    double step);
/// Normals, or with a width of 4 tangents, in 8 bits for each of two numbers.
[[nodiscard]] Column direction_column(std::span<const double> numbers, std::size_t width);
/// Four integers to a vertex, in as few bytes as `largest` needs.
[[nodiscard]] Column integer_column(std::span<const double> numbers, double largest,
                                    bool is_normalized);

/// The bytes that a viewer gets, once the filter has run.
[[nodiscard]] std::vector<unsigned char> unfiltered(const Column& column);

/// The number with the fewest digits that is the same float.
[[nodiscard]] Value shortest_float(double number);

/// About how many bytes Brotli makes of these.
[[nodiscard]] double compressed_size(std::span<const unsigned char> bytes);

/// The primitives that have the same vertices.
struct Geometry {
  std::vector<Value*> primitives;
  /// The model's meshes that are one of them. There is none for those of other scenes.
  std::vector<std::size_t> uses;
};

/// The attributes of each geometry and of its morph targets; none if one cannot be read.
[[nodiscard]] std::vector<std::vector<Column>> quantize(std::span<const Geometry> geometries,
                                                        const Scene& model,
                                                        const Sensitivity& sensitivity,
                                                        const GltfPacking& options,
                                                        const Document& document);

/// Collects accessors into one view for each kind of data.
class Streams {
 public:
  explicit Streams(Document& document) : document_(&document) {}

  // Each returns an accessor.
  int add(const Column& column);
  int add_triangles(std::span<const std::uint32_t> indices, std::size_t vertex_count);

  /// Stores morph offsets vertex by vertex, so that a vertex that a seam has split repeats as one
  /// run of bytes. Returns their accessors; or adds nothing, if they would not download smaller.
  std::vector<int> add_interleaved(std::span<const Column* const> columns);

  /// Adds the views. One that is encoded holds the encoded bytes until place_encoded_views().
  void finish();

 private:
  struct Stream {
    /// All of its elements. Without a name they are indices, which are kept in 4 bytes each.
    Column data;
    std::vector<int> accessors;
  };

  int append(const Column& column, Object accessor);

  Document* document_;
  std::vector<Stream> streams_;
};

/// Gives the encoded views the form that EXT_meshopt_compression defines. Returns the size of the
/// second buffer, which they decode into. Requires that join_buffers() has run.
[[nodiscard]] std::size_t place_encoded_views(Document& document);

/// Rounds the inverse bind matrices to as few digits as move no vertex by much of the error.
void round_binds(const Scene& model, const Rig& rig, const Sensitivity& sensitivity, double error,
                 Document& document);

/// For each of the model's meshes, where each of its vertices is now: kDropped if no triangle has
/// it.
using VertexMaps = std::vector<std::vector<std::uint32_t>>;
inline constexpr std::uint32_t kDropped = ~0U;

/// Quantizes, orders and encodes the primitives of a document, of which `model` was read.
[[nodiscard]] VertexMaps pack_meshes(const Scene& model, const Sensitivity& sensitivity,
                                     const GltfPacking& options, Document& document);

/// How far the vertices of `decoded`, which was read from the packed file, are from the model's.
[[nodiscard]] MeshErrors measure(const Scene& model, const Scene& decoded, const VertexMaps& maps,
                                 const Sensitivity& sensitivity);

}  // namespace tarsus::gltf::pack
