#include <meshoptimizer/meshoptimizer.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <unordered_map>

#include "formats/gltf/accessor.hpp"
#include "formats/gltf/pack/steps.hpp"
#include "formats/gltf/read_steps.hpp"
#include "formats/gltf/write/buffer.hpp"
#include "tarsus/text/json.hpp"

// Welds and orders the vertices of each primitive, and stores them.

namespace tarsus::gltf::pack {
namespace {

bool is_triangle_list(const Value& primitive) {
  return primitive["mode"].is_null() || index_of(primitive["mode"]) == kTriangles;
}

/// An extension that Tarsus does not know may refer to vertices by their number.
bool may_change(const Value& primitive) {
  return std::ranges::all_of(primitive["extensions"].children, [](const Value& extension) {
    return extension.key == "KHR_materials_variants";
  });
}

std::vector<Geometry> find_geometries(const Scene& model, Document& document) {
  std::vector<Geometry> geometries;
  std::map<std::string, std::size_t> known;
  std::vector<std::vector<std::size_t>> of_mesh;
  for (Value& mesh : items(document.json, "meshes")) {
    of_mesh.emplace_back();
    for (Value& primitive : items(mesh, "primitives")) {
      if (primitive["attributes"]["POSITION"].is_null()) continue;
      const std::string key = json_text(primitive["attributes"]) + json_text(primitive["targets"]);
      const auto [entry, is_new] = known.emplace(key, geometries.size());
      if (is_new) geometries.emplace_back();
      geometries[entry->second].primitives.push_back(&primitive);
      of_mesh.back().push_back(entry->second);
    }
  }
  for (std::size_t mesh = 0, part = 0; mesh < model.meshes.size(); ++mesh) {
    const MeshAppearance& appearance = model.meshes[mesh].appearance;
    part = appearance.continues_object ? part + 1 : 0;
    geometries[of_mesh[appearance.geometry][part]].uses.push_back(mesh);
  }
  return geometries;
}

/// For each vertex, the first that has the same bytes in every column.
std::vector<std::uint32_t> weld(std::span<const Column> columns) {
  std::unordered_map<std::string, std::uint32_t> known;
  std::vector<std::uint32_t> firsts(columns.front().count());
  for (std::uint32_t vertex = 0; vertex < firsts.size(); ++vertex) {
    std::string key;
    for (const Column& column : columns)
      key.append(reinterpret_cast<const char*>(&column.bytes[vertex * column.stride]),
                 column.stride);
    firsts[vertex] = known.emplace(std::move(key), vertex).first->second;
  }
  return firsts;
}

using Triangles = std::vector<std::uint32_t>;

/// Those of each primitive. Empty unless all are lists of whole triangles.
std::vector<Triangles> read_triangles(const Geometry& geometry, const Document& document,
                                      std::size_t vertex_count) {
  std::vector<Triangles> lists;
  for (const Value* primitive : geometry.primitives) {
    auto corners = read_corners(document, index_of((*primitive)["indices"]), vertex_count);
    if (!is_triangle_list(*primitive) || !corners || corners->size() % 3 != 0) return {};
    lists.push_back(std::move(*corners));
  }
  return lists;
}

/// Blended triangles look right only in the order that their author gave them.
bool is_blended(const Value& primitive, const Document& document) {
  const int material = index_of(primitive["material"]);
  return material >= 0 && at(document["materials"], material)["alphaMode"].text == "BLEND";
}

/// Welds the vertices, and orders the triangles for the GPU's cache and the vertices by first use.
/// Returns where each vertex has gone.
std::vector<std::uint32_t> reorder(const Geometry& geometry, const Document& document,
                                   std::vector<Triangles>& lists, std::vector<Column>& columns) {
  const std::size_t count = columns.front().count();
  const std::vector<std::uint32_t> firsts = weld(columns);
  Triangles all;
  for (std::size_t i = 0; i < lists.size(); ++i) {
    Triangles& list = lists[i];
    for (std::uint32_t& corner : list) corner = firsts[corner];
    if (!is_blended(*geometry.primitives[i], document))
      meshopt_optimizeVertexCacheStrip(list.data(), list.data(), list.size(), count);
    all.insert(all.end(), list.begin(), list.end());
  }
  std::vector<std::uint32_t> places(count);
  const std::size_t kept =
      meshopt_optimizeVertexFetchRemap(places.data(), all.data(), all.size(), count);
  for (Triangles& list : lists) {
    for (std::uint32_t& corner : list) corner = places[corner];
  }
  for (Column& column : columns) {
    std::vector<unsigned char> bytes(kept * column.stride);
    for (std::size_t vertex = 0; vertex < count; ++vertex) {
      if (places[vertex] == kDropped) continue;
      std::copy_n(&column.bytes[vertex * column.stride], column.stride,
                  &bytes[places[vertex] * column.stride]);
    }
    column.bytes = std::move(bytes);
  }
  for (std::size_t vertex = 0; vertex < count; ++vertex) places[vertex] = places[firsts[vertex]];
  return places;
}

void store(const Geometry& geometry, std::span<const Column> columns,
           std::span<const Triangles> lists, Streams& streams) {
  Value attributes = Value::table();
  std::vector<Value> targets((*geometry.primitives.front())["targets"].children.size(), attributes);
  std::vector<const Column*> offsets;
  for (const Column& column : columns) {
    if (column.target >= 0 && column.name == "POSITION") offsets.push_back(&column);
  }
  const std::vector<int> interleaved = streams.add_interleaved(offsets);
  for (std::size_t next = 0; const Column& column : columns) {
    Value& owner = column.target < 0 ? attributes : targets[column.target];
    if (next < interleaved.size() && &column == offsets[next]) {
      owner.add(column.name, interleaved[next++]);
      continue;
    }
    // Exporters often write one set of texture coordinates several times.
    const auto twin = std::ranges::find_if(columns, [&](const Column& other) {
      return &other == &column ||
             (column.name.starts_with("TEXCOORD_") && other.name.starts_with("TEXCOORD_") &&
              other.target == column.target && other.bytes == column.bytes &&
              other.component_type == column.component_type &&
              other.is_normalized == column.is_normalized);
    });
    owner.add(column.name, &*twin == &column ? Value(streams.add(column)) : owner[twin->name]);
  }
  for (std::size_t i = 0; i < geometry.primitives.size(); ++i) {
    Value& primitive = *geometry.primitives[i];
    set(primitive, "attributes", attributes);
    set(primitive, "targets", Value::array(targets));
    if (!lists.empty())
      set(primitive, "indices", streams.add_triangles(lists[i], columns.front().count()));
  }
}

}  // namespace

VertexMaps pack_meshes(const Scene& model, const Sensitivity& sensitivity,
                       const GltfPacking& options, Document& document) {
  const out::Buffer has_arrays(document);
  const std::vector<Geometry> geometries = find_geometries(model, document);
  std::vector<std::vector<Column>> quantized =
      quantize(geometries, model, sensitivity, options, document);
  Streams streams(document);
  VertexMaps maps;
  for (const SourceMesh& mesh : model.meshes) {
    std::vector<std::uint32_t>& places = maps.emplace_back(mesh.positions.size());
    std::iota(places.begin(), places.end(), 0);
  }
  for (std::size_t i = 0; i < geometries.size(); ++i) {
    const Geometry& geometry = geometries[i];
    if (!std::ranges::all_of(geometry.primitives, [](const Value* p) { return may_change(*p); }))
      continue;
    std::vector<Column> columns = std::move(quantized[i]);
    if (columns.empty()) continue;
    std::vector<Triangles> lists = read_triangles(geometry, document, columns.front().count());
    if (!lists.empty()) {
      const std::vector<std::uint32_t> places = reorder(geometry, document, lists, columns);
      for (const std::size_t use : geometry.uses) maps[use] = places;
    }
    store(geometry, columns, lists, streams);
  }
  streams.finish();
  return maps;
}

}  // namespace tarsus::gltf::pack
