#include <algorithm>
#include <charconv>
#include <cmath>
#include <deque>
#include <sstream>
#include <string_view>

#include "formats/collada/steps.hpp"
#include "formats/dcc/knots.hpp"
#include "tarsus/core/messages.hpp"
#include "tarsus/scene/hierarchy.hpp"

// Each number that a channel animates becomes a curve of ufbx's, whose Bézier keys are COLLADA's.

namespace tarsus::collada {
namespace {

using Keys = std::vector<ufbx_keyframe>;

/// One number of a factor, or one morph weight, over time.
struct Driver {
  /// The factor's element, or the <source> of the weights.
  pugi::xml_node element;
  std::size_t index = 0;
  Keys keys;

  [[nodiscard]] ufbx_anim_curve curve() const {
    ufbx_anim_curve view{};
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): ufbx only reads them.
    view.keyframes = {const_cast<ufbx_keyframe*>(keys.data()), keys.size()};
    view.min_time = keys.front().time;
    view.max_time = keys.back().time;
    return view;
  }
};

struct Sampler {
  std::vector<double> times;
  std::vector<double> values;
  std::vector<double> arriving;
  std::vector<double> leaving;
  std::vector<std::string> interpolations;
};

Sampler read_sampler(const Xml& xml, pugi::xml_node sampler) {
  const auto source = [&](const char* semantic) {
    return xml.find(
        sampler.find_child_by_attribute("input", "semantic", semantic).attribute("source"));
  };
  const auto numbers = [&](const char* semantic) {
    return numbers_in(source(semantic).child("float_array"));
  };
  Sampler read{numbers("INPUT"), numbers("OUTPUT"), numbers("IN_TANGENT"), numbers("OUT_TANGENT")};
  std::istringstream names(source("INTERPOLATION").child_value("Name_array"));
  for (std::string name; names >> name;) read.interpolations.push_back(name);
  read.interpolations.resize(read.times.size(), read.interpolations.empty()
                                                    ? "LINEAR"
                                                    : std::string(read.interpolations.back()));
  return read;
}

/// From a key to the control point after it or, with a `side` of -1, from the one before.
ufbx_tangent tangent_of(const Sampler& sampler, std::size_t key, std::size_t number, int side) {
  const std::size_t other = key + side;
  if (other >= sampler.times.size()) return {};
  const std::vector<double>& given = side < 0 ? sampler.arriving : sampler.leaving;
  const double seconds = std::abs(sampler.times[other] - sampler.times[key]);
  const bool is_hermite = sampler.interpolations[std::min(key, other)] == "HERMITE";
  double dx = seconds / 3;
  double dy = 0;
  // COLLADA 1.4.0 left the times out.
  const bool has_times = given.size() == 2 * sampler.values.size();
  if (has_times)
    dx = is_hermite ? given[2 * number] / 3 : side * (given[2 * number] - sampler.times[key]);
  if (has_times || given.size() == sampler.values.size()) {
    const double y = given[has_times ? 2 * number + 1 : number];
    dy = is_hermite ? y / 3 : side * (y - sampler.values[number]);
  }
  return {static_cast<float>(std::clamp(dx, 0.0, std::min(seconds, 1e30))),
          static_cast<float>(std::clamp(dy, -1e30, 1e30))};
}

Result<Keys> keys_of(const Sampler& sampler, std::size_t lane) {
  const std::size_t width = sampler.values.size() / sampler.times.size();
  Keys keys;
  for (std::size_t key = 0; key < sampler.times.size(); ++key) {
    const std::string& name = sampler.interpolations[key];
    if (name == "BSPLINE" || name == "CARDINAL")
      return failure(ErrorCode::kUnsupported,
                     "Tarsus does not read " + name + " curves. Export them baked.");
    const bool is_cubic = (name == "BEZIER" || name == "HERMITE") && !sampler.leaving.empty();
    const std::size_t number = key * width + lane;
    keys.push_back({sampler.times[key], sampler.values[number],
                    name == "STEP" ? UFBX_INTERPOLATION_CONSTANT_PREV
                    : is_cubic     ? UFBX_INTERPOLATION_CUBIC
                                   : UFBX_INTERPOLATION_LINEAR,
                    tangent_of(sampler, key, number, -1), tangent_of(sampler, key, number, 1)});
  }
  return keys;
}

/// The place among an element's numbers that ".ANGLE", "(3)" or "(3)(0)" selects.
std::size_t index_in(std::string_view selector) {
  if (selector == ".ANGLE") return 3;
  if (selector == ".Y" || selector == ".Z") return selector == ".Y" ? 1 : 2;
  std::size_t index = 0;
  // Exporters give a matrix's column first.
  for (std::size_t stride = 1; selector.starts_with('('); stride *= 4) {
    std::size_t part = 0;
    std::from_chars(selector.data() + 1, selector.data() + selector.size(), part);
    index += stride * part;
    selector.remove_prefix(std::min(selector.find(')'), selector.size() - 1) + 1);
  }
  return index;
}

/// The element that "id/sid/sid.selector" names, and the place in it.
std::pair<pugi::xml_node, std::size_t> resolve(const Xml& xml, std::string_view target) {
  const std::size_t last = target.rfind('/');
  const std::size_t end =
      last == std::string_view::npos ? target.rfind('(') : target.find_first_of(".(", last);
  const std::size_t index = index_in(target.substr(std::min(end, target.size())));
  std::istringstream path{std::string(target.substr(0, end))};
  std::string step;
  std::getline(path, step, '/');
  const auto root = xml.by_id.find(step);
  pugi::xml_node element = root == xml.by_id.end() ? pugi::xml_node() : root->second;
  while (std::getline(path, step, '/'))
    element = element.find_child_by_attribute("sid", step.c_str());
  return {element, index};
}

/// Appends those of an <animation> and of all inside it.
Result<void> add_drivers(const Xml& xml, pugi::xml_node animation, std::vector<Driver>& drivers) {
  for (const pugi::xpath_node found : animation.select_nodes(".//channel")) {
    const std::string target = found.node().attribute("target").value();
    const auto [element, first] = resolve(xml, target);
    const Sampler sampler = read_sampler(xml, xml.find(found.node().attribute("source")));
    // What has no numbers, such as a node's visibility, is no motion.
    if (!element || sampler.times.empty() || sampler.values.empty()) continue;
    if (sampler.values.size() % sampler.times.size() != 0 ||
        !std::ranges::is_sorted(sampler.times) ||
        !std::ranges::all_of(sampler.times, [](double time) { return std::isfinite(time); }))
      return failure(ErrorCode::kBadInput,
                     "the channel of '" + target +
                         "' has times that are out of order, or do not fit its values");
    for (std::size_t lane = 0; lane < sampler.values.size() / sampler.times.size(); ++lane) {
      Result<Keys> keys = keys_of(sampler, lane);
      if (!keys) return failure(keys.error().at("the channel of '" + target + "'"));
      drivers.push_back({element, first + lane, std::move(*keys)});
    }
  }
  return {};
}

struct Take {
  std::string name;
  dcc::Span span;
  std::multimap<pugi::xml_node, Driver> drivers;
};

/// `listed` is an <animation_clip>, or null.
Result<Take> read_take(const Xml& xml, pugi::xml_node listed, const std::string& name) {
  std::vector<pugi::xml_node> animations;
  for (const pugi::xml_node use : listed.children("instance_animation"))
    animations.push_back(xml.find(use.attribute("url")));
  for (const pugi::xml_node library :
       xml.document.child("COLLADA").children("library_animations")) {
    if (!listed) animations.push_back(library);
  }
  std::vector<Driver> drivers;
  for (const pugi::xml_node animation : animations) {
    if (const auto added = add_drivers(xml, animation, drivers); !added)
      return failure(added.error());
  }
  Take take{name, {listed.attribute("start").as_double(), listed.attribute("end").as_double()}};
  const bool has_end = take.span.end > take.span.begin;
  if (!has_end) take.span.end = take.span.begin;
  for (Driver& driver : drivers) {
    if (!has_end) take.span.end = std::max(take.span.end, driver.keys.back().time);
    take.drivers.emplace(driver.element, std::move(driver));
  }
  return take;
}

/// A node's transform in one take.
class Motion {
 public:
  Motion(pugi::xml_node node, const Take& take) : factors_(factors_of(node)) {
    for (Factor& factor : factors_) {
      for (auto [at, end] = take.drivers.equal_range(factor.element); at != end; ++at) {
        if (at->second.index >= factor.numbers.size()) continue;
        curves_.push_back(&views_.emplace_back(at->second.curve()));
        numbers_.push_back(&factor.numbers[at->second.index]);
        has_matrix_ = has_matrix_ || factor.numbers.size() == 16;
      }
    }
  }

