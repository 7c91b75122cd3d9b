#include "tarsus/bake/bind.hpp"

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "bake/bind/steps.hpp"
#include "tarsus/core/messages.hpp"
#include "tarsus/scene/evaluate.hpp"
#include "tarsus/scene/frames.hpp"
#include "tarsus/scene/hierarchy.hpp"
#include "tarsus/scene/scene.hpp"

// Binds clips to another copy of their rig, by joint name. It keeps model-space matrices, and is
// not retargeting: proportions are not adapted.

namespace tarsus {
namespace {

using binding::kUnpaired;
using binding::Pairing;
using detail::JointInClip;

/// The ancestors of a joint up to its nearest paired one, topmost first.
std::vector<int> unpaired_ancestors(const Scene& scene, std::span<const int> partners, int joint) {
  std::vector<int> chain;
  for (int above = scene.joints[joint].parent; above >= 0 && partners[above] == kUnpaired;
       above = scene.joints[above].parent) {
    chain.push_back(above);
  }
  std::ranges::reverse(chain);
  return chain;
}

/// Gives a constant curve to each property that has no curve and should not be at the rig's rest.
void hold(const Transformd& wanted, const Transformd& rig_rest, JointCurves& curves) {
  const auto hold_if = [](bool differs, std::optional<Curve>& curve,
                          std::initializer_list<double> value) {
    if (curve || !differs) return;
    curve = {Interpolation::kLinear, std::make_shared<const std::vector<double>>(1, 0.0), value};
  };
  const auto [t, r, s] = wanted;
  hold_if(t != rig_rest.translation, curves.translation, {t.x, t.y, t.z});
  hold_if(r != rig_rest.rotation, curves.rotation, {r.x, r.y, r.z, r.w});
  hold_if(s != rig_rest.scale, curves.scale, {s.x, s.y, s.z});
}

/// Moves clips one by one, and collects what to tell the user about them all.
class Binder {
 public:
  Binder(const Scene& rig, const Scene& source, const Pairing& pairing, std::optional<double> rate)
      : rig_(&rig), source_(&source), pairing_(&pairing), rate_(rate) {}

  Result<SourceClip> bind(const SourceClip& clip) {
    SourceClip bound{clip.name,
                     clip.duration,
                     clip.frame_interval,
                     std::vector<JointCurves>(rig_->joints.size()),
                     clip.tracks,
                     clip.events,
                     {},
                     clip.root_motion};
    bound.pass_through.extras = clip.pass_through.extras;
    for (const auto& [joint, begin, end] : clip.contacts) {
      const int target = pairing_->in_rig[joint];
      if (target != kUnpaired) bound.contacts.push_back({target, begin, end});
    }
    frame_times_.reset();
    // The keys of extra joints count towards the frames, though they are left out.
    if (const Result<Frames> frames = frames_of(clip); frames && !bound.frame_interval) {
      bound.frame_interval = frames->interval;
    }
    for (int joint = 0; joint < std::ssize(source_->joints); ++joint) {
      if (pairing_->in_rig[joint] == kUnpaired) continue;
      if (const auto moved = bind_joint(clip, joint, bound); !moved) return failure(moved.error());
    }
    if (clip.additive_base.empty()) return bound;
    return bind_pose(clip.additive_base).map([&](std::vector<Transformd> base) {
      bound.additive_base = std::move(base);
      return std::move(bound);
    });
  }

  [[nodiscard]] std::set<std::string> notes() const {
    std::set<std::string> notes = notes_;
    if (!resampled_.empty()) {
      notes.insert("the motion of extra joints passes, at each frame, to " +
                   detail::listing(std::vector(resampled_.begin(), resampled_.end())));
    }
    return notes;
  }

 private:
  /// Binds a pose as a clip that holds it.
  Result<std::vector<Transformd>> bind_pose(std::span<const Transformd> locals) {
    const auto times = std::make_shared<const std::vector<double>>(1, 0.0);
    SourceClip still;
    for (const auto& [t, r, s] : locals) {
      still.joints.push_back({Curve{.times = times, .values = {t.x, t.y, t.z}},
                              Curve{.times = times, .values = {r.x, r.y, r.z, r.w}},
                              Curve{.times = times, .values = {s.x, s.y, s.z}}});
    }
    return bind(still).map([&](const SourceClip& bound) {
      std::vector<Transformd> pose(rig_->joints.size());
      evaluate(*rig_, bound, 0, pose);
      return pose;
    });
  }

