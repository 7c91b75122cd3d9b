#include "formats/assimp/steps.hpp"

#include <algorithm>
#include <cmath>

#include "tarsus/core/messages.hpp"
#include "tarsus/scene/curves.hpp"
#include "tarsus/scene/evaluate.hpp"

namespace tarsus::assimp {
namespace {

/// Radians. Over less than this, blending Euler angles and slerping differ by under 0.1 mm in 50
/// cm.
constexpr double kLargestSafeTurn = 0.04;
constexpr double kScaleSlack = 1e-4;
/// COLLADA has no frames; keys at the lowest usual rate count as baked.
constexpr double kLowestBakedRate = 24;

// FBX's InheritType. Only 1, a plain product of matrices, is what Assimp does.
constexpr double kScalesAfterRotating = 0;
constexpr double kIgnoresParentScale = 2;

template <class Predicate>
bool any_scale(const Scene& scene, int joint, Predicate holds) {
  if (holds(scene.joints[joint].rest.scale)) return true;
  return std::ranges::any_of(scene.clips, [&](const SourceClip& clip) {
    const std::optional<Curve>& curve = clip.joints[joint].scale;
    return curve && std::ranges::any_of(*curve->times, [&](double time) {
             return holds(evaluate_vector(*curve, time));
           });
  });
}

bool inherits_scale_otherwise(const Node& node, const Scene& scene) {
  if (node.parent < 0) return false;
  const double type =
      number_in(node.source->mMetaData, "InheritType").value_or(kScalesAfterRotating);
  if (type == kIgnoresParentScale) {
    return any_scale(scene, node.parent,
                     [](Vec3d s) { return length(s - Vec3d{1, 1, 1}) > kScaleSlack; });
  }
  return type == kScalesAfterRotating && any_scale(scene, node.parent, [](Vec3d s) {
           return length(s - Vec3d{s.x, s.x, s.x}) > kScaleSlack * length(s);
         });
}

bool has_gap(const Curve& curve, std::size_t key, double rate) {
  return ((*curve.times)[key + 1] - (*curve.times)[key]) * rate > 1.5;
}

/// A turn about one of the joint's own axes is the same either way.
bool turns_far_between_keys(const std::optional<Curve>& rotation, double rate) {
  for (std::size_t key = 0; rotation && key + 1 < rotation->times->size(); ++key) {
    if (!has_gap(*rotation, key, rate)) continue;
    const auto [axis, angle] =
        to_axis_angle(conjugate(evaluate_rotation(*rotation, (*rotation->times)[key])) *
                      evaluate_rotation(*rotation, (*rotation->times)[key + 1]));
    if (angle > kLargestSafeTurn &&
        std::max({std::abs(axis.x), std::abs(axis.y), std::abs(axis.z)}) < 0.9999)
      return true;
  }
  return false;
}

bool has_sparse_splines(std::string_view file, const Scene& scene) {
  const auto mentions = [&](std::string_view word) {
    return file.find(word) != std::string_view::npos;
  };
  if (!mentions("BEZIER") && !mentions("HERMITE") && !mentions("BSPLINE") && !mentions("STEP"))
    return false;
  bool is_sparse = false;
  for (const SourceClip& clip : scene.clips) {
    detail::for_each_curve(clip, [&](const Curve& curve) {
      for (std::size_t key = 0; key + 1 < curve.times->size(); ++key)
        is_sparse = is_sparse || has_gap(curve, key, kLowestBakedRate);
    });
  }
  return is_sparse;
}

}  // namespace

Result<std::vector<std::string>> find_warnings(std::string_view file, std::optional<double> rate,
                                               const Tree& tree, const Scene& scene) {
  const Result<std::size_t> eased = rate ? count_eased_curves(file, *rate) : 0;
  if (!eased) return failure(eased.error());
  std::vector<std::string> compensated;
  std::vector<std::string> turning;
  std::vector<std::string> ambiguous;
  for (std::size_t i = 0; i < tree.nodes().size(); ++i) {
    const Node& node = tree.nodes()[i];
    const auto in_any_clip = [&](auto holds) {
      return std::ranges::any_of(
          scene.clips, [&](const SourceClip& clip) { return holds(clip.joints[i].rotation); });
    };
    if (rate && inherits_scale_otherwise(node, scene)) compensated.push_back(node.name);
    if (rate &&
        in_any_clip([&](const auto& curve) { return turns_far_between_keys(curve, *rate); }))
      turning.push_back(node.name);
    if (tree.is_ambiguous(node.name) &&
        in_any_clip([](const auto& curve) { return curve.has_value(); }))
      ambiguous.push_back(node.name);
  }

  std::vector<std::string> notes;
  const auto warn_of = [&](const std::string& cause, const std::string& remedy) {
    notes.push_back("warning: " + cause +
                    ". The error bound holds for the motion as read, not as authored. " + remedy);
  };
  const std::string bake = "Export with a key on every frame.";
  if (*eased > 0) {
    warn_of(std::to_string(*eased) + (*eased == 1 ? " curve is" : " curves are") +
                " eased or stepped between sparse keys, and read as straight lines",
            bake);
  } else if (!rate && has_sparse_splines(file, scene)) {
    warn_of("curves are eased or stepped between sparse keys, and read as straight lines", bake);
  } else if (!turning.empty()) {
    warn_of("between sparse keys, joints turn the shortest way and not by their Euler angles: " +
                detail::listing(turning),
            bake);
  }
  if (!compensated.empty()) {
    warn_of(
        "joints inherit their parent's scale in a way that is not read, as with Maya's segment "
        "scale compensation: " +
            detail::listing(compensated),
        "Turn that off, or export glTF.");
  }
  if (!ambiguous.empty()) {
    warn_of("several nodes share each of these names, and the first has all their keys: " +
                detail::listing(ambiguous),
            "Rename them.");
  }
  return notes;
}

}  // namespace tarsus::assimp
