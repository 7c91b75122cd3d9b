// Animation graphs, and their instances: alone as characters, or in crowds.

#include "tarsus/play/character.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <functional>
#include <optional>
#include <utility>

#include "c/arguments.hpp"
#include "c/handles.hpp"
#include "tarsus/config/graph.hpp"
#include "tarsus/play/crowd.hpp"

namespace c = tarsus::c;

struct tarsus_graph {
  tarsus::Graph graph;
};

struct tarsus_character {
  tarsus::Character character;
  tarsus_pose shown;
  /// For its float tracks, if the graph has any.
  std::optional<tarsus::GraphScratch> scratch;
};

struct tarsus_crowd {
  tarsus::Graph graph;
  tarsus::Crowd crowd;
  bool has_own_skin;
  /// What a new instance shows until it is first posed.
  std::vector<tarsus::Mat3x4> start_palette;
  std::vector<tarsus::GraphState> instances;
  std::vector<tarsus::Mat3x4> palettes;
  bool is_updating = false;
};

namespace {

std::optional<tarsus::Ground> ground_of(const tarsus_world& world, tarsus::Vec3d point) {
  const auto place = std::bit_cast<std::array<double, 3>>(point);
  double height = 0;
  std::array<double, 3> normal{0, 1, 0};
  if (!world.ground(world.user, place.data(), &height, normal.data())) return std::nullopt;
  return tarsus::Ground{height, std::bit_cast<tarsus::Vec3d>(normal)};
}

bool refuse_parameter(const char* parameter, tarsus_error* error) {
  return c::refuse(std::string("the graph has no parameter named '") + parameter + "'", error);
}

bool set_root(const tarsus_placement& root, tarsus::GraphState& state, tarsus_error* error) {
  if (!c::check_finite("the root", std::bit_cast<std::array<double, 4>>(root), error)) return false;
  state.root = std::bit_cast<tarsus::Placement>(root);
  return true;
}

template <class State>
size_t save_state(const State& state, void* bytes, size_t capacity) {
  if (capacity >= sizeof state) std::memcpy(bytes, &state, sizeof state);
  return sizeof state;
}

bool read_levels(const tarsus_crowd_options& options, std::vector<tarsus::CrowdLevel>& levels,
                 tarsus_error* error) {
  if (!c::check_array("levels", options.levels, options.level_count, error)) return false;
  for (const tarsus_crowd_level& level : std::span(options.levels, options.level_count)) {
    if (!c::check_at_least("interval", level.interval, 1, error) ||
        !c::check_array("resting", static_cast<const void*>(level.resting), level.resting_count,
                        error))
      return false;
    levels.push_back({level.distance,
                      static_cast<std::uint32_t>(level.interval),
                      {level.resting, level.resting + level.resting_count}});
  }
  return true;
}

tarsus::Skin own_skin(const tarsus_crowd_options& options) {
  const auto binds = c::floats_as<const tarsus::Mat4>(options.inverse_binds, options.palette_size);
  return {.joints = {options.skin_joints, options.skin_joints + options.palette_size},
          .inverse_binds = {binds.begin(), binds.end()}};
}

/// Takes a copy, since an update shifts the frames on which distant instances are posed.
std::vector<tarsus::Mat3x4> start_palette(tarsus::Crowd crowd, const tarsus::Graph& graph) {
  std::vector<tarsus::Mat3x4> palette(crowd.palette_size());
  tarsus::GraphState state = graph.start();
  crowd.update({&state, 1}, {}, palette);
  return palette;
}

bool check_idle(const tarsus_crowd& crowd, tarsus_error* error) {
  return !crowd.is_updating || c::refuse("a crowd cannot be changed during its update", error);
}

/// Null if there is none, or it may not be changed now.
tarsus::GraphState* instance_to_change(tarsus_crowd& crowd, int32_t instance, tarsus_error* error) {
  const bool may = check_idle(crowd, error) &&
                   c::checked_item_at("instance", crowd.instances, instance, error) != nullptr;
  return may ? &crowd.instances[instance] : nullptr;
}

tarsus::ParallelFor threads_of(const tarsus_crowd_frame& frame) {
  if (frame.parallel_for == nullptr) return {};
  using Body = const std::function<void(std::size_t)>;
  return [&frame](std::size_t count, Body& body) {
    Body* context = &body;
    const auto task = [](void* given, int32_t index) { (**static_cast<Body**>(given))(index); };
    frame.parallel_for(frame.user, static_cast<int32_t>(count), task, static_cast<void*>(&context));
  };
}

}  // namespace

