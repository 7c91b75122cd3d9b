#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

// The part of glTF 2.0's schema that animation and skinning depend on.

namespace tarsus::gltf::schema {

enum class Type : std::uint8_t { kBoolean, kString, kNumber, kCount, kIndex, kObject };

struct Property {
  /// "*" stands for any name.
  std::string_view name;
  Type type = Type::kObject;
  /// For an index: the top-level array that it points into.
  std::string_view target;
  /// For an object: what it may hold.
  std::span<const Property> members;
  bool is_required = false;
  bool is_array = false;
  /// For an array: its only valid length, or 0.
  std::size_t length = 0;

  [[nodiscard]] constexpr Property required() const {
    Property copy = *this;
    copy.is_required = true;
    return copy;
  }

  [[nodiscard]] constexpr Property array(std::size_t fixed_length = 0) const {
    Property copy = *this;
    copy.is_array = true;
    copy.length = fixed_length;
    return copy;
  }
};

constexpr Property plain(std::string_view name, Type type) {
  return {.name = name, .type = type, .target = {}, .members = {}};
}
constexpr Property string(std::string_view name) { return plain(name, Type::kString); }
constexpr Property number(std::string_view name) { return plain(name, Type::kNumber); }
constexpr Property count(std::string_view name) { return plain(name, Type::kCount); }
constexpr Property index(std::string_view name, std::string_view target) {
  return {.name = name, .type = Type::kIndex, .target = target, .members = {}};
}
constexpr Property object(std::string_view name, std::span<const Property> members) {
  return {.name = name, .type = Type::kObject, .target = {}, .members = members};
}

inline constexpr std::array kAsset = {string("version").required()};
inline constexpr std::array kBuffer = {string("uri"), count("byteLength").required()};
inline constexpr std::array kMeshoptStream = {index("buffer", "buffers").required(),
                                              count("byteOffset"),
                                              count("byteLength").required(),
                                              count("byteStride").required(),
                                              count("count").required(),
                                              string("mode").required(),
                                              string("filter")};
inline constexpr std::array kViewExtensions = {object("EXT_meshopt_compression", kMeshoptStream)};
inline constexpr std::array kBufferView = {
    index("buffer", "buffers").required(), count("byteOffset"), count("byteLength").required(),
    count("byteStride"), object("extensions", kViewExtensions)};

inline constexpr std::array kSparseIndices = {index("bufferView", "bufferViews").required(),
                                              count("byteOffset"),
                                              count("componentType").required()};
inline constexpr std::array kSparseValues = {index("bufferView", "bufferViews").required(),
                                             count("byteOffset")};
inline constexpr std::array kSparse = {count("count").required(),
                                       object("indices", kSparseIndices).required(),
                                       object("values", kSparseValues).required()};
inline constexpr std::array kAccessor = {
    index("bufferView", "bufferViews"), count("byteOffset"),
    count("componentType").required(),  plain("normalized", Type::kBoolean),
    count("count").required(),          string("type").required(),
    object("sparse", kSparse)};

inline constexpr std::array kAttributes = {index("*", "accessors")};
inline constexpr std::array kDracoIds = {count("*")};
inline constexpr std::array kDracoMesh = {index("bufferView", "bufferViews").required(),
                                          object("attributes", kDracoIds).required()};
inline constexpr std::array kPrimitiveExtensions = {
    object("KHR_draco_mesh_compression", kDracoMesh)};
inline constexpr std::array kPrimitive = {object("attributes", kAttributes).required(),
                                          object("targets", kAttributes).array(),
                                          index("indices", "accessors"),
                                          index("material", "materials"),
                                          count("mode"),
                                          object("extensions", kPrimitiveExtensions)};
inline constexpr std::array kMesh = {string("name"), object("primitives", kPrimitive).array(),
                                     number("weights").array()};
inline constexpr std::array kMaterial = {string("name")};

inline constexpr std::array kNode = {string("name"),
                                     index("children", "nodes").array(),
                                     index("mesh", "meshes"),
                                     index("skin", "skins"),
                                     number("matrix").array(16),
                                     number("translation").array(3),
                                     number("rotation").array(4),
                                     number("scale").array(3),
                                     number("weights").array()};
inline constexpr std::array kSkin = {string("name"), index("joints", "nodes").array().required(),
                                     index("inverseBindMatrices", "accessors")};

inline constexpr std::array kTarget = {index("node", "nodes"), string("path").required()};
inline constexpr std::array kChannel = {count("sampler").required(),
                                        object("target", kTarget).required()};
inline constexpr std::array kSampler = {index("input", "accessors").required(),
                                        index("output", "accessors").required(),
                                        string("interpolation")};
inline constexpr std::array kAnimation = {string("name"),
                                          object("channels", kChannel).array().required(),
                                          object("samplers", kSampler).array().required()};

inline constexpr std::array kFile = {object("asset", kAsset).required(),
                                     object("buffers", kBuffer).array(),
                                     object("bufferViews", kBufferView).array(),
                                     object("accessors", kAccessor).array(),
                                     object("materials", kMaterial).array(),
                                     object("meshes", kMesh).array(),
                                     object("nodes", kNode).array(),
                                     object("skins", kSkin).array(),
                                     object("animations", kAnimation).array()};

}  // namespace tarsus::gltf::schema
