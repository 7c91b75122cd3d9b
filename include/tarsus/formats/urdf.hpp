#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tarsus/core/bytes.hpp"
#include "tarsus/core/files.hpp"
#include "tarsus/legs/robot.hpp"

namespace tarsus {

struct UrdfFoot {
  std::string link;
  /// In the link's frame.
  std::optional<Vec3d> offset;
};

/// Red, green and blue in sRGB, and opacity, each from 0 to 1.
using LinkColour = std::array<double, 4>;

/// A mesh that a link is drawn with: three corners for each triangle, in the link's frame.
struct LinkMesh {
  std::size_t link = 0;
  std::vector<Vec3d> corners;
  std::optional<LinkColour> colour;
};

/// What a robot's file says that a Robot does not keep.
struct RobotFileDetails {
  /// Whether to read `meshes` and `colours`.
  bool wants_meshes = false;
  std::vector<LinkMesh> meshes;
  /// For each link that is drawn with a colour, the first.
  std::map<std::size_t, LinkColour> colours;
  /// Whether to read `drawn_ends`.
  bool wants_ends = false;
  /// For each link, the shapes that it is drawn with if it ends a limb other than a leg. Files
  /// often give a hand no collision shape.
  std::vector<std::vector<ConvexShape>> drawn_ends;
  /// Of an MJCF file, the links that are its bodies. Otherwise empty.
  std::vector<std::size_t> bodies;
  /// The frame of the file's first link, in the body's.
  Quatd body_from_root;
};

struct UrdfOptions {
  /// By default the ends of the limbs that are named as feet are, or else of those that are alike.
  std::vector<UrdfFoot> feet;
  /// For each foot without an offset of its own. By default, from the shapes beyond the last joint:
  /// a wheel's hub, the middle of a flat sole, or the far end, unless the link is fixed there.
  std::optional<Vec3d> foot_offset;
  /// The axis of the file's first link that points up. The body's frame is turned to make it z.
  Vec3d up{0, 0, 1};
  /// Metres in one of the file's lengths. Without it they are metres, and a robot that is too large
  /// for that is refused.
  std::optional<double> length_unit;
  /// Whether meshes and round shapes are as tarsus/legs/hull.hpp makes them, which are slower to
  /// check for collision.
  bool exact_hulls = false;
  /// If it is not null, it is filled in.
  RobotFileDetails* details = nullptr;
};

struct UrdfRobot {
  RobotDescription description;
  /// What was guessed or left out. Each starts with the file's name.
  std::vector<std::string> notes;
  /// That turn.
  Quatd body_from_file;
};

/// Reads links in the order of their joints in the file, parents first. Meshes are read from
/// `files`, for their convex hulls; one that cannot be is a note. Floating and planar joints are
/// held fixed, and a speed or an effort of 0 means no limit. Errors name `path`, with the line
/// where there is one; misspelt words and angles in degrees are errors. A xacro file must be
/// expanded first. Fails with kUnsupported in a build without urdfdom.
[[nodiscard]] Result<UrdfRobot> read_urdf(Bytes bytes, const std::string& path,
                                          const UrdfOptions& options = {},
                                          const Files* files = nullptr);

/// Whether this is XML with macros or expressions for the `xacro` program. False without urdfdom.
[[nodiscard]] bool is_xacro(Bytes bytes);

/// The URDF that the `xacro` program makes of a file on the disk. It evaluates Python from the
/// file.
[[nodiscard]] Result<std::vector<std::byte>> expand_xacro(const std::string& path);

}  // namespace tarsus
