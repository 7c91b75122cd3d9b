#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <string_view>
#include <utility>

#include "formats/dcc/knots.hpp"
#include "formats/fbx/steps.hpp"
#include "tarsus/scene/evaluate.hpp"

// ufbx evaluates a property at any time, through all the layers of a take. Each node's translation,
// rotation and scale follow that between the keys that they depend on.

namespace tarsus::fbx {
namespace {

using Curves = std::vector<const ufbx_anim_curve*>;
using Names = std::initializer_list<std::string_view>;

/// A take, without its muted layers.
class Take {
 public:
  static Result<Take> create(const ufbx_scene& scene, const ufbx_anim_stack& stack) {
    const auto is_on = [](const ufbx_anim_layer* layer, const char* name) {
      return ufbx_find_bool(&layer->props, name, false);
    };
    const bool has_solo =
        std::ranges::any_of(stack.layers, [&](auto* layer) { return is_on(layer, "Solo"); });
    std::vector<std::uint32_t> layers;
    for (const ufbx_anim_layer* layer : stack.layers) {
      const bool is_base = layer == stack.layers[0];
      if (!is_on(layer, "Mute") && (!has_solo || is_base || is_on(layer, "Solo")))
        layers.push_back(layer->typed_id);
    }
    ufbx_anim_opts options{};
    options.layer_ids = {layers.data(), layers.size()};
    Take take(ufbx_create_anim(&scene, &options, nullptr));
    if (!take.anim_) return failure(ErrorCode::kBadInput, "ufbx cannot play it");
    take.name_ = text_of(stack.name);
    take.span_ = {stack.time_begin, stack.time_end};
    for (const ufbx_anim_layer* layer : take.anim_->layers) {
      for (const ufbx_anim_prop& prop : layer->anim_props)
        take.keyed_.emplace(prop.element, std::pair(layer, &prop));
    }
    return take;
  }

  [[nodiscard]] const ufbx_anim* anim() const { return anim_.get(); }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] dcc::Span span() const { return span_; }
  void set_span(dcc::Span span) { span_ = span; }

  /// The curves that the properties depend on, which may be none; or nothing if the take leaves the
  /// properties as they are.
  [[nodiscard]] std::optional<Curves> curves_of(const ufbx_element& element, Names names) const {
    std::optional<Curves> curves;
    for (const std::string_view name : names)
      add_curves(element, name, /*follows_links=*/true, curves);
    return curves;
  }

 private:
  explicit Take(ufbx_anim* anim) : anim_(anim, ufbx_free_anim) {}

  // NOLINTNEXTLINE(misc-no-recursion): it goes one step.
  void add_curves(const ufbx_element& element, std::string_view name, bool follows_links,
                  std::optional<Curves>& curves) const {
    for (auto [at, end] = keyed_.equal_range(&element); at != end; ++at) {
      const auto [layer, prop] = at->second;
      if (std::string_view(prop->prop_name.data, prop->prop_name.length) != name) continue;
      if (!curves) curves.emplace();
      for (const ufbx_anim_curve* curve : prop->anim_value->curves) {
        if (curve != nullptr && curve->keyframes.count > 0) curves->push_back(curve);
      }
      if (follows_links && layer->weight_is_animated)
        add_curves(layer->element, "Weight", false, curves);
    }
    // One property may be connected to another, which then drives it.
    for (const ufbx_connection& link : element.connections_dst) {
      if (follows_links && link.src_prop.length > 0 &&
          std::string_view(link.dst_prop.data, link.dst_prop.length) == name)
        add_curves(*link.src, {link.src_prop.data, link.src_prop.length}, false, curves);
    }
  }

