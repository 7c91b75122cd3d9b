#pragma once

#include <optional>
#include <string>
#include <vector>

#include "document.hpp"
#include "tarsus/formats/urdf.hpp"

namespace tarsus::detail {

/// Where a link's simple shapes reach farthest from its origin: the centre of a ball or a wheel, or
/// the middle of the end of a box or a cylinder.
struct LinkEnd {
  Vec3d point;
  double radius = 0;
};

struct UrdfMesh {
  std::size_t link = 0;
  /// As the file gives it.
  std::string name;
  Transformd origin;
  Vec3d scale;
};

struct UrdfModel {
  /// Without feet, and without the shapes of its meshes.
  UrdfRobot robot;
  /// One for each link.
  std::vector<std::optional<LinkEnd>> ends;
  std::vector<UrdfMesh> meshes;
};

/// Through urdfdom.
[[nodiscard]] Result<UrdfModel> read_urdf_model(const UrdfDocument& document);

/// The format is "stl", "obj" or "dae". There is at least one, and all are finite.
[[nodiscard]] Result<std::vector<Vec3d>> read_mesh_vertices(Bytes bytes, std::string_view format);

/// Notes the meshes that cannot be read. `files` may be null.
void add_mesh_shapes(const std::string& path, const Files* files, UrdfModel& model);

/// Fills in the robot's feet, and notes what was guessed.
[[nodiscard]] Result<void> choose_feet(const UrdfOptions& options, const std::string& path,
                                       UrdfModel& model);

}  // namespace tarsus::detail
