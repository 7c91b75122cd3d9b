#include "tarsus/play/character.hpp"

#include <bit>
#include <cstring>

#include "c/arguments.hpp"
#include "c/handles.hpp"
#include "tarsus/config/graph.hpp"

namespace c = tarsus::c;

struct tarsus_graph {
  tarsus::Graph graph;
};

struct tarsus_character {
  tarsus::Character character;
  tarsus_pose shown;
};

namespace {

std::optional<tarsus::Ground> ground_of(const tarsus_world& world, tarsus::Vec3d point) {
  const auto place = std::bit_cast<std::array<double, 3>>(point);
  double height = 0;
  std::array<double, 3> normal{0, 1, 0};
  if (!world.ground(world.user, place.data(), &height, normal.data())) return std::nullopt;
  return tarsus::Ground{height, std::bit_cast<tarsus::Vec3d>(normal)};
}

}  // namespace

tarsus_graph* tarsus_graph_from_toml(const tarsus_archive* archive, const char* toml,
                                     tarsus_error* error) {
  const auto graph = read_graph(c::bytes_in(toml), "graph", archive->archive);
  return c::check(graph, error) ? new tarsus_graph{*graph} : nullptr;
}

void tarsus_graph_destroy(tarsus_graph* graph) { delete graph; }

tarsus_character* tarsus_character_create(const tarsus_graph* graph) {
  return new tarsus_character{tarsus::Character(graph->graph),
                              {graph->graph.archive(), tarsus::Pose(graph->graph.skeleton())}};
}

void tarsus_character_destroy(tarsus_character* character) { delete character; }

bool tarsus_character_set(tarsus_character* character, const char* parameter, float value,
                          tarsus_error* error) {
  return character->character.set(parameter, value) ||
         c::refuse(std::string("the graph has no parameter named '") + parameter + "'", error);
}

void tarsus_character_look_at(tarsus_character* character, const double target[3]) {
  character->character.look_at(target != nullptr
                                   ? std::optional(tarsus::Vec3d{target[0], target[1], target[2]})
                                   : std::nullopt);
}

void tarsus_character_update(tarsus_character* character, double seconds,
                             const tarsus_world* world) {
  const tarsus_world given = world != nullptr ? *world : tarsus_world{};
  const auto ground = [&](tarsus::Vec3d point) { return ground_of(given, point); };
  const auto tell = [&](const tarsus::Event& event) {
    if (given.on_event != nullptr) given.on_event(given.user, event.name.c_str());
  };
  character->character.update(
      seconds, given.ground != nullptr ? tarsus::GroundQuery(ground) : tarsus::GroundQuery(), tell);
  character->shown.pose = character->character.pose();
}

const tarsus_pose* tarsus_character_pose(const tarsus_character* character) {
  return &character->shown;
}

void tarsus_character_root(const tarsus_character* character, tarsus_placement* root) {
  *root = std::bit_cast<tarsus_placement>(character->character.state().graph.root);
}

bool tarsus_character_set_root(tarsus_character* character, const tarsus_placement* root,
                               tarsus_error* error) {
  if (!c::check_finite("the root", std::bit_cast<std::array<double, 4>>(*root), error))
    return false;
  character->character.root() = std::bit_cast<tarsus::Placement>(*root);
  return true;
}

size_t tarsus_character_save(const tarsus_character* character, void* bytes, size_t capacity) {
  const tarsus::CharacterState& state = character->character.state();
  if (capacity >= sizeof state) std::memcpy(bytes, &state, sizeof state);
  return sizeof state;
}

bool tarsus_character_restore(tarsus_character* character, const void* bytes, size_t size,
                              tarsus_error* error) {
  return c::check(character->character.restore(c::bytes_at(bytes, size)), error);
}
