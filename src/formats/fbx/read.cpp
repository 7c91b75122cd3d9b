#include <algorithm>
#include <map>
#include <memory>
#include <utility>

#include "formats/fbx/steps.hpp"
#include "tarsus/core/messages.hpp"
#include "tarsus/formats/fbx.hpp"
#include "tarsus/text/decode.hpp"

namespace tarsus {
namespace fbx {
namespace {

constexpr double kBaseMemory = 128e6;
constexpr double kMemoryPerByte = 400;
constexpr double kMostMemory = sizeof(std::size_t) == 4 ? 2e9 : 1e12;

using Loaded = std::unique_ptr<ufbx_scene, decltype(&ufbx_free_scene)>;

Error error_of(const ufbx_error& error, std::size_t size) {
  switch (error.type) {
    case UFBX_ERROR_MEMORY_LIMIT:
    case UFBX_ERROR_OUT_OF_MEMORY:
      return {ErrorCode::kLimit,
              "it declares more than the limit on memory for a file of this size"};
    case UFBX_ERROR_NODE_DEPTH_LIMIT:
      return {ErrorCode::kLimit,
              "its nodes nest deeper than the limit of " + std::to_string(kMaxJoints)};
    case UFBX_ERROR_UNSUPPORTED_VERSION:
      return {ErrorCode::kUnsupported, "ufbx does not read FBX of version " +
                                           std::string(error.info, error.info_length) +
                                           ". Export it as FBX 2020 or earlier."};
    case UFBX_ERROR_TRUNCATED_FILE:
      return {ErrorCode::kBadInput, "the file is cut short at byte " + std::to_string(size)};
    default:
      return {ErrorCode::kBadInput, "ufbx cannot read it: " + text_of(error.description) +
                                        (error.info_length > 0 ? ": " : "") +
                                        std::string(error.info, error.info_length) +
                                        ". The file is probably damaged; export it again."};
  }
}

/// ufbx takes the end of a text for the end of every block that is open.
Result<void> check_text_is_whole(std::string_view text) {
  std::ptrdiff_t depth = 0;
  for (std::size_t at = 0; (at = text.find_first_of("{}\";", at)) != std::string_view::npos; ++at) {
    const char mark = text[at];
    depth += mark == '{' ? 1 : mark == '}' ? -1 : 0;
    if (mark == '"' || mark == ';') at = text.find_first_of(mark == ';' ? "\r\n" : "\"", at + 1);
    if (at == std::string_view::npos) break;
  }
  if (depth <= 0) return {};
  return failure(ErrorCode::kBadInput, "the file is cut short at line " +
                                           std::to_string(std::ranges::count(text, '\n') + 1) +
                                           ", inside a block");
}

Result<Loaded> load(Bytes bytes) {
  std::string storage;
  std::string_view file = decode_text(bytes, storage);
  if (!file.starts_with("Kaydara")) {
    // ufbx ends a comment only at a line feed.
    if (file.find('\n') == std::string_view::npos) {
      file = storage = std::string(file);
      std::ranges::replace(storage, '\r', '\n');
    }
    if (const auto whole = check_text_is_whole(file); !whole) return failure(whole.error());
  }
  ufbx_load_opts options{};
  options.temp_allocator.memory_limit = options.result_allocator.memory_limit =
      static_cast<std::size_t>(
          std::min(kBaseMemory + kMemoryPerByte * static_cast<double>(bytes.size()), kMostMemory));
  options.node_depth_limit = kMaxJoints;
  options.file_format = UFBX_FILE_FORMAT_FBX;
  options.path_separator = '/';
  options.clean_skin_weights = true;
  options.use_blender_pbr_material = true;
  options.index_error_handling = UFBX_INDEX_ERROR_HANDLING_CLAMP;
  // All that is unsafe in this is that names may not be UTF-8, which is mended later.
  options.allow_unsafe = true;
  options.unicode_error_handling = UFBX_UNICODE_ERROR_HANDLING_UNSAFE_IGNORE;
  ufbx_error error{};
  Loaded scene(ufbx_load_memory(file.data(), file.size(), &options, &error), ufbx_free_scene);
  if (!scene) return failure(error_of(error, bytes.size()));
  return scene;
}

/// A mirror is a turn and a scale of -1, which every joint below can inherit.
Transformd turn_of(const ufbx_coordinate_axes& axes) {
  // A file need not give all three.
  const auto along = [](ufbx_coordinate_axis axis, Vec3d across, Vec3d usual) {
    if (axis == UFBX_COORDINATE_AXIS_UNKNOWN) return usual;
    Vec3d unit;
    unit[axis / 2] = axis % 2 == 0 ? 1 : -1;
    return unit[axis / 2] * across[axis / 2] == 0 ? unit : usual;
  };
  const Vec3d up = along(axes.up, {}, {0, 1, 0});
  const Vec3d front = along(axes.front, up, up.z == 0 ? Vec3d{0, 0, 1} : Vec3d{0, -up.z, 0});
  const Mat3d own = Mat3d::from_columns(along(axes.right, up + front, cross(up, front)), up, front);
  const double sign = determinant(own);
  const Mat3d turn =
      Mat3d::from_columns(own.column(0) * sign, own.column(1) * sign, own.column(2) * sign);
  return {.rotation = Quatd::from_matrix(transposed(turn)), .scale = {sign, sign, sign}};
}

/// In the order in which the file connects them, as other readers list them.
std::vector<const ufbx_node*> children_of(const ufbx_node& node) {
  std::map<const ufbx_element*, std::size_t> places;
  for (const ufbx_connection& link : node.element.connections_dst)
    places.emplace(link.src, places.size());
  std::vector<const ufbx_node*> children(node.children.begin(), node.children.end());
  std::ranges::stable_sort(children, {},
                           [&](const ufbx_node* child) { return places[&child->element]; });
  return children;
}

/// Depth first.
void read_nodes(Import& import) {
  import.indices.assign(import.source->nodes.count, -1);
  std::vector<const ufbx_node*> pending{import.source->root_node};
  while (!pending.empty()) {
    const ufbx_node& node = *pending.back();
    pending.pop_back();
    const std::vector<const ufbx_node*> children = children_of(node);
    pending.insert(pending.end(), children.rbegin(), children.rend());
    if (node.is_root) continue;
    const std::size_t index = import.nodes.size();
    import.indices[node.typed_id] = static_cast<int>(index);
    import.nodes.push_back(&node);
    import.tree.scene.joints.push_back(
        {node.name.length > 0 ? text_of(node.name) : "node_" + std::to_string(index),
         import.indices[node.parent->typed_id], transform_of(node.local_transform)});
    import.tree.is_object.push_back(node.mesh != nullptr || node.camera != nullptr ||
                                    node.light != nullptr);
  }
}

void note_what_is_left_out(Import& import) {
  const ufbx_scene& source = *import.source;
  for (const ufbx_warning& warning : source.metadata.warnings) {
    const ufbx_warning_type type = warning.type;
    if (type == UFBX_WARNING_TRUNCATED_ARRAY || type == UFBX_WARNING_INDEX_CLAMPED ||
        type == UFBX_WARNING_DUPLICATE_OBJECT_ID || type == UFBX_WARNING_UNSUPPORTED_VERSION) {
      const std::string note = "ufbx had to mend it: " + text_of(warning.description);
      if (import.notes.size() < 8 && std::ranges::count(import.notes, note) == 0)
        import.notes.push_back(note);
    }
  }
  if (source.cache_deformers.count > 0)
    import.notes.emplace_back("its geometry caches are left out, since they move no joint");
  if (source.nurbs_surfaces.count > 0)
    import.notes.emplace_back("its NURBS surfaces are left out; export them as polygons");
  if (std::ranges::any_of(source.constraints, &ufbx_constraint::active))
    import.notes.emplace_back(
        "its constraints are not solved; if they were not baked, export them so");
}

Result<Source> convert(const ufbx_scene& source, std::size_t size, const std::string& path,
                       const ReadOptions& options) {
  const Result<double> unit = dcc::unit_for(source.settings.unit_meters, options);
  if (!unit) return failure(unit.error());
  Import import{&source, *unit, dcc::Follower(size)};
  import.tree.turn = turn_of(source.settings.axes);
  if (source.metadata.exporter == UFBX_EXPORTER_BLENDER_ASCII && !options.unit) {
    import.notes.emplace_back(
        "it says centimetres, as all text files from Blender do, though most are in metres; "
        "if it is 100 times too small, give a `unit` of m");
  }
  note_what_is_left_out(import);
  read_nodes(import);
  return read_meshes(import)
      .and_then([&] { return read_takes(import); })
      .and_then([&] { return resolve_inheritance(import); })
      .and_then([&] {
        return dcc::source_of(std::move(import.tree), *unit, path, std::move(import.notes));
      });
}

}  // namespace
}  // namespace fbx

Result<Source> parse_fbx(Bytes bytes, const std::string& path, const ReadOptions& options) {
  return fbx::load(bytes)
      .and_then([&](const fbx::Loaded& scene) {
        return fbx::convert(*scene, bytes.size(), path, options);
      })
      .map_error([&](const Error& error) { return error.at(path); });
}

Result<Source> read_fbx(Bytes bytes, const std::string& path, const ReadOptions& options,
                        const Files& files) {
  return parse_fbx(bytes, path, options).map([&](Source source) {
    return find_textures(std::move(source), path, options, files);
  });
}

const Format kFbxFormat{"fbx", "FBX", {".fbx"}, is_fbx, read_fbx};

}  // namespace tarsus
