#include "play/graph/slots.hpp"

#include <algorithm>
#include <string>

#include "play/event_queue.hpp"
#include "play/number_text.hpp"
#include "tarsus/core/messages.hpp"

namespace tarsus {
namespace detail {
namespace {

std::optional<std::int32_t> find_slot(const GraphData& graph, std::string_view name) {
  if (name.empty()) return 0;
  const auto layer = std::ranges::find(graph.layers, name, &Layer::name);
  if (layer != graph.layers.end())
    return layer->mask ? -1 - static_cast<std::int32_t>(layer - graph.layers.begin()) : 0;
  const std::optional<std::size_t> joint = graph.archive.skeleton().find_joint(name);
  return joint ? std::optional(static_cast<std::int32_t>(*joint) + 1) : std::nullopt;
}

double eased(double seconds, double fade) { return fade > 0 ? smoothstep(seconds / fade) : 1; }

/// A blended step that goes no less far the clip's way than its own does, so that its fades take
/// nothing from the travel that was authored.
Placement at_least(Placement step, const Placement& own) {
  const Vec3d way = normalized(own.position);
  step.position += way * std::max(dot(own.position - step.position, way), 0.0);
  if ((own.heading - step.heading) * own.heading > 0) step.heading = own.heading;
  return step;
}

void erase_shot(std::size_t index, GraphState& state) {
  const std::span<ActiveShot> shots = active_shots(state);
  std::shift_left(shots.begin() + static_cast<std::ptrdiff_t>(index), shots.end(), 1);
  shots.back() = {};
  --state.inner.shot_count;
}

/// Cancels it. One that is fading out already goes on from the weight that it has.
void fade_out(ActiveShot& shot, double seconds) {
  shot.is_cancelled = 1;
  if (shot.left < shot.fade_out) {
    const auto haste = static_cast<float>(std::min(seconds / shot.fade_out, 1.0));
    shot.left *= haste;
    shot.fade_out *= haste;
  } else {
    shot.left = shot.fade_out = static_cast<float>(seconds);
  }
}

Result<void> check_one_shot(const OneShot& how, double duration) {
  const auto refuse = [](const std::string& cause) {
    return failure(ErrorCode::kInvalidArgument, cause);
  };
  if (!(how.fade_in >= 0 && how.fade_in <= 3600 && how.fade_out >= 0 && how.fade_out <= 3600))
    return refuse("a fade lasts from 0 to 3600 seconds");
  if (!(how.speed >= 0.001 && how.speed <= 1000)) return refuse("the speed is from 0.001 to 1000");
  if (!(how.from >= 0 && how.from <= duration))
    return refuse("it must start inside the clip, which lasts " + number_text(duration) + " s");
  return {};
}

}  // namespace

Result<std::int32_t> slot_by_name(const GraphData& graph, std::string_view name) {
  if (const std::optional<std::int32_t> slot = find_slot(graph, name)) return *slot;
  std::vector<std::string> known;
  for (const Layer& layer : graph.layers) {
    if (!layer.name.empty()) known.push_back(layer.name);
  }
  for (const Joint& joint : graph.archive.skeleton().joints()) known.push_back(joint.name);
  return failure(ErrorCode::kInvalidArgument, "a slot is a layer or a joint, and none is named '" +
                                                  std::string(name) + "'" + suggest(name, known));
}

std::string_view name_of_slot(const GraphData& graph, std::int32_t slot) noexcept {
  if (slot == 0) return {};
  return slot < 0 ? graph.layers[-1 - slot].name : graph.archive.skeleton().joints()[slot - 1].name;
}

double weight_of(const ActiveShot& shot, double later) noexcept {
  if (shot.is_cancelled != 0 && shot.left <= 0) return 0;
  return eased(shot.age + later, shot.fade_in) * eased(shot.left - later, shot.fade_out);
}

bool hides_layers(const GraphData& graph, const GraphState& state) noexcept {
  return std::ranges::any_of(active_shots(state), [&](const ActiveShot& shot) {
    return takes_over(graph, shot) && shot.is_cancelled == 0 &&
           eased(shot.left, shot.fade_out) > 0.5;
  });
}

Placement advance_shots(const GraphData& graph, double seconds, Placement step, EventSink on_event,
                        GraphState& state) {
  for (ActiveShot& shot : active_shots(state)) {
    const Node& node = graph.shots[shot.clip].node;
    const Placement own =
        advance_clock(graph, state, node, blend_weights(node, state), seconds * shot.speed,
                      shot.clock, shot.leader, shot.is_cancelled != 0 ? EventSink() : on_event);
    if (takes_over(graph, shot)) {
      step = lerp(step, own, weight_of(shot, std::min<double>(seconds, shot.left) / 2));
      if (shot.is_cancelled == 0) step = at_least(step, own);
    }
    shot.age = static_cast<float>(shot.age + seconds);
    shot.left = static_cast<float>(shot.left - seconds);
    // Rounding must not end it before the clip's last event.
    if (shot.is_cancelled == 0)
      shot.left = static_cast<float>(remaining_of(node, {}, shot.clock) / shot.speed);
  }
  return step;
}

void end_shots(const GraphData& graph, GraphState& state) noexcept {
  for (std::size_t i = state.inner.shot_count; i-- > 0;) {
    const std::span<const ActiveShot> shots = active_shots(state);
    const auto covers = [&](const ActiveShot& later) {
      return later.slot == shots[i].slot && later.age >= later.fade_in && later.is_cancelled == 0 &&
             !is_additive(graph, later);
    };
    if (!(shots[i].left > 0) || std::ranges::any_of(shots.subspan(i + 1), covers))
      erase_shot(i, state);
  }
}

}  // namespace detail

Result<void> Graph::play(GraphState& state, std::string_view clip, const OneShot& how) const {
  if (Result<void> free = detail::check_not_busy(state); !free) return free;
  const Result<int> index = detail::clip_by_name(*data_, clip);
  if (!index) return failure(ErrorCode::kInvalidArgument, index.error().message());
  const Result<std::int32_t> slot = detail::slot_by_name(*data_, how.slot);
  if (!slot) return failure(slot.error());
  const double duration = data_->clips[*index].clip.duration();
  if (Result<void> checked = detail::check_one_shot(how, duration); !checked) return checked;

  detail::ActiveShot shot{.clock = {.seconds = how.from},
                          .left = static_cast<float>((duration - how.from) / how.speed),
                          .speed = static_cast<float>(how.speed),
                          .clip = static_cast<std::uint32_t>(*index),
                          .slot = *slot};
  // A clip that is shorter than its fades still reaches its full weight.
  const double room = std::min(shot.left / std::max(how.fade_in + how.fade_out, 1e-9), 1.0);
  shot.fade_in = static_cast<float>(how.fade_in * room);
  shot.fade_out = static_cast<float>(how.fade_out * room);

  for (detail::ActiveShot& other : detail::active_shots(state)) {
    if (other.slot != shot.slot) continue;
    other.is_cancelled = 1;
    // An additive clip hides nothing and is not hidden, so then the old one must fade.
    if (detail::is_additive(*data_, shot) || detail::is_additive(*data_, other))
      detail::fade_out(other, shot.fade_in);
  }
  if (state.inner.shot_count == detail::kMaxOneShots) {
    const auto shots = detail::active_shots(state);
    const auto cancelled = std::ranges::find(shots, 1, &detail::ActiveShot::is_cancelled);
    detail::erase_shot(cancelled == shots.end() ? 0 : cancelled - shots.begin(), state);
    state.inner.is_cut = 1;
  }
  state.inner.shots[state.inner.shot_count++] = shot;
  return {};
}

Result<void> Graph::stop(GraphState& state, std::string_view slot, double seconds) const {
  const Result<std::int32_t> found = detail::slot_by_name(*data_, slot);
  if (!found) return failure(found.error());
  if (Result<void> checked = detail::check_one_shot({.fade_out = seconds}, 0); !checked)
    return checked;
  for (detail::ActiveShot& shot : detail::active_shots(state)) {
    if (shot.slot == *found) detail::fade_out(shot, seconds);
  }
  return {};
}

std::string_view Graph::playing(const GraphState& state, std::string_view slot) const noexcept {
  const std::optional<std::int32_t> found = detail::find_slot(*data_, slot);
  for (const detail::ActiveShot& shot : detail::active_shots(state)) {
    if (shot.slot == found && shot.is_cancelled == 0) return data_->clips[shot.clip].name();
  }
  return {};
}

}  // namespace tarsus
