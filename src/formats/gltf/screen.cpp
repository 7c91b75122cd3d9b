#include "screen.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <utility>

#include "formats/gltf/pass_through.hpp"
#include "json.hpp"
#include "schema.hpp"

namespace tarsus::gltf {
namespace {

using schema::Property;
using schema::Type;

/// Keeps the parser's complaint, which without exceptions reaches only a handler like this.
class SyntaxErrorListener final : public Json::json_sax_t {
 public:
  [[nodiscard]] const std::string& message() const { return message_; }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const Json::exception& error) override {
    // The parser's text opens with an identifier in brackets and may quote a token of any length.
    std::string_view text = error.what();
    text.remove_prefix(std::min(text.find("] ") + 2, text.size()));
    message_ = text.substr(0, std::min<std::size_t>(text.find("; last read"), 200));
    return false;
  }
  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool number_integer(number_integer_t /*value*/) override { return true; }
  bool number_unsigned(number_unsigned_t /*value*/) override { return true; }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return true; }
  bool string(string_t& /*value*/) override { return true; }
  bool binary(binary_t& /*value*/) override { return true; }
  bool start_object(std::size_t /*size*/) override { return true; }
  bool key(string_t& /*value*/) override { return true; }
  bool end_object() override { return true; }
  bool start_array(std::size_t /*size*/) override { return true; }
  bool end_array() override { return true; }

 private:
  std::string message_;
};

Result<Json> parse(std::string_view text) {
  Json file = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (!file.is_discarded()) return file;
  SyntaxErrorListener listener;
  Json::sax_parse(text, &listener);
  return failure(ErrorCode::kBadInput, "the JSON is broken: " + listener.message());
}

Result<void> check_version(const Json& file) {
  const Json& version = member(member(file, "asset"), "version");
  if (version.is_null()) {
    return failure(ErrorCode::kBadInput, "this is JSON but not glTF: it has no asset.version");
  }
  // Early exporters of glTF 1 wrote a number.
  const std::string text = version.is_number() ? version.dump() : text_of(version);
  if (!text.empty() && !text.starts_with('2')) {
    return failure(ErrorCode::kUnsupported,
                   "asset.version is " + text + "; only glTF 2 can be read");
  }
  return {};
}

Result<void> check_required_extensions(const Json& file) {
  // Families that change only how a model looks, and those that pack its data.
  static constexpr std::array<std::string_view, 10> kHarmless = {"KHR_materials_",
                                                                 "KHR_texture_",
                                                                 "EXT_texture_",
                                                                 "MSFT_texture_",
                                                                 "KHR_lights_",
                                                                 "EXT_lights_",
                                                                 "KHR_technique",
                                                                 "KHR_mesh_quantization",
                                                                 "EXT_meshopt_compression",
                                                                 "KHR_draco_mesh_compression"};
  for (const Json& extension : member(file, "extensionsRequired")) {
    const std::string name = text_of(extension);
    if (std::ranges::none_of(kHarmless, [&](auto prefix) { return name.starts_with(prefix); })) {
      return failure(ErrorCode::kUnsupported,
                     "extensionsRequired: the file needs '" + name +
                         "', which Tarsus does not read. Export it without that extension.");
    }
  }
  return {};
}

// Each check fails with the rest of a sentence, to which its callers prefix their part of the path.
tl::unexpected<Error> fault(std::string rest) {
  return failure(ErrorCode::kBadInput, std::move(rest));
}

Result<void> check_count(Json& value, const Property& property, const Json& file) {
  constexpr std::int32_t kMax = std::numeric_limits<std::int32_t>::max();
  const double number = value.is_number() ? value.get<double>() : -1;
  if (number < 0 || number > kMax || number != std::floor(number)) {
    return fault(" must be a whole number from 0 to " + std::to_string(kMax));
  }
  const auto count = static_cast<std::size_t>(number);
  value = count;  // glTF allows 1.0 for 1, and tinygltf does not.
  if (property.type != Type::kIndex) return {};

  const std::size_t available = member(file, property.target).size();
  if (count < available) return {};
  return fault(" is " + std::to_string(count) + ", but the file has " + std::to_string(available) +
               " " + std::string(property.target));
}

// These call each other, as deep as the schema goes and no deeper, whatever the file holds.
Result<void> screen_object(Json& object, std::span<const Property> members, const Json& file);

