#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "document.hpp"
#include "tarsus/formats/urdf.hpp"

namespace tarsus::detail {

struct MassPart {
  double mass = 0;
  Vec3d centre;
  /// About the centre.
  Mat3d inertia{{}};
};

[[nodiscard]] MassPart transformed(const Transformd& frame, const MassPart& part);
[[nodiscard]] MassPart combined(std::span<const MassPart> parts);
[[nodiscard]] Mat3d diagonal_matrix(Vec3d diagonal);

/// Reads <geom> elements, which have their defaults, in the frame of their parent. Each mesh is
/// read once, and only if it is needed.
class MjcfGeoms {
 public:
  MjcfGeoms(MjcfDocument& document, const std::string& path, const Files* files,
            const UrdfOptions& options);

  /// None for a plane, a height field, or a mesh that cannot be read.
  [[nodiscard]] std::optional<ConvexShape> shape_of(const MjcfNode& geom);
  [[nodiscard]] MassPart mass_of(const MjcfNode& geom);
  /// The corners of a mesh's triangles, if the options want those; otherwise empty.
  [[nodiscard]] std::vector<Vec3d> triangles_of(const MjcfNode& geom);

  /// Its own, or else its material's. None if the options want no meshes.
  [[nodiscard]] std::optional<LinkColour> colour_of(const MjcfNode& geom) const;

  /// Of the meshes that were needed and could not be read: each name, and why.
  std::vector<std::string> unread;

 private:
  struct Mesh {
    ConvexShape hull;
    /// At a density of 1.
    MassPart solid;
    std::vector<Vec3d> triangles;
  };
  /// A geom's kind, its frame and its three half sizes.
  struct Form {
    std::string type;
    Transformd frame;
    Vec3d size;
    const Mesh* mesh = nullptr;
  };

  [[nodiscard]] Form form_of(const MjcfNode& geom);
  [[nodiscard]] const Mesh* mesh_of(const MjcfNode& geom);
  [[nodiscard]] Result<std::vector<Vec3d>> corners_of(const MjcfNode& asset);

  MjcfDocument& document_;
  std::string path_;
  const Files* files_;
  const UrdfOptions& options_;
  std::map<std::string, MjcfNode> assets_;
  std::map<std::string, MjcfNode> materials_;
  std::map<std::string, std::optional<Mesh>> meshes_;
};

}  // namespace tarsus::detail
