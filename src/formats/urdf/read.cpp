#include <algorithm>
#include <utility>

#include "document.hpp"
#include "model.hpp"
#include "tarsus/core/download.hpp"
#include "tarsus/core/math.hpp"
#include "tarsus/core/messages.hpp"

namespace tarsus {
namespace detail {
namespace {

// Metres past which a leg, or any one link, is surely in another unit.
constexpr double kLongestLeg = 4;
constexpr double kLongestLink = 30;

/// Makes `up` the body's z. `robot.body_from_file` has the rotation that the file gives the body.
void turn_body_upright(Vec3d up, UrdfModel& model) {
  UrdfRobot& robot = model.robot;
  const Vec3d across = cross(up, Vec3d{0, 0, 1});
  const Quatd own = robot.body_from_file;
  robot.body_from_file = Quatd::from_axis_angle(
      length(across) > 0 ? normalized(across) : Vec3d{1, 0, 0}, atan2(length(across), up.z));
  const Transformd turn{{}, robot.body_from_file * own};
  if (turn.rotation == Quatd{}) return;
  model.details.body_from_root = turn.rotation;
  for (LinkMesh& mesh : model.details.meshes) {
    if (mesh.link > 0) continue;
    for (Vec3d& corner : mesh.corners) corner = rotate(turn.rotation, corner);
  }
  const Mat3d axes = to_matrix(turn.rotation);
  std::vector<Link>& links = robot.description.links;
  Link& body = links.front();
  body.centre_of_mass = rotate(turn.rotation, body.centre_of_mass);
  for (ConvexShape& shape : body.shapes) shape = transformed(turn, std::move(shape));
  if (body.inertia) body.inertia = axes * *body.inertia * transposed(axes);
  for (Link& link : links) {
    if (link.parent == 0) link.origin = turn * link.origin;
  }
}

std::vector<ConvexShape> scaled_shapes(std::vector<ConvexShape> shapes, double unit) {
  for (ConvexShape& shape : shapes) {
    for (Vec3d& point : shape.points) point = point * unit;
    shape.radius *= unit;
  }
  return shapes;
}

void scale_to_metres(double unit, UrdfModel& model) {
  for (Link& link : model.robot.description.links) {
    link.origin.translation = link.origin.translation * unit;
    link.centre_of_mass = link.centre_of_mass * unit;
    link.shapes = scaled_shapes(std::move(link.shapes), unit);
    // Its unit is anyone's guess, and an export works it out from the shapes.
    link.inertia.reset();
    if (RobotJoint& joint = link.joint; joint.kind == JointKind::kPrismatic) {
      joint.range = {joint.range.lower * unit, joint.range.upper * unit};
      joint.max_speed *= unit;
      if (joint.mimic) joint.mimic->offset *= unit;
      if (joint.home) *joint.home *= unit;
    }
  }
  for (LinkMesh& mesh : model.details.meshes) {
    for (Vec3d& corner : mesh.corners) corner = corner * unit;
  }
  model.visual_shapes = [unscaled = std::move(model.visual_shapes), unit](std::size_t link) {
    return scaled_shapes(unscaled(link), unit);
  };
}

std::vector<std::vector<ConvexShape>> drawn_ends(const UrdfModel& model) {
  const RobotDescription& robot = model.robot.description;
  // For each link, the first of those that it is fixed to.
  std::vector<std::size_t> pieces(robot.links.size());
  std::set<std::size_t> left_out{0};
  for (std::size_t i = 1; i < pieces.size(); ++i) {
    const Link& link = robot.links[i];
    pieces[i] = link.joint.kind == JointKind::kFixed ? pieces[link.parent] : i;
    if (pieces[i] == i) left_out.insert(pieces[link.parent]);
  }
  for (const Foot& foot : robot.feet)
    left_out.insert(pieces[find_link_among(robot.links, foot.link).value_or(0)]);
  std::vector<std::vector<ConvexShape>> shapes(pieces.size());
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    if (!left_out.contains(pieces[i])) shapes[i] = model.visual_shapes(i);
  }
  return shapes;
}

/// What is too long to be in metres, if anything is.
std::string oversized_part(const RobotDescription& robot) {
  const auto offset_of = [](const Link& link) { return length(link.origin.translation); };
  const auto wrong_unit = [&](const Link& link) {
    const double size = offset_of(link);
    return "joint '" + link.joint.name + "' is " + to_text(size) +
           " m from the one before. If the file is in " +
           (size > 25 ? "millimetres, give `length_unit` mm"
                      : "centimetres or inches, give `length_unit` cm or in") +
           "; if the robot is that large, give `length_unit` m";
  };
  std::vector<bool> is_moved(robot.links.size());
  for (std::size_t i = 1; i < robot.links.size(); ++i) {
    const Link& link = robot.links[i];
    is_moved[i] = is_moved[link.parent] || link.joint.kind != JointKind::kFixed;
    if (is_moved[link.parent] && offset_of(link) > kLongestLink) return wrong_unit(link);
  }
  for (const Foot& foot : robot.feet) {
    const Link* longest = &robot.links[*find_link_among(robot.links, foot.link)];
    double total = 0;
    for (const Link* link = longest; link->parent > 0 && is_moved[link->parent];
         link = &robot.links[link->parent]) {
      total += offset_of(*link);
      if (offset_of(*link) > offset_of(*longest)) longest = link;
    }
    if (total > kLongestLeg) return wrong_unit(*longest);
    if (length(foot.offset) > kLongestLeg) {
      return "the foot of '" + foot.link + "' is " + to_text(length(foot.offset)) +
             " m from its link's origin. A mesh in millimetres needs scale=\"0.001 0.001 "
             "0.001\", " +
             "and `foot_offset` needs its unit";
    }
  }
  return "";
}

}  // namespace

std::string place_named_in(const std::string& message,
                           const std::map<std::string, std::string>& places,
                           const std::string& path) {
  std::size_t first = std::string::npos;
  const std::string* found = &path;
  for (const auto& [name, place] : places) {
    const std::size_t at = std::min(message.find("[" + name + "]"), message.find("'" + name + "'"));
    if (at >= first) continue;
    first = at;
    found = &place;
  }
  return *found;
}

std::vector<Transformd> links_at_zero(std::span<const Link> links) {
  std::vector<Transformd> placed(links.size());
  for (std::size_t i = 1; i < links.size(); ++i)
    placed[i] = placed[links[i].parent] * links[i].origin;
  return placed;
}

Result<void> finish_robot(const UrdfOptions& options, const std::string& path,
                          const std::function<Error(const std::string&)>& locate,
                          UrdfModel& model) {
  if (options.length_unit.value_or(1) != 1) scale_to_metres(*options.length_unit, model);
  // Without feet this is quick, and here a joint that makes no sense can be given its line.
  RobotDescription bare = model.robot.description;
  bare.is_solid = false;
  if (const Result<Robot> checked = Robot::create(std::move(bare)); !checked)
    return failure(locate(checked.error().message()));
  turn_body_upright(options.up, model);
  if (auto feet = choose_feet(options, path, model); !feet) return feet;
  if (const std::string fault = oversized_part(model.robot.description);
      !fault.empty() && !options.length_unit) {
    return failure(locate(fault));
  }
  face_front_legs(path, model.robot);
  return {};
}

void give_details(const UrdfOptions& options, UrdfModel& model) {
  if (options.details == nullptr) return;
  if (options.details->wants_ends && model.robot.description.feet.size() == 2)
    model.details.drawn_ends = drawn_ends(model);
  *options.details = std::move(model.details);
}

}  // namespace detail

