#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "bake/edit/steps.hpp"
#include "tarsus/scene/curves.hpp"
#include "tarsus/scene/evaluate.hpp"
#include "tarsus/scene/frames.hpp"
#include "tarsus/scene/hierarchy.hpp"

// Makes a clip play in place, or loop. A loop is closed by spreading the difference between its
// ends linearly over its length, with root motion taken out meanwhile.

namespace tarsus::detail {
namespace {

/// A joint that moves while all above it are still, so that moving it moves the character.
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

/// Moves the character along the clip's path or, if `backwards`, takes that out.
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

/// Moves a key, with its tangents if it has any, by `fraction` of the way from the value `last` to
/// `first`. The whole way takes `seconds`.
void shift_key(std::span<double> key, std::span<const double> first, std::span<const double> last,
               double fraction, double seconds) {
  const std::size_t width = first.size();
  const std::size_t value = key.size() / width / 2;
  const auto rotation_in = [](const double* v) { return Quatd{v[0], v[1], v[2], v[3]}; };
  if (width != 4) {
    for (std::size_t i = 0; i < key.size(); ++i) {
      key[i] +=
          (first[i % width] - last[i % width]) * (i / width == value ? fraction : 1 / seconds);
    }
    return;
  }
  const Quatd gap = normalized(conjugate(rotation_in(last.data())) * rotation_in(first.data()));
  const Quatd spin = log(gap.w < 0 ? -gap : gap) / seconds;
  const Quatd before = rotation_in(&key[4 * value]);
  for (std::size_t part = 0; part < key.size() / 4; ++part) {
    const Quatd own = part == value ? before : rotation_in(&key[4 * part]) + before * spin;
    const Quatd q = own * slerp(Quatd{}, gap, fraction);
    std::ranges::copy(std::array{q.x, q.y, q.z, q.w}, &key[4 * part]);
  }
}

/// The times, and those of the curve's keys that lie between them.
KeyTimes with_own_keys(const KeyTimes& times, const Curve& curve) {
  std::vector<double> all = *times;
  for (const double key : *curve.times) {
    const auto next = std::ranges::lower_bound(*times, key - kKeyTolerance);
    if (next != times->end() && *next > key + kKeyTolerance) all.push_back(key);
  }
  if (all.size() == times->size()) return times;
  std::ranges::sort(all);
  return std::make_shared<const std::vector<double>>(std::move(all));
}

void close_curve(const KeyTimes& frames, Curve& curve) {
  const std::size_t width = width_of(curve);
  const auto copy_of = [&](std::size_t key) {
    const std::span<const double> value = key_value(curve, key, width);
    return std::vector<double>(value.begin(), value.end());
  };
  if (copy_of(0) == copy_of(curve.times->size() - 1)) return;
  const KeyTimes times = with_own_keys(frames, curve);
  curve = keyed_at(curve, times);
  const std::vector<double> first = copy_of(0);
  const std::vector<double> last = copy_of(times->size() - 1);

  // A curve that steps takes the whole difference in its last step.
  const std::size_t size = width * values_per_key(curve);
  for (std::size_t key = 0; key < times->size() && curve.interpolation != Interpolation::kStep;
       ++key) {
    shift_key(std::span(curve.values).subspan(key * size, size), first, last,
              (*times)[key] / times->back(), times->back());
  }
  if (curve.interpolation != Interpolation::kCubic || width != 4) {
    std::ranges::copy(first, curve.values.end() - std::ssize(first) * (size > width ? 2 : 1));
  }
}

/// The frames, with both keys of each cut; and with `parts` times as many, for sampling cubics.
KeyTimes times_for(const SourceClip& clip, std::span<const double> frames, int parts) {
  std::vector<double> times{frames[0]};
  for (std::size_t frame = 1; frame < frames.size(); ++frame) {
    for (int left = parts - 1; left >= 0; --left) {
      times.push_back(frames[frame] - (frames[frame] - frames[frame - 1]) * left / parts);
    }
  }
  for_each_curve(clip, [&](const Curve& curve) {
    const std::vector<double>& keys = *curve.times;
    for (std::size_t key = 0; key + 1 < keys.size(); ++key) {
      if (curve.interpolation == Interpolation::kStep || !steps_after(curve, key)) continue;
      times.insert(times.end(), {keys[key], keys[key + 1]});
    }
  });
  std::ranges::sort(times);
  times.erase(std::unique(times.begin(), times.end()), times.end());
  return std::make_shared<const std::vector<double>>(std::move(times));
}

bool has_cubic(const JointCurves& curves) {
  const auto is_cubic = [](const std::optional<Curve>& curve) {
    return curve && curve->interpolation == Interpolation::kCubic;
  };
  return is_cubic(curves.translation) || is_cubic(curves.rotation);
}

}  // namespace

Result<void> change_travel(const Scene& scene, SourceClip& clip, bool loop, bool in_place) {
  Result<Frames> frames = frames_of(clip);
  if (!frames) return failure(frames.error());
  if (frames->times.size() > 1) frames->times.back() = clip.duration;
  const std::vector<Carrier> carriers =
      clip.root_motion.path.empty() ? std::vector<Carrier>() : find_carriers(scene, clip);
  // A carrier is sampled. With 16 keys to a frame, a cubic that accelerates at 50 m/s² sags 0.04
  // mm.
  const bool carries_cubic = std::ranges::any_of(
      carriers, [&](const Carrier& carrier) { return has_cubic(clip.joints[carrier.joint]); });
  const KeyTimes times = times_for(clip, frames->times, carries_cubic ? 16 : 1);

  carry(scene, carriers, times, /*backwards=*/true, clip);
  if (loop) for_each_curve(clip, [&](Curve& curve) { close_curve(times, curve); });
  if (!in_place) carry(scene, carriers, times, /*backwards=*/false, clip);
  // These are found again from the new poses.
  clip.contacts.clear();
  clip.root_motion = {};
  return {};
}

}  // namespace tarsus::detail
