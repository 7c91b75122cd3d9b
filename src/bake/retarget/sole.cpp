// Which way a foot faces when it stands flat, how high its ankle then is, and how far its sole
// reaches.

#include <algorithm>
#include <limits>

#include "bake/retarget/body.hpp"

namespace tarsus::retargeting {
namespace {

// Fractions of the leg's length, for what a rig does not show. They are a person's.
constexpr double kBallAhead = 0.16;
constexpr double kBallHeight = 0.025;
constexpr double kAnkleHeight = 0.095;
/// Ankles within this of their lowest are taken to be standing.
constexpr double kStandingSlack = 0.025;

double median_of(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

struct Standing {
  /// The floor's normal, as the foot of the reference pose has it.
  Vec3d up;
  double ankle_height;
};

/// A capture's zero pose often has its feet rolled or pointed, but its clips show them standing.
Standing standing_in(const Body& body, std::size_t side, std::span<const UprightPose> poses) {
  const int foot = body.role_map.at(side, kFoot);
  std::vector<double> heights;
  heights.reserve(poses.size());
  for (const UprightPose& pose : poses) heights.push_back(pose.model[foot].column(3).y);
  std::ranges::sort(heights);
  const double highest = heights[heights.size() / 20] + kStandingSlack * body.leg;
  std::erase_if(heights, [&](double height) { return height > highest; });

  std::array<std::vector<double>, 3> normals;
  for (const UprightPose& pose : poses) {
    if (pose.model[foot].column(3).y > highest) continue;
    const Vec3d up = rotate(conjugate(body.rotation_since_reference(pose.model, foot)), kUp);
    for (const std::size_t axis : {0, 1, 2}) normals[axis].push_back(up[axis]);
  }
  return {normalized(Vec3d{median_of(normals[0]), median_of(normals[1]), median_of(normals[2])}),
          median_of(heights)};
}

/// The vertices that follow the foot, from the ankle and in its frame.
std::vector<Vec3d> foot_vertices(const Body& body, std::size_t side) {
  const Scene& scene = *body.scene;
  const int foot = body.role_map.at(side, kFoot);
  const Quatd to_foot = conjugate(body.frames[role_of(side, kFoot)]);
  std::vector<bool> in_foot(scene.joints.size());
  for (int joint = 0; joint < std::ssize(scene.joints); ++joint)
    in_foot[joint] = descends(scene, joint, foot);

  std::vector<Vec3d> vertices;
  for (const SourceMesh& mesh : scene.meshes) {
    for (std::size_t i = 0; i < mesh.positions.size(); ++i) {
      const SourceSkin* skin = mesh.skin < 0 ? nullptr : &scene.skins[mesh.skin];
      const std::size_t heaviest = skin != nullptr ? mesh.joints[i * mesh.influences] : 0;
      const int joint = skin != nullptr ? skin->joints[heaviest] : mesh.joint;
      if (joint < 0 || !in_foot[joint]) continue;
      const Mat4d& bind = skin != nullptr ? skin->inverse_binds[heaviest] : mesh.joint_from_mesh;
      const Vec3d at = transform_point(body.model[joint] * bind, cast<double>(mesh.positions[i]));
      vertices.push_back(rotate(to_foot, at - body.model[foot].column(3)));
    }
  }
  return vertices;
}

/// Fits the heel and the tip to the mesh, and returns how far below the ankle its sole is.
double fit_sole(std::span<const Vec3d> vertices, bool has_toe, Sole& sole) {
  const double bottom = std::ranges::min(vertices, {}, &Vec3d::y).y;
  // The corners that would touch first if the foot rocked by a third of a right angle.
  const auto corner = [&](double ahead) {
    const auto reach = [&](Vec3d vertex) { return ahead * vertex.z - vertex.y; };
    return std::ranges::max(vertices, {}, reach) * Vec3d{0, 1, 1};
  };
  sole.heel = corner(-0.6);
  if (!has_toe) sole.ball = corner(0.6);
  sole.tip = (corner(0.6) - sole.ball) * Vec3d{0, 1, 1};
  return -bottom;
}

void measure_sole(Body& body, std::size_t side, std::span<const UprightPose> upright) {
  const bool has_toe = body.role_map.at(side, kToe) >= 0;
  const std::optional<Standing> seen =
      upright.empty() ? std::nullopt : std::optional(standing_in(body, side, upright));
  const Vec3d ankle = body.point(body.model, side, kFoot);
  const Vec3d to_toe = has_toe ? body.point(body.model, side, kToe) - ankle : Vec3d{};
  Quatd frame = seen ? aimed(body.facing, kUp, seen->up) : body.facing;
  if (length(project_on_plane(to_toe, rotate(frame, kUp))) > 0.03 * body.leg)
    frame = twisted(frame, kUp, kFront, to_toe);
  body.frames[role_of(side, kFoot)] = body.frames[role_of(side, kToe)] = frame;

  Sole& sole = body.soles[side];
  sole.ball = has_toe ? rotate(conjugate(frame), to_toe)
                      : Vec3d{0, kBallHeight - kAnkleHeight, kBallAhead} * body.leg;
  const std::vector<Vec3d> vertices = foot_vertices(body, side);
  const double thickness =
      vertices.empty() ? kBallHeight * body.leg - sole.ball.y : fit_sole(vertices, has_toe, sole);
  const bool rests_on_floor =
      std::abs(ankle.y - thickness) < (vertices.empty() ? 0.05 : 0.03) * body.leg;
  sole.ankle_height = seen ? seen->ankle_height : rests_on_floor ? ankle.y : thickness;
}

}  // namespace

void measure_soles(Body& body, std::span<const UprightPose> upright) {
  for (const std::size_t side : kSides) measure_sole(body, side, upright);
}

}  // namespace tarsus::retargeting
