// Archives and poses.

#include <array>

#include "bridge.hpp"
#include "pose_room.hpp"
#include "tarsus/anim/archive.hpp"
#include "tarsus/anim/blend.hpp"
#include "tarsus/anim/model_space.hpp"
#include "tarsus/anim/pose_input.hpp"
#include "tarsus/anim/sample.hpp"
#include "tarsus/play/playback.hpp"

namespace tarsus::web {
namespace {

struct JointInfo {
  std::string name;
  int parent = -1;
};

Fields fields_of(JointInfo& joint) {
  return {"Joint",
          "A joint of a skeleton",
          {
              field("name", types::text(), joint.name, "What it is called"),
              field("parent", types::integer(), joint.parent,
                    "The index of its parent, which may come after it; -1 for a root"),
          }};
}

struct EventInfo : Event {};

Fields fields_of(EventInfo& event) {
  return {"ClipEvent",
          "A named instant of a clip",
          {
              field("time", types::real("seconds"), event.time, "When it is"),
              field("name", types::text(), event.name, "What it is called"),
          }};
}

struct ContactInfo : Contact {};

Fields fields_of(ContactInfo& contact) {
  return {"Contact",
          "A while in which a joint rests on the ground",
          {
              field("joint", types::integer(), contact.joint, "Its index"),
              field("begin", types::real("seconds"), contact.begin, "When it lands"),
              field("end", types::real("seconds"), contact.end, "When it lifts"),
          }};
}

struct ClipInfo {
  std::size_t index = 0;
  std::string name;
  double duration = 0;
  std::size_t frames = 0;
  std::size_t bytes = 0;
  bool is_additive = false;
  std::vector<std::string> tracks;
  std::vector<EventInfo> events;
  std::vector<ContactInfo> contacts;
};

Fields fields_of(ClipInfo& clip) {
  using namespace types;
  return {"Clip",
          "A compressed clip",
          {
              field("index", size(), clip.index, "Its place in its archive"),
              field("name", text(), clip.name, "What it is called"),
              field("duration", real("seconds"), clip.duration, "How long it lasts"),
              field("frames", size(), clip.frames, "How many its source has"),
              field("bytes", size(), clip.bytes, "Its size"),
              field("additive", boolean(), clip.is_additive,
                    "Whether its poses are differences, for Pose.add"),
              field("tracks", names(), clip.tracks, "Its float tracks, such as morph weights"),
              field("events", records<EventInfo>(), clip.events, "In order"),
              field("contacts", records<ContactInfo>(), clip.contacts, "Those of its feet"),
          }};
}

struct ArchiveInfo {
  std::vector<JointInfo> joints;
  std::vector<ClipInfo> clips;
  std::string graph;
};

Fields fields_of(ArchiveInfo& archive) {
  return {"ArchiveInfo",
          "What an archive holds",
          {
              field("joints", types::records<JointInfo>(), archive.joints,
                    "In the order of their source"),
              field("clips", types::records<ClipInfo>(), archive.clips, "Likewise"),
              field("graph", types::text(), archive.graph, "Its description as JSON, or empty"),
          }};
}

ClipInfo info_of(const Clip& clip, std::size_t index) {
  ClipInfo info{index,
                std::string(clip.name()),
                clip.duration(),
                clip.frame_count(),
                clip.size_bytes(),
                clip.is_additive()};
  for (std::size_t track = 0; track < clip.track_count(); ++track)
    info.tracks.emplace_back(clip.track_name(track));
  for (const Event& event : clip.events()) info.events.push_back({event});
  for (const Contact& contact : clip.contacts()) info.contacts.push_back({contact});
  return info;
}

}  // namespace

TARSUS_EXPORT(Held<Archive>*, archive_open, (Sent<std::vector<std::byte>> * bytes)) {
  return hold(Archive::from_bytes(receive(bytes)));
}

TARSUS_EXPORT(Reply<ArchiveInfo>*, archive_info, (const Held<Archive>* archive)) {
  ArchiveInfo info{.graph = std::string(archive->value.graph())};
  for (const Joint& joint : archive->value.skeleton().joints())
    info.joints.push_back({joint.name, joint.parent});
  for (const Clip& clip : archive->value.clips())
    info.clips.push_back(info_of(clip, info.clips.size()));
  return reply(std::move(info));
}

TARSUS_EXPORT(Held<PoseRoom>*, pose_create, (const Held<Archive>* archive)) {
  const Skeleton& skeleton = archive->value.skeleton();
  std::size_t matrices = skeleton.joint_count();
  for (const Clip& clip : archive->value.clips())
    matrices = std::max(matrices, clip.track_count() / 16 + 1);
  return new Held<PoseRoom>({archive->value, Pose(skeleton), std::vector<Mat4>(matrices)});
}

TARSUS_EXPORT(const Mat4*, pose_room, (Held<PoseRoom> * pose)) { return pose->value.room.data(); }

TARSUS_EXPORT(void, pose_reset, (Held<PoseRoom> * pose)) { pose->value.pose.reset(); }

TARSUS_EXPORT(void, pose_sample,
              (Held<PoseRoom> * pose, std::size_t clip, double time, bool in_place)) {
  const Clip& chosen = pose->value.archive.clips()[clip];
  in_place ? sample_in_place(chosen, time, pose->value.pose)
           : sample(chosen, time, pose->value.pose);
}

TARSUS_EXPORT(void, pose_blend,
              (Held<PoseRoom> * pose, const Held<PoseRoom>* other, float weight)) {
  blend(pose->value.pose, other->value.pose, weight, pose->value.pose);
}

TARSUS_EXPORT(void, pose_add,
              (Held<PoseRoom> * pose, const Held<PoseRoom>* additive, float weight)) {
  add({&additive->value.pose, weight}, pose->value.pose);
}

TARSUS_EXPORT(void, pose_locals, (Held<PoseRoom> * pose)) {
  auto* const locals = reinterpret_cast<Transform*>(pose->value.room.data());
  for (std::size_t joint = 0; joint < pose->value.pose.joint_count(); ++joint)
    locals[joint] = pose->value.pose.get(joint);
}

TARSUS_EXPORT(void, pose_matrices, (Held<PoseRoom> * pose)) {
  auto& [archive, local, room] = pose->value;
  to_model_space(archive.skeleton(), local, std::span(room).first(local.joint_count()));
}

/// From what JavaScript has put in its room.
TARSUS_EXPORT(bool, pose_fill, (Held<PoseRoom> * pose, bool is_model_space)) {
  auto& [archive, local, room] = pose->value;
  const std::size_t count = local.joint_count();
  return succeeded(
      is_model_space
          ? from_model_space(std::span(room).first(count), local)
          : from_locals({reinterpret_cast<const Transform*>(room.data()), count}, local));
}

TARSUS_EXPORT(void, pose_tracks, (Held<PoseRoom> * pose, std::size_t clip, double time)) {
  const Clip& chosen = pose->value.archive.clips()[clip];
  sample_tracks(chosen, time,
                {reinterpret_cast<float*>(pose->value.room.data()), chosen.track_count()});
}

}  // namespace tarsus::web