Result<void> screen_value(Json& value, const Property& property, const Json& file) {
  const auto expect = [](bool holds, const char* rest) {
    return holds ? Result<void>() : fault(rest);
  };
  switch (property.type) {
    case Type::kBoolean:
      return expect(value.is_boolean(), " must be true or false");
    case Type::kString:
      return expect(value.is_string(), " must be a string");
    case Type::kNumber:
      return expect(value.is_number(), " must be a number");
    case Type::kCount:
    case Type::kIndex:
      return check_count(value, property, file);
    case Type::kObject:
      break;
  }
  return screen_object(value, property.members, file);
}

Result<void> screen_property(Json& value, const Property& property, const Json& file) {
  if (!property.is_array) return screen_value(value, property, file);
  if (!value.is_array()) return fault(" must be an array");
  if (property.length != 0 && value.size() != property.length) {
    return fault(" must have " + std::to_string(property.length) + " numbers, not " +
                 std::to_string(value.size()));
  }
  for (std::size_t i = 0; i < value.size(); ++i) {
    if (const auto screened = screen_value(value[i], property, file); !screened) {
      return fault("[" + std::to_string(i) + "]" + screened.error().message());
    }
  }
  return {};
}

Result<void> screen_object(Json& object, std::span<const Property> members, const Json& file) {
  if (!object.is_object()) return fault(" must be an object");
  for (auto entry = object.begin(); entry != object.end();) {
    const auto property = std::ranges::find_if(members, [&](const Property& candidate) {
      return candidate.name == entry.key() || candidate.name == "*";
    });
    // Some exporters write null for a name that they do not have.
    if (property == members.end() || (entry->is_null() && property->name == "name")) {
      entry = object.erase(entry);
    } else if (const auto screened = screen_property(*entry, *property, file); screened) {
      ++entry;
    } else {
      return fault("." + entry.key() + screened.error().message());
    }
  }
  for (const Property& property : members) {
    if (property.is_required && member(object, property.name).is_null()) {
      return fault("." + std::string(property.name) + " is missing");
    }
  }
  return {};
}

std::vector<BufferReference> take_buffers(Json& file) {
  std::vector<BufferReference> buffers;
  for (const Json& buffer : member(file, "buffers")) {
    const Json& uri = member(buffer, "uri");
    buffers.push_back({.uri = uri.is_null() ? std::nullopt : std::optional(text_of(uri)),
                       .size = member(buffer, "byteLength").get<std::size_t>()});
  }
  file.erase("buffers");
  return buffers;
}

/// tinygltf would drop these channels, and with them the numbering of the others.
void mark_channels_without_node(Json& file) {
  for (Json& animation : file["animations"]) {
    for (Json& channel : animation["channels"]) channel["target"].emplace("node", -1);
  }
}

/// Some builds of tinygltf decode Draco themselves, unguarded, and Debian's Draco library holds one
/// that the linker may pick. The others refuse indices without a view, so those get one for now.
void hide_draco(Json& file) {
  constexpr const char* kOwnName = "KHR_draco_mesh_compression";
  for (Json& mesh : file["meshes"]) {
    for (Json& primitive : mesh["primitives"]) {
      const Json draco = member(member(primitive, "extensions"), kOwnName);
      if (draco.is_null()) continue;
      primitive["extensions"] = Json::object({{kHiddenDraco, draco}});
      if (const Json& indices = member(primitive, "indices"); !indices.is_null()) {
        file["accessors"][indices.get<std::size_t>()].emplace("bufferView",
                                                              member(draco, "bufferView"));
      }
    }
  }
}

}  // namespace

Result<ScreenedJson> screen_json(std::string_view text) {
  Result<Json> file = parse(text);
  if (!file) return failure(file.error());
  if (const auto version = check_version(*file); !version) return failure(version.error());
  if (const auto known = check_required_extensions(*file); !known) return failure(known.error());

  ScreenedJson screened;
  screened.pass_through = read_pass_through(*file);
  if (const auto checked = screen_object(*file, schema::kFile, *file); !checked) {
    return fault(checked.error().message().substr(1));
  }
  screened.buffers = take_buffers(*file);
  mark_channels_without_node(*file);
  hide_draco(*file);
  screened.text = file->dump();
  return screened;
}

}  // namespace tarsus::gltf
