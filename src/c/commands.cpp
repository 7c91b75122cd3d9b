// What a game tells a character and asks of it, whether it is its own or a crowd's.

#include <array>
#include <bit>
#include <cstring>
#include <string>

#include "c/arguments.hpp"
#include "c/character.hpp"
#include "tarsus/config/graph.hpp"

namespace c = tarsus::c;

namespace {

tarsus::Vec3d point_of(const double* numbers) { return {numbers[0], numbers[1], numbers[2]}; }

std::string_view text_or_empty(const char* text) { return text != nullptr ? text : ""; }

const tarsus::Graph& graph_of(const tarsus_character* character) {
  return character->stages->graph();
}

}  // namespace

bool tarsus_character_set(tarsus_character* character, const char* parameter, float value,
                          tarsus_error* error) {
  return graph_of(character).set(character->state->graph, parameter, value) ||
         c::refuse(std::string("the graph has no parameter named '") + parameter + "'", error);
}

void tarsus_character_look_at(tarsus_character* character, const double target[3]) {
  character->stages->look_at(*character->state,
                             target != nullptr ? std::optional(point_of(target)) : std::nullopt);
}

void tarsus_character_root(const tarsus_character* character, tarsus_placement* root) {
  *root = std::bit_cast<tarsus_placement>(character->state->graph.root);
}

bool tarsus_character_set_root(tarsus_character* character, const tarsus_placement* root,
                               tarsus_error* error) {
  if (!c::check_finite("the root", std::bit_cast<std::array<double, 4>>(*root), error))
    return false;
  character->state->graph.root = std::bit_cast<tarsus::Placement>(*root);
  return true;
}

bool tarsus_character_move_to(tarsus_character* character, const tarsus_placement* root,
                              tarsus_error* error) {
  return c::check(
      character->stages->move_to(*character->state, std::bit_cast<tarsus::Placement>(*root)),
      error);
}

bool tarsus_character_teleport(tarsus_character* character, const tarsus_placement* root,
                               tarsus_error* error) {
  return c::check(
      character->stages->teleport(*character->state, std::bit_cast<tarsus::Placement>(*root)),
      error);
}

void tarsus_character_root_motion(const tarsus_character* character, tarsus_placement* step) {
  *step = std::bit_cast<tarsus_placement>(character->stages->root_motion(*character->state));
}

bool tarsus_character_is_airborne(const tarsus_character* character) {
  return character->stages->is_airborne(*character->state);
}

size_t tarsus_character_save(const tarsus_character* character, void* bytes, size_t capacity) {
  return c::save_state(*character->state, bytes, capacity);
}

bool tarsus_character_restore(tarsus_character* character, const void* bytes, size_t size,
                              tarsus_error* error) {
  tarsus::CharacterState& state = *character->state;
  const std::uint64_t heard = state.graph.inner.windows;
  if (!c::check(character->stages->restore(c::bytes_at(bytes, size), state), error)) return false;
  // A character of its own keeps these by itself.
  if (!character->own) state.graph.inner.windows = heard;
  return true;
}

bool tarsus_character_enter(tarsus_character* character, const char* state,
                            const tarsus_entrance* how, tarsus_error* error) {
  tarsus::Entrance entrance;
  if (how != nullptr) {
    const auto curve = tarsus::curve_by_name(how->curve != nullptr ? how->curve : "smooth");
    if (!c::check(curve, error) || !c::check_at_least("layer", how->layer, 0, error)) return false;
    entrance = {how->seconds, how->inertial, how->sync, how->offset, *curve};
    if (how->layer > 0) entrance.layer = how->layer - 1;
  }
  return c::check(character->stages->enter(*character->state, state, entrance), error);
}

const char* tarsus_character_state(const tarsus_character* character, int32_t layer) {
  const tarsus::Graph& graph = graph_of(character);
  if (layer < 0 || static_cast<std::size_t>(layer) >= graph.layer_count()) return nullptr;
  return graph.state_names(layer)[graph.state_index(character->state->graph, layer)].c_str();
}

bool tarsus_character_play(tarsus_character* character, const char* clip,
                           const tarsus_one_shot* how, tarsus_error* error) {
  tarsus::OneShot shot;
  if (how != nullptr)
    shot = {text_or_empty(how->slot), how->fade_in, how->fade_out, how->speed == 0 ? 1 : how->speed,
            how->from};
  return c::check(graph_of(character).play(character->state->graph, clip, shot), error);
}

bool tarsus_character_stop(tarsus_character* character, const char* slot, double seconds,
                           tarsus_error* error) {
  return c::check(graph_of(character).stop(character->state->graph, text_or_empty(slot), seconds),
                  error);
}

bool tarsus_character_is_playing(const tarsus_character* character, const char* slot) {
  return !graph_of(character).playing(character->state->graph, text_or_empty(slot)).empty();
}

bool tarsus_character_warp_to(tarsus_character* character, const tarsus_placement* mark,
                              double time, tarsus_error* error) {
  std::optional<tarsus::Mark> goal;
  if (mark != nullptr)
    goal = {std::bit_cast<tarsus::Placement>(*mark), time < 0 ? std::nullopt : std::optional(time)};
  return c::check(tarsus::Graph::warp_to(character->state->graph, goal), error);
}

void tarsus_character_inertialize(tarsus_character* character, double seconds) {
  character->stages->inertialize(*character->state, seconds);
}

bool tarsus_character_fade_from(tarsus_character* character, const tarsus_pose* pose,
                                double seconds, tarsus_error* error) {
  if (&pose->archive.skeleton() != &graph_of(character).skeleton())
    return c::refuse("the pose and the character are of different archives", error);
  character->stages->fade_from(*character->state, pose->pose, seconds);
  return true;
}

bool tarsus_character_pin(tarsus_character* character, const char* joint, const double position[3],
                          const double rotation[4], double seconds, tarsus_error* error) {
  tarsus::Pin pin{.position = point_of(position), .seconds = seconds};
  if (rotation != nullptr)
    pin.rotation = tarsus::Quatd::from_parts(point_of(rotation), rotation[3]);
  return c::check(character->stages->pin(*character->state, joint, pin), error);
}

bool tarsus_character_unpin(tarsus_character* character, const char* joint, double seconds,
                            tarsus_error* error) {
  return c::check(character->stages->unpin(*character->state, joint, seconds), error);
}

void tarsus_character_set_wind(tarsus_character* character, const double velocity[3]) {
  character->stages->set_wind(*character->state, point_of(velocity));
}

size_t tarsus_character_explain(const tarsus_character* character, char* text, size_t capacity) {
  const std::string lines = to_string(explain(*character->stages, *character->state));
  if (capacity > lines.size()) std::memcpy(text, lines.c_str(), lines.size() + 1);
  return lines.size() + 1;
}
