#include <algorithm>
#include <cmath>
#include <vector>

#include "play/graph/builder.hpp"
#include "tarsus/anim/fit_mirror.hpp"
#include "tarsus/anim/sides.hpp"
#include "tarsus/ik/joint_frames.hpp"

// Which way a graph's character faces from its root, and the mirror along that. A rest pose tells
// only if it stands with both sides alike. A capture's zero pose may be no pose, and an exporter's
// may be a frame of some clip; then the clips tell, played in place.

namespace tarsus::detail {
namespace {

Vec3d point_in(const Pose& pose, int joint) { return matrix_in(pose, joint).column(3); }

/// From the ankles to the toes, on the level.
Vec3d toes_in(const Pose& pose, std::span<const std::vector<int>> legs) {
  Vec3d sum;
  for (const std::vector<int>& leg : legs)
    sum += point_in(pose, leg.back()) - point_in(pose, leg.front());
  return sum * Vec3d{1, 0, 1};
}

/// Whether the two bones above each ankle go down, in the mean, by a third of their length.
bool legs_go_down(const Pose& pose, std::span<const std::vector<int>> legs) {
  double sum = 0;
  for (const std::vector<int>& leg : legs) {
    int joint = leg.front();
    for (int bones = 0; bones < 2 && parent_of(pose.skeleton(), joint) >= 0; ++bones) {
      const int parent = parent_of(pose.skeleton(), joint);
      const Vec3d bone = point_in(pose, parent) - point_in(pose, joint);
      sum += bone.y - length(bone) / 3;
      joint = parent;
    }
  }
  return sum >= 0;
}

void add_poses_in_place(const GraphData& graph, const BodyClip& clip, int count,
                        std::vector<Pose>& poses) {
  for (int i = 0; i < count; ++i) {
    const double time = clip.duration() * (i + 0.5) / count;
    Pose& pose = poses.emplace_back(graph.archive.skeleton());
    clip.sample(time, pose);
    remove_root_path(clip, time, graph.roots, pose);
  }
}

/// From all over the archives.
std::vector<Pose> poses_in_place(const GraphBuilder& builder) {
  constexpr std::size_t kPoses = 128;
  const std::size_t count = builder.whole_clips.size();
  const std::size_t used = std::min(count, kPoses / 4);
  std::vector<Pose> poses;
  for (std::size_t i = 0; i < used; ++i) {
    add_poses_in_place(builder.graph, builder.whole_clips[i * count / used],
                       static_cast<int>(kPoses / used), poses);
  }
  return poses;
}

}  // namespace

void find_facing(GraphBuilder& builder) {
  GraphData& graph = builder.graph;
  const Pose rest(graph.archive.skeleton());
  const Sides sides = find_sides(rest.skeleton());
  const bool stands = legs_go_down(rest, builder.legs);
  const Vec3d toes = toes_in(rest, builder.legs);
  const double least = graph.size / 50;
  if (stands && sides.rest_front != Vec3d{}) {
    // Riggers sometimes name the sides as they see them.
    graph.front = dot(toes, sides.rest_front) < -least ? -sides.rest_front : sides.rest_front;
    return;
  }
  if (stands && sides.pairs.empty()) {
    if (length(toes) > least) graph.front = normalized(toes);
    return;
  }

  builder.typical_poses = poses_in_place(builder);
  Vec3d by_sides;
  Vec3d by_toes;
  for (const Pose& pose : builder.typical_poses) {
    for (const Sides::Pair& pair : sides.pairs)
      by_sides += front_of(point_in(pose, pair.left) - point_in(pose, pair.right));
    by_toes += toes_in(pose, builder.legs) / static_cast<double>(builder.typical_poses.size());
  }
  Vec3d way = normalized(sides.pairs.empty() ? by_toes : by_sides);
  if (dot(way, by_toes) < -2 * least) way = -way;
  // A path whose heading was measured from no pose may leave the body facing any way.
  const Vec3d axis = front_axis(way);
  graph.front = stands || way == Vec3d{} || dot(axis, way) > 0.9 ? axis : way;
}

Vec3d facing_of(const GraphBuilder& builder) { return builder.graph.front; }

Result<void> make_mirror(GraphData& graph, const BodyClip& clip) {
  if (graph.mirror) return {};
  std::vector<Pose> poses;
  add_poses_in_place(graph, clip, 16, poses);
  const Vec3 left = cast<float>(cross(Vec3d{0, 1, 0}, graph.front));
  return fit_mirror(graph.archive.skeleton(), graph.archive.skins(), poses, left)
      .map([&](const Mirror& made) { graph.mirror = made; });
}

}  // namespace tarsus::detail
