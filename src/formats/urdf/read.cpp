#include <utility>

#include "model.hpp"
#include "tarsus/core/download.hpp"
#include "tarsus/core/math.hpp"

namespace tarsus {
namespace {

void turn_body_upright(Vec3d up, UrdfRobot& robot) {
  const Vec3d across = cross(up, Vec3d{0, 0, 1});
  robot.body_from_file = Quatd::from_axis_angle(
      length(across) > 0 ? normalized(across) : Vec3d{1, 0, 0}, atan2(length(across), up.z));
  const Transformd turn{{}, robot.body_from_file};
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

}  // namespace

Result<UrdfRobot> read_urdf(Bytes bytes, const std::string& path, const UrdfOptions& options,
                            const Files* files) {
  if (const Result<void> real = detail::check_download(bytes); !real)
    return failure(real.error().at(path));
  const Result<detail::UrdfDocument> document = detail::read_urdf_document(bytes, path);
  if (!document) return failure(document.error());
  Result<detail::UrdfModel> model = read_urdf_model(*document);
  if (!model) return failure(model.error());
  add_mesh_shapes(path, files, *model);
  // Without feet this is quick, and here a joint that makes no sense can be given its line.
  if (const Result<Robot> checked = Robot::create(model->robot.description); !checked) {
    return failure(document->error(checked.error().message()));
  }
  if (const Result<void> feet = choose_feet(options, path, *model); !feet)
    return failure(feet.error());
  if (options.up != Vec3d{0, 0, 1}) turn_body_upright(options.up, model->robot);
  return std::move(model->robot);
}

}  // namespace tarsus