  Result<void> bind_joint(const SourceClip& clip, int joint, SourceClip& bound) {
    const int target = pairing_->in_rig[joint];
    Transformd prefix = undo_missing_ancestors(target, bound);

    // Extra ancestors join the prefix for as long as that is exact; the rest must be resampled.
    std::vector<JointInClip> chain;
    for (const int extra : unpaired_ancestors(*source_, pairing_->in_rig, joint)) {
      const JointInClip link{&clip.joints[extra], source_->joints[extra].rest};
      const Transformd local = evaluate(*link.curves, link.rest, 0);
      if (chain.empty() && detail::is_still(*link.curves) && detail::keeps_shape(local)) {
        prefix = prefix * local;
      } else {
        chain.push_back(link);
      }
    }

    JointCurves& curves = bound.joints[target];
    Transformd rest = source_->joints[joint].rest;
    if (chain.empty()) {
      curves = clip.joints[joint];
      if (prefix != Transformd{}) detail::premultiply(prefix, curves, rest);
      hold(rest, rig_->joints[target].rest, curves);
      return {};
    }
    chain.push_back({&clip.joints[joint], rest});
    return resample(clip, prefix, chain, source_->joints[joint].name, curves);
  }

  /// What cancels the joints that only the rig has above `target`.
  Transformd undo_missing_ancestors(int target, SourceClip& bound) {
    Transformd prefix;
    for (const int missing : unpaired_ancestors(*rig_, pairing_->in_source, target)) {
      const SourceJoint& joint = rig_->joints[missing];
      Transformd held = joint.rest;
      if (!detail::keeps_shape(held)) {
        held.scale = {1, 1, 1};
        hold(held, joint.rest, bound.joints[missing]);
        notes_.insert("the rig's '" + joint.name +
                      "' is held at a scale of 1, since its own would distort the joints below it");
      }
      prefix = detail::undo(held) * prefix;
    }
    return prefix;
  }

  Result<void> resample(const SourceClip& clip, const Transformd& prefix,
                        std::span<const JointInClip> chain, const std::string& joint,
                        JointCurves& curves) {
    if (!frame_times_) {
      Result<Frames> frames = frames_of(clip, rate_);
      if (!frames) return failure(frames.error());
      frames->times.back() = std::min(frames->times.back(), clip.duration);
      frame_times_ = std::make_shared<const std::vector<double>>(std::move(frames->times));
    }
    detail::Resampled resampled = detail::resample(prefix, chain, frame_times_);
    if (resampled.lost_shear) {
      return failure(
          ErrorCode::kBadInput,
          "joints that the rig lacks shear '" + joint +
              "', which no joint can do alone. Give this file as `rig`, so that they are kept");
    }
    curves = std::move(resampled.curves);
    resampled_.insert(joint);
    return {};
  }

  const Scene* rig_;
  const Scene* source_;
  const Pairing* pairing_;
  std::optional<double> rate_;
  std::shared_ptr<const std::vector<double>> frame_times_;
  std::set<std::string> resampled_;
  std::set<std::string> notes_;
};

std::vector<std::string> unpaired_names(const Scene& scene, std::span<const int> partners) {
  std::vector<std::string> names;
  for (std::size_t joint = 0; joint < partners.size(); ++joint) {
    if (partners[joint] == kUnpaired) names.push_back(scene.joints[joint].name);
  }
  return names;
}

}  // namespace

Result<Binding> bind_clips(const Scene& rig, Scene source, std::optional<double> rate) {
  const Result<Pairing> pairing = binding::pair_joints(rig, source);
  if (!pairing) return failure(pairing.error());
  std::vector<std::string> fitted;
  const Result<void> fits = binding::check_overlap(source, *pairing).and_then([&] {
    return binding::fit_to_mesh(rig, *pairing, source, fitted);
  });
  if (!fits) return failure(fits.error());

  binding::pair_tracks(rig, source);

  Binding binding{.missing = unpaired_names(rig, pairing->in_source),
                  .extra = unpaired_names(source, pairing->in_rig)};
  Binder binder(rig, source, *pairing, rate);
  for (SourceClip& clip : source.clips) {
    Result<SourceClip> bound = binder.bind(std::exchange(clip, {}));
    if (!bound) return failure(bound.error());
    binding.clips.push_back(std::move(*bound));
  }

  std::set<std::string> notes = binder.notes();
  for (const std::string& name : pairing->paired_by_order) {
    notes.insert("several joints in one place are named '" + name + "'; they were paired in order");
  }
  notes.insert(fitted.begin(), fitted.end());
  binding.notes.assign(notes.begin(), notes.end());
  return binding;
}

}  // namespace tarsus
