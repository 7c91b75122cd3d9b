#include "tarsus/play/crowd.hpp"

#include <algorithm>
#include <functional>
#include <string>
#include <utility>

#include "play/event_queue.hpp"
#include "play/names.hpp"
#include "play/stages/run.hpp"

// Animation level of detail (LOD) by distance: a lower update rate, staggered across characters,
// fewer joints and fewer stages. Only posing is reduced, so root motion and events do not depend on
// the viewer.

namespace tarsus {
namespace {

/// Each task has its own memory, so no thread needs a number. Enough for threads to end together.
constexpr std::size_t kCrowdTasks = 64;
constexpr std::size_t kLeastCharactersInATask = 16;

Result<std::optional<JointMask>> mask_without(const Skeleton& skeleton,
                                              std::span<const std::string> resting) {
  if (resting.empty()) return std::nullopt;
  JointMask mask(skeleton);
  for (std::size_t joint = 0; joint < skeleton.joint_count(); ++joint) mask.set(joint);
  for (const std::string& name : resting) {
    const Result<int> joint = detail::joint_by_name(skeleton, name);
    if (!joint) return failure(joint.error());
    mask.set_subtree(*joint, false);
  }
  return mask;
}

/// The archive's skins, then those of its rigid meshes.
template <class Visit>
void for_each_skin(const Archive& archive, Visit visit) {
  for (const Skin& skin : archive.skins()) visit(skin);
  for (const Mesh& mesh : archive.meshes()) {
    if (mesh.influences.per_vertex == 0) visit(*mesh.skin);
  }
}

/// The clips of the graph's states, shortest first, as far as they fit a processor's cache.
std::vector<std::optional<DecodedClip>> decode_clips(const detail::GraphData& graph) {
  constexpr std::size_t kMostBytes = 1 << 20;
  std::vector<std::pair<double, std::size_t>> played;
  for (const detail::Layer& layer : graph.layers) {
    for (const detail::State& state : layer.states) {
      for (const detail::Leaf& leaf : state.node.leaves) {
        if (leaf.range.clip.is_own()) played.emplace_back(leaf.range.clip.duration(), leaf.clip);
      }
    }
  }
  std::ranges::sort(played);
  std::vector<std::optional<DecodedClip>> decoded(graph.clips.size());
  std::size_t room = kMostBytes;
  for (const auto& [duration, clip] : played) {
    if (decoded[clip]) continue;
    decoded[clip] = DecodedClip::create(graph.clips[clip].clip.source(), room);
    if (decoded[clip]) room -= decoded[clip]->size_bytes();
  }
  return decoded;
}

void prefetch_line([[maybe_unused]] const void* address) {
#if defined(__GNUC__)
  __builtin_prefetch(address, 1);
#endif
}

/// What every update reads.
void prefetch(const GraphState& state) {
  prefetch_line(&state.root);
  prefetch_line(&state.inner.warp.phase);
  prefetch_line(state.inner.actives.data());
  prefetch_line(&state.inner.actives[1]);
  prefetch_line(state.inner.parameters.data());
}

void prefetch(const CharacterState& state) {
  prefetch(state.graph);
  if (state.stages.empty()) return;
  const Bytes root =
      detail::bytes_of(state).first(sizeof(detail::CommonState) - sizeof(detail::Trace::entries));
  for (std::size_t at = 0; at < root.size(); at += 64) prefetch_line(&root[at]);
}

Skin all_skins(const Archive& archive) {
  Skin all;
  for_each_skin(archive, [&](const Skin& skin) {
    all.joints.insert(all.joints.end(), skin.joints.begin(), skin.joints.end());
    all.inverse_binds.insert(all.inverse_binds.end(), skin.inverse_binds.begin(),
                             skin.inverse_binds.end());
  });
  return all.joints.empty() ? Skin::from_rest_pose(archive.skeleton()) : all;
}

Result<std::uint64_t> bits_of(const Stages& stages, std::span<const std::string> names) {
  std::uint64_t bits = 0;
  for (const std::string& name : names) {
    const Result<int> stage = detail::index_by_name(stages.list(), &Stage::name, name, "stage");
    if (!stage) return failure(stage.error());
    bits |= 1ULL << *stage;
  }
  return bits;
}

}  // namespace

Result<Crowd> Crowd::create(Graph graph, std::span<const CrowdLevel> levels) {
  return create(Stages(std::move(graph)), std::nullopt, levels);
}

Result<Crowd> Crowd::create(Graph graph, Skin skin, std::span<const CrowdLevel> levels) {
  return create(Stages(std::move(graph)), std::move(skin), levels);
}

Result<Crowd> Crowd::create(Stages stages, std::optional<Skin> skin,
                            std::span<const CrowdLevel> levels) {
  const Skeleton skeleton = stages.graph().skeleton();
  if (!skin) skin = all_skins(stages.graph().archive());
  const auto is_stray = [&](int joint) {
    return joint < -1 || std::cmp_greater_equal(joint, skeleton.joint_count());
  };
  if (skin->inverse_binds.size() != skin->joints.size() ||
      std::ranges::any_of(skin->joints, is_stray)) {
    return failure(ErrorCode::kInvalidArgument, "the skin is not one of the graph's skeleton");
  }
  Crowd crowd(std::move(stages), std::move(*skin));
  double nearest = 0;
  for (const auto& [distance, interval, resting, skips] : levels) {
    const std::string place = "level " + std::to_string(crowd.levels_.size() - 1);
    if (!(distance >= std::exchange(nearest, distance)) || interval == 0) {
      return failure(ErrorCode::kInvalidArgument,
                     place + ": distances must rise from 0, and an interval be at least 1");
    }
    Result<std::optional<JointMask>> detail = mask_without(skeleton, resting);
    if (!detail) return failure(detail.error().at(place));
    const Result<std::uint64_t> skipped = bits_of(crowd.stages_, skips);
    if (!skipped) return failure(skipped.error().at(place));
    crowd.levels_.push_back({distance * distance, interval, std::move(*detail), *skipped});
  }
  return crowd;
}

Crowd::Crowd(Stages stages, Skin skin)
    : stages_(std::move(stages)),
      skin_(std::move(skin)),
      decoded_(decode_clips(detail::GraphAccess::data(stages_.graph()))),
      levels_(1),
      workers_(kCrowdTasks,
               {StageScratch(stages_.graph()), PaletteBatch(stages_.graph().skeleton(), skin_),
                std::vector<Mat4>(stages_.graph().skeleton().joint_count())}) {}

std::size_t Crowd::palette_offset(const Mesh& mesh) const noexcept {
  std::size_t offset = 0;
  std::size_t next = 0;
  for_each_skin(stages_.graph().archive(), [&](const Skin& skin) {
    if (&skin == mesh.skin) offset = next;
    next += skin.joints.size();
  });
  return offset;
}

const Crowd::Level* Crowd::level_to_pose(std::size_t index, Vec3d from_viewer) const noexcept {
  const Level* level = &levels_.back();
  while (dot(from_viewer, from_viewer) < level->squared_distance) --level;
  // By index, so that each update poses the same fraction of a level.
  const bool waits =
      level->interval > 1 && (updates_ + index) % level->interval != 0 && index < known_characters_;
  return waits ? nullptr : level;
}

bool Crowd::play(std::size_t index, GraphState& character, const CrowdFrame& frame,
                 EventSink on_event, Worker& worker) const {
  const detail::GraphData& graph = detail::GraphAccess::data(stages_.graph());
  const detail::EventQueue events(on_event, character);
  detail::KeptWeights kept;
  detail::update_graph(graph, frame.seconds, events.sink(), {.kept = &kept}, character);
  // A listener may change the state.
  if (!events.is_empty()) kept.node = nullptr;
  events.flush();
  const Level* const level = level_to_pose(index, character.root.position - frame.viewer);
  if (level == nullptr) return false;
  detail::evaluate_graph(graph, character, detail::StagesAccess::graph(worker.scratch),
                         level->detail ? &*level->detail : nullptr, {decoded_, &kept},
                         worker.batch.pose());
  return true;
}

bool Crowd::play(std::size_t index, CharacterState& character, const CrowdFrame& frame,
                 EventSink on_event, Worker& worker) const {
  const detail::EventQueue events(on_event, character.graph);
  detail::advance(stages_, frame.seconds, frame.ground, events.sink(), worker.scratch, character);
  const Level* const level = level_to_pose(index, character.graph.root.position - frame.viewer);
  if (level != nullptr) {
    detail::run_stages(stages_,
                       {&worker.scratch,
                        worker.model,
                        level->detail ? &*level->detail : nullptr,
                        level->skips,
                        {decoded_}},
                       frame.ground, character, worker.batch.pose());
  }
  events.flush();
  return level != nullptr;
}

template <class State>
void Crowd::update_all(std::span<State> characters, const CrowdFrame& frame,
                       std::span<Mat3x4> palettes, const ParallelFor& parallel_for) {
  const std::size_t batch =
      std::max((characters.size() + kCrowdTasks - 1) / kCrowdTasks, kLeastCharactersInATask);
  const auto run_task = [&](std::size_t task) {
    Worker& worker = workers_[task];
    for (std::size_t i = task * batch; i < std::min((task + 1) * batch, characters.size()); ++i) {
      if (i + 2 < characters.size()) prefetch(characters[i + 2]);
      const auto tell = [&](const Event& event) { frame.on_event(i, event); };
      if (!play(i, characters[i], frame, frame.on_event ? EventSink(tell) : EventSink(), worker))
        continue;
      if (frame.on_pose) frame.on_pose(i, worker.batch.pose());
      worker.batch.push(palettes.subspan(i * palette_size(), palette_size()));
    }
    worker.batch.flush();
  };
  // A std::function holds a reference without allocating.
  run_parallel(parallel_for, (characters.size() + batch - 1) / batch, std::cref(run_task));
  ++updates_;
  known_characters_ = characters.size();
}

void Crowd::update(std::span<GraphState> characters, const CrowdFrame& frame,
                   std::span<Mat3x4> palettes, const ParallelFor& parallel_for) {
  update_all(characters, frame, palettes, parallel_for);
}

void Crowd::update(std::span<CharacterState> characters, const CrowdFrame& frame,
                   std::span<Mat3x4> palettes, const ParallelFor& parallel_for) {
  update_all(characters, frame, palettes, parallel_for);
}

}  // namespace tarsus
