// Crowds, which hold their instances and their palettes.

#include "tarsus/play/crowd.hpp"

#include <array>
#include <bit>
#include <functional>
#include <optional>
#include <utility>

#include "c/arguments.hpp"
#include "c/character.hpp"

namespace c = tarsus::c;

struct tarsus_crowd {
  tarsus::Crowd crowd;
  c::CallersGround ground;
  bool has_own_skin;
  /// What a new instance shows until it is first posed.
  std::vector<tarsus::Mat3x4> start_palette;
  std::vector<tarsus::CharacterState> instances;
  std::vector<tarsus::Mat3x4> palettes;
  tarsus_character lent;
  bool is_updating = false;

  [[nodiscard]] const tarsus::Graph& graph() const { return crowd.stages().graph(); }
};

namespace {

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
std::vector<tarsus::Mat3x4> start_palette(tarsus::Crowd crowd) {
  std::vector<tarsus::Mat3x4> palette(crowd.palette_size());
  tarsus::GraphState state = crowd.stages().graph().start();
  crowd.update({&state, 1}, {}, palette);
  return palette;
}

bool check_idle(const tarsus_crowd& crowd, tarsus_error* error) {
  return !crowd.is_updating || c::refuse("a crowd cannot be changed during its update", error);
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

bool read_limits(const tarsus_crowd_stages& given, std::vector<tarsus::CrowdLevel>& levels,
                 tarsus_error* error) {
  if (!c::check_array("limits", given.limits, given.limit_count, error)) return false;
  for (const auto& [stage, first] : std::span(given.limits, given.limit_count)) {
    if (!c::check_array("stage", stage, 1, error) ||
        c::checked_item_at("level", levels, first, error) == nullptr)
      return false;
    for (tarsus::CrowdLevel& level : std::span(levels).subspan(first))
      level.skips.emplace_back(stage);
  }
  return true;
}

tarsus_crowd* make_crowd(tarsus::Stages stages, const tarsus_crowd_options* options,
                         const tarsus_crowd_stages& more, tarsus_error* error) {
  const tarsus_crowd_options given = options != nullptr ? *options : tarsus_crowd_options{};
  std::vector<tarsus::CrowdLevel> levels;
  if (!read_levels(given, levels, error) || !read_limits(more, levels, error) ||
      !c::check_array("stages", more.stages, more.stage_count, error) ||
      !c::check_array("skin_joints", given.skin_joints, given.palette_size, error) ||
      !c::check_array("inverse_binds", given.inverse_binds, given.palette_size, error))
    return nullptr;
  for (const tarsus_stage& stage : std::span(more.stages, more.stage_count)) {
    const auto add = [&](tarsus::Stage made) { return stages.add(std::move(made)); };
    if (!c::check(c::stage_of(stage).and_then(add), error)) return nullptr;
  }
  const bool has_own_skin = given.palette_size > 0;
  auto crowd = tarsus::Crowd::create(
      std::move(stages), has_own_skin ? std::optional(own_skin(given)) : std::nullopt, levels);
  if (!c::check(crowd, error)) return nullptr;
  std::vector<tarsus::Mat3x4> palette = start_palette(*crowd);
  return new tarsus_crowd{std::move(*crowd),
                          {more.ground, more.ground_motion, more.user},
                          has_own_skin,
                          std::move(palette)};
}

}  // namespace

tarsus_crowd* tarsus_crowd_create(const tarsus_graph* graph, const tarsus_crowd_options* options,
                                  tarsus_error* error) {
  return make_crowd(tarsus::Stages::none(graph->graph), options, {}, error);
}

tarsus_crowd* tarsus_crowd_create_with_stages(const tarsus_graph* graph,
                                              const tarsus_crowd_options* options,
                                              const tarsus_crowd_stages* stages,
                                              tarsus_error* error) {
  return make_crowd(tarsus::Stages(graph->graph), options,
                    stages != nullptr ? *stages : tarsus_crowd_stages{}, error);
}

void tarsus_crowd_destroy(tarsus_crowd* crowd) { delete crowd; }

int32_t tarsus_crowd_instance_count(const tarsus_crowd* crowd) {
  return static_cast<int32_t>(crowd->instances.size());
}

tarsus_character* tarsus_crowd_character(tarsus_crowd* crowd, int32_t instance,
                                         tarsus_error* error) {
  if (!check_idle(*crowd, error) ||
      c::checked_item_at("instance", crowd->instances, instance, error) == nullptr)
    return nullptr;
  crowd->lent.stages = &crowd->crowd.stages();
  crowd->lent.state = &crowd->instances[instance];
  return &crowd->lent;
}

bool tarsus_crowd_add(tarsus_crowd* crowd, const tarsus_placement* root, tarsus_error* error) {
  tarsus::CharacterState state = crowd->crowd.stages().start();
  tarsus_character added{&crowd->crowd.stages(), &state};
  if (!check_idle(*crowd, error) || !tarsus_character_set_root(&added, root, error)) return false;
  crowd->instances.push_back(std::move(state));
  crowd->palettes.insert(crowd->palettes.end(), crowd->start_palette.begin(),
                         crowd->start_palette.end());
  return true;
}

bool tarsus_crowd_remove(tarsus_crowd* crowd, int32_t instance, tarsus_error* error) {
  if (tarsus_crowd_character(crowd, instance, error) == nullptr) return false;
  const std::size_t size = crowd->crowd.palette_size();
  const std::size_t last = crowd->instances.size() - 1;
  std::swap(crowd->instances[instance], crowd->instances[last]);
  // Its palette too, which a distant instance keeps over several updates.
  for (std::size_t i = 0; i < size; ++i)
    crowd->palettes[instance * size + i] = crowd->palettes[last * size + i];
  crowd->instances.pop_back();
  crowd->palettes.resize(last * size);
  return true;
}

bool tarsus_crowd_set(tarsus_crowd* crowd, int32_t instance, const char* parameter, float value,
                      tarsus_error* error) {
  tarsus_character* const member = tarsus_crowd_character(crowd, instance, error);
  return member != nullptr && tarsus_character_set(member, parameter, value, error);
}

bool tarsus_crowd_root(const tarsus_crowd* crowd, int32_t instance, tarsus_placement* root,
                       tarsus_error* error) {
  const auto* const state = c::checked_item_at("instance", crowd->instances, instance, error);
  if (state != nullptr) *root = std::bit_cast<tarsus_placement>(state->graph.root);
  return state != nullptr;
}

bool tarsus_crowd_set_root(tarsus_crowd* crowd, int32_t instance, const tarsus_placement* root,
                           tarsus_error* error) {
  tarsus_character* const member = tarsus_crowd_character(crowd, instance, error);
  return member != nullptr && tarsus_character_set_root(member, root, error);
}

size_t tarsus_crowd_save(const tarsus_crowd* crowd, int32_t instance, void* bytes,
                         size_t capacity) {
  const tarsus::CharacterState* const state = c::item_at(crowd->instances, instance);
  return state != nullptr ? c::save_state(*state, bytes, capacity) : 0;
}

bool tarsus_crowd_restore(tarsus_crowd* crowd, int32_t instance, const void* bytes, size_t size,
                          tarsus_error* error) {
  tarsus_character* const member = tarsus_crowd_character(crowd, instance, error);
  return member != nullptr && tarsus_character_restore(member, bytes, size, error);
}

bool tarsus_crowd_advance(tarsus_crowd* crowd, int32_t instance, double seconds,
                          tarsus_error* error) {
  const tarsus_character* const member = tarsus_crowd_character(crowd, instance, error);
  if (member != nullptr) member->stages->skip(*member->state, seconds);
  return member != nullptr;
}

bool tarsus_crowd_update(tarsus_crowd* crowd, const tarsus_crowd_frame* frame,
                         tarsus_error* error) {
  if (!check_idle(*crowd, error) || !c::check_finite("the viewer", frame->viewer, error))
    return false;
  const auto tell = [&](std::size_t instance, const tarsus::Event& event) {
    frame->on_event(frame->user, static_cast<int32_t>(instance), event.name.c_str());
  };
  const auto lend = [&](std::size_t instance, tarsus::Pose& pose) {
    tarsus_pose lent{crowd->graph().archive(), std::move(pose)};
    frame->on_pose(frame->user, static_cast<int32_t>(instance), &lent);
    pose = std::move(lent.pose);
  };
  tarsus::CrowdFrame step{.seconds = frame->seconds,
                          .viewer = std::bit_cast<tarsus::Vec3d>(frame->viewer)};
  step.ground = crowd->ground.query();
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
  const tarsus::Mesh* const found = c::item_at(crowd->graph().archive().meshes(), mesh);
  if (found == nullptr || crowd->has_own_skin) return -1;
  return static_cast<int32_t>(crowd->crowd.palette_offset(*found));
}

const float* tarsus_crowd_palettes(const tarsus_crowd* crowd) {
  return c::floats_in(crowd->palettes);
}
