#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "formats/gltf/accessor.hpp"
#include "formats/gltf/glb.hpp"
#include "formats/gltf/pack/steps.hpp"
#include "formats/gltf/read_steps.hpp"
#include "formats/gltf/write/steps.hpp"
#include "tarsus/core/names.hpp"
#include "tarsus/scene/curves.hpp"
#include "tarsus/text/json.hpp"

// A scene is first written as an ordinary GLB, which keeps all that its source had. That document
// then has its meshes packed, and its animations replaced by TARSUS_motion.

namespace tarsus {
namespace gltf::pack {

Value shortest_float(double number) {
  if (number == std::round(number) && std::abs(number) < 1e15)
    return static_cast<std::int64_t>(number);
  // Powers of ten are exact up to there, so the quotient is what its digits read as.
  for (double power = 1; power <= 1e22 && std::abs(number) < 1e15; power *= 10) {
    const double rounded = std::round(number * power) / power;
    if (static_cast<float>(rounded) == static_cast<float>(number)) return rounded;
  }
  return number;
}

namespace {

/// The fraction of the error by which a node may move when its numbers lose their idle digits.
constexpr double kIdleFraction = 1e-4;

Result<Document> opened(std::string_view glb, const Files& files) {
  Result<Document> document = load_document(std::as_bytes(std::span(glb)), {&files});
  if (!document) return document;
  return unpack(*document).map([&] { return std::move(*document); });
}

/// The inverse of the decimal place below which a vector has only noise: a hundred-millionth of its
/// largest number at most, which is less than a float tells apart there.
double noise_power(std::span<const Value> vector) {
  double largest = 0;
  for (const Value& number : vector) largest = std::max(largest, std::abs(number.number));
  double power = 1;
  while (power < 1e22 && power * largest < 1e8) power *= 10;
  return power;
}

/// Exporters write floats with the 17 digits of doubles, and zeros as 1.6097531e-9, which is most
/// of a packed file's JSON.
void shorten_transforms(double error, Document& document) {
  for (Value& node : items(document.json, "nodes")) {
    for (const std::string_view key : {"translation", "rotation", "scale"}) {
      const double power = noise_power(items(node, key));
      for (Value& number : items(node, key)) {
        // Below a tenth of the largest, a float has digits to lose.
        const bool is_small = key != "scale" && std::abs(number.number) * power < 1e7;
        const Value shorter =
            shortest_float(is_small ? std::round(number.number * power) / power : number.number);
        if (key != "translation" ||
            std::abs(shorter.number - number.number) <= kIdleFraction * error)
          number = shorter;
      }
    }
  }
}

Result<Rig> prepare_nodes(double error, Document& document) {
  std::vector<std::string> told_before;
  Result<Rig> rig = read_rig(document, told_before);
  if (!rig) return rig;
  for (std::size_t i = 0; i < rig->nodes.size() && !document["animations"].is_null(); ++i) {
    Value& node = items(document.json, "nodes")[i];
    if (rig->nodes[i].joint >= 0 && !node["matrix"].is_null())
      out::set_transform(node, transform_of(node));
  }
  shorten_transforms(error, document);
  rig = read_rig(document, told_before);
  if (!rig) return rig;
  // A page can show what is hidden.
  for (Node& node : rig->nodes) node.is_shown = node.is_in_scene;
  return rig;
}

/// Gives the model, which was read back from glTF, what the scene has and glTF has no word for.
void restore_the_rest(const Scene& scene, Scene& model) {
  // Joints keep their order, though the file may lack those that nothing moves any more.
  std::vector<int> joints(scene.joints.size(), -1);
  for (std::size_t i = 0, next = 0; i < joints.size() && next < model.joints.size(); ++i) {
    if (scene.joints.size() <= model.joints.size() ||
        scene.joints[i].name == model.joints[next].name)
      joints[i] = static_cast<int>(next++);
  }
  for (std::size_t i = 0; i < model.clips.size(); ++i) {
    const SourceClip& source = scene.clips[i];
    SourceClip& clip = model.clips[i];
    clip.name = source.name;
    clip.pass_through.extras = source.pass_through.extras;
    clip.pass_through.name = source.pass_through.name;
    clip.root_motion = source.root_motion;
    for (const auto& [joint, begin, end] : source.contacts) {
      if (joints[joint] >= 0) clip.contacts.push_back({joints[joint], begin, end});
    }
    for (std::size_t k = 0; k < model.joints.size() && !source.additive_base.empty(); ++k)
      clip.additive_base.push_back(model.joints[k].rest);
    std::set<std::string> written;
    for (const SourceTrack& track : clip.tracks) written.insert(track.name);
    for (const SourceTrack& track : source.tracks) {
      if (!written.contains(track.name)) clip.tracks.push_back(track);
    }
    clip.duration = std::max(clip.duration, source.duration);
  }
  model.graph = scene.graph;
  if (model.avatar || !scene.avatar) return;
  Avatar avatar = *scene.avatar;
  bool fits = true;
  detail::for_each_joint(avatar, [&](int& joint) { fits = (joint = joints[joint]) >= 0 && fits; });
  if (fits) model.avatar = std::move(avatar);
}

Result<Scene> model_of(const Document& document, const Rig& rig) {
  std::vector<std::string> told_before;
  return read_model(document, rig, told_before);
}

/// The part of an animation that the archive cannot hold; or null.
Value passed_channels(const Value& animation, const SourceClip& clip) {
  std::set<std::string> passed;
  for (const SourceTrack& channel : clip.pass_through.channels) passed.insert(channel.name);
  std::vector<Value> channels;
  std::vector<Value> samplers;
  for (int i = 0; const Value& channel : animation["channels"].children) {
    if (!passed.contains(std::to_string(i++))) continue;
    const Object sampler(at(animation["samplers"], index_of(channel["sampler"])));
    add(channels, Object(channel).index("sampler", add(samplers, sampler)));
  }
  if (channels.empty()) return {};
  Object rest(animation);
  rest.json("channels", Value::array(channels)).json("samplers", Value::array(samplers));
  return rest.json("extras", {}).close();
}

/// Ends the clip with the last key of any node. Viewers without KHR_animation_pointer ignore the
/// other channels, which keep their own length in the ordinary animation.
void end_with_nodes(const Value& animation, SourceClip& clip) {
  const auto has_no_node = [&](const SourceTrack& channel) {
    return at(animation["channels"], std::stoi(channel.name))["target"]["node"].is_null();
  };
  if (std::erase_if(clip.pass_through.channels, has_no_node) == 0) return;
  double end = 0;
  detail::for_each_curve(clip,
                         [&](const Curve& curve) { end = std::max(end, curve.times->back()); });
  for (const Event& event : clip.events) end = std::max(end, event.time);
  for (Contact& contact : clip.contacts) contact.end = std::min(contact.end, end);
  std::erase_if(clip.contacts, [&](const Contact& contact) { return contact.begin > end; });
  std::vector<RootKey>& path = clip.root_motion.path;
  const RootKey last{end, placement_at(path, end)};
  if (std::erase_if(path, [&](const RootKey& key) { return key.time >= end; }) > 0)
    path.push_back(last);
  clip.duration = end;
}

/// Whether three.js would work out other values as it plays. It writes a property only then, so
/// this decides what becomes of one that a page has set, also where the archive holds a constant.
bool varies(const std::optional<Curve>& curve, std::size_t width) {
  if (!curve || curve->interpolation == Interpolation::kStep || curve->times->size() < 2)
    return false;
  const std::span<const double> first = detail::key_value(*curve, 0, width);
  for (std::size_t key = 1; key < curve->times->size(); ++key) {
    if (!std::ranges::equal(detail::key_value(*curve, key, width), first)) return true;
  }
  // Even between two equal vectors its rounding varies now and then, but for 0 and powers of two.
  return width == 3 && std::ranges::any_of(first, [](double number) {
           int exponent = 0;
           return std::abs(std::frexp(number, &exponent)) > 0.5;
         });
}

std::string variations_of(const SourceClip& clip) {
  std::string digits;
  for (const JointCurves& joint : clip.joints) {
    digits +=
        static_cast<char>('0' + (varies(joint.translation, 3) ? 1 : 0) +
                          (varies(joint.rotation, 4) ? 2 : 0) + (varies(joint.scale, 3) ? 4 : 0));
  }
  return digits;
}

/// Takes the animations out of the document, and returns the extension's `clips`.
Value take_animations(Scene& model, Document& document) {
  std::vector<Value> details;
  std::vector<Value> kept;
  for (int i = 0; SourceClip & clip : model.clips) {
    Value detail = Value::table();
    // A name that an edit has changed since is the user's own.
    const std::optional<std::string>& name = clip.pass_through.name;
    if (name && clip.name.starts_with(name->empty() ? "clip_" : *name)) detail.add("name", *name);
    if (const Result<Value> extras = parse_json_file(clip.pass_through.extras))
      detail.add("extras", *extras);
    const Value& animation = at(document["animations"], i++);
    if (const Value rest = passed_channels(animation, clip); !rest.is_null())
      detail.add("animation", add(kept, Object(rest)));
    detail.add("varies", variations_of(clip));
    end_with_nodes(animation, clip);
    details.push_back(std::move(detail));
  }
  set(document.json, "animations", Value::array(kept));
  return Value::array(details);
}

Value describe_morphs(const Scene& model, const Rig& rig, const Document& document) {
  std::set<std::string> tracks;
  for (const SourceClip& clip : model.clips) {
    for (const SourceTrack& track : clip.tracks) tracks.insert(track.name);
  }
  std::vector<Value> morphs;
  for (int node = 0; node < std::ssize(rig.nodes); ++node) {
    const std::vector<std::string> names =
        morph_names(document, rig.nodes, node, target_count(document, node));
    const auto is_driven = [&](const std::string& name) { return tracks.contains(name); };
    if (rig.nodes[node].is_in_scene && std::ranges::any_of(names, is_driven))
      add(morphs, Object().index("node", node).json("tracks", Value::array(names)));
  }
  return Value::array(morphs);
}

void require_extension(std::string_view name, Document& document) {
  for (const char* list : {"extensionsUsed", "extensionsRequired"}) {
    Value names = Value::array(document[list].children);
    if (std::ranges::count(names.children, name, &Value::text) == 0)
      names.children.emplace_back(name);
    set(document.json, list, names);
  }
}

bool has_quantized_directions(const Document& document) {
  return std::ranges::any_of(document["accessors"].children, [](const Value& accessor) {
    return index_of(accessor["componentType"]) == kByte;
  });
}

Result<std::string> glb_of(Document document, const out::Unclaimed& unclaimed) {
  out::remove_unused(unclaimed, document);
  const Result<std::string> data = out::join_buffers(document);
  if (!data) return failure(data.error());
  for (const char* array : {"accessors", "bufferViews"}) set(document.json, array, document[array]);
  const std::vector<Value>& old = document["buffers"].children;
  std::vector<Value> buffers;
  if (!data->empty())
    add(buffers, Object(old.empty() ? Value() : old.front()).json("byteLength", data->size()));
  if (const std::size_t size = place_encoded_views(document); size > 0) {
    const Value fallback = Value::table({{kMeshopt[0], Value::table({{"fallback", true}})}});
    add(buffers, Object().json("byteLength", size).json("extensions", fallback));
    require_extension(kMeshopt[0], document);
  }
  set(document.json, "buffers", Value::array(buffers));
  if (has_quantized_directions(document)) require_extension("KHR_mesh_quantization", document);
  return join_glb(json_text(document.json), *data);
}

void add_motion(Bytes archive, const Value& details, const Rig& rig, const Value& morphs,
                Document& document) {
  std::vector<int> joints;
  for (int node = 0; node < std::ssize(rig.nodes); ++node) {
    if (rig.nodes[node].joint >= 0) joints.push_back(node);
  }
  Object motion;
  motion.json("version", kMotionVersion)
      .index("bufferView", out::Buffer(document).add_view(archive))
      .json("joints", Value::array(joints))
      .json("morphs", morphs)
      .json("clips", details);
  set(document.json, "extensions",
      Object(document["extensions"]).json(kMotion, motion.close()).close());
  require_extension(kMotion, document);
}

Result<Scene> read_back(const Scene& scene, const Document& document, const Rig& rig) {
  std::vector<std::string> told_before;
  Result<Scene> model = model_of(document, rig);
  // Without a joint there is no archive, and animations of materials stay as they are.
  if (!model || rig.joints.empty()) return model;
  Result<std::vector<SourceClip>> clips = read_clips(document, rig, told_before);
  if (!clips) return failure(clips.error());
  model->clips = std::move(*clips);
  restore_the_rest(scene, *model);
  return validate(*model).map([&] { return std::move(*model); });
}

Result<std::string> pack_document(const Scene& scene, Document& document,
                                  const GltfPacking& options, ClipPacker pack_clips,
                                  const Files& files) {
  const out::Unclaimed unclaimed = out::find_unclaimed(document.json);
  // By this a page's plug-in also knows a packed file that has no clips.
  set(document.json, "asset", Object(document["asset"]).text("generator", "Tarsus").close());
  const Result<Rig> rig = prepare_nodes(options.error, document);
  if (!rig) return failure(rig.error());
  Result<Scene> model = read_back(scene, document, *rig);
  if (!model) return failure(model.error());
  const Result<Sensitivity> sensitivity = Sensitivity::measure(*model);
  if (!sensitivity) return failure(sensitivity.error());

  const bool has_clips = !model->clips.empty();
  const Value details = has_clips ? take_animations(*model, document) : Value();
  const Value morphs = describe_morphs(*model, *rig, document);
  const VertexMaps maps = pack_meshes(*model, *sensitivity, options, document);
  round_binds(*model, *rig, *sensitivity, options.error, document);
  Result<Scene> decoded =
      glb_of(document, unclaimed)
          .and_then([&](const std::string& glb) { return opened(glb, files); })
          .and_then([&](const Document& written) { return model_of(written, *rig); });
  if (!decoded) return failure(decoded.error().at("the packed meshes would not open"));
  if (decoded->meshes.size() != model->meshes.size())
    return failure(ErrorCode::kLimit, "it has too many instances to verify");
  const MeshErrors errors = measure(*model, *decoded, maps, *sensitivity);

  model->meshes = std::move(decoded->meshes);
  model->skins = std::move(decoded->skins);
  measure_reach(*model);
  const Result<std::vector<std::byte>> archive = pack_clips(*model, errors);
  if (!archive) return failure(archive.error());
  if (has_clips) add_motion(*archive, details, *rig, morphs, document);
  return glb_of(std::move(document), unclaimed);
}

}  // namespace
}  // namespace gltf::pack

Result<Written> write_packed_gltf(const Scene& scene, const GltfPacking& options,
                                  ClipPacker pack_clips, const Files& files) {
  Result<Written> plain = write_gltf(scene, options.container, files);
  if (!plain) return plain;
  // The archive has a place for any track.
  std::erase_if(plain->notes,
                [](const std::string& note) { return note.starts_with(gltf::out::kIdleTracks); });
  return gltf::pack::opened(plain->bytes, files)
      .and_then([&](gltf::Document document) {
        return gltf::pack::pack_document(scene, document, options, pack_clips, files);
      })
      .map([&](std::string bytes) { return Written{std::move(bytes), std::move(plain->notes)}; });
}

}  // namespace tarsus
