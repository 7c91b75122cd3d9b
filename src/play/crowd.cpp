#include "tarsus/play/crowd.hpp"

#include <algorithm>
#include <functional>
#include <string>
#include <utility>

#include "play/names.hpp"
#include "tarsus/anim/model_space.hpp"

// Animation level of detail (LOD) by distance: a lower update rate, staggered across characters,
// and fewer joints. Only posing is reduced, so root motion and events do not depend on the viewer.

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

}  // namespace

Result<Crowd> Crowd::create(Graph graph, std::span<const CrowdLevel> levels) {
  Skin all;
  for_each_skin(graph.archive(), [&](const Skin& skin) {
    all.joints.insert(all.joints.end(), skin.joints.begin(), skin.joints.end());
    all.inverse_binds.insert(all.inverse_binds.end(), skin.inverse_binds.begin(),
                             skin.inverse_binds.end());
  });
  if (all.joints.empty()) all = Skin::from_rest_pose(graph.skeleton());
  return create(std::move(graph), std::move(all), levels);
}

std::size_t Crowd::palette_offset(const Mesh& mesh) const noexcept {
  std::size_t offset = 0;
  std::size_t next = 0;
  for_each_skin(graph_.archive(), [&](const Skin& skin) {
    if (&skin == mesh.skin) offset = next;
    next += skin.joints.size();
  });
  return offset;
}

Crowd::Crowd(Graph graph, Skin skin)
    : graph_(std::move(graph)),
      skin_(std::move(skin)),
      levels_(1),
      workers_(kCrowdTasks, {GraphScratch(graph_), Pose(graph_.skeleton()),
                             std::vector<Mat4>(graph_.skeleton().joint_count())}) {}

Result<Crowd> Crowd::create(Graph graph, Skin skin, std::span<const CrowdLevel> levels) {
  const auto is_stray = [&](int joint) {
    return joint < -1 || std::cmp_greater_equal(joint, graph.skeleton().joint_count());
  };
  if (skin.inverse_binds.size() != skin.joints.size() ||
      std::ranges::any_of(skin.joints, is_stray)) {
    return failure(ErrorCode::kInvalidArgument, "the skin is not one of the graph's skeleton");
  }
  Crowd crowd(std::move(graph), std::move(skin));
  double nearest = 0;
  for (const auto& [distance, interval, resting] : levels) {
    const std::string place = "level " + std::to_string(crowd.levels_.size() - 1);
    if (!(distance >= std::exchange(nearest, distance)) || interval == 0) {
      return failure(ErrorCode::kInvalidArgument,
                     place + ": distances must rise from 0, and an interval be at least 1");
    }
    Result<std::optional<JointMask>> detail = mask_without(crowd.graph_.skeleton(), resting);
    if (!detail) return failure(detail.error().at(place));
    crowd.levels_.push_back({distance * distance, interval, std::move(*detail)});
  }
  return crowd;
}

void Crowd::update_character(std::size_t index, GraphState& character, const CrowdFrame& frame,
                             Worker& worker, std::span<Mat3x4> palette) const {
  const auto tell = [&](const Event& event) { frame.on_event(index, event); };
  graph_.update(character, frame.seconds, frame.on_event ? EventSink(tell) : EventSink());

  const Vec3d away = character.root.position - frame.viewer;
  const Level* level = &levels_.back();
  while (dot(away, away) < level->squared_distance) --level;
  // By index, so that each update poses the same fraction of a level.
  if (level->interval > 1 && (updates_ + index) % level->interval != 0 && index < known_characters_)
    return;

  graph_.evaluate(character, worker.scratch, worker.pose,
                  level->detail ? &*level->detail : nullptr);
  if (frame.on_pose) frame.on_pose(index, worker.pose);
  to_model_space(graph_.skeleton(), worker.pose, worker.model);
  to_skinning_matrices(skin_, worker.model, palette);
}

void Crowd::update(std::span<GraphState> characters, const CrowdFrame& frame,
                   std::span<Mat3x4> palettes, const ParallelFor& parallel_for) {
  const std::size_t batch =
      std::max((characters.size() + kCrowdTasks - 1) / kCrowdTasks, kLeastCharactersInATask);
  const auto run_task = [&](std::size_t task) {
    for (std::size_t i = task * batch; i < std::min((task + 1) * batch, characters.size()); ++i) {
      update_character(i, characters[i], frame, workers_[task],
                       palettes.subspan(i * palette_size(), palette_size()));
    }
  };
  // A std::function holds a reference without allocating.
  run_parallel(parallel_for, (characters.size() + batch - 1) / batch, std::cref(run_task));
  ++updates_;
  known_characters_ = characters.size();
}

}  // namespace tarsus
