// Scenes from files and from arrays, and their exact poses.

#include "geometry.hpp"
#include "scenes.hpp"
#include "tarsus/bake/arrays.hpp"
#include "tarsus/core/names.hpp"
#include "tarsus/formats/bvh.hpp"
#include "tarsus/formats/gltf.hpp"
#include "tarsus/pipeline/open.hpp"
#include "tarsus/scene/evaluate.hpp"
#include "tarsus/scene/frames.hpp"

namespace tarsus::web {
namespace {

std::string next_name;

Result<Source> read_source(std::vector<std::byte> bytes, const std::string& name,
                           const ReadOptions& options) {
  if (is_bvh(bytes)) return read_bvh(bytes, name, options);
  if (is_gltf(bytes)) return read_gltf(bytes, name, options);
  if (!Archive::is_archive(bytes)) {
    return failure(ErrorCode::kUnsupported,
                   name + ": byte 0: the file does not begin as glTF, GLB, BVH or an archive does");
  }
  return Archive::from_bytes(std::move(bytes))
      .map([](const Archive& archive) { return Source{decompress(archive)}; })
      .map_error([&](const Error& error) { return error.at(name); });
}

Transformd read_local(Request& request) {
  return {read_vector(request), read_rotation(request), read_vector(request)};
}

void describe_scene(const Source& source) {
  const Reply reply;
  reply.number(source.unit);
  reply.count(source.notes.size());
  for (const std::string& note : source.notes) reply.text(note);
  reply.count(source.scene.joints.size());
  for (const SourceJoint& joint : source.scene.joints) {
    reply.text(joint.name);
    reply.number(joint.parent);
    write_frame(reply, joint.rest);
    write_vector(reply, joint.rest.scale);
    reply.number(joint.reach);
  }
  reply.count(source.scene.clips.size());
  for (const SourceClip& clip : source.scene.clips) {
    reply.text(clip.name);
    reply.number(clip.duration);
  }
}

}  // namespace

Held<HeldScene>* hold_source(Result<Source> source) {
  if (source) {
    if (const Result<void> valid = validate(source->scene); !valid) source = failure(valid.error());
  }
  return hold(std::move(source).map([](Source valid) {
    std::vector<std::string> names;
    for (const SourceClip& clip : valid.scene.clips) names.push_back(clip.name);
    names = unique_names(names);
    for (std::size_t i = 0; i < names.size(); ++i) valid.scene.clips[i].name = names[i];
    describe_scene(valid);
    return HeldScene{std::move(valid.scene)};
  }));
}

TARSUS_EXPORT(scene_name)()->void { next_name = Request().text(); }

TARSUS_EXPORT(scene_read)(double unit)->Held<HeldScene>* {
  ReadOptions options;
  if (unit > 0) options.unit = unit;
  return hold_source(read_source(take_request(), next_name, options));
}

TARSUS_EXPORT(scene_of_frames)()->Held<HeldScene>* {
  Request request;
  Scene scene{.joints = std::vector<SourceJoint>(request.count())};
  for (SourceJoint& joint : scene.joints)
    joint = {request.text(), static_cast<int>(request.number()), read_local(request)};
  for (std::size_t left = request.count(); left > 0; --left) {
    const std::string name = request.text();
    const double rate = request.number();
    std::vector<Transform> locals(request.count());
    for (Transform& local : locals) local = cast<float>(read_local(request));
    Result<SourceClip> clip = clip_of_frames(scene, name, rate, locals);
    if (!clip) return hold_source(failure(clip.error()));
    scene.clips.push_back(std::move(*clip));
  }
  return hold_source(Source{std::move(scene)});
}

TARSUS_EXPORT(scene_times)(Held<HeldScene>* held, std::size_t clip)->bool {
  Result<Frames> frames = frames_of(held->value.scene.clips[clip]);
  if (!frames) {
    reply_with(frames.error());
    return false;
  }
  held->value.numbers = std::move(frames->times);
  write_array<double>(Reply(), held->value.numbers);
  return true;
}

TARSUS_EXPORT(scene_pose)(Held<HeldScene>* held, int clip, double time)->void {
  auto& [scene, numbers, file] = held->value;
  std::vector<Transformd> locals;
  for (const SourceJoint& joint : scene.joints) locals.push_back(joint.rest);
  if (clip >= 0) evaluate(scene, scene.clips[clip], time, locals);
  numbers.resize(16 * locals.size());
  to_model_space(scene, locals, {reinterpret_cast<Mat4d*>(numbers.data()), locals.size()});
  write_array<double>(Reply(), numbers);
}

}  // namespace tarsus::web
