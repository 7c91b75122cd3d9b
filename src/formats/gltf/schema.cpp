#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>

#include "document.hpp"
#include "tarsus/core/messages.hpp"

// The part of glTF 2.0's schema that Tarsus depends on.

namespace tarsus::gltf {
namespace {

/// Members are found by a search, which must stay short.
constexpr std::size_t kMostMembers = 256;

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

constexpr std::array kAsset = {string("version").required()};
constexpr std::array kBuffer = {string("uri"), count("byteLength").required()};
constexpr std::array kMeshoptStream = {index("buffer", "buffers").required(),
                                       count("byteOffset"),
                                       count("byteLength").required(),
                                       count("byteStride").required(),
                                       count("count").required(),
                                       string("mode").required(),
                                       string("filter")};
constexpr std::array kViewExtensions = {object(kMeshopt[0], kMeshoptStream),
                                        object(kMeshopt[1], kMeshoptStream)};
constexpr std::array kBufferView = {index("buffer", "buffers").required(), count("byteOffset"),
                                    count("byteLength").required(), count("byteStride"),
                                    object("extensions", kViewExtensions)};

constexpr std::array kSparseIndices = {index("bufferView", "bufferViews").required(),
                                       count("byteOffset"), count("componentType").required()};
constexpr std::array kSparseValues = {index("bufferView", "bufferViews").required(),
                                      count("byteOffset")};
constexpr std::array kSparse = {count("count").required(),
                                object("indices", kSparseIndices).required(),
                                object("values", kSparseValues).required()};
constexpr std::array kAccessor = {
    index("bufferView", "bufferViews"), count("byteOffset"),
    count("componentType").required(),  plain("normalized", Type::kBoolean),
    count("count").required(),          string("type").required(),
    object("sparse", kSparse)};

constexpr std::array kAttributes = {index("*", "accessors")};
constexpr std::array kDracoIds = {count("*")};
constexpr std::array kDracoMesh = {index("bufferView", "bufferViews").required(),
                                   object("attributes", kDracoIds).required()};
constexpr std::array kPrimitiveExtensions = {object(kDraco, kDracoMesh)};
constexpr std::array kPrimitive = {object("attributes", kAttributes).required(),
                                   object("targets", kAttributes).array(),
                                   index("indices", "accessors"),
                                   index("material", "materials"),
                                   count("mode"),
                                   object("extensions", kPrimitiveExtensions)};
constexpr std::array kMesh = {string("name"), object("primitives", kPrimitive).array(),
                              number("weights").array()};
constexpr std::array kMaterial = {string("name")};

constexpr std::array kInstances = {object("attributes", kAttributes).required()};
constexpr std::array kLevels = {index("ids", "nodes").array()};
constexpr std::array kNodeExtensions = {object(kInstancing, kInstances),
                                        object("MSFT_lod", kLevels)};
constexpr std::array kNode = {string("name"),
                              index("children", "nodes").array(),
                              index("mesh", "meshes"),
                              index("skin", "skins"),
                              number("matrix").array(16),
                              number("translation").array(3),
                              number("rotation").array(4),
                              number("scale").array(3),
                              number("weights").array(),
                              object("extensions", kNodeExtensions)};
constexpr std::array kScene = {index("nodes", "nodes").array()};
constexpr std::array kSkin = {string("name"), index("joints", "nodes").array().required(),
                              index("inverseBindMatrices", "accessors")};

constexpr std::array kTarget = {index("node", "nodes"), string("path").required()};
constexpr std::array kChannel = {count("sampler").required(), object("target", kTarget).required()};
constexpr std::array kSampler = {index("input", "accessors").required(),
                                 index("output", "accessors").required(), string("interpolation")};
constexpr std::array kAnimation = {string("name"), object("channels", kChannel).array().required(),
                                   object("samplers", kSampler).array().required()};

constexpr std::array kPackedClip = {string("name"), index("animation", "animations")};
constexpr std::array kPackedMotion = {
    count("version").required(), index("bufferView", "bufferViews").required(),
    index("joints", "nodes").array().required(), object("clips", kPackedClip).array()};
constexpr std::array kFileExtensions = {object(kMotion, kPackedMotion)};

constexpr std::array kFile = {object("asset", kAsset).required(),
                              object("buffers", kBuffer).array(),
                              object("bufferViews", kBufferView).array(),
                              object("accessors", kAccessor).array(),
                              object("materials", kMaterial).array(),
                              object("meshes", kMesh).array(),
                              object("nodes", kNode).array(),
                              object("scenes", kScene).array(),
                              object("skins", kSkin).array(),
                              object("animations", kAnimation).array(),
                              object("extensions", kFileExtensions)};

// Each check fails with the rest of a sentence, to which its callers prefix their part of the path.
tl::unexpected<Error> fault(std::string rest) {
  return failure(ErrorCode::kBadInput, std::move(rest));
}

Result<void> check_count(const Value& value, const Property& property, const Value& file) {
  constexpr std::int32_t kMax = std::numeric_limits<std::int32_t>::max();
  const double given = value.is_number() ? value.number : -1;
  if (given < 0 || given > kMax || given != std::floor(given))
    return fault(" must be a whole number from 0 to " + std::to_string(kMax));
  const std::size_t available = file[property.target].children.size();
  if (property.type != Type::kIndex || count_of(value) < available) return {};
  return fault(" is " + std::to_string(count_of(value)) + ", but the file has " +
               std::to_string(available) + " " + std::string(property.target));
}

// These call each other, as deep as the schema goes and no deeper, whatever the file holds.
Result<void> check_object(const Value& object, std::span<const Property> members,
                          const Value& file);

Result<void> check_value(const Value& value, const Property& property, const Value& file) {
  const auto expect = [](bool holds, const char* rest) {
    return holds ? Result<void>() : fault(rest);
  };
  switch (property.type) {
    case Type::kBoolean:
      return expect(value.kind == Value::Kind::kBoolean, " must be true or false");
    case Type::kString:
      // Some exporters write null for a name that they do not have.
      return expect(value.kind == Value::Kind::kText || (value.is_null() && value.key == "name"),
                    " must be a string");
    case Type::kNumber:
      return expect(value.is_number(), " must be a number");
    case Type::kCount:
    case Type::kIndex:
      return check_count(value, property, file);
    case Type::kObject:
      break;
  }
  return check_object(value, property.members, file);
}

Result<void> check_property(const Value& value, const Property& property, const Value& file) {
  if (!property.is_array) return check_value(value, property, file);
  if (value.kind != Value::Kind::kArray) return fault(" must be an array");
  const std::vector<Value>& elements = value.children;
  if (property.length != 0 && elements.size() != property.length) {
    return fault(" must have " + std::to_string(property.length) + " numbers, not " +
                 std::to_string(elements.size()));
  }
  for (std::size_t i = 0; i < elements.size(); ++i) {
    if (const auto checked = check_value(elements[i], property, file); !checked)
      return fault(place("", i) + checked.error().message());
  }
  return {};
}

Result<void> check_object(const Value& object, std::span<const Property> members,
                          const Value& file) {
  if (object.kind != Value::Kind::kTable) return fault(" must be an object");
  if (object.children.size() > kMostMembers)
    return fault(" has more than " + std::to_string(kMostMembers) + " members");
  for (const Value& member : object.children) {
    const auto property = std::ranges::find_if(members, [&](const Property& candidate) {
      return candidate.name == member.key || candidate.name == "*";
    });
    if (property == members.end()) continue;
    if (&object[member.key] != &member) return fault("." + member.key + " is there twice");
    if (const auto checked = check_property(member, *property, file); !checked)
      return fault("." + member.key + checked.error().message());
  }
  for (const Property& property : members) {
    if (property.is_required && object[property.name].is_null())
      return fault("." + std::string(property.name) + " is missing");
  }
  return {};
}

Result<void> check_version(const Value& asset) {
  const Value& version = asset["version"];
  if (version.is_null())
    return failure(ErrorCode::kBadInput, "this is JSON but not glTF: it has no asset.version");
  // Early exporters of glTF 1 wrote a number.
  const std::string text = version.is_number() ? detail::to_text(version.number) : version.text;
  if (!text.empty() && !text.starts_with('2'))
    return failure(ErrorCode::kUnsupported,
                   "asset.version is " + text + "; only glTF 2 can be read");
  const std::string& least = asset["minVersion"].text;
  if (least.empty() || least == "2.0") return {};
  return failure(ErrorCode::kUnsupported, "asset.minVersion: the file needs glTF " + least +
                                              ", and Tarsus reads 2.0. Export it as that.");
}

Result<void> check_required_extensions(const Value& file) {
  // Those that are read, and the families that change only how a model looks.
  static constexpr auto kKnown = std::to_array<std::string_view>(
      {kMeshopt[0], kMeshopt[1], kDraco, kInstancing, kMotion, kPointer, "KHR_mesh_quantization",
       "KHR_node_visibility", "MSFT_lod", "VRM", "KHR_materials_", "KHR_texture_", "EXT_texture_",
       "MSFT_texture_", "KHR_lights_", "EXT_lights_", "KHR_technique"});
  for (const Value& extension : file["extensionsRequired"].children) {
    const std::string& name = extension.text;
    if (std::ranges::any_of(kKnown, [&](auto prefix) { return name.starts_with(prefix); }))
      continue;
    return failure(ErrorCode::kUnsupported,
                   "extensionsRequired: the file needs '" + name +
                       "', which Tarsus does not read. Export it without that extension.");
  }
  if (file["extensions"][kMotion]["version"].number <= kMotionVersion) return {};
  return failure(ErrorCode::kUnsupported, "TARSUS_motion: its version needs a newer Tarsus");
}

}  // namespace

Result<void> check_schema(const Value& file) {
  if (auto version = check_version(file["asset"]); !version) return version;
  if (auto known = check_required_extensions(file); !known) return known;
  return check_object(file, kFile, file).map_error([](const Error& error) {
    const std::string& rest = error.message();
    return Error(error.code(), rest.starts_with('.') ? rest.substr(1) : "the file" + rest);
  });
}

}  // namespace tarsus::gltf
