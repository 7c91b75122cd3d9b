// What JavaScript tells a character and asks of it, whether it is alone or in a crowd.

#include <string>
#include <vector>

#include "bridge.hpp"
#include "pose_room.hpp"
#include "tarsus/config/explanation.hpp"
#include "tarsus/play/stages.hpp"

namespace tarsus::web {
namespace {

struct EnterRequest : Entrance {
  std::string state;
};

Fields fields_of(EnterRequest& how) {
  using namespace types;
  return {
      "EnterRequest",
      "How code enters a state",
      {
          field("state", text(), how.state, "Its name").required(),
          field("seconds", real("seconds"), how.seconds, "How long the transition lasts"),
          field("inertial", boolean(), how.inertial, "Inertialization instead of a cross-fade"),
          field("sync", boolean(), how.sync, "Whether it starts at the same point of the stride"),
          field("offset", real("seconds"), how.offset, "How far into the state it starts"),
          field("curve", choice<FadeCurve>({"smooth", "linear", "ease-in", "ease-out"}), how.curve,
                "That of the cross-fade"),
          field("layer", size(), how.layer, "Its index")
              .by_default("the lowest that has the state"),
      }};
}

struct PlayRequest {
  std::string clip;
  std::string slot;
  OneShot how;
};

Fields fields_of(PlayRequest& request) {
  using namespace types;
  return {
      "PlayRequest",
      "How a clip plays once, over whatever runs",
      {
          field("clip", text(), request.clip, "Its name").required(),
          field("slot", text(), request.slot, "The name of a layer or a joint")
              .by_default("the whole body, with the clip's root motion"),
          field("fade_in", real("seconds"), request.how.fade_in, "How long it takes to come in"),
          field("fade_out", real("seconds"), request.how.fade_out,
                "The same to go, as the clip ends"),
          field("speed", real(), request.how.speed, "What multiplies the clip's own"),
          field("from", real("seconds"), request.how.from, "The clip's time to start at"),
      }};
}

struct Words {
  std::string text;
};

Fields fields_of(Words& words) {
  return {"Words",
          "A text by itself",
          {field("text", types::text(), words.text, "What it says").required()}};
}

struct SavedBytes {
  std::vector<std::byte> bytes;
};

Fields fields_of(SavedBytes& saved) {
  return {"SavedBytes",
          "A character's state",
          {field("bytes", types::data<std::byte>(Value::Element::kUint8), saved.bytes,
                 "As C++ has them")}};
}

const std::string& joint_name(const Stages& stages, std::size_t joint) {
  return stages.graph().skeleton().joints()[joint].name;
}

double number_of(const Placement& placement, std::size_t index) {
  return index < 3 ? placement.position[index] : placement.heading;
}

}  // namespace

TARSUS_EXPORT(void, state_set,
              (const Stages* stages, CharacterState* state, int parameter, float value)) {
  stages->graph().set(state->graph, static_cast<ParameterId>(parameter), value);
}

TARSUS_EXPORT(float, state_get,
              (const Stages* stages, const CharacterState* state, int parameter)) {
  return stages->graph().get(state->graph, static_cast<ParameterId>(parameter));
}

TARSUS_EXPORT(std::size_t, state_current,
              (const Stages* stages, const CharacterState* state, std::size_t layer)) {
  return stages->graph().state_index(state->graph, layer);
}

TARSUS_EXPORT(void, state_skip, (const Stages* stages, CharacterState* state, double seconds)) {
  stages->skip(*state, seconds);
}

TARSUS_EXPORT(void, state_place,
              (CharacterState * state, double x, double y, double z, double heading)) {
  state->graph.root = {{x, y, z}, heading};
}

TARSUS_EXPORT(bool, state_move,
              (const Stages* stages, CharacterState* state, double x, double y, double z,
               double heading, bool teleports)) {
  const Placement root{{x, y, z}, heading};
  return succeeded(teleports ? stages->teleport(*state, root) : stages->move_to(*state, root));
}

/// Its x, y, z or heading.
TARSUS_EXPORT(double, state_root, (const CharacterState* state, std::size_t index)) {
  return number_of(state->graph.root, index);
}

TARSUS_EXPORT(double, state_root_motion,
              (const Stages* stages, const CharacterState* state, std::size_t index)) {
  return number_of(stages->root_motion(*state), index);
}

TARSUS_EXPORT(bool, state_is_airborne, (const Stages* stages, const CharacterState* state)) {
  return stages->is_airborne(*state);
}

TARSUS_EXPORT(bool, state_enter,
              (const Stages* stages, CharacterState* state, Sent<EnterRequest>* request)) {
  return succeeded(receive(request).and_then(
      [&](const EnterRequest& how) { return stages->enter(*state, how.state, how); }));
}

TARSUS_EXPORT(bool, state_play,
              (const Stages* stages, CharacterState* state, Sent<PlayRequest>* request)) {
  return succeeded(receive(request).and_then([&](PlayRequest given) {
    given.how.slot = given.slot;
    return stages->graph().play(state->graph, given.clip, given.how);
  }));
}

TARSUS_EXPORT(bool, state_stop,
              (const Stages* stages, CharacterState* state, Sent<Words>* slot, double seconds)) {
  return succeeded(receive(slot).and_then(
      [&](const Words& name) { return stages->graph().stop(state->graph, name.text, seconds); }));
}

TARSUS_EXPORT(Reply<Words>*, state_playing,
              (const Stages* stages, const CharacterState* state, Sent<Words>* slot)) {
  return reply(receive(slot).map([&](const Words& name) {
    return Words{std::string(stages->graph().playing(state->graph, name.text))};
  }));
}

TARSUS_EXPORT(bool, state_warp,
              (CharacterState * state, bool has_mark, double x, double y, double z, double heading,
               bool has_time, double time)) {
  const Mark mark{{{x, y, z}, heading}, has_time ? std::optional(time) : std::nullopt};
  return succeeded(Graph::warp_to(state->graph, has_mark ? std::optional(mark) : std::nullopt));
}

TARSUS_EXPORT(void, state_inertialize,
              (const Stages* stages, CharacterState* state, double seconds)) {
  stages->inertialize(*state, seconds);
}

TARSUS_EXPORT(void, state_fade_from,
              (const Stages* stages, CharacterState* state, const Held<PoseRoom>* pose,
               double seconds)) {
  stages->fade_from(*state, pose->value.pose, seconds);
}

TARSUS_EXPORT(void, state_look,
              (const Stages* stages, CharacterState* state, double x, double y, double z)) {
  stages->look_at(*state, Vec3d{x, y, z});
}

TARSUS_EXPORT(bool, state_pin,
              (const Stages* stages, CharacterState* state, std::size_t joint, double x, double y,
               double z, bool has_rotation, double qx, double qy, double qz, double qw,
               double seconds)) {
  const std::optional<Quatd> rotation =
      has_rotation ? std::optional(Quatd{qx, qy, qz, qw}) : std::nullopt;
  return succeeded(stages->pin(*state, joint_name(*stages, joint), {{x, y, z}, rotation, seconds}));
}

TARSUS_EXPORT(bool, state_unpin,
              (const Stages* stages, CharacterState* state, std::size_t joint, double seconds)) {
  return succeeded(stages->unpin(*state, joint_name(*stages, joint), seconds));
}

TARSUS_EXPORT(void, state_wind,
              (const Stages* stages, CharacterState* state, double x, double y, double z)) {
  stages->set_wind(*state, {x, y, z});
}

TARSUS_EXPORT(Reply<Explanation>*, state_explain,
              (const Stages* stages, const CharacterState* state)) {
  return reply(explain(*stages, *state));
}

TARSUS_EXPORT(Reply<Words>*, state_describe, (const Stages* stages, const CharacterState* state)) {
  return reply(Words{to_string(explain(*stages, *state))});
}

TARSUS_EXPORT(Reply<SavedBytes>*, state_save, (const CharacterState* state)) {
  SavedBytes saved{std::vector<std::byte>(saved_size(*state))};
  save(*state, saved.bytes);
  return reply(std::move(saved));
}

/// A Character keeps the windows that were heard by itself; a member of a crowd does not.
TARSUS_EXPORT(bool, state_restore,
              (const Stages* stages, CharacterState* state, Sent<std::vector<std::byte>>* saved,
               bool keeps_windows)) {
  const std::uint64_t heard = state->graph.inner.windows;
  const bool is_restored = succeeded(stages->restore(receive(saved), *state));
  if (keeps_windows) state->graph.inner.windows = heard;
  return is_restored;
}

}  // namespace tarsus::web
