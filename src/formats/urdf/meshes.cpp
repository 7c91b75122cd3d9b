#include <algorithm>
#include <array>
#include <filesystem>

#include "model.hpp"
#include "tarsus/core/paths.hpp"
#include "tarsus/legs/hull.hpp"

// Finds a URDF file's meshes as ROS would, without ROS, and gives their links their convex hulls.

namespace tarsus::detail {
namespace {

namespace fs = std::filesystem;

/// The file's own folder, and a few above it.
constexpr int kMostFoldersUp = 5;

std::vector<fs::path> places_for_mesh(std::string name, const fs::path& folder) {
  std::ranges::replace(name, '\\', '/');
  if (name.starts_with("file://")) name.erase(0, 7);
  // As xacro leaves it: "$(find robot_description)/meshes/hip.stl".
  if (const std::size_t end = name.find(')');
      name.starts_with("$(find ") && end != std::string::npos) {
    name = "package://" + name.substr(7, end - 7) + name.substr(end + 1);
  }
  const bool packaged = name.starts_with("package://") || name.starts_with("model://");
  if (!packaged) {
    // A network share is not a file at hand.
    if (name.starts_with("//") || name.find("://") != std::string::npos) return {};
    return {folder / to_path(name)};
  }
  name.erase(0, name.find("://") + 3);
  // With the package's name, and then without: a download's folder often has another.
  std::vector<fs::path> places;
  for (const std::string& rest : {name, name.substr(name.find('/') + 1)}) {
    fs::path above = folder;
    for (int up = 0; up <= kMostFoldersUp; ++up, above = above.parent_path()) {
      places.push_back(above / to_path(rest).relative_path());
    }
  }
  return places;
}

}  // namespace

Result<std::vector<Vec3d>> mesh_corners(const std::string& name, const std::string& path,
                                        const Files* files) {
  const fs::path folder = to_path(files != nullptr ? files->real_name(path) : path).parent_path();
  const auto has = [&](std::string_view ending) { return has_ending(name, ending); };
  constexpr std::array<std::string_view, 3> kEndings{".stl", ".obj", ".dae"};
  const auto* const ending = std::ranges::find_if(kEndings, has);
  if (ending == kEndings.end())
    return failure(ErrorCode::kUnsupported, "it is not STL, OBJ or COLLADA");
  for (const fs::path& place : places_for_mesh(name, folder)) {
    const std::string file = to_utf8(place.lexically_normal());
    if (files == nullptr || files->kind_of(file) != Files::Kind::kFile) continue;
    return files->read(file).and_then(
        [&](Bytes bytes) { return read_mesh_vertices(bytes, ending->substr(1)); });
  }
  return failure(ErrorCode::kIo, "it was not found");
}

void MeshHulls::add_shape(const UrdfMesh& mesh, std::vector<ConvexShape>& shapes) {
  const auto [known, is_new] = hulls_.try_emplace(mesh.name);
  Result<ConvexShape>& hull = known->second;
  if (is_new) {
    hull = mesh_corners(mesh.name, path_, files_).map(is_exact_ ? exact_hull_shape : hull_shape);
    if (!hull) unread.push_back("'" + mesh.name + "': " + hull.error().message());
  }
  if (!hull) return;
  ConvexShape shape = *hull;
  for (Vec3d& point : shape.points) point = point * mesh.scale;
  shape.radius *=
      std::max({std::abs(mesh.scale.x), std::abs(mesh.scale.y), std::abs(mesh.scale.z)});
  shapes.push_back(transformed(mesh.origin, std::move(shape)));
}

void MeshHulls::add_triangles(const UrdfMesh& mesh, std::size_t link,
                              std::vector<LinkMesh>& meshes) {
  Result<std::vector<Vec3d>> corners = mesh_corners(mesh.name, path_, files_);
  if (!corners) {
    undrawn.insert("'" + mesh.name + "': " + corners.error().message());
    return;
  }
  for (Vec3d& corner : *corners) corner = transform_point(mesh.origin, corner * mesh.scale);
  // A mirror turns the triangles inside out.
  if (mesh.scale.x * mesh.scale.y * mesh.scale.z < 0) std::ranges::reverse(*corners);
  meshes.push_back({link, std::move(*corners), mesh.colour});
}

void note_unread_meshes(const std::string& path, std::span<const std::string> unread,
                        UrdfRobot& robot) {
  if (unread.empty()) return;
  robot.notes.push_back(
      path + ": links are checked for collision as thin rods where their meshes cannot be read: " +
      unread.front() +
      (unread.size() > 1 ? "; and " + std::to_string(unread.size() - 1) + " more" : ""));
}

}  // namespace tarsus::detail
