#include "bake/locomotion/steps.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

// Clips that were made to follow each other. A graph plays each clip relative to its own path, so
// two meet as they do in the source only if both paths are in the same place at the pose that they
// share. A clip without a path decides that place; then an authored path; inferred ones give way.

namespace tarsus::detail {
namespace {

/// A fraction of the legs' height for positions, and about radians for axes.
constexpr double kSamePose = 0.04;

bool is_same_pose(std::span<const Mat4d> a, std::span<const Mat4d> b, double size) {
  return !a.empty() && std::ranges::equal(a, b, [&](const Mat4d& one, const Mat4d& other) {
    const auto is_parallel = [&](int axis) {
      return length(one.column(axis) - other.column(axis)) <=
             2 * kSamePose * length(one.column(axis));
    };
    return length(one.column(3) - other.column(3)) < kSamePose * size && is_parallel(0) &&
           is_parallel(1);
  });
}

/// Whether the last pose is the first in another place, as in a cycle of a walk.
bool is_cycle(const ClipEnds& ends, std::span<const RootKey> path, double tolerance) {
  const Mat4d carry = to_matrix(
      to_transform(path.back().placement * step_between(path.front().placement, Placement{})));
  for (std::size_t i = 0; i < ends.first.size(); ++i) {
    const bool is_fixed = ends.first[i].column(3) == ends.last[i].column(3);
    const Vec3d miss = (carry * ends.first[i]).column(3) - ends.last[i].column(3);
    if (!is_fixed && length(miss) > tolerance) return false;
  }
  return true;
}

/// The first or the last pose of a clip.
struct End {
  std::size_t clip = 0;
  bool is_last = false;
};

using Junction = std::vector<End>;

/// The groups of ends that share a pose, where one clip leads into another.
std::vector<Junction> find_junctions(std::span<const ClipEnds> ends, double size) {
  const auto pose_at = [&](End end) -> std::span<const Mat4d> {
    return end.is_last ? ends[end.clip].last : ends[end.clip].first;
  };
  std::vector<Junction> junctions;
  for (std::size_t i = 0; i < 2 * ends.size(); ++i) {
    const End end{i / 2, i % 2 != 0};
    const auto found = std::ranges::find_if(junctions, [&](const Junction& junction) {
      return is_same_pose(pose_at(junction.front()), pose_at(end), size);
    });
    found == junctions.end() ? junctions.push_back({end}) : found->push_back(end);
  }
  std::erase_if(junctions, [](const Junction& junction) {
    return junction.front().clip == junction.back().clip ||
           std::ranges::all_of(junction, &End::is_last) ||
           std::ranges::none_of(junction, &End::is_last);
  });
  return junctions;
}

Placement placement_of(End end, std::span<const SourceClip> clips) {
  return placement_at(clips[end.clip].root_motion.path, end.is_last ? clips[end.clip].duration : 0);
}

/// Whether an authored root only turns a little, and the feet end in another stance. A turn on the
/// spot ends with them as they began.
bool turns_into_a_stance(const ClipEnds& ends, std::span<const RootKey> path, double size) {
  const auto is_in_place = [&](const RootKey& key) {
    return length(key.placement.position) < size / 100;
  };
  return ends.is_authored && stays(path, size) && std::ranges::all_of(path, is_in_place) &&
         !is_cycle(ends, path, 2 * kSamePose * size);
}

/// A root that shifts a little into a stance, such as one that the next clip holds, has not
/// travelled.
void clear_stances(std::span<const Junction> junctions, std::span<const ClipEnds> ends, double size,
                   std::span<SourceClip> clips) {
  for (std::size_t clip = 0; clip < clips.size(); ++clip) {
    std::vector<RootKey>& path = clips[clip].root_motion.path;
    if (turns_into_a_stance(ends[clip], path, size)) path.clear();
  }
  for (const Junction& junction : junctions) {
    const auto has_path = [&](End end) { return !clips[end.clip].root_motion.path.empty(); };
    if (std::ranges::all_of(junction, has_path)) continue;
    for (const End end : junction) {
      std::vector<RootKey>& path = clips[end.clip].root_motion.path;
      const Placement at = placement_of(end, clips);
      const bool is_displaced =
          length(at.position) > size / 1000 || std::abs(wrap_near(at.heading, 0)) > 1e-3;
      if (ends[end.clip].is_authored && is_displaced && stays(path, size)) path.clear();
    }
  }
}

/// The steps, in a path's own frame, by which its two ends are to move.
struct Correction {
  std::optional<Placement> first;
  std::optional<Placement> last;
};

void correct(const Correction& correction, bool cycles, std::vector<RootKey>& path) {
  // A cycle moves as a whole, so that it still closes.
  const Placement first =
      correction.first.value_or(cycles ? correction.last.value_or(Placement{}) : Placement{});
  const Placement last = correction.last.value_or(cycles ? first : Placement{});
  const double seconds = path.back().time;
  for (RootKey& key : path) {
    key.placement = key.placement * lerp(first, last, seconds > 0 ? key.time / seconds : 0);
  }
}

}  // namespace

void join_paths(std::span<const ClipEnds> ends, double size, std::span<SourceClip> clips) {
  const std::vector<Junction> junctions = find_junctions(ends, size);
  clear_stances(junctions, ends, size, clips);

  enum Rank : std::uint8_t { kNoPath, kAuthored, kInferred };
  const auto rank = [&](End end) {
    if (clips[end.clip].root_motion.path.empty()) return kNoPath;
    return ends[end.clip].is_authored ? kAuthored : kInferred;
  };
  std::vector<Correction> corrections(clips.size());
  for (const Junction& junction : junctions) {
    const Placement agreed = placement_of(std::ranges::min(junction, {}, rank), clips);
    for (const End end : junction) {
      if (rank(end) != kInferred) continue;
      Placement step = step_between(placement_of(end, clips), agreed);
      step.heading = wrap_near(step.heading, 0);
      step.position.y = 0;
      (end.is_last ? corrections[end.clip].last : corrections[end.clip].first) = step;
    }
  }
  for (std::size_t clip = 0; clip < clips.size(); ++clip) {
    if (!corrections[clip].first && !corrections[clip].last) continue;
    std::vector<RootKey>& path = clips[clip].root_motion.path;
    correct(corrections[clip], is_cycle(ends[clip], path, 4 * kSamePose * size), path);
  }
}

}  // namespace tarsus::detail
