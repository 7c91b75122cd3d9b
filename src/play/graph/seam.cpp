#include <algorithm>
#include <array>
#include <vector>

#include "play/graph/builder.hpp"
#include "tarsus/anim/model_space.hpp"

// How well the end of a range of a clip meets its start.

namespace tarsus::detail {
namespace {

/// Each joint's move in place, from one time to another.
std::vector<Vec3> moves_between(const GraphData& graph, const BodyClip& clip, double from,
                                double to) {
  const Skeleton& skeleton = graph.archive.skeleton();
  // At each time: as the source has it, and in place.
  std::array<std::vector<Mat4>, 4> model;
  Pose pose(skeleton);
  for (std::size_t i = 0; i < model.size(); ++i) {
    const double time = i < 2 ? from : to;
    i % 2 == 0 ? clip.sample(time, pose) : remove_root_path(clip, time, graph.roots, pose);
    model[i].resize(skeleton.joint_count());
    to_model_space(skeleton, pose, model[i]);
  }
  std::vector<Vec3> moves(skeleton.joint_count());
  for (std::size_t joint = 0; joint < moves.size(); ++joint) {
    // A node that the body leaves behind, such as a skinned mesh's, is no part of it.
    if (model[0][joint].column(3) != model[2][joint].column(3))
      moves[joint] = model[3][joint].column(3) - model[1][joint].column(3);
  }
  return moves;
}

double farthest_of(std::span<const Vec3> moves) {
  float farthest = 0;
  for (const Vec3 move : moves) farthest = std::max(farthest, length(move));
  return farthest;
}

}  // namespace

bool ends_early(const GraphData& graph, const ClipRange& range) {
  constexpr double kFewestFrames = 8;
  const double frame = range.clip.duration() /
                       std::max(static_cast<double>(range.clip.source().frame_count()) - 1, 1.0);
  if (!(range.length > kFewestFrames * frame)) return false;
  const double end = range.begin + range.length;
  const std::vector<Vec3> jump = moves_between(graph, range.clip, end, range.begin);
  if (farthest_of(jump) < graph.size / 100) return false;
  const std::vector<Vec3> last = moves_between(graph, range.clip, end - frame, end);
  const std::vector<Vec3> first =
      moves_between(graph, range.clip, range.begin, range.begin + frame);
  // Least squares: the jump must be mostly the motion going on, and for about a frame at most.
  double along = 0;
  double jumped = 0;
  double stepped = 0;
  for (std::size_t joint = 0; joint < jump.size(); ++joint) {
    const Vec3 step = (last[joint] + first[joint]) / 2;
    along += dot(jump[joint], step);
    jumped += dot(jump[joint], jump[joint]);
    stepped += dot(step, step);
  }
  return along > 0 && along < 1.25 * stepped && along * along > 0.75 * jumped * stepped;
}

double seam_of(const GraphData& graph, const Leaf& leaf) {
  const ClipRange& range = leaf.range;
  if (ends_early(graph, range)) return 0;
  return farthest_of(moves_between(graph, range.clip, range.begin + range.length, range.begin));
}

}  // namespace tarsus::detail