Result<UrdfRobot> read_urdf(Bytes bytes, const std::string& path, const UrdfOptions& options,
                            const Files* files) {
  if (const Result<void> real = detail::check_download(bytes); !real)
    return failure(real.error().at(path));
  const bool wants_meshes = options.details != nullptr && options.details->wants_meshes;
  const bool wants_ends = options.details != nullptr && options.details->wants_ends;
  const Result<detail::UrdfDocument> document =
      detail::read_urdf_document(bytes, path, wants_meshes || wants_ends);
  if (!document) return failure(document.error());
  detail::MeshHulls hulls(path, files, options.exact_hulls);
  Result<detail::UrdfModel> model = read_urdf_model(*document, hulls, wants_meshes);
  if (!model) return failure(model.error());
  const auto locate = [&](const std::string& message) { return document->error(message); };
  return finish_robot(options, path, locate, *model).map([&] {
    detail::note_unread_meshes(path, hulls.unread, model->robot);
    if (const std::size_t count = hulls.undrawn.size(); count > 0) {
      model->robot.notes.push_back(
          path + ": links are drawn as simple shapes where their meshes cannot be read" +
          (count > 1 ? ", as " + std::to_string(count) + " cannot" : "") + ": " +
          *hulls.undrawn.begin());
    }
    detail::give_details(options, *model);
    return std::move(model->robot);
  });
}

}  // namespace tarsus
