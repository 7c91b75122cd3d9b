#include <algorithm>
#include <cmath>
#include <utility>

#include "bake/locomotion/steps.hpp"
#include "tarsus/anim/sides.hpp"
#include "tarsus/core/names.hpp"
#include "tarsus/scene/evaluate.hpp"

// The pose that headings and the heights of feet are measured from. That is the rest pose, unless
// it is no pose, as in many captures, or is a frame of some clip. Then it is the mean of the clips'
// poses that stand, each seen from its hips, and put at the origin.

namespace tarsus::detail {
namespace {

using Matrices = std::vector<Mat4d>;

constexpr Vec3d kLevel{1, 0, 1};

Matrices pose_at(const Scene& scene, const SourceClip& clip, double time) {
  std::vector<Transformd> locals(scene.joints.size());
  Matrices model(locals.size());
  evaluate(scene, clip, time, locals);
  to_model_space(scene, locals, model);
  return model;
}

/// At most `most`, from all over the scene.
std::vector<const SourceClip*> some_clips(const Scene& scene, std::size_t most) {
  const std::size_t count = std::min(scene.clips.size(), most);
  std::vector<const SourceClip*> clips;
  for (std::size_t i = 0; i < count; ++i) {
    const SourceClip& clip = scene.clips[i * scene.clips.size() / count];
    if (clip.additive_base.empty()) clips.push_back(&clip);
  }
  return clips;
}

std::vector<Matrices> sample_clips(const Scene& scene) {
  constexpr std::size_t kPoses = 256;
  const std::vector<const SourceClip*> clips = some_clips(scene, kPoses / 4);
  std::vector<Matrices> poses;
  for (const SourceClip* clip : clips) {
    const auto count = static_cast<int>(kPoses / clips.size());
    for (int i = 0; i < count; ++i)
      poses.push_back(pose_at(scene, *clip, clip->duration * (i + 0.5) / count));
  }
  return poses;
}

/// How far the two bones above each ankle go down, as a fraction of their length.
double drop_of(const Scene& scene, std::span<const int> feet, std::span<const Mat4d> pose) {
  double drop = 0;
  double whole = 0;
  for (int joint : feet) {
    if (std::ranges::count(feet, scene.joints[joint].parent) > 0) continue;
    for (int bones = 0; bones < 2 && scene.joints[joint].parent >= 0; ++bones) {
      const int parent = scene.joints[joint].parent;
      drop += pose[parent].column(3).y - pose[joint].column(3).y;
      whole += length(pose[parent].column(3) - pose[joint].column(3));
      joint = parent;
    }
  }
  return whole > 0 ? drop / whole : 0;
}

bool is_off_the_origin(std::span<const Mat4d> pose, std::span<const int> feet, int hips) {
  const Vec3d top = pose[hips].column(3);
  return length(top * kLevel) > length(top - pose[feet[0]].column(3)) / 3;
}

Vec3d left_in(std::span<const Mat4d> pose, std::span<const Sides::Pair> pairs) {
  Vec3d sum;
  for (const Sides::Pair& pair : pairs)
    sum += pose[pair.left].column(3) - pose[pair.right].column(3);
  return sum;
}

/// The first pair that lies apart below the hips, which is rigid with them; or else all.
std::span<const Sides::Pair> pairs_of_hips(const Sides& sides, int hips, const Matrices& pose) {
  const auto is_theirs = [&](const Sides::Pair& pair) {
    return pair.girdle == hips && length(left_in(pose, {&pair, 1})) > 1e-4;
  };
  const auto found = std::ranges::find_if(sides.pairs, is_theirs);
  return found == sides.pairs.end() ? std::span(sides.pairs) : std::span(&*found, 1);
}

Mat4d yaw_to(Vec3d front) { return to_matrix(to_transform({{}, atan2(front.x, front.z)})); }

/// Over the origin, and facing +z.
Matrices mean_pose(std::span<const Matrices> poses, int hips, std::span<const Sides::Pair> pairs) {
  Matrices mean(poses[0].size(), Mat4d{{}});
  for (const Matrices& pose : poses) {
    const Vec3d front = front_of(left_in(pose, pairs));
    const Placement body{pose[hips].column(3) * kLevel, atan2(front.x, front.z)};
    const Mat4d back = to_matrix(to_transform(step_between(body, {})));
    for (std::size_t joint = 0; joint < mean.size(); ++joint) {
      const Mat4d seen = back * pose[joint];
      for (std::size_t i = 0; i < seen.m.size(); ++i)
        mean[joint].m[i] += seen.m[i] / static_cast<double>(poses.size());
    }
  }
  return mean;
}

/// Where the head's sideways axis is the hips' own, it shows a turn that lasts through every clip.
void straighten_head(int head, int hips, Matrices& pose) {
  for (int axis = 0; axis < 3; ++axis) {
    const double side = normalized(pose[hips].column(axis)).x;
    const Vec3d left = normalized(pose[head].column(axis)) * side;
    if (std::abs(side) < 0.98 || std::abs(left.y) > 0.5 || left.x < -0.2) continue;
    const Vec3d place = pose[head].column(3);
    const Mat4d turned = yaw_to(front_of(left) * Vec3d{-1, 1, 1}) * pose[head];
    pose[head] = Mat4d::from_columns(turned.column(0), turned.column(1), turned.column(2), place);
  }
}

/// The way that most clips look as they begin, if they were made at the origin; or else +z. A
/// capture may begin there by chance, so one counts only if it ends there too.
Vec3d authored_front(const Scene& scene, const Stance& stance, int hips, bool is_capture) {
  const std::vector<const SourceClip*> clips = some_clips(scene, 64);
  const int eyes = stance.head >= 0 ? stance.head : hips;
  const Quatd from_stance = conjugate(decompose(stance.pose[eyes]).rotation);
  Vec3d sum;
  for (const SourceClip* clip : clips) {
    const Matrices first = pose_at(scene, *clip, 0);
    if (is_off_the_origin(first, stance.feet, hips) ||
        (is_capture && is_off_the_origin(pose_at(scene, *clip, clip->duration), stance.feet, hips)))
      continue;
    sum += rotate(decompose(first[eyes]).rotation * from_stance, Vec3d{0, 0, 1});
  }
  return front_axis(2 * length(sum) > static_cast<double>(clips.size()) ? sum : Vec3d{});
}

/// Puts the lowest foot on the floor, and none higher than it mostly comes down to.
void put_on_the_floor(const Scene& scene, std::span<const Matrices> poses, Stance& stance) {
  double floor = stance.pose[stance.feet[0]].m[13];
  for (const int foot : stance.feet) {
    // A dog's last joint is its hock, and it stands on the tip of that.
    const Vec3d tip = transform_point(stance.pose[foot], scene.joints[foot].tip.value_or(Vec3d{}));
    const Vec3d own = stance.pose[foot].column(3);
    floor = std::min(floor, own.y - tip.y > length(tip - own) / 2 ? tip.y : own.y);
  }
  for (Mat4d& joint : stance.pose) joint.m[13] -= floor;
  for (const int foot : stance.feet) {
    std::vector<double> heights;
    for (const Matrices& pose : poses) heights.push_back(pose[foot].m[13]);
    std::ranges::sort(heights);
    double& height = stance.pose[foot].m[13];
    height = std::clamp(heights[heights.size() / 10], 0.0, height);
  }
}

/// The topmost joint that is named so, or else the chest; or -1.
int find_head(const Scene& scene, const Sides& sides, int hips) {
  const auto is_below_hips = [&](int joint) {
    while (joint >= 0 && scene.joints[joint].parent != hips) joint = scene.joints[joint].parent;
    return joint >= 0;
  };
  for (const std::size_t joint : parents_first(scene)) {
    if (name_has_any(scene.joints[joint].name, {"head"}) && is_below_hips(static_cast<int>(joint)))
      return static_cast<int>(joint);
  }
  const auto chest = std::ranges::find_if(sides.pairs, is_below_hips, &Sides::Pair::girdle);
  return chest == sides.pairs.end() ? -1 : chest->girdle;
}

/// The poses in which the legs are straightest, which leaves out sitting and lying.
std::vector<Matrices> those_that_stand(const Scene& scene, std::span<const int> feet,
                                       std::vector<Matrices> poses) {
  constexpr double kLeastDrop = 0.5;
  double best = 0;
  for (const Matrices& pose : poses) best = std::max(best, drop_of(scene, feet, pose));
  std::erase_if(poses, [&](const Matrices& pose) {
    return !(drop_of(scene, feet, pose) > std::max(kLeastDrop, 0.75 * best));
  });
  return poses;
}

double height_of(const Matrices& pose) {
  const auto [low, high] = std::ranges::minmax(pose, {}, [](const Mat4d& at) { return at.m[13]; });
  return high.m[13] - low.m[13];
}

/// Leaves the stance as it is if no clip stands either.
void take_from_clips(const Scene& scene, const Sides& sides, bool finds_feet, bool is_no_pose,
                     Stance& stance) {
  const std::vector<Matrices> all = sample_clips(scene);
  if (all.empty()) return;
  std::vector<int> feet = stance.feet;
  std::vector<Matrices> poses = those_that_stand(scene, feet, all);
  if (poses.empty() && finds_feet && scene.skins.empty()) {
    feet = find_feet(scene, *std::ranges::max_element(all, {}, height_of));
    poses = those_that_stand(scene, feet, all);
  }
  const std::vector<int> trunk = find_trunk(scene, feet);
  if (poses.empty() || trunk.empty()) return;

  const int hips = trunk.back();
  const Matrices rest =
      std::exchange(stance.pose, mean_pose(poses, hips, pairs_of_hips(sides, hips, poses.front())));
  const std::vector<int> found = finds_feet ? find_feet(scene, stance.pose) : feet;
  stance.feet = !found.empty() && find_trunk(scene, found) == trunk ? found : feet;
  stance.head = find_head(scene, sides, hips);
  if (stance.head >= 0) straighten_head(stance.head, hips, stance.pose);
  const double hips_height = stance.pose[hips].m[13];
  std::vector<int> roots = trunk;
  std::erase_if(roots, [&](int joint) { return stance.pose[joint].m[13] > hips_height / 3; });
  put_on_the_floor(scene, poses, stance);

  stance.is_capture = is_no_pose && scene.skins.empty();
  const Mat4d yaw =
      yaw_to(authored_front(scene, stance, hips, stance.is_capture || trunk.size() == 1));
  for (Mat4d& joint : stance.pose) joint = yaw * joint;
  for (const int root : roots) {
    stance.pose[root] = rest[root];
    stance.pose[root].m[12] = stance.pose[root].m[14] = 0;
  }
}

}  // namespace

Stance find_stance(const Scene& scene, std::span<const int> named_feet) {
  Stance stance{.pose = standing_rest(scene), .feet = {named_feet.begin(), named_feet.end()}};
  if (named_feet.empty()) stance.feet = find_feet(scene, stance.pose);
  const Result<Skeleton> skeleton = make_skeleton(scene);
  const Sides sides = skeleton ? find_sides(*skeleton) : Sides{};
  const std::vector<int> trunk = find_trunk(scene, stance.feet);
  if (!trunk.empty()) stance.head = find_head(scene, sides, trunk.back());
  if (sides.pairs.empty()) return stance;

  const bool is_no_pose = drop_of(scene, stance.feet, stance.pose) < 1.0 / 3;
  const bool is_a_frame =
      !is_no_pose && sides.rest_front == Vec3d{} && !trunk.empty() &&
      (scene.skins.empty() || is_off_the_origin(stance.pose, stance.feet, trunk.back()));
  if (is_no_pose || is_a_frame)
    take_from_clips(scene, sides, named_feet.empty(), is_no_pose, stance);
  return stance;
}

}  // namespace tarsus::detail