  [[nodiscard]] bool is_keyed() const { return !curves_.empty(); }

  /// Every player slerps between a matrix's keys, whose numbers would shrink it on the way.
  [[nodiscard]] std::vector<dcc::Knot> knots(dcc::Span span, dcc::Follower& follower) const {
    std::vector<dcc::Knot> found = dcc::knots_of(curves_, span, follower);
    for (dcc::Knot& knot : found) knot.is_straight |= has_matrix_;
    return found;
  }

  Mat4d at(double time) {
    for (std::size_t i = 0; i < curves_.size(); ++i)
      *numbers_[i] = ufbx_evaluate_curve(curves_[i], time, 0);
    return product_of(factors_);
  }

 private:
  std::vector<Factor> factors_;
  std::deque<ufbx_anim_curve> views_;
  std::vector<const ufbx_anim_curve*> curves_;
  std::vector<double*> numbers_;
  bool has_matrix_ = false;
};

pugi::xml_node weights_of(const Xml& xml, pugi::xml_node node) {
  return morph_input(xml, morph_of(xml, node), "MORPH_WEIGHT");
}

void read_weights(Import& import, const Take& take, SourceClip& clip) {
  for (const SourceMesh& mesh : import.tree.scene.meshes) {
    if (mesh.targets.empty() || mesh.appearance.continues_object) continue;
    for (auto [at, end] =
             take.drivers.equal_range(weights_of(*import.xml, import.elements[mesh.joint]));
         at != end; ++at) {
      const ufbx_anim_curve keys = at->second.curve();
      const auto weight = [&](double time) {
        return dcc::Numbers{ufbx_evaluate_curve(&keys, time, 0)};
      };
      std::optional<Curve> curve =
          import.follower.follow(1, dcc::knots_of(std::array{&keys}, take.span, import.follower),
                                 weight, dcc::kWeightTolerance, take.span.begin);
      if (curve && at->second.index < mesh.targets.size())
        clip.tracks.push_back({mesh.targets[at->second.index].name, std::move(*curve)});
    }
  }
}

std::vector<dcc::Tolerance> find_tolerances(Import& import, std::span<const Take> takes) {
  constexpr int kSamples = 12;
  const Scene& scene = import.tree.scene;
  std::vector<dcc::Extent> extents(scene.joints.size());
  std::vector<std::string> sheared;
  for (std::size_t node = 0; node < extents.size(); ++node) {
    extents[node].add(scene.joints[node].rest);
    bool shears = detail::is_sheared(product_of(factors_of(import.elements[node]))) ||
                  !import.elements[node].child("skew").empty();
    for (const Take& take : takes) {
      Motion motion(import.elements[node], take);
      if (!motion.is_keyed()) continue;
      const std::vector<dcc::Knot> knots = motion.knots(take.span, import.follower);
      for (std::size_t i = 0; i < knots.size(); i += knots.size() / kSamples + 1) {
        const Mat4d matrix = motion.at(knots[i].time);
        shears = shears || detail::is_sheared(matrix);
        extents[node].add(decompose(matrix));
      }
    }
    if (shears) sheared.push_back(scene.joints[node].name);
  }
  if (!sheared.empty())
    import.notes.push_back("no joint can shear, so these are read without: " +
                           detail::listing(sheared));
  return dcc::tolerances_of(scene, extents, import.unit);
}

Result<SourceClip> read_clip(Import& import, const Take& take,
                             std::span<const dcc::Tolerance> tolerances) {
  SourceClip clip{take.name, take.span.end - take.span.begin};
  for (std::size_t node = 0; node < import.nodes.size(); ++node) {
    JointCurves& curves = clip.joints.emplace_back();
    Motion motion(import.elements[node], take);
    if (!motion.is_keyed()) continue;
    const std::vector<dcc::Knot> knots = motion.knots(take.span, import.follower);
    const auto follow = [&](auto part, std::size_t width, double tolerance) {
      const auto at = [&](double time) {
        return dcc::numbers_of(decompose(motion.at(time)).*part);
      };
      return import.follower.follow(width, knots, at, tolerance, take.span.begin);
    };
    curves = {follow(&Transformd::translation, 3, tolerances[node].translation),
              follow(&Transformd::rotation, 4, tolerances[node].rotation),
              follow(&Transformd::scale, 3, tolerances[node].scale)};
    if (const auto done = import.follower.result(); !done)
      return failure(done.error().at("node '" + import.tree.scene.joints[node].name + "'"));
  }
  read_weights(import, take, clip);
  // The keys that only follow a curve are no frames.
  bool has_cubic = false;
  detail::for_each_curve(
      clip, [&](const Curve& curve) { has_cubic |= curve.interpolation == Interpolation::kCubic; });
  if (has_cubic) clip.frame_interval = 1.0 / 30;
  return import.follower.result().map([&] { return std::move(clip); });
}

}  // namespace