  std::shared_ptr<ufbx_anim> anim_;
  std::string name_;
  dcc::Span span_;
  std::multimap<const ufbx_element*, std::pair<const ufbx_anim_layer*, const ufbx_anim_prop*>>
      keyed_;
};

/// The curves of all that the take moves.
Curves all_curves(const Import& import, const Take& take) {
  Curves all;
  const auto add = [&](const std::optional<Curves>& curves) {
    if (curves) all.insert(all.end(), curves->begin(), curves->end());
  };
  for (const ufbx_node* node : import.nodes) {
    add(take.curves_of(node->element, {UFBX_Lcl_Translation, UFBX_Lcl_Rotation, UFBX_Lcl_Scaling,
                                       UFBX_PreRotation, UFBX_PostRotation, UFBX_RotationOffset,
                                       UFBX_RotationPivot, UFBX_ScalingOffset, UFBX_ScalingPivot}));
  }
  for (const Channel& channel : import.channels)
    add(take.curves_of(channel.source->element, {UFBX_DeformPercent}));
  return all;
}

/// For a take that does not give its own.
dcc::Span span_of(const Curves& curves) {
  dcc::Span span{HUGE_VAL, -HUGE_VAL};
  for (const ufbx_anim_curve* curve : curves)
    span = {std::min(span.begin, curve->min_time), std::max(span.end, curve->max_time)};
  return span;
}

/// The file's own frames, unless the take is baked on others. Empty if those are on no grid.
std::optional<double> frame_interval_of(const Curves& curves, dcc::Span span, double own_rate) {
  const auto fits = [&](double rate) {
    const auto is_on_grid = [&](const ufbx_keyframe& key) {
      return !(key.time > span.begin && key.time < span.end) ||
             std::abs(std::remainder(key.time - span.begin, 1 / rate)) <= kKeyTolerance;
    };
    return rate >= 1 && rate <= 10000 &&
           std::ranges::all_of(curves, [&](const ufbx_anim_curve* curve) {
             return !dcc::is_baked(*curve) || std::ranges::all_of(curve->keyframes, is_on_grid);
           });
  };
  for (const double rate :
       {own_rate, 24.0, 25.0, 30.0, 50.0, 60.0, 2 * own_rate, 120.0, 4 * own_rate}) {
    if (fits(rate)) return 1 / rate;
  }
  return std::nullopt;
}

Transformd local_at(const Take& take, const ufbx_node& node, double time, std::uint32_t parts) {
  return transform_of(ufbx_evaluate_transform_flags(take.anim(), &node, time,
                                                    parts | UFBX_TRANSFORM_FLAG_EXPLICIT_INCLUDES));
}

std::vector<dcc::Extent> measure_extents(Import& import, std::span<const Take> takes) {
  constexpr int kSamples = 12;
  std::vector<dcc::Extent> extents(import.nodes.size());
  for (std::size_t i = 0; i < extents.size(); ++i) {
    const ufbx_node& node = *import.nodes[i];
    extents[i].add(import.tree.scene.joints[i].rest);
    for (const Take& take : takes) {
      const std::optional<Curves> curves =
          take.curves_of(node.element, {UFBX_Lcl_Translation, UFBX_Lcl_Scaling});
      if (!curves || !import.follower.spend(kSamples)) continue;
      for (int sample = 0; sample <= kSamples; ++sample) {
        const double time =
            std::lerp(take.span().begin, take.span().end, sample / double{kSamples});
        extents[i].add(transform_of(ufbx_evaluate_transform(take.anim(), &node, time)));
      }
    }
  }
  return extents;
}

class ClipReader {
 public:
  ClipReader(Import& import, const Take& take) : import_(&import), take_(&take) {}

  JointCurves read_node(std::size_t index) {
    const ufbx_node& node = *import_->nodes[index];
    const dcc::Tolerance& tolerance = import_->tolerances[index];
    JointCurves curves;
    curves.rotation =
        follow(node.element, {UFBX_Lcl_Rotation, UFBX_PreRotation, UFBX_PostRotation}, 4,
               tolerance.rotation, [&](double time) {
                 return dcc::numbers_of(normalized(
                     local_at(*take_, node, time, UFBX_TRANSFORM_FLAG_INCLUDE_ROTATION).rotation));
               });
    curves.scale = follow(node.element, {UFBX_Lcl_Scaling}, 3, tolerance.scale, [&](double time) {
      return dcc::numbers_of(local_at(*take_, node, time, UFBX_TRANSFORM_FLAG_INCLUDE_SCALE).scale);
    });
    curves.translation = read_translation(index, curves);
    return curves;
  }

  void read_channel(const Channel& channel, SourceClip& clip) {
    const ufbx_blend_channel& source = *channel.source;
    const std::optional<Curve> weight =
        follow(source.element, {UFBX_DeformPercent}, 1, dcc::kWeightTolerance, [&](double time) {
          return dcc::Numbers{ufbx_evaluate_blend_weight(take_->anim(), &source, time)};
        });
    if (!weight) return;
    const std::vector<dcc::Knot> knots = dcc::knots_of(std::array{&weight});
    for (std::size_t shape = 0; shape < channel.targets.size(); ++shape) {
      import_->follower.spend(static_cast<double>(knots.size() * channel.targets.size()) / 16);
      const auto at = [&](double time) {
        return dcc::Numbers{shape_weight(source, shape, evaluate_scalar(*weight, time))};
      };
      if (std::optional<Curve> curve =
              import_->follower.follow(1, knots, at, dcc::kWeightTolerance))
        clip.tracks.push_back({channel.targets[shape], std::move(*curve)});
    }
  }

 private:
  /// A sum of vector properties, and its curve if they are animated.
  struct Term {
    Vec3d still;
    std::optional<Curve> curve;

    [[nodiscard]] Vec3d at(double time) const {
      return curve ? evaluate_vector(*curve, time) : still;
    }
    [[nodiscard]] bool is_zero() const { return !curve && still == Vec3d{}; }
  };

