#include <algorithm>
#include <array>
#include <utility>

#include "bake/curves.hpp"
#include "bake/reparent.hpp"
#include "steps.hpp"
#include "tarsus/bake/evaluate.hpp"
#include "tarsus/bake/frames.hpp"

namespace tarsus::detail {
namespace {

/// A joint that moves while all above it are still, so that moving it moves the figure.
struct Carrier {
  std::size_t joint = 0;
  Mat4d model_from_parent;
};

std::vector<Carrier> find_carriers(const Scene& scene, const SourceClip& clip) {
  std::vector<Transformd> locals(scene.joints.size());
  std::vector<Mat4d> model(locals.size());
  evaluate(scene, clip, 0, locals);
  to_model_space(scene, locals, model);

  std::vector<Carrier> carriers;
  std::vector<bool> moves(locals.size());
  for (const std::size_t joint : parents_first(scene)) {
    const int parent = scene.joints[joint].parent;
    const bool is_carried = parent >= 0 && moves[parent];
    moves[joint] = is_carried || !is_still(clip.joints[joint]);
    if (moves[joint] && !is_carried)
      carriers.push_back({joint, parent < 0 ? Mat4d{} : model[parent]});
  }
  return carriers;
}

/// Requires a path with keys.
Placement placement_at(std::span<const RootKey> path, double time) {
  const auto next = std::ranges::upper_bound(path, time, {}, &RootKey::time);
  if (next == path.begin()) return next->placement;
  const auto& [since, from] = next[-1];
  if (next == path.end()) return from;
  const double share = (time - since) / (next->time - since);
  return {lerp(from.position, next->placement.position, share),
          from.heading + (next->placement.heading - from.heading) * share};
}

/// Moves the figure along the clip's path or, if `backwards`, takes that out.
void carry(const Scene& scene, std::span<const Carrier> carriers, const KeyTimes& times,
           bool backwards, SourceClip& clip) {
  for (const auto& [joint, model_from_parent] : carriers) {
    const std::optional<Mat4d> parent_from_model = affine_inverse(model_from_parent);
    if (!parent_from_model) continue;
    Curve translation{.times = times};
    Curve rotation{.times = times};
    for (const double time : *times) {
      const Transformd along = to_transform(placement_at(clip.root_motion.path, time));
      Transformd move = decompose(*parent_from_model * to_matrix(backwards ? undo(along) : along) *
                                  model_from_parent);
      move.scale = {1, 1, 1};
      const auto [t, r, s] = move * evaluate(clip.joints[joint], scene.joints[joint].rest, time);
      translation.values.insert(translation.values.end(), {t.x, t.y, t.z});
      rotation.values.insert(rotation.values.end(), {r.x, r.y, r.z, r.w});
    }
    clip.joints[joint].translation = std::move(translation);
    clip.joints[joint].rotation = std::move(rotation);
  }
}

void close_curve(const KeyTimes& times, Curve& curve) {
  const std::size_t width = curve.values.size() / curve.times->size() / values_per_key(curve);
  if (std::ranges::equal(key_value(curve, 0, width),
                         key_value(curve, curve.times->size() - 1, width)))
    return;
  curve = sampled(curve, times);
  const std::vector<double> first(curve.values.begin(),
                                  curve.values.begin() + std::ssize(key_value(curve, 0, width)));
  const std::span<double> last = std::span(curve.values).last(width);
  const auto rotation_in = [](const double* v) { return Quatd{v[0], v[1], v[2], v[3]}; };

  // A curve that steps takes the whole difference in its last step.
  for (std::size_t key = 1; key + 1 < times->size() && curve.interpolation != Interpolation::kStep;
       ++key) {
    const double share = (*times)[key] / times->back();
    double* const v = &curve.values[key * width];
    if (width == 4) {
      const Quatd gap = conjugate(rotation_in(last.data())) * rotation_in(first.data());
      const Quatd q = rotation_in(v) * slerp(Quatd{}, gap, share);
      std::ranges::copy(std::array{q.x, q.y, q.z, q.w}, v);
    } else {
      for (std::size_t i = 0; i < width; ++i) v[i] += (first[i] - last[i]) * share;
    }
  }
  std::ranges::copy(first, last.begin());
}

}  // namespace

Result<void> change_travel(const Scene& scene, SourceClip& clip, bool loop, bool in_place) {
  Result<Frames> frames = frames_of(clip);
  if (!frames) return failure(frames.error());
  if (frames->times.size() > 1) frames->times.back() = clip.duration;
  const KeyTimes times = std::make_shared<const std::vector<double>>(std::move(frames->times));
  const std::vector<Carrier> carriers =
      clip.root_motion.path.empty() ? std::vector<Carrier>() : find_carriers(scene, clip);

  carry(scene, carriers, times, /*backwards=*/true, clip);
  if (loop) for_each_curve(clip, [&](Curve& curve) { close_curve(times, curve); });
  if (!in_place) carry(scene, carriers, times, /*backwards=*/false, clip);
  // These are found again from the new poses.
  clip.contacts.clear();
  clip.root_motion = {};
  return {};
}

}  // namespace tarsus::detail