tarsus_graph* tarsus_graph_from_toml(const tarsus_archive* archive, const char* toml,
                                     tarsus_error* error) {
  const auto graph = read_graph(c::bytes_in(toml), "graph", archive->archive);
  return c::check(graph, error) ? new tarsus_graph{*graph} : nullptr;
}

void tarsus_graph_destroy(tarsus_graph* graph) { delete graph; }

int32_t tarsus_graph_track_count(const tarsus_graph* graph) {
  return static_cast<int32_t>(graph->graph.track_names().size());
}

const char* tarsus_graph_track_name(const tarsus_graph* graph, int32_t track) {
  const std::string* const name = c::item_at(graph->graph.track_names(), track);
  return name != nullptr ? name->c_str() : nullptr;
}

tarsus_character* tarsus_character_create(const tarsus_graph* graph) {
  auto* const character =
      new tarsus_character{tarsus::Character(graph->graph),
                           {graph->graph.archive(), tarsus::Pose(graph->graph.skeleton())}};
  if (!graph->graph.track_names().empty()) character->scratch.emplace(graph->graph);
  return character;
}

void tarsus_character_destroy(tarsus_character* character) { delete character; }

bool tarsus_character_set(tarsus_character* character, const char* parameter, float value,
                          tarsus_error* error) {
  return character->character.set(parameter, value) || refuse_parameter(parameter, error);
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

bool tarsus_character_tracks(tarsus_character* character, float* values, int32_t track_count,
                             tarsus_error* error) {
  const tarsus::Graph& graph = character->character.graph();
  const std::size_t count = graph.track_names().size();
  if (!c::check_count("track_count", track_count, count, error)) return false;
  if (character->scratch)
    graph.evaluate_tracks(character->character.state().graph, *character->scratch, {values, count});
  return true;
}

void tarsus_character_root(const tarsus_character* character, tarsus_placement* root) {
  *root = std::bit_cast<tarsus_placement>(character->character.state().graph.root);
}

bool tarsus_character_set_root(tarsus_character* character, const tarsus_placement* root,
                               tarsus_error* error) {
  return set_root(*root, character->character.state().graph, error);
}

size_t tarsus_character_save(const tarsus_character* character, void* bytes, size_t capacity) {
  const std::size_t size = saved_size(character->character.state());
  if (capacity >= size) save(character->character.state(), {static_cast<std::byte*>(bytes), size});
  return size;
}

bool tarsus_character_restore(tarsus_character* character, const void* bytes, size_t size,
                              tarsus_error* error) {
  return c::check(character->character.restore(c::bytes_at(bytes, size)), error);
}

tarsus_crowd* tarsus_crowd_create(const tarsus_graph* graph, const tarsus_crowd_options* options,
                                  tarsus_error* error) {
  const tarsus_crowd_options given = options != nullptr ? *options : tarsus_crowd_options{};
  std::vector<tarsus::CrowdLevel> levels;
  if (!read_levels(given, levels, error) ||
      !c::check_array("skin_joints", given.skin_joints, given.palette_size, error) ||
      !c::check_array("inverse_binds", given.inverse_binds, given.palette_size, error))
    return nullptr;
  const bool has_own_skin = given.palette_size > 0;
  auto crowd = has_own_skin ? tarsus::Crowd::create(graph->graph, own_skin(given), levels)
                            : tarsus::Crowd::create(graph->graph, levels);
  if (!c::check(crowd, error)) return nullptr;
  std::vector<tarsus::Mat3x4> palette = start_palette(*crowd, graph->graph);
  return new tarsus_crowd{graph->graph, std::move(*crowd), has_own_skin, std::move(palette)};
}

void tarsus_crowd_destroy(tarsus_crowd* crowd) { delete crowd; }

int32_t tarsus_crowd_instance_count(const tarsus_crowd* crowd) {
  return static_cast<int32_t>(crowd->instances.size());
}

bool tarsus_crowd_add(tarsus_crowd* crowd, const tarsus_placement* root, tarsus_error* error) {
  tarsus::GraphState state = crowd->graph.start();
  if (!check_idle(*crowd, error) || !set_root(*root, state, error)) return false;
  crowd->instances.push_back(state);
  crowd->palettes.insert(crowd->palettes.end(), crowd->start_palette.begin(),
                         crowd->start_palette.end());
  return true;
}

bool tarsus_crowd_remove(tarsus_crowd* crowd, int32_t instance, tarsus_error* error) {
  tarsus::GraphState* const state = instance_to_change(*crowd, instance, error);
  if (state == nullptr) return false;
  const std::size_t size = crowd->crowd.palette_size();
  const std::size_t last = crowd->instances.size() - 1;
  *state = crowd->instances[last];
  // Its palette too, which a distant instance keeps over several updates.
  for (std::size_t i = 0; i < size; ++i)
    crowd->palettes[instance * size + i] = crowd->palettes[last * size + i];
  crowd->instances.pop_back();
  crowd->palettes.resize(last * size);
  return true;
}

bool tarsus_crowd_set(tarsus_crowd* crowd, int32_t instance, const char* parameter, float value,
                      tarsus_error* error) {
  tarsus::GraphState* const state = instance_to_change(*crowd, instance, error);
  return state != nullptr &&
         (crowd->graph.set(*state, parameter, value) || refuse_parameter(parameter, error));
}

bool tarsus_crowd_root(const tarsus_crowd* crowd, int32_t instance, tarsus_placement* root,
                       tarsus_error* error) {
  const auto* const state = c::checked_item_at("instance", crowd->instances, instance, error);
  if (state != nullptr) *root = std::bit_cast<tarsus_placement>(state->root);
  return state != nullptr;
}

bool tarsus_crowd_set_root(tarsus_crowd* crowd, int32_t instance, const tarsus_placement* root,
                           tarsus_error* error) {
  tarsus::GraphState* const state = instance_to_change(*crowd, instance, error);
  return state != nullptr && set_root(*root, *state, error);
}

size_t tarsus_crowd_save(const tarsus_crowd* crowd, int32_t instance, void* bytes,
                         size_t capacity) {
  const tarsus::GraphState* const state = c::item_at(crowd->instances, instance);
  return state != nullptr ? save_state(*state, bytes, capacity) : 0;
}

bool tarsus_crowd_restore(tarsus_crowd* crowd, int32_t instance, const void* bytes, size_t size,
                          tarsus_error* error) {
  tarsus::GraphState* const state = instance_to_change(*crowd, instance, error);
  if (state == nullptr) return false;
  const auto restored = crowd->graph.restore(c::bytes_at(bytes, size));
  if (!c::check(restored, error)) return false;
  *state = *restored;
  return true;
}

bool tarsus_crowd_advance(tarsus_crowd* crowd, int32_t instance, double seconds,
                          tarsus_error* error) {
  tarsus::GraphState* const state = instance_to_change(*crowd, instance, error);
  if (state != nullptr) crowd->graph.update(*state, seconds);
  return state != nullptr;
}

bool tarsus_crowd_update(tarsus_crowd* crowd, const tarsus_crowd_frame* frame,
                         tarsus_error* error) {
  if (!check_idle(*crowd, error) || !c::check_finite("the viewer", frame->viewer, error))
    return false;
  const auto tell = [&](std::size_t instance, const tarsus::Event& event) {
    frame->on_event(frame->user, static_cast<int32_t>(instance), event.name.c_str());
  };
  const auto lend = [&](std::size_t instance, tarsus::Pose& pose) {
    tarsus_pose lent{crowd->graph.archive(), std::move(pose)};
    frame->on_pose(frame->user, static_cast<int32_t>(instance), &lent);
    pose = std::move(lent.pose);
  };
  tarsus::CrowdFrame step{.seconds = frame->seconds,
                          .viewer = std::bit_cast<tarsus::Vec3d>(frame->viewer)};
  if (frame->on_event != nullptr) step.on_event = tell;
  if (frame->on_pose != nullptr) step.on_pose = lend;

  crowd->is_updating = true;
  crowd->crowd.update(crowd->instances, step, crowd->palettes, threads_of(*frame));
  crowd->is_updating = false;
  return true;
}

int32_t tarsus_crowd_palette_size(const tarsus_crowd* crowd) {
  return static_cast<int32_t>(crowd->crowd.palette_size());
}

int32_t tarsus_crowd_palette_offset(const tarsus_crowd* crowd, int32_t mesh) {
  const tarsus::Mesh* const found = c::item_at(crowd->graph.archive().meshes(), mesh);
  if (found == nullptr || crowd->has_own_skin) return -1;
  return static_cast<int32_t>(crowd->crowd.palette_offset(*found));
}

const float* tarsus_crowd_palettes(const tarsus_crowd* crowd) {
  return c::floats_in(crowd->palettes);
}