  std::optional<Curve> follow(const ufbx_element& element, Names names, std::size_t width,
                              double tolerance, FunctionRef<dcc::Numbers(double)> function) {
    const std::optional<Curves> curves = take_->curves_of(element, names);
    if (!curves) return std::nullopt;
    const auto layers = static_cast<double>(take_->anim()->layers.count);
    const auto counted = [&](double time) {
      import_->follower.spend((layers + static_cast<double>(curves->size())) / 16);
      return function(time);
    };
    const dcc::Span span = take_->span();
    const double frame = width == 4 ? 1 / import_->source->settings.frames_per_second : 0;
    return import_->follower.follow(width, dcc::knots_of(*curves, span, import_->follower, frame),
                                    counted, tolerance, span.begin);
  }

  Term read_term(std::size_t index, Names names) {
    const ufbx_node& node = *import_->nodes[index];
    Term term;
    for (const std::string_view name : names)
      term.still += vector_of(ufbx_find_vec3_len(&node.props, name.data(), name.size(), {}));
    term.curve =
        follow(node.element, names, 3, import_->tolerances[index].translation, [&](double time) {
          Vec3d sum;
          for (const std::string_view name : names)
            sum += vector_of(
                ufbx_evaluate_prop_len(take_->anim(), &node.element, name.data(), name.size(), time)
                    .value_vec3);
          return dcc::numbers_of(sum);
        });
    return term;
  }

  /// From the formula under "Computing transformation matrices" in Autodesk's FBX SDK manual. It
  /// takes the rotation as it is played, so that a pivot stays put between baked keys too.
  std::optional<Curve> read_translation(std::size_t index, const JointCurves& curves) {
    Term place = read_term(index, {UFBX_Lcl_Translation, UFBX_RotationOffset, UFBX_RotationPivot});
    const Term pivot = read_term(index, {UFBX_RotationPivot});
    const Term offset = read_term(index, {UFBX_ScalingOffset});
    const Term scaling_pivot = read_term(index, {UFBX_ScalingPivot});
    if (pivot.is_zero() && offset.is_zero() && scaling_pivot.is_zero())
      return std::move(place.curve);
    const auto at = [&](double time) {
      const Transformd local = evaluate(curves, import_->tree.scene.joints[index].rest, time);
      const Vec3d centre = scaling_pivot.at(time);
      return dcc::numbers_of(
          place.at(time) +
          rotate(local.rotation, offset.at(time) + centre - local.scale * centre - pivot.at(time)));
    };
    const std::array<const std::optional<Curve>*, 6> parts{&place.curve,     &pivot.curve,
                                                           &offset.curve,    &scaling_pivot.curve,
                                                           &curves.rotation, &curves.scale};
    return import_->follower.follow(3, dcc::knots_of(parts), at,
                                    import_->tolerances[index].translation);
  }

  Import* import_;
  const Take* take_;
};

Result<void> read_take(Import& import, const Take& take) {
  const dcc::Span span = take.span();
  SourceClip clip{
      take.name(), span.end - span.begin,
      frame_interval_of(all_curves(import, take), span, import.source->settings.frames_per_second)};
  ClipReader reader(import, take);
  for (std::size_t node = 0; node < import.nodes.size(); ++node) {
    clip.joints.push_back(reader.read_node(node));
    if (const auto done = import.follower.result(); !done)
      return failure(done.error().at("node '" + import.tree.scene.joints[node].name + "'"));
  }
  for (const Channel& channel : import.channels) reader.read_channel(channel, clip);
  import.tree.scene.clips.push_back(std::move(clip));
  return import.follower.result();
}

}  // namespace

Result<void> read_takes(Import& import) {
  std::vector<Take> takes;
  for (const ufbx_anim_stack* stack : import.source->anim_stacks) {
    // Each take has room for every node, and any number of takes may share a layer.
    std::size_t size = 4 * import.nodes.size() + import.channels.size();
    for (const ufbx_anim_layer* layer : stack->layers) size += layer->anim_props.count;
    if (!import.follower.spend(static_cast<double>(size))) return import.follower.result();
    Result<Take> take = Take::create(*import.source, *stack);
    if (!take) return failure(take.error().at("take '" + text_of(stack->name) + "'"));
    const Curves curves = all_curves(import, *take);
    if (curves.empty()) continue;
    const auto is_ordered = [](const ufbx_anim_curve* curve) {
      return std::ranges::is_sorted(curve->keyframes, {}, &ufbx_keyframe::time);
    };
    if (!std::ranges::all_of(curves, is_ordered))
      return failure(ErrorCode::kBadInput,
                     "take '" + take->name() + "': the keys of a curve are not in ascending order");
    if (!(take->span().end > take->span().begin)) take->set_span(span_of(curves));
    takes.push_back(std::move(*take));
  }
  import.tolerances =
      dcc::tolerances_of(import.tree.scene, measure_extents(import, takes), import.unit);
  for (const Take& take : takes) {
    if (const auto read = read_take(import, take); !read)
      return failure(read.error().at("take '" + take.name() + "'"));
  }
  return {};
}

}  // namespace tarsus::fbx
