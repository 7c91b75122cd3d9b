// Animation graphs, and the life of a character: making, updating and reloading it.

#include "c/character.hpp"

#include <array>
#include <bit>
#include <utility>
#include <vector>

#include "c/arguments.hpp"
#include "tarsus/config/graph.hpp"

namespace c = tarsus::c;

std::optional<tarsus::Ground> c::CallersGround::operator()(Vec3d point) const {
  using Triple = std::array<double, 3>;
  auto place = std::bit_cast<Triple>(point);
  double height = 0;
  Triple normal{0, 1, 0};
  Triple velocity{};
  Triple spin{};
  if (!ground(user, place.data(), &height, normal.data())) return std::nullopt;
  place[1] = height;
  if (motion != nullptr) motion(user, place.data(), velocity.data(), spin.data());
  return Ground{height, std::bit_cast<Vec3d>(normal), std::bit_cast<Vec3d>(velocity),
                std::bit_cast<Vec3d>(spin)};
}

tarsus::Result<tarsus::Stage> c::stage_of(const tarsus_stage& stage) {
  if (stage.name == nullptr || stage.run == nullptr)
    return failure(ErrorCode::kInvalidArgument, "a stage needs a name and a function to run");
  const auto lend = [run = stage.run, user = stage.user](const StageFrame& frame, Pose& pose) {
    const tarsus_stage_frame given{
        frame.seconds, std::bit_cast<tarsus_placement>(frame.source->root), frame.state.data(),
        frame.footing.is_airborne, frame.footing.is_teleported};
    tarsus_pose lent{frame.graph->archive(), std::move(pose)};
    run(user, &given, &lent);
    pose = std::move(lent.pose);
  };
  return Stage{stage.name, lend, stage.state_bytes,
               stage.before != nullptr ? stage.before : "springs"};
}

namespace {

struct CallersListener {
  tarsus_world world{};

  explicit CallersListener(const tarsus_world* given)
      : world(given != nullptr ? *given : tarsus_world{}) {}
  void operator()(const tarsus::Event& event) const {
    world.on_event(world.user, event.name.c_str());
  }
  [[nodiscard]] tarsus::EventSink sink() const {
    return world.on_event != nullptr ? tarsus::EventSink(*this) : tarsus::EventSink();
  }
};

/// Null for a member of a crowd, and from inside an update.
tarsus::Character* idle_character(tarsus_character& handle, tarsus_error* error) {
  if (handle.own && !handle.own->is_updating) return &handle.own->character;
  c::refuse(handle.own ? "this cannot be done during the character's update"
                       : "this cannot be done to a member of a crowd",
            error);
  return nullptr;
}

}  // namespace

tarsus_graph* tarsus_graph_from_toml(const tarsus_archive* archive, const char* toml,
                                     tarsus_error* error) {
  return tarsus_graph_from_archives(&archive, 1, toml, error);
}

tarsus_graph* tarsus_graph_from_archives(const tarsus_archive* const* archives,
                                         int32_t archive_count, const char* toml,
                                         tarsus_error* error) {
  if (!c::check_at_least("archive_count", archive_count, 1, error)) return nullptr;
  std::vector<tarsus::Archive> more;
  for (int32_t i = 1; i < archive_count; ++i) more.push_back(archives[i]->archive);
  const auto graph = read_graph(c::bytes_in(toml), "graph", archives[0]->archive, more);
  return c::check(graph, error) ? new tarsus_graph{*graph} : nullptr;
}

void tarsus_graph_destroy(tarsus_graph* graph) { delete graph; }

const char* tarsus_graph_warning(const tarsus_graph* graph, int32_t index) {
  const std::string* const warning = c::item_at(graph->graph.warnings(), index);
  return warning != nullptr ? warning->c_str() : nullptr;
}

int32_t tarsus_graph_track_count(const tarsus_graph* graph) {
  return static_cast<int32_t>(graph->graph.track_names().size());
}

const char* tarsus_graph_track_name(const tarsus_graph* graph, int32_t track) {
  const std::string* const name = c::item_at(graph->graph.track_names(), track);
  return name != nullptr ? name->c_str() : nullptr;
}

tarsus_character* tarsus_character_create(const tarsus_graph* graph) {
  auto* const handle = new tarsus_character;
  tarsus_character::Own& own = handle->own.emplace(
      tarsus_character::Own{tarsus::Character(graph->graph),
                            {graph->graph.archive(), tarsus::Pose(graph->graph.skeleton())}});
  handle->stages = &own.character.stages();
  handle->state = &own.character.state();
  return handle;
}

void tarsus_character_destroy(tarsus_character* character) { delete character; }

void tarsus_character_set_ground_motion(tarsus_character* character, tarsus_ground_motion motion) {
  character->ground_motion = motion;
}

void tarsus_character_update(tarsus_character* character, double seconds,
                             const tarsus_world* world) {
  tarsus::Character* const own = idle_character(*character, nullptr);
  if (own == nullptr) return;
  const CallersListener listener(world);
  const c::CallersGround ground{listener.world.ground, character->ground_motion,
                                listener.world.user};
  character->own->is_updating = true;
  own->update(seconds, ground.query(), listener.sink());
  character->own->is_updating = false;
  character->own->shown.pose = own->pose();
}

const tarsus_pose* tarsus_character_pose(const tarsus_character* character) {
  return character->own ? &character->own->shown : nullptr;
}

bool tarsus_character_tracks(tarsus_character* character, float* values, int32_t track_count,
                             tarsus_error* error) {
  if (!character->own) return c::refuse("a member of a crowd has no tracks", error);
  const std::size_t count = character->stages->graph().track_names().size();
  if (!c::check_count("track_count", track_count, count, error)) return false;
  character->own->character.evaluate_tracks({values, count});
  return true;
}

bool tarsus_character_add_stage(tarsus_character* character, const tarsus_stage* stage,
                                tarsus_error* error) {
  tarsus::Character* const own = idle_character(*character, error);
  return own != nullptr && c::check(c::stage_of(*stage).and_then([&](tarsus::Stage made) {
           return own->add_stage(std::move(made));
         }),
                                    error);
}

bool tarsus_character_reload(tarsus_character* character, const tarsus_graph* graph,
                             const tarsus_world* world, tarsus_error* error) {
  tarsus::Character* const own = idle_character(*character, error);
  if (own == nullptr || !c::check(own->reload(graph->graph, CallersListener(world).sink()), error))
    return false;
  character->own->shown = {graph->graph.archive(), own->pose()};
  return true;
}

void tarsus_character_close_windows(tarsus_character* character, const tarsus_world* world) {
  if (tarsus::Character* const own = idle_character(*character, nullptr))
    own->close_windows(CallersListener(world).sink());
}
