#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tarsus/formats/robot_scene.hpp"
#include "tarsus/formats/simulators.hpp"
#include "tarsus/formats/urdf.hpp"
#include "tarsus/jobs/compress.hpp"
#include "tarsus/jobs/context.hpp"
#include "tarsus/legs/gait.hpp"
#include "tarsus/legs/robot.hpp"

// A robot's files: its description, its gaits and its motion.

namespace tarsus {

/// Reads the robot of a URDF, xacro, MJCF or TOML file as a rig with simple shapes, standing.
extern const Format kRobotFormat;

/// Inward and outward are along the body: toward its middle, and away.
enum class KneeDirection : std::uint8_t { kBackward, kForward, kInward, kOutward, kUp, kDown };

struct RobotSource {
  /// A preset's name, or the path of a TOML, URDF, xacro or MJCF file.
  std::string name;
  UrdfOptions urdf;
  /// Each takes the place of the robot's own: see RobotDescription. `forward` is in the file's
  /// axes.
  std::optional<Vec3d> forward;
  std::optional<double> stance_height;
  std::optional<double> stance_spread;
  /// Pairs of links that are not checked for collision, besides the robot's own.
  std::vector<std::array<std::string, 2>> may_touch;
  /// Radians a second, for every joint that turns.
  std::optional<double> joint_speed;
  std::optional<KneeDirection> knees;
};

/// Its name, and all the rest.
[[nodiscard]] Field robot_field(RobotSource& source);
[[nodiscard]] Fields fields_of(RobotSource& source);
[[nodiscard]] Field gait_field(std::string& gait);
/// `NAME` or `NAME@X:Y:Z`.
[[nodiscard]] Type<UrdfFoot> named_point_type(std::string_view placeholder);

struct OpenedRobot {
  Robot robot;
  /// Those that its file defines.
  std::vector<Gait> gaits;
  /// What the user should know about how the file was read. Each starts with the file's name.
  std::vector<std::string> notes;
};

/// A xacro file is expanded by running the `xacro` program, which evaluates Python from the file.
/// Errors name the file.
[[nodiscard]] Result<OpenedRobot> open_robot(const RobotSource& source,
                                             const Files& files = disk());

/// The same, but tells the notes, and fails unless the robot can stand.
[[nodiscard]] Result<OpenedRobot> open_standing(const RobotSource& source,
                                                const JobContext& context);

/// One of the file's gaits or of gait_names, or the path of a gait's TOML file. If `name` is empty,
/// the usual gait for so many legs.
[[nodiscard]] Result<Gait> open_gait(const OpenedRobot& opened, const std::string& name,
                                     const Files& files = disk());

/// Writes URDF to a path that ends in .urdf, and MJCF to one in .xml or .mjcf.
[[nodiscard]] Result<SimulatorFile> export_robot(const Robot& robot, const std::string& path,
                                                 const SimulatorOptions& options = {},
                                                 Files& files = disk());

struct SavedFrames {
  std::size_t bytes = 0;
  /// If they were compressed.
  std::optional<ClipReport> clip;
};

/// Fails if save_frames() would not know the ending of `path`.
[[nodiscard]] Result<void> check_frames_ending(const std::string& path, FormatTable formats);

/// Writes CSV to a name that ends in .csv; the robot with simple link shapes to one that
/// save_scene() takes; and an archive to one in .tarsus. Its `error` is by default 0.02 mm, so that
/// planted feet stay within 0.1 mm, or else the finest that single precision holds. Unless the
/// body's path is known, CSV has no columns for it.
[[nodiscard]] Result<SavedFrames> save_frames(const Robot& robot,
                                              std::span<const RobotFrame> frames,
                                              const std::string& clip_name, const std::string& path,
                                              std::optional<double> error,
                                              const JobContext& context, bool is_path_known = true);

/// Reads CSV, or a clip of an archive: by default its only one. An angle that is past its limit by
/// no more than compression explains is brought within it; any other is an error.
[[nodiscard]] Result<std::vector<RobotFrame>> open_frames(
    const Robot& robot, const std::string& path, const std::optional<std::string>& clip_name = {},
    const Files& files = disk());

}  // namespace tarsus
