// Scenes from files and from arrays, their exact poses, and the steps of the jobs on them.

#include <memory>

#include "product.hpp"
#include "tarsus/bake/arrays.hpp"
#include "tarsus/core/names.hpp"
#include "tarsus/core/paths.hpp"
#include "tarsus/jobs/convert.hpp"
#include "tarsus/jobs/retarget.hpp"
#include "tarsus/scene/evaluate.hpp"
#include "tarsus/scene/frames.hpp"

namespace tarsus::web {
namespace {

using Element = Value::Element;

struct OpenScene {
  Source source;
  /// Those that came with it, which hold its textures.
  std::shared_ptr<MemoryFiles> files = std::make_shared<MemoryFiles>();
};

struct Named {
  std::string name;
};

Fields fields_of(Named& file) {
  return {"Named", "A file", {field("name", types::file(), file.name, "Its name").required()}};
}

/// A position, a quaternion and a scale.
constexpr std::size_t kLocalNumbers = 10;

Transformd local_of(const double* v) {
  return {{v[0], v[1], v[2]}, normalized(Quatd{v[3], v[4], v[5], v[6]}), {v[7], v[8], v[9]}};
}

struct JointOfScene : SourceJoint {};

Fields fields_of(JointOfScene& joint) {
  using namespace types;
  const auto local = converted<Transformd>(
      several(real(), kLocalNumbers),
      [](const std::vector<double>& v) { return local_of(v.data()); },
      [](const Transformd& t) {
        const auto& [p, q, s] = t;
        return std::vector{p.x, p.y, p.z, q.x, q.y, q.z, q.w, s.x, s.y, s.z};
      });
  return {
      "SourceJoint",
      "A joint of a scene",
      {
          field("name", text(), joint.name, "What it is called").required(),
          field("parent", integer(), joint.parent, "The index of its parent; -1 for a root")
              .required(),
          field("rest", local, joint.rest,
                "Ten numbers, relative to its parent: position, quaternion (x, y, z, w) and scale")
              .required(),
          field("reach", real("metres"), joint.reach,
                "The distance to the farthest vertex that it moves"),
      }};
}

struct ClipOfScene {
  std::string name;
  double duration = 0;
};

Fields fields_of(ClipOfScene& clip) {
  return {"SceneClip",
          "A clip of a scene",
          {
              field("name", types::text(), clip.name, "What it is called"),
              field("duration", types::real("seconds"), clip.duration, "How long it lasts"),
          }};
}

struct SceneInfo {
  double unit = 1;
  std::vector<JointOfScene> joints;
  std::vector<ClipOfScene> clips;
  std::vector<std::string> notes;
};

Fields fields_of(SceneInfo& scene) {
  using namespace types;
  return {
      "SceneInfo",
      "What a scene holds",
      {
          field("unit", real("metres"), scene.unit, "That of its file"),
          field("joints", records<JointOfScene>(), scene.joints, "In the order of their source"),
          field("clips", records<ClipOfScene>(), scene.clips, "Likewise"),
          notes_field(scene.notes),
      }};
}

struct GivenContact : Contact {};

Fields fields_of(GivenContact& contact) {
  using namespace types;
  return {"FramedContact",
          "A while in which a joint rests on the ground",
          {
              field("joint", integer(), contact.joint, "Its index").required(),
              field("begin", real("seconds"), contact.begin, "When it lands").required(),
              field("end", real("seconds"), contact.end, "When it lifts").required(),
          }};
}

struct GivenRootKey : RootKey {};

Fields fields_of(GivenRootKey& key) {
  return Fields{"RootKey",
                "A keyframe of root motion",
                {field("time", types::real("seconds"), key.time, "When it is").required()}}
      .with(fields_of(key.placement));
}

struct FramedClip {
  std::string name;
  double rate = 0;
  std::vector<double> locals;
  std::vector<GivenContact> contacts;
  std::vector<GivenRootKey> root_path;
};

Fields fields_of(FramedClip& clip) {
  using namespace types;
  return {"FramedClip",
          "A clip as whole poses",
          {
              field("name", text(), clip.name, "What it is called").required(),
              field("rate", real("hertz"), clip.rate, "Frames a second").required(),
              field("locals", data<double>(Element::kFloat64), clip.locals,
                    "Ten numbers for each joint of the first frame, then of the second, and so on")
                  .required(),
              field("contacts", records<GivenContact>(), clip.contacts, "Those of its feet")
                  .by_default("found with the root path, if neither is given"),
              field("root_path", records<GivenRootKey>(), clip.root_path,
                    "The way that it takes over the ground, in order of time"),
          }};
}

struct FramedScene {
  std::vector<JointOfScene> joints;
  std::vector<FramedClip> clips;
};

Fields fields_of(FramedScene& scene) {
  return {"FramedScene",
          "A rig and its clips",
          {
              field("joints", types::records<JointOfScene>(), scene.joints, "The rig").required(),
              field("clips", types::records<FramedClip>(), scene.clips, "Its clips").required(),
          }};
}

Result<OpenScene> scene_of_arrays(const FramedScene& given) {
  Scene scene{.joints = {given.joints.begin(), given.joints.end()}};
  std::vector<std::string> names;
  names.reserve(given.clips.size());
  for (const FramedClip& clip : given.clips) names.push_back(clip.name);
  names = unique_names(names);
  for (const FramedClip& framed : given.clips) {
    if (framed.locals.size() % kLocalNumbers != 0)
      return failure(ErrorCode::kInvalidArgument,
                     "clip '" + framed.name + "': each joint takes ten numbers");
    std::vector<Transform> locals;
    for (std::size_t at = 0; at < framed.locals.size(); at += kLocalNumbers)
      locals.push_back(cast<float>(local_of(&framed.locals[at])));
    Result<SourceClip> clip = clip_of_frames(scene, names[scene.clips.size()], framed.rate, locals);
    if (!clip) return failure(clip.error());
    clip->contacts = {framed.contacts.begin(), framed.contacts.end()};
    clip->root_motion.path = {framed.root_path.begin(), framed.root_path.end()};
    scene.clips.push_back(std::move(*clip));
  }
  return validate(scene).map([&] { return OpenScene{{std::move(scene)}}; });
}

struct Numbers {
  std::vector<double> values;
};

Fields fields_of(Numbers& numbers) {
  return {"Numbers",
          "An array",
          {field("values", types::data<double>(Element::kFloat64), numbers.values, "Its numbers")}};
}

struct MeshOfScene {
  SourceMesh mesh;
  SourceSkin skin;
};

Fields fields_of(MeshOfScene& part) {
  using namespace types;
  SourceMesh& mesh = part.mesh;
  return {
      "SourceMesh",
      "A mesh at rest",
      {
          field("name", text(), mesh.name, "What it is called"),
          field("positions", data<Vec3>(Element::kFloat32), mesh.positions,
                "Three numbers for each vertex"),
          field("normals", data<Vec3>(Element::kFloat32), mesh.normals, "Likewise, or none"),
          field("indices", data<std::uint32_t>(Element::kUint32), mesh.indices,
                "Three for each triangle"),
          output("influences", size(), std::size_t{mesh.influences},
                 "How many `entries` and `weights` each vertex has, the heaviest first; 0 if it is "
                 "rigid"),
          field("entries", data<std::uint16_t>(Element::kUint16), mesh.joints,
                "Indices into `joints`"),
          field("weights", data<float>(Element::kFloat32), mesh.weights, "One for each of those"),
          field("dual_weights", data<float>(Element::kFloat32), mesh.dual_weights,
                "For each vertex, from 0 for linear skinning to 1 for dual quaternions; none if "
                "the skin is linear"),
          field("joints", data<int>(Element::kInt32), part.skin.joints,
                "For each entry a joint. A rigid mesh has one, which is -1 if it hangs on none"),
          field("inverse_binds", data<Mat4d>(Element::kFloat64), part.skin.inverse_binds,
                "For each entry a matrix from the mesh's space to that joint's"),
      }};
}

struct Meshes {
  std::vector<MeshOfScene> meshes;
};

Fields fields_of(Meshes& all) {
  return {"Meshes",
          "A scene's meshes",
          {field("meshes", types::records<MeshOfScene>(), all.meshes, "In order")}};
}

struct JointMap {
  std::vector<JointPair> pairs;
};

Fields fields_of(JointMap& map) {
  return {"JointMap",
          "Which joint follows which",
          {field("pairs", types::records<JointPair>(), map.pairs, "In order")}};
}

struct Archived : CompressedScene {};

Fields fields_of(Archived& result) {
  return Fields{"Compressed",
                "An archive, and the report on it",
                {field("archive", types::data<std::byte>(Element::kUint8), result.archive,
                       "A whole .tarsus file, with the same bytes as the command line gives")}}
      .with(fields_of(result.report));
}

struct SavedScene {
  FileSet written;
  std::vector<std::string> notes;
};

Fields fields_of(SavedScene& saved) {
  return Fields{"SavedScene", "A scene as glTF or BVH", {notes_field(saved.notes)}}.with(
      fields_of(saved.written));
}

Result<SavedScene> saved_as(const OpenScene& open, const std::string& name,
                            const SaveOptions& options) {
  MemoryFiles files = *open.files;
  SavedScene saved;
  const auto outputs =
      save_scene(open.source.scene, name, options, browser(files).keeping(saved.notes));
  if (!outputs) return failure(outputs.error());
  for (const SavedFile& file : *outputs) saved.written.files[file.path] = *files.read(file.path);
  return saved;
}

}  // namespace

TARSUS_EXPORT(Held<OpenScene>*, scene_open,
              (Sent<Named> * file, Sent<std::vector<std::byte>>* bytes, Sent<FileSet>* beside,
               Sent<ReadOptions>* options)) {
  const Result<Named> named = receive(file);
  std::vector<std::byte> content = receive(bytes);
  Result<FileSet> others = receive(beside);
  return hold(receive(options).and_then([&](const ReadOptions& read) -> Result<OpenScene> {
    if (!named || !others) return failure(named ? others.error() : named.error());
    const auto files =
        std::make_shared<MemoryFiles>(files_of(std::move(*others), folder_of(named->name)));
    files->put(named->name, std::move(content));
    Result<Source> source = open_asset(named->name, read, browser(*files)).and_then(source_of);
    files->put(named->name, {});
    return std::move(source).map(
        [&](Source read_source) { return OpenScene{std::move(read_source), files}; });
  }));
}

TARSUS_EXPORT(Held<OpenScene>*, scene_of_frames, (Sent<FramedScene> * frames)) {
  return hold(receive(frames).and_then(scene_of_arrays));
}

TARSUS_EXPORT(Reply<SceneInfo>*, scene_info, (const Held<OpenScene>* scene)) {
  const Source& source = scene->value.source;
  SceneInfo info{.unit = source.unit, .notes = source.notes};
  for (const SourceJoint& joint : source.scene.joints) info.joints.push_back({joint});
  for (const SourceClip& clip : source.scene.clips)
    info.clips.push_back({clip.name, clip.duration});
  return reply(std::move(info));
}

TARSUS_EXPORT(Reply<Numbers>*, scene_times, (const Held<OpenScene>* scene, std::size_t clip)) {
  return reply(frames_of(scene->value.source.scene.clips[clip]).map([](Frames frames) {
    return Numbers{std::move(frames.times)};
  }));
}

/// A clip of -1 is the rest pose.
TARSUS_EXPORT(Reply<Numbers>*, scene_pose, (const Held<OpenScene>* held, int clip, double time)) {
  const Scene& scene = held->value.source.scene;
  std::vector<Transformd> locals;
  locals.reserve(scene.joints.size());
  for (const SourceJoint& joint : scene.joints) locals.push_back(joint.rest);
  if (clip >= 0) evaluate(scene, scene.clips[clip], time, locals);
  Numbers matrices{std::vector<double>(16 * locals.size())};
  to_model_space(scene, locals, {reinterpret_cast<Mat4d*>(matrices.values.data()), locals.size()});
  return reply(std::move(matrices));
}

TARSUS_EXPORT(Reply<Meshes>*, scene_meshes, (const Held<OpenScene>* held)) {
  const Scene& scene = held->value.source.scene;
  Meshes all;
  for (const SourceMesh& mesh : scene.meshes)
    all.meshes.push_back({mesh, mesh.skin < 0 ? SourceSkin{{}, {mesh.joint}, {mesh.joint_from_mesh}}
                                              : scene.skins[mesh.skin]});
  return reply(std::move(all));
}

TARSUS_EXPORT(Held<OpenScene>*, scene_edit,
              (const Held<OpenScene>* scene, Sent<EditOptions>* options)) {
  return hold(receive(options).and_then([&](const EditOptions& given) {
    OpenScene edited = scene->value;
    return apply_edits(edited.source.scene, given.edits, given.locomotion).map([&] {
      return std::move(edited);
    });
  }));
}

TARSUS_EXPORT(Reply<Archived>*, scene_compress,
              (const Held<OpenScene>* scene, Sent<Compression>* options)) {
  const OpenScene& open = scene->value;
  return reply(receive(options)
                   .and_then([&](const Compression& given) {
                     return compress_scene(open.source.scene, given, browser(*open.files));
                   })
                   .map([](CompressedScene made) { return Archived{std::move(made)}; }));
}

TARSUS_EXPORT(Reply<SavedScene>*, scene_save,
              (const Held<OpenScene>* scene, Sent<Named>* file, Sent<SaveOptions>* options)) {
  const Result<Named> named = receive(file);
  return reply(receive(options).and_then([&](const SaveOptions& given) {
    return named.and_then(
        [&](const Named& output) { return saved_as(scene->value, output.name, given); });
  }));
}

TARSUS_EXPORT(Reply<JointMap>*, scene_match,
              (const Held<OpenScene>* source, const Held<OpenScene>* rig)) {
  return reply(JointMap{match_joints(source->value.source.scene, rig->value.source.scene)});
}

TARSUS_EXPORT(Held<OpenScene>*, scene_retarget,
              (const Held<OpenScene>* source, const Held<OpenScene>* rig,
               Sent<Retargeting>* options)) {
  OpenScene moved{.files = rig->value.files};
  return hold(receive(options)
                  .and_then([&](const Retargeting& given) {
                    return retarget_scene(source->value.source.scene, rig->value.source.scene,
                                          given, browser(*moved.files).keeping(moved.source.notes));
                  })
                  .map([&](RetargetedScene made) {
                    moved.source.scene = std::move(made.scene);
                    return std::move(moved);
                  }));
}

}  // namespace tarsus::web