Result<void> read_clips(Import& import, const std::string& usual_name) {
  const Xml& xml = *import.xml;
  for (SourceMesh& mesh : import.tree.scene.meshes) {
    if (mesh.targets.empty()) continue;
    const std::vector<double> weights =
        numbers_in(weights_of(xml, import.elements[mesh.joint]).child("float_array"));
    for (std::size_t i = 0; i < std::min(weights.size(), mesh.targets.size()); ++i)
      mesh.targets[i].rest_weight = static_cast<float>(std::clamp(weights[i], -1e30, 1e30));
  }

  std::vector<pugi::xml_node> listed;
  for (const pugi::xpath_node clip :
       xml.document.select_nodes("/COLLADA/library_animation_clips/animation_clip"))
    listed.push_back(clip.node());
  if (listed.empty()) listed.emplace_back();
  std::vector<Take> takes;
  for (const pugi::xml_node clip : listed) {
    const std::string name =
        !clip ? usual_name : clip.attribute("name").as_string(clip.attribute("id").value());
    Result<Take> take = read_take(xml, clip, name);
    if (!take) return failure(take.error());
    if (!take->drivers.empty()) takes.push_back(std::move(*take));
  }
  const std::vector<dcc::Tolerance> tolerances = find_tolerances(import, takes);
  for (const Take& take : takes) {
    Result<SourceClip> clip = read_clip(import, take, tolerances);
    if (!clip) return failure(clip.error().at("clip '" + take.name + "'"));
    const auto is_keyed = [](const JointCurves& curves) { return curves.rotation.has_value(); };
    if (!clip->tracks.empty() || std::ranges::any_of(clip->joints, is_keyed))
      import.tree.scene.clips.push_back(std::move(*clip));
  }
  return {};
}

}  // namespace tarsus::collada
