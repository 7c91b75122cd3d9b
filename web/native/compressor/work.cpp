// Compressing, retargeting and writing.

#include "scenes.hpp"
#include "tarsus/bake/compress.hpp"
#include "tarsus/bake/locomotion.hpp"
#include "tarsus/bake/retarget.hpp"
#include "tarsus/formats/gltf.hpp"

namespace tarsus::web {

TARSUS_IMPORT(progress)(double share)->void;

TARSUS_EXPORT(scene_compress)(Held<HeldScene>* held, double error, bool is_default, double shell,
                              bool fast, bool keep_meshes)
    ->bool {
  Request request;
  LocomotionOptions locomotion{.feet = std::vector<std::string>(request.count())};
  for (std::string& foot : locomotion.feet) foot = request.text();
  CompressOptions options{.effort = fast ? Effort::kFast : Effort::kDefault,
                          .meshes = keep_meshes,
                          .on_progress = [](double share) { progress(share); }};
  if (is_default) {
    options.default_error = error;
  } else {
    options.error = error;
  }
  if (shell != 0) options.shell = shell;

  Scene scene = held->value.scene;
  const Result<Compressed> compressed =
      find_locomotion(scene, locomotion).and_then([&] { return compress(scene, options); });
  if (!compressed) {
    reply_with(compressed.error());
    return false;
  }
  std::string& file = held->value.file;
  file.assign(reinterpret_cast<const char*>(compressed->archive.data()),
              compressed->archive.size());
  const Reply reply;
  write_array<char>(reply, file);
  reply.count(compressed->clips.size());
  for (const ClipReport& clip : compressed->clips) {
    reply.text(clip.name);
    for (const std::size_t count : {clip.frames, clip.raw_bytes, clip.bytes}) reply.count(count);
    reply.number(clip.max_error);
    reply.number(clip.max_error_between_frames);
    reply.number(clip.error_bound);
    reply.number(clip.is_loosened ? 1 : 0);
    reply.number(clip.track_error_bound);
  }
  return true;
}

TARSUS_EXPORT(scene_glb)(Held<HeldScene>* held)->bool {
  Result<Written> written = write_gltf(held->value.scene, GltfContainer::kGlb);
  if (!written) {
    reply_with(written.error());
    return false;
  }
  held->value.file = std::move(written->bytes);
  write_array<char>(Reply(), held->value.file);
  return true;
}

TARSUS_EXPORT(scene_match)(const Held<HeldScene>* source, const Held<HeldScene>* rig)->void {
  const std::vector<JointPair> map = match_joints(source->value.scene, rig->value.scene);
  const Reply reply;
  reply.count(map.size());
  for (const JointPair& pair : map) {
    for (const std::string* text : {&pair.role, &pair.source, &pair.target}) reply.text(*text);
  }
}

TARSUS_EXPORT(scene_retarget)(const Held<HeldScene>* source, const Held<HeldScene>* rig,
                              bool has_map, bool plant_feet)
    ->Held<HeldScene>* {
  Request request;
  std::vector<JointPair> map(request.count());
  for (JointPair& pair : map) pair = {request.text(), request.text(), request.text()};
  RetargetOptions options{.plant_feet = plant_feet};
  if (has_map) options.map = std::move(map);
  return hold_source(
      retarget(source->value.scene, rig->value.scene, options).map([&](Retargeted moved) {
        Source result{.scene = rig->value.scene, .notes = std::move(moved.notes)};
        result.scene.clips = std::move(moved.clips);
        return result;
      }));
}

}  // namespace tarsus::web
