#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "tarsus/formats/urdf.hpp"

// A robot's links as a URDF or an MJCF file gives them, and the steps from there to a robot with
// feet, which are the same for both.

namespace tarsus::detail {

struct UrdfDocument;

struct UrdfMesh {
  /// As the file gives it.
  std::string name;
  Transformd origin;
  Vec3d scale;
  std::optional<LinkColour> colour;
};

struct UrdfModel {
  /// Without feet.
  UrdfRobot robot;
  /// Of a link. They serve to find a foot that has no others, so meshes are read only then.
  std::function<std::vector<ConvexShape>(std::size_t)> visual_shapes;
  /// Links that are fixed beyond a joint only to keep a body's frame, which marks no foot.
  std::set<std::size_t> unmarked;
  RobotFileDetails details;
};

/// Reads each of a file's meshes once, for its convex hull.
class MeshHulls {
 public:
  /// `files` may be null.
  MeshHulls(std::string path, const Files* files, bool is_exact)
      : path_(std::move(path)), files_(files), is_exact_(is_exact) {}

  [[nodiscard]] bool is_exact() const { return is_exact_; }

  /// Adds nothing if it cannot be read.
  void add_shape(const UrdfMesh& mesh, std::vector<ConvexShape>& shapes);

  /// The same, for its triangles.
  void add_triangles(const UrdfMesh& mesh, std::size_t link, std::vector<LinkMesh>& meshes);

  /// Each one's name, and why.
  std::vector<std::string> unread;
  /// The same for those that were wanted for their triangles.
  std::set<std::string> undrawn;

 private:
  std::string path_;
  const Files* files_;
  bool is_exact_;
  std::map<std::string, Result<ConvexShape>> hulls_;
};

/// Through urdfdom. `hulls` must outlive the model.
[[nodiscard]] Result<UrdfModel> read_urdf_model(const UrdfDocument& document, MeshHulls& hulls,
                                                bool wants_meshes);

/// The corners of its triangles, three each. The format is "stl", "obj" or "dae". There is at least
/// one, and all are finite.
[[nodiscard]] Result<std::vector<Vec3d>> read_mesh_vertices(Bytes bytes, std::string_view format);
/// The same of the mesh that the file at `path` calls `name`.
[[nodiscard]] Result<std::vector<Vec3d>> mesh_corners(const std::string& name,
                                                      const std::string& path, const Files* files);
void note_unread_meshes(const std::string& path, std::span<const std::string> unread,
                        UrdfRobot& robot);

/// `has_radians` if other limits of the file are surely in radians.
[[nodiscard]] bool is_range_in_degrees(JointRange range, bool has_radians);

/// The place of the first of the names that the message quotes, or else `path`.
[[nodiscard]] std::string place_named_in(const std::string& message,
                                         const std::map<std::string, std::string>& places,
                                         const std::string& path);

/// Checks the links, turns and scales them as the options say, and finds the feet and the front.
/// `locate` makes an error of a message that quotes a link or a joint.
[[nodiscard]] Result<void> finish_robot(const UrdfOptions& options, const std::string& path,
                                        const std::function<Error(const std::string&)>& locate,
                                        UrdfModel& model);

/// Fills in `options.details`, if there are any. A mesh that only those need may be missing.
void give_details(const UrdfOptions& options, UrdfModel& model);

/// In the body's frame, with every joint at zero.
[[nodiscard]] std::vector<Transformd> links_at_zero(std::span<const Link> links);

/// Fills in the robot's feet, and notes what was guessed.
[[nodiscard]] Result<void> choose_feet(const UrdfOptions& options, const std::string& path,
                                       UrdfModel& model);
/// The foot on that link, at `offset` if there is one.
[[nodiscard]] Foot locate_foot(std::size_t link, std::optional<Vec3d> offset,
                               const std::string& path, UrdfModel& model);
/// Sets RobotDescription::forward, with a note, if the legs' names say that it is not x.
void face_front_legs(const std::string& path, UrdfRobot& robot);

}  // namespace tarsus::detail
