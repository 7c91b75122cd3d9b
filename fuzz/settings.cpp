#include "formats/image/exif.hpp"
#include "targets.hpp"
#include "tarsus/config/calibration.hpp"
#include "tarsus/config/graph.hpp"
#include "tarsus/config/robot.hpp"
#include "tarsus/formats/csv.hpp"
#include "tarsus/formats/mjcf.hpp"
#include "tarsus/formats/urdf.hpp"
#include "tarsus/jobs/retarget.hpp"
#include "tarsus/pipeline/recipe.hpp"

namespace tarsus::fuzz {
namespace {

const Robot& hexapod() {
  static const Robot kRobot = Robot::create(describe(*robot_preset("hexapod")).value()).value();
  return kRobot;
}

const Archive& mannequin() {
  static const Archive kMannequin =
      Archive::open(TARSUS_GOLDEN_DIR "/characters/mannequin.tarsus").value();
  return kMannequin;
}

const Graph& mannequin_graph() {
  static const Graph kGraph =
      open_graph(TARSUS_GOLDEN_DIR "/characters/hero.toml", mannequin()).value();
  return kGraph;
}

bool run_settings(Bytes input) {
  if (input.empty()) return false;
  const Bytes text = input.subspan(1);
  switch (static_cast<char>(input[0])) {
    case 'a':
      return read_angles_csv(text, "input", hexapod()).has_value();
    case 'c':
      return read_calibration(text, "input", hexapod()).has_value();
    case 'd':
      return read_robot_config(text, "input")
          .and_then([](const RobotConfig& config) { return describe(config.design); })
          .has_value();
    case 'e':
      return detail::exif_orientation(text) != 1;
    case 'g':
      return read_graph(text, "input", mannequin()).has_value();
    case 'm':
      return read_joint_map(text, "input").has_value();
    case 's':
      return read_script(text, "input", mannequin_graph()).has_value();
    case 'u':
      return read_urdf(text, "input").has_value();
    case 'x':
      return read_mjcf(text, "input").has_value();
    default:
      return read_recipe(text, "input").has_value();
  }
}

constexpr const char* kRecipe = R"(inputs = ["a.fbx", "takes"]
output = "a.tarsus"
error = "0.1mm"
up = "z"
rename = { a = "b" }
joint_error = { hand = "20um" }
[[clip]]
name = "walk"
from = 0.5
loop = true
additive = true
events = [{ time = 0.25, name = "step" }]
)";

constexpr const char* kUrdf = R"(<robot name="r"><link name="body"/>
<link name="foot"><collision><geometry><sphere radius="0.1"/></geometry></collision></link>
<joint name="hip" type="revolute"><parent link="body"/><child link="foot"/><origin xyz="0 0 -1" rpy="0 0 1"/>
<axis xyz="0 1 0"/><limit lower="-1" upper="1" effort="1" velocity="1"/></joint></robot>)";

constexpr const char* kMjcf = R"(<mujoco><compiler eulerseq="zyx"/><default><geom size="0.1 0.2"/>
<default class="c"><joint range="-90 90" ref="5"/></default></default>
<asset><mesh name="m" vertex="0 0 0 1 0 0 0 1 0 0 0 1" face="0 1 2 1 2 3"/></asset>
<worldbody><body childclass="c"><freejoint/><geom type="mesh" mesh="m"/><frame euler="1 2 3">
<body name="foot"><joint name="a" pos="0 0 1"/><joint name="b" type="slide"/><geom type="capsule" fromto="0 0 0 0 0 1"/></body>
</frame></body></worldbody><equality><joint joint1="a" joint2="b" polycoef="0 2"/></equality>
<actuator><motor joint="a" ctrlrange="-1 1"/></actuator><keyframe><key qpos="0 0 0 1 0 0 0 1 1"/></keyframe></mujoco>)";

/// The start of a JPEG file that is stored turned by a quarter.
constexpr std::string_view kExif(
    "\xFF\xD8\xFF\xE1\0\x1E"
    "Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0",
    34);

std::vector<std::string> settings_seeds() {
  const std::vector<JointPair> map = {{"hips", "Hips", "pelvis"}, {"", "Tail", "tail"}};
  const std::span<const double> angles = hexapod().rest_angles();
  const RobotFrame frame{.angles = {angles.begin(), angles.end()}};
  return {"a" + write_angles_csv(hexapod(), {&frame, 1}),
          "c" + write_calibration(
                    nominal_calibration(hexapod(), default_controller(ServoProtocol::kSsc32))),
          "d" + write_robot_config(*robot_preset("hexapod")),
          "e" + std::string(kExif),
          "m" + write_joint_map(map),
          "g" + golden_file("characters/mannequin.toml"),
          "g" + golden_file("characters/hero.toml"),
          "s" + golden_file("characters/adventure.toml"),
          std::string("u") + kUrdf,
          std::string("x") + kMjcf,
          std::string("r") + kRecipe};
}

}  // namespace

const Target kSettings{"settings", run_settings, settings_seeds};

}  // namespace tarsus::fuzz
