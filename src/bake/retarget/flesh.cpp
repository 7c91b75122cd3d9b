#include "bake/retarget/flesh.hpp"

#include <algorithm>
#include <cmath>

namespace tarsus::retargeting {
namespace {

// Fractions of the forearm's length, as a person has them.
constexpr double kPalmAhead = 0.35;
constexpr double kArmRadius = 0.12;
/// A captured joint of a hand that lies on the floor is about this high.
constexpr double kJointAboveSkin = 0.16;
constexpr std::size_t kFewestVertices = 8;
/// A slice is made longer by this, so that there is no groove between it and the next.
constexpr double kSliceOverlap = 1.5;

/// The value that this fraction of them is below.
template <class Measure>
double quantile(std::span<const Vec3d> points, double fraction, Measure measure) {
  std::vector<double> values(points.size());
  std::ranges::transform(points, values.begin(), measure);
  const auto at = values.begin() + std::lround(fraction * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, at);
  return *at;
}

/// The farthest in the direction of each point of a grid of 5 by 5 by 5.
std::vector<Vec3d> outermost(std::span<const Vec3d> points) {
  std::vector<Vec3d> found;
  for (int i = 0; i < 125 && !points.empty(); ++i) {
    const std::array steps{i % 5, i / 5 % 5, i / 25};
    const Vec3d way{steps[0] - 2.0, steps[1] - 2.0, steps[2] - 2.0};
    const Vec3d point = std::ranges::max(points, {}, [&](Vec3d at) { return dot(at, way); });
    if (std::ranges::count(found, point) == 0) found.push_back(point);
  }
  return found;
}

/// Between a ball's norm and a box's, with square roots alone.
double rounded_norm(Vec3d v) { return (length(v) + std::sqrt(length(v * v))) / 2; }

Vec3d divided(Vec3d a, Vec3d b) { return {a.x / b.x, a.y / b.y, a.z / b.z}; }

/// Stray vertices, such as those of a horn or a buckle, are left outside.
std::optional<Volume> fit_volume(const Body& body, int joint, Quatd frame, bool is_slice) {
  std::vector<Vec3d> points = body.flesh[joint];
  if (points.size() < kFewestVertices) return std::nullopt;
  for (Vec3d& point : points) point = rotate(conjugate(frame), point);
  Vec3d middle;
  Vec3d half;
  for (const std::size_t axis : {0, 1, 2}) {
    const auto along = [&](Vec3d point) { return point[axis]; };
    const double low = quantile(points, 0.02, along);
    const double high = quantile(points, 0.98, along);
    middle[axis] = (low + high) / 2;
    half[axis] = std::max((high - low) / 2, 1e-3 * body.leg);
  }
  if (is_slice) half.y *= kSliceOverlap;
  half *= quantile(points, 0.7, [&](Vec3d at) { return rounded_norm(divided(at - middle, half)); });
  if (!(length(half) > 0)) return std::nullopt;
  return Volume{joint, {rotate(frame, middle), frame}, half, is_slice};
}

}  // namespace

std::vector<std::vector<Vec3d>> gather_flesh(const Body& body) {
  const Scene& scene = *body.scene;
  const RoleMap& roles = body.role_map;
  std::vector<std::vector<Vec3d>> flesh(scene.joints.size());
  const auto add = [&](int joint, const Mat4d& bind, Vec3 vertex) {
    flesh[joint].push_back(
        transform_point(body.model[joint], transform_point(bind, cast<double>(vertex))));
  };
  for (const SourceMesh& mesh : scene.meshes) {
    for (std::size_t i = 0; mesh.skin >= 0 && i < mesh.positions.size(); ++i) {
      const SourceSkin& skin = scene.skins[mesh.skin];
      const std::size_t heaviest = mesh.joints[i * mesh.influences];
      add(skin.joints[heaviest], skin.inverse_binds[heaviest], mesh.positions[i]);
    }
  }
  std::vector<bool> takes_parts(flesh.size());
  for (int joint = 0; joint < std::ssize(flesh); ++joint) {
    const auto is_below = [&](int top) { return descends(scene, joint, top); };
    const bool is_held = std::ranges::any_of(kSides, [&](std::size_t side) {
      return is_below(roles.at(side, kHand)) && std::ranges::count(roles.joints, joint) == 0;
    });
    takes_parts[joint] = (flesh[joint].empty() && !is_held) || is_below(roles[kHead]) ||
                         is_below(roles.at(0, kFoot)) || is_below(roles.at(1, kFoot));
  }
  for (const SourceMesh& mesh : scene.meshes) {
    if (mesh.skin >= 0 || mesh.joint < 0 || !takes_parts[mesh.joint]) continue;
    for (const Vec3 vertex : mesh.positions) add(mesh.joint, mesh.joint_from_mesh, vertex);
  }
  return flesh;
}

Hand::Hand(const Body& body, std::size_t side) : body_(&body), side_(side) {
  const Scene& scene = *body.scene;
  const int forearm = body.role_map.at(side, kForearm);
  const std::vector<int> roots = body.hand_joints(side);
  joint_ = roots.empty() ? forearm : roots.front();
  const Vec3d bone = body.bone(body.model, side, kForearm);
  const Vec3d start = wrist(body.model);
  const Vec3d along = rotate(body.frames[role_of(side, kHand)], bone_axis(side, kForearm));

  std::vector<Vec3d> skin;
  for (int joint = 0; joint < std::ssize(scene.joints); ++joint) {
    if (std::ranges::none_of(roots, [&](int root) { return descends(scene, joint, root); }))
      continue;
    const Mat4d to_joint = affine_inverse(body.model[joint]).value_or(Mat4d{});
    for (const Vec3d point : outermost(body.flesh[joint])) {
      skin.push_back(point);
      outline_.emplace_back(joint, transform_point(to_joint, point));
    }
  }
  size_ = skin.empty() ? kPalmAhead * length(bone)
                       : quantile(skin, 1, [&](Vec3d at) { return length(at - start); }) / 2;
  palm_ = start + along * size_;
  const std::vector<Vec3d>& sleeve = body.flesh[forearm];
  radius_ = sleeve.empty() ? kArmRadius * length(bone) : quantile(sleeve, 0.3, [&](Vec3d at) {
    return length(project_on_plane(at - start, normalized(bone)));
  });
  if (!skin.empty()) return;
  const Mat4d to_joint = affine_inverse(body.model[joint_]).value_or(Mat4d{});
  for (const Vec3d point : {start, roots.empty() ? start : palm_ + along * (size_ / 2)})
    outline_.emplace_back(joint_, transform_point(to_joint, point));
  padding_ = kJointAboveSkin * length(bone);
}

Vec3d Hand::wrist(std::span<const Mat4d> pose) const {
  return body_->point(pose, side_, kForearm) + body_->bone(pose, side_, kForearm);
}

Vec3d Hand::palm(std::span<const Mat4d> pose) const { return body_->carried(pose, joint_, palm_); }

double Hand::lowest(std::span<const Mat4d> pose) const {
  double least = HUGE_VAL;
  for (const auto& [joint, point] : outline_)
    least = std::min(least, transform_point(pose[joint], point).y);
  return least - padding_;
}

double Volume::distance(Vec3d point, double radius) const {
  return rounded_norm(divided(rotate(conjugate(placement.rotation), point - placement.translation),
                              half_size + Vec3d{radius, radius, radius}));
}

Vec3d Volume::way_out(Vec3d point, double radius, double wanted) const {
  const double now = distance(point, radius);
  if (now >= wanted) return {};
  const Vec3d size = half_size + Vec3d{radius, radius, radius};
  Vec3d way = divided(rotate(conjugate(placement.rotation), point - placement.translation), size);
  if (is_slice) way.y = 0;
  return rotate(placement.rotation, normalized(way) * size) * (wanted - now);
}

double Volume::lowest() const {
  const Vec3d size = half_size * Vec3d{1, is_slice ? 1 / kSliceOverlap : 1, 1};
  return placement.translation.y - length(rotate(conjugate(placement.rotation), kUp) * size);
}

Volume Volume::in(const Body& body, std::span<const Mat4d> pose) const {
  return {joint,
          {body.carried(pose, joint, placement.translation),
           body.rotation_since_reference(pose, joint) * placement.rotation},
          half_size,
          is_slice};
}

std::vector<Volume> fit_volumes(const Body& body) {
  const RoleMap& roles = body.role_map;
  std::vector<Volume> volumes;
  const auto add = [&](int joint, Quatd frame, bool is_slice) {
    if (const auto volume = fit_volume(body, joint, frame, is_slice)) volumes.push_back(*volume);
  };
  std::vector<int> joints = body.spine();
  if (std::ranges::count(joints, roles[kHips]) == 0) joints.insert(joints.begin(), roles[kHips]);
  for (const int joint : joints) {
    add(joint, body.chain_frames[joint], body.legs == 2 && joint != roles[kHead]);
  }
  for (const std::size_t side : kSides) {
    if (body.legs == 2) add(roles.at(side, kThigh), body.frames[role_of(side, kThigh)], true);
  }
  return volumes;
}

}  // namespace tarsus::retargeting
