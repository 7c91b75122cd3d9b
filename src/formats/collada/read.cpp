#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <assimp/version.h>

#include <algorithm>
#include <assimp/Importer.hpp>
#include <utility>

#include "formats/collada/steps.hpp"
#include "formats/isolated.hpp"
#include "tarsus/core/paths.hpp"
#include "tarsus/core/units.hpp"
#include "tarsus/formats/fbx.hpp"
#include "tarsus/formats/packing.hpp"

namespace tarsus {
namespace collada {
namespace {

Result<void> check_version() {
  const std::pair version(aiGetVersionMajor(), aiGetVersionMinor());
  if (version >= std::pair(5U, 2U) && version <= std::pair(6U, 0U)) return {};
  return failure(ErrorCode::kUnsupported,
                 "COLLADA is known to be read right with Assimp 5.2 to 6.0, and this is " +
                     std::to_string(version.first) + "." + std::to_string(version.second) +
                     ". Build Tarsus with one of those, or convert the file to glTF or FBX.");
}

Result<void> parse(Bytes bytes, Xml& xml) {
  // Trimmed, since Assimp refuses space before the numbers of a colour, as Maya writes it.
  const pugi::xml_parse_result parsed = xml.document.load_buffer(
      bytes.data(), bytes.size(), pugi::parse_default | pugi::parse_trim_pcdata);
  if (!parsed) {
    const Bytes before = bytes.first(std::min<std::size_t>(parsed.offset, bytes.size()));
    return failure(ErrorCode::kBadInput,
                   "line " + std::to_string(std::ranges::count(before, std::byte{'\n'}) + 1) +
                       ": the XML is broken: " + parsed.description());
  }
  xml.index();
  return {};
}

void read_nodes(const Prepared& prepared, Import& import) {
  std::vector<std::pair<const aiNode*, int>> pending{{import.source->mRootNode, -1}};
  while (!pending.empty()) {
    const auto [node, parent] = pending.back();
    pending.pop_back();
    const bool is_root = node == import.source->mRootNode;
    const int index = is_root ? -1 : static_cast<int>(import.nodes.size());
    for (unsigned i = node->mNumChildren; i-- > 0;) pending.emplace_back(node->mChildren[i], index);
    if (is_root) continue;

    const auto known = prepared.nodes.find(node->mName.C_Str());
    const pugi::xml_node element = known == prepared.nodes.end() ? pugi::xml_node() : known->second;
    std::string name = element.attribute("name").value();
    if (name.empty()) name = element.attribute("id").as_string(element.attribute("sid").value());
    import.tree.scene.joints.push_back(
        {name.empty() ? "node_" + std::to_string(index) : name, parent,
         decompose(element.empty() ? matrix_of(node->mTransformation)
                                   : product_of(factors_of(element)))});
    import.tree.is_object.push_back(node->mNumMeshes > 0 ||
                                    !element.child("instance_camera").empty() ||
                                    !element.child("instance_light").empty());
    import.indices.emplace(node->mName.C_Str(), index);
    import.nodes.push_back(node);
    import.elements.push_back(element);
  }
}

Transformd turn_of(std::string_view up_axis) {
  if (up_axis == "Z_UP") return {.rotation = Quatd::from_axis_angle({1, 0, 0}, -kPi / 2)};
  return up_axis == "X_UP" ? Transformd{.rotation = Quatd::from_axis_angle({0, 0, 1}, kPi / 2)}
                           : Transformd{};
}

Result<Source> convert(Bytes bytes, const std::string& path, const ReadOptions& options) {
  Xml xml;
  if (const auto parsed = parse(bytes, xml); !parsed) return failure(parsed.error());
  const pugi::xml_node asset = xml.document.child("COLLADA").child("asset");
  std::string metres = asset.child("unit").attribute("meter").as_string("1");
  std::ranges::replace(metres, ',', '.');
  const Result<double> unit = dcc::unit_for(parse_number(metres).value_or(0), options);
  if (!unit) return failure(unit.error());

  const Prepared prepared = prepare(xml);
  Assimp::Importer importer;
  importer.SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
  importer.SetPropertyBool(AI_CONFIG_IMPORT_COLLADA_USE_COLLADA_NAMES, true);
  // From memory, and with its format named, so that Assimp has no reason to open any file.
  const aiScene* const source = importer.ReadFileFromMemory(
      prepared.text.data(), prepared.text.size(), aiProcess_JoinIdenticalVertices, "dae");
  if (source == nullptr || source->mRootNode == nullptr) {
    const std::string cause = std::string(importer.GetErrorString()).substr(0, 300);
    if (cause.find("bad_alloc") != std::string::npos)
      return failure(ErrorCode::kLimit,
                     "it declares more than the limit on memory for a file of this size");
    return failure(ErrorCode::kBadInput, "Assimp cannot read it: " + cause);
  }

  Import import{&xml, source, *unit, dcc::Follower(bytes.size())};
  import.tree.turn = turn_of(asset.child_value("up_axis"));
  read_nodes(prepared, import);
  read_meshes(prepared, import);
  return read_clips(import, stem_of(path)).and_then([&] {
    return dcc::source_of(std::move(import.tree), *unit, path, std::move(import.notes));
  });
}

}  // namespace
}  // namespace collada

Result<Source> read_collada(Bytes bytes, const std::string& path, const ReadOptions& options,
                            const Files& files) {
  const auto work = [&] { return collada::convert(bytes, path, options).map(pack_source); };
  return collada::check_version()
      .and_then([&] { return detail::run_isolated("Assimp", bytes.size(), work); })
      .and_then(
          [](const std::string& packed) { return unpack_source(std::as_bytes(std::span(packed))); })
      .map([&](Source source) { return find_textures(std::move(source), path, options, files); })
      .map_error([&](const Error& error) { return error.at(path); });
}

const Format kColladaFormat{"collada", "COLLADA", {".dae"}, is_collada, read_collada};

}  // namespace tarsus
