#include "tarsus/play/script.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace tarsus {
namespace {

double first_update_at(double time, double rate) { return std::ceil(time * rate - 1e-6); }

std::uint64_t hash_combine(std::uint64_t hash, std::uint64_t word) {
  return std::rotl(hash ^ word, 29) * 0x9E3779B97F4A7C15U + 1;
}

}  // namespace

std::optional<Ground> Hills::operator()(Vec3d point) const noexcept {
  if (rise == 0) return Ground{};
  const double laps = point.z / (4 * run * steps);
  const double along = (laps - std::floor(laps)) * 4 * steps;
  const double climbed = std::clamp<double>(std::min(along, 3 * steps - along), 0, steps);
  if (!smooth) return Ground{std::floor(climbed) * rise};
  const double slope = climbed <= 0 || climbed >= steps ? 0 : (along < steps ? rise : -rise) / run;
  return Ground{climbed * rise, normalized(Vec3d{0, 1, -slope})};
}

void step_script(const Script& script, Character& character, ScriptProgress& progress,
                 EventSink on_event) {
  auto now = static_cast<double>(progress.updates++);
  if (const double period = first_update_at(script.repeat, script.rate); period > 0) {
    now -= period * std::floor(now / period);
  }
  for (const ScriptInput& input : script.inputs) {
    if (first_update_at(input.time, script.rate) != now) continue;
    for (const auto& [parameter, value] : input.values) {
      character.graph().set(character.state().graph, parameter, value);
    }
    if (input.sets_look) character.look_at(input.look);
  }
  character.update(1 / script.rate, script.ground, on_event);

  for (const Mat4& matrix : character.matrices()) {
    for (const float number : matrix.m)
      progress.hash = hash_combine(progress.hash, std::bit_cast<std::uint32_t>(number));
  }
  const auto& [position, heading] = character.root();
  for (const double number : {position.x, position.y, position.z, heading}) {
    progress.hash = hash_combine(progress.hash, std::bit_cast<std::uint64_t>(number));
  }
}

}  // namespace tarsus
