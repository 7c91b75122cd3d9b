#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <set>

#include "formats/simulators/solids.hpp"
#include "tarsus/anim/sample.hpp"
#include "tarsus/core/math.hpp"
#include "tarsus/core/messages.hpp"
#include "tarsus/core/up_axis.hpp"
#include "tarsus/formats/robot_scene.hpp"
#include "tarsus/scene/geometry.hpp"
#include "tarsus/scene/robot_mark.hpp"

namespace tarsus {
namespace {

Transformd local_in_clip(const Robot& robot, std::size_t link, const RobotFrame& frame) {
  return link == 0 ? y_up_from_z_up() * frame.body : robot.local(link, frame.angles);
}

JointCurves curves_of_link(const Robot& robot, std::size_t link, std::span<const RobotFrame> frames,
                           const std::shared_ptr<const std::vector<double>>& times) {
  const JointKind kind = robot.links()[link].joint.kind;
  JointCurves curves;
  if (link == 0 || kind == JointKind::kPrismatic) curves.translation = Curve{.times = times};
  if (link == 0 || kind == JointKind::kRevolute) curves.rotation = Curve{.times = times};
  for (const RobotFrame& frame : frames) {
    const auto [p, q, scale] = local_in_clip(robot, link, frame);
    if (auto& curve = curves.translation)
      curve->values.insert(curve->values.end(), {p.x, p.y, p.z});
    if (auto& curve = curves.rotation)
      curve->values.insert(curve->values.end(), {q.x, q.y, q.z, q.w});
  }
  return curves;
}

std::vector<Contact> foot_contacts(const Robot& robot, std::span<const RobotFrame> frames) {
  std::vector<Contact> contacts;
  for (std::size_t leg = 0; leg < robot.legs().size(); ++leg) {
    bool was_planted = false;
    for (const RobotFrame& frame : frames) {
      const bool planted = !frame.planted.empty() && frame.planted[leg];
      if (planted && !was_planted)
        contacts.push_back({static_cast<int>(robot.legs()[leg].tip), frame.time});
      if (planted) contacts.back().end = frame.time;
      was_planted = planted;
    }
  }
  return contacts;
}

/// The body's way over the ground, in keys a quarter of a second apart.
RootMotion body_path(std::span<const RobotFrame> frames) {
  RootMotion motion;
  double heading = 0;
  for (const RobotFrame& frame : frames) {
    const Vec3d x = rotate(frame.body.rotation, Vec3d{1, 0, 0});
    heading += std::remainder(atan2(x.y, x.x) - heading, 2 * kPi);
    if (!motion.path.empty() && frame.time < motion.path.back().time + 0.25 &&
        &frame != &frames.back()) {
      continue;
    }
    const Vec3d under{frame.body.translation.x, frame.body.translation.y, 0};
    motion.path.push_back({frame.time, {transform_point(y_up_from_z_up(), under), heading}});
  }
  return motion;
}

bool has_even_times(std::span<const RobotFrame> frames, double interval) {
  for (std::size_t i = 0; i < frames.size(); ++i) {
    if (std::abs(frames[i].time - interval * static_cast<double>(i)) > 1e-7) return false;
  }
  return true;
}

/// Meshes of one colour share a material, which is named by that colour.
void paint(SourceMesh& mesh, const LinkColour& colour, Appearance& appearance) {
  std::string name = "#";
  std::string factors;
  for (std::size_t i = 0; i < colour.size(); ++i) {
    const double value = colour[i];
    const auto byte = static_cast<std::size_t>(std::lround(value * 255));
    constexpr std::string_view kDigits = "0123456789abcdef";
    name += {kDigits[byte / 16], kDigits[byte % 16]};
    // glTF's colours are linear.
    const double linear = value < 0.04045 ? value / 12.92 : exp(2.4 * log((value + 0.055) / 1.055));
    factors += (i > 0 ? "," : "") + detail::decimals(i < 3 ? linear : value, 4);
  }
  const std::string json =
      R"({"name":")" + name + R"(","pbrMetallicRoughness":{"baseColorFactor":[)" + factors +
      R"(],"metallicFactor":0})" + (colour[3] < 1 ? R"(,"alphaMode":"BLEND"})" : "}");
  const auto known = std::ranges::find(appearance.materials, json);
  mesh.material = name;
  mesh.appearance.material = static_cast<int>(known - appearance.materials.begin());
  if (known == appearance.materials.end()) appearance.materials.push_back(json);
}

}  // namespace

Scene scene_of(const Robot& robot, std::span<const RobotFrame> frames,
               const std::string& clip_name) {
  Scene scene;
  SourceClip& clip =
      scene.clips.emplace_back(SourceClip{.name = clip_name, .duration = frames.back().time});
  if (const double interval = clip.duration / static_cast<double>(frames.size() - 1);
      frames.size() > 1 && has_even_times(frames, interval)) {
    clip.frame_interval = interval;
  }
  const auto times = std::make_shared<std::vector<double>>();
  for (const RobotFrame& frame : frames) times->push_back(frame.time);

  const RobotFrame rest{0,
                        {robot.rest_angles().begin(), robot.rest_angles().end()},
                        {{0, 0, robot.stance() ? robot.stance()->height : 0}}};
  for (std::size_t i = 0; i < robot.links().size(); ++i) {
    const Link& link = robot.links()[i];
    scene.joints.push_back({link.name, link.parent, local_in_clip(robot, i, rest)});
    clip.joints.push_back(curves_of_link(robot, i, frames, times));
  }
  clip.contacts = foot_contacts(robot, frames);
  clip.root_motion = body_path(frames);
  mark_as_robot(scene);
  return scene;
}

Scene shaped_scene_of(const Robot& robot, std::span<const RobotFrame> frames,
                      const std::string& clip_name) {
  Scene scene = scene_of(robot, frames, clip_name);
  const detail::RobotSolids solids = detail::solids_of(robot);
  for (int link = 0; link < std::ssize(solids.links); ++link) {
    SourceMesh mesh{
        .name = scene.joints[link].name, .material = link == 0 ? "body" : "limb", .joint = link};
    for (const detail::SimpleShape& shape : solids.links[link].shapes) {
      if (shape.kind == detail::SimpleShape::Kind::kBox) {
        detail::add_box(shape.from, shape.to, mesh);
      } else {
        detail::add_capsule(shape.from, shape.to, shape.radius, mesh);
      }
    }
    if (!mesh.positions.empty()) scene.meshes.push_back(std::move(mesh));
  }
  return scene;
}

void use_link_meshes(const Robot& robot, const RobotFileDetails& file, Scene& scene) {
  const auto piece_of = [&](std::size_t link) {
    while (link > 0 && robot.links()[link].joint.kind == JointKind::kFixed)
      link = robot.links()[link].parent;
    return link;
  };
  std::set<std::size_t> drawn;
  for (const LinkMesh& mesh : file.meshes) drawn.insert(piece_of(mesh.link));
  std::erase_if(scene.meshes,
                [&](const SourceMesh& mesh) { return drawn.contains(piece_of(mesh.joint)); });
  Appearance appearance;
  for (SourceMesh& mesh : scene.meshes) {
    auto colour = file.colours.find(mesh.joint);
    if (colour == file.colours.end()) colour = file.colours.find(piece_of(mesh.joint));
    if (colour != file.colours.end()) paint(mesh, colour->second, appearance);
  }
  for (const auto& [link, corners, colour] : file.meshes) {
    // Without normals a viewer shades each triangle flat, as STL means it.
    SourceMesh& mesh = scene.meshes.emplace_back(SourceMesh{.name = scene.joints[link].name,
                                                            .material = link == 0 ? "body" : "limb",
                                                            .joint = static_cast<int>(link)});
    if (colour) paint(mesh, *colour, appearance);
    std::map<std::array<float, 3>, std::uint32_t> known;
    for (const Vec3d corner : corners) {
      const Vec3 p = cast<float>(corner);
      const auto [entry, is_new] =
          known.try_emplace({p.x, p.y, p.z}, static_cast<std::uint32_t>(known.size()));
      if (is_new) mesh.positions.push_back(p);
      mesh.indices.push_back(entry->second);
    }
  }
  if (!appearance.materials.empty())
    scene.appearance = std::make_shared<Appearance>(std::move(appearance));
}

Result<std::vector<RobotFrame>> frames_of(const Robot& robot, const Archive& archive,
                                          const Clip& clip) {
  const Skeleton& skeleton = archive.skeleton();
  std::vector<std::size_t> sources;
  for (std::size_t i = 0; i < robot.joints().size(); ++i) {
    const std::string& name = robot.links()[robot.link_of(i)].name;
    const std::optional<std::size_t> source = skeleton.find_joint(name);
    if (!source) {
      return failure(ErrorCode::kBadInput,
                     "the clip has no joint '" + name + "', so it is not this robot's");
    }
    sources.push_back(*source);
  }
  const std::optional<std::size_t> body = skeleton.find_joint(robot.links().front().name);
  const Transformd z_up_from_y_up{.rotation = conjugate(y_up_from_z_up().rotation)};

  Pose pose(skeleton);
  std::vector<RobotFrame> frames;
  RobotFrame frame{.angles = {robot.rest_angles().begin(), robot.rest_angles().end()}};
  for (std::size_t index = 0; index < clip.frame_count(); ++index) {
    frame.time = clip.frame_time(index);
    sample(clip, frame.time, pose);
    for (std::size_t i = 0; i < sources.size(); ++i) {
      frame.angles[i] = robot.angle_from(i, cast<double>(pose.get(sources[i])), frame.angles[i]);
    }
    if (body) frame.body = z_up_from_y_up * cast<double>(pose.get(*body));
    frame.planted.assign(clip.contacts().empty() ? 0 : robot.legs().size(), false);
    frames.push_back(frame);
  }
  for (std::size_t leg = 0; leg < robot.legs().size(); ++leg) {
    const std::string& foot = robot.links()[robot.legs()[leg].tip].name;
    for (const Contact& contact : clip.contacts()) {
      if (skeleton.joints()[contact.joint].name != foot) continue;
      // A stored time may be rounded.
      const double slack = kKeyTolerance + 1e-7 * contact.end;
      auto at = std::ranges::lower_bound(frames, contact.begin - slack, {}, &RobotFrame::time);
      for (; at != frames.end() && at->time <= contact.end + slack; ++at) at->planted[leg] = true;
    }
  }
  return frames;
}

}  // namespace tarsus
