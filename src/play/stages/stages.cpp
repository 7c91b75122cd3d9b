#include "tarsus/play/stages.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "play/event_queue.hpp"
#include "play/graph/saved_state.hpp"
#include "play/names.hpp"
#include "play/stages/feet.hpp"
#include "play/stages/hands.hpp"
#include "play/stages/inertialization.hpp"
#include "play/stages/look.hpp"
#include "play/stages/run.hpp"
#include "tarsus/anim/model_space.hpp"

// The list of a character's stages, and the block that holds their states. Each part of the block
// begins with a hash of its stage's name and its size, so it finds its place in other stages too.

namespace tarsus {
namespace detail {
namespace {

constexpr std::array<std::string_view, 5> kOwnStages{"inertialization", "feet", "look", "hands",
                                                     "springs"};
constexpr std::uint32_t kCommonTag = hash_of_name("");

void run_springs(const StageFrame& frame, Pose& pose) {
  const std::span<Mat4> model = frame.posing->model;
  to_model_space(pose.skeleton(), pose, model);
  const SpringFrame swing{frame.seconds, to_transform(frame.source->root),
                          common_of(*frame.posing->character).wind, frame.footing.is_teleported};
  GraphAccess::data(*frame.graph).springs->update(frame.state, swing, pose, model);
}

std::vector<Stage> own_stages(const GraphData& graph) {
  std::vector<Stage> stages;
  stages.reserve(kOwnStages.size());
  for (const std::string_view name : kOwnStages) stages.push_back({std::string(name), {}, 0, {}});
  const auto give = [&](std::size_t index, void (*run)(const StageFrame&, Pose&),
                        std::size_t bytes) {
    stages[index].run = run;
    stages[index].state_bytes = bytes;
  };
  give(0, run_inertialization, inertialization_bytes(graph.no_change));
  if (graph.planter) give(1, run_feet, feet_bytes(graph));
  if (graph.look) give(2, run_look, sizeof(LookState));
  give(3, run_hands, sizeof(HandsState));
  if (graph.springs) give(4, run_springs, graph.springs->state_bytes());
  return stages;
}

std::size_t padded(std::size_t bytes) { return (bytes + 7) / 8 * 8; }

/// And after them, where the block ends.
std::vector<std::size_t> offsets_of(std::span<const Stage> stages) {
  std::vector<std::size_t> offsets{2 * sizeof(PartHeader) + sizeof(CommonState)};
  for (const Stage& stage : stages)
    offsets.push_back(offsets.back() + padded(stage.state_bytes) + sizeof(PartHeader));
  return offsets;
}

/// Calls `visit` with each part's header and where its bytes begin. Returns whether they and the
/// header that ends them make up the block.
template <class Visit>
bool for_each_part(Bytes block, Visit visit) {
  for (std::size_t at = 0; block.size() - at >= sizeof(PartHeader);) {
    const auto header = plain_from<PartHeader>(block.subspan(at));
    at += sizeof(PartHeader);
    if (header.tag == 0) return at == block.size();
    if (header.size > block.size() - at) return false;
    visit(header, at);
    at += header.size;
  }
  return false;
}

/// Never 0, which ends a block.
std::uint32_t tag_of(const Stage& stage) { return std::max(hash_of_name(stage.name), 1U); }

}  // namespace

void start_block(CharacterState& state) {
  state.stages.resize((2 * sizeof(PartHeader) + sizeof(CommonState)) / sizeof(StateWord));
  plain_at<PartHeader>(bytes_of(state)) = {kCommonTag, sizeof(CommonState)};
}

void fit_block(const Stages& stages, CharacterState& state) {
  if (bytes_of(state).size() == StagesAccess::offset(stages, stages.list().size())) return;
  CharacterState fitted = stages.start(state.stages.get_allocator().source);
  copy_parts(bytes_of(state), fitted);
  state.stages = std::move(fitted.stages);
}

std::span<std::byte> part_of(const Stages& stages, std::string_view name,
                             CharacterState& state) noexcept {
  fit_block(stages, state);
  const auto found = std::ranges::find(stages.list(), name, &Stage::name);
  if (found == stages.list().end()) return {};
  return bytes_of(state).subspan(StagesAccess::offset(stages, found - stages.list().begin()),
                                 found->state_bytes);
}

void copy_parts(Bytes block, CharacterState& state) noexcept {
  for_each_part(bytes_of(state), [&](PartHeader own, std::size_t own_at) {
    const std::span<std::byte> part = bytes_of(state).subspan(own_at, own.size);
    std::ranges::fill(part, std::byte{});
    for_each_part(block, [&](PartHeader other, std::size_t at) {
      if (other.tag == own.tag && other.size == own.size)
        std::ranges::copy(block.subspan(at, own.size), part.begin());
    });
  });
}

Stages with_graph(const Stages& stages, Graph graph) {
  Stages next(std::move(graph));
  // From the last, each before the one that follows it, so that their order stays.
  std::string before;
  for (std::size_t i = stages.list().size(); i-- > 0; before = stages.list()[i].name) {
    Stage stage = stages.list()[i];
    stage.before = before;
    if (std::ranges::count(kOwnStages, stage.name) == 0)
      static_cast<void>(next.add(std::move(stage)));
  }
  return next;
}

}  // namespace detail

StageScratch::StageScratch(const Graph& graph, Allocator* allocator)
    : graph_(graph, allocator),
      poses_{Pose(graph.skeleton(), allocator), Pose(graph.skeleton(), allocator),
             Pose(graph.skeleton(), allocator)},
      entered_(graph.start()) {}

Stages::Stages(Graph graph)
    : graph_(std::move(graph)),
      stages_(detail::own_stages(detail::GraphAccess::data(graph_))),
      offsets_(detail::offsets_of(stages_)) {}

Stages Stages::none(Graph graph) {
  Stages stages(std::move(graph));
  for (Stage& stage : stages.stages_) stage = {stage.name, {}, 0, {}};
  stages.offsets_ = detail::offsets_of(stages.stages_);
  return stages;
}

Result<void> Stages::add(Stage stage) {
  constexpr std::size_t kMostBytes = std::size_t{1} << 24;
  const auto refuse = [&](const std::string& cause) {
    return failure(ErrorCode::kInvalidArgument, "the stage '" + stage.name + "' " + cause);
  };
  const auto has_its_tag = [&](const Stage& other) {
    return detail::tag_of(other) == detail::tag_of(stage);
  };
  if (stage.name.empty() || std::ranges::any_of(stages_, has_its_tag))
    return refuse("needs a name of its own");
  if (!stage.run) return refuse("has nothing to run");
  if (stage.state_bytes > kMostBytes) return refuse("has more than 16 MB of state");
  if (stages_.size() == detail::kMaxStages)
    return refuse("is one too many: a character has at most 32");
  Result<int> place = static_cast<int>(stages_.size());
  if (!stage.before.empty())
    place = detail::index_by_name(stages_, &Stage::name, stage.before, "stage");
  if (!place) return failure(ErrorCode::kInvalidArgument, place.error().message());
  if (*place == 0)
    return refuse("cannot come before inertialization; the earliest is before 'feet'");
  stages_.insert(stages_.begin() + *place, std::move(stage));
  offsets_ = detail::offsets_of(stages_);
  return {};
}

CharacterState Stages::start(Allocator* allocator) const {
  using detail::PartHeader;
  CharacterState state{graph_.start(), detail::Buffer<detail::StateWord>(
                                           offsets_.back() / sizeof(detail::StateWord), allocator)};
  const std::span<std::byte> block = detail::bytes_of(state);
  detail::plain_at<PartHeader>(block) = {detail::kCommonTag, sizeof(detail::CommonState)};
  for (std::size_t i = 0; i < stages_.size(); ++i) {
    detail::plain_at<PartHeader>(block.subspan(offsets_[i] - sizeof(PartHeader))) = {
        detail::tag_of(stages_[i]),
        static_cast<std::uint32_t>(detail::padded(stages_[i].state_bytes))};
  }
  return state;
}

CharacterState Stages::adopt(const Stages& from, const CharacterState& state,
                             EventSink on_event) const {
  CharacterState next = start(state.stages.get_allocator().source);
  next.graph = graph_.adopt(from.graph_, state.graph, on_event);
  detail::copy_parts(detail::bytes_of(state), next);
  // The trace names the other graph's transitions.
  detail::common_of(next).trace.count = 0;
  return next;
}

Result<void> Stages::restore(Bytes bytes, CharacterState& state) const {
  // Version 1 had the feet, which now start anew from the pose, and then the look.
  constexpr std::size_t kFirstVersionSize = 2664;
  const std::size_t graph_size = detail::saved_graph_size(bytes);
  const Bytes block = bytes.subspan(graph_size);
  const bool is_first_version =
      graph_size != sizeof(GraphState) && bytes.size() == kFirstVersionSize;
  if (graph_size == 0 ||
      !(block.empty() || is_first_version || detail::for_each_part(block, [](auto, auto) {}))) {
    return failure(ErrorCode::kBadInput,
                   "the saved state has " + std::to_string(bytes.size()) +
                       " bytes, and is cut short, damaged or not from save()");
  }
  // Only the graph's part is checked. The stages take any bytes.
  const Result<GraphState> graph = graph_.restore(bytes.first(graph_size));
  if (!graph) return failure(graph.error());
  state.graph = *graph;
  detail::fit_block(*this, state);
  detail::copy_parts(is_first_version ? Bytes() : block, state);
  if (const std::span<std::byte> look = detail::part_of(*this, "look", state); is_first_version)
    std::ranges::copy(block.last(look.size()), look.begin());
  return {};
}

std::size_t saved_size(const CharacterState& state) noexcept {
  return sizeof(GraphState) + detail::bytes_of(state).size();
}

void save(const CharacterState& state, std::span<std::byte> out) noexcept {
  std::memcpy(out.data(), &state.graph, sizeof(GraphState));
  std::ranges::copy(detail::bytes_of(state), out.begin() + sizeof(GraphState));
}

void Stages::skip(CharacterState& state, double seconds) const {
  const std::uint64_t heard = state.graph.inner.windows;
  graph_.update(state.graph, seconds);
  state.graph.inner.windows = heard;
  static_cast<void>(teleport(state, state.graph.root));
}

Result<void> Stages::enter(CharacterState& state, std::string_view name,
                           const Entrance& how) const {
  if (Result<void> free = detail::check_not_busy(state.graph); !free) return free;
  return detail::enter_by_name(detail::GraphAccess::data(graph_), name, how, state.graph)
      .map(
          [&](const detail::TakenTransition& taken) { detail::common_of(state).trace.add(taken); });
}

void Stages::look_at(CharacterState& state, std::optional<Vec3d> target) const noexcept {
  const std::span<std::byte> part = detail::part_of(*this, "look", state);
  if (part.empty()) return;
  auto& look = detail::plain_at<detail::LookState>(part);
  const bool is_wanted = target && std::isfinite(dot(*target, *target));
  look.is_wanted = is_wanted ? 1 : 0;
  look.target = is_wanted ? *target : Vec3d{};
}

void Stages::set_wind(CharacterState& state, Vec3d velocity) const noexcept {
  if (detail::are_sane({length(velocity)})) detail::common_of(state).wind = velocity;
}

}  // namespace tarsus
