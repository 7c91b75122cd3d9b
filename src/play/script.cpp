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

/// The script's ground as it lies at one time.
struct MovingHills {
  const Script* script;
  Placement place;

  MovingHills(const Script& of, double time)
      : script(&of), place{of.ground_velocity * time, of.ground_turn * time} {}

  std::optional<Ground> operator()(Vec3d point) const {
    const Ground hit = *script->ground(step_between(place, {point}).position);
    const Vec3d spin{0, script->ground_turn, 0};
    return Ground{hit.height + place.position.y, turned(hit.normal, place.heading),
                  script->ground_velocity + cross(spin, point - place.position), spin};
  }
};

void take_off(const Script& script, const MovingHills& ground, double speed, Character& character,
              ScriptProgress& progress) {
  const Placement& root = character.root();
  if (progress.is_jumping == 0) {
    progress.flight = ground(root.position)->velocity;
    if (progress.is_driving == 0)
      progress.flight += turned(
          character.root_motion().position * Vec3d{script.rate, 0, script.rate}, root.heading);
  }
  progress.flight.y = speed + script.ground_velocity.y;
  progress.is_jumping = 1;
  character.set("grounded", 0);
}

/// A game's physics, as far as a script needs it. The root turns as the clips last asked.
Result<void> move_root(const MovingHills& before, const MovingHills& after, double seconds,
                       Character& character, ScriptProgress& progress) {
  constexpr double kGravity = 9.81;
  Placement root = character.root();
  const bool stands =
      root.position.y <= before(root.position)->height + 1e-9 && progress.velocity.y == 0;
  if (progress.is_jumping != 0) {
    root.position += progress.flight * seconds - Vec3d{0, kGravity * seconds * seconds / 2, 0};
    progress.flight.y -= kGravity * seconds;
  } else {
    root = after.place * step_between(before.place, root);
  }
  root.position += progress.velocity * seconds;
  root.heading += character.root_motion().heading;

  const double floor = after(root.position)->height;
  if (root.position.y <= floor || (stands && progress.is_jumping == 0)) {
    root.position.y = floor;
    if (progress.is_jumping != 0 && progress.flight.y <= after.script->ground_velocity.y) {
      progress.is_jumping = 0;
      character.set("grounded", 1);
    }
  }
  return character.move_to(root);
}

Result<void> give(const Script& script, const ScriptInput& input, const MovingHills& ground,
                  Character& character, ScriptProgress& progress) {
  for (const auto& [parameter, value] : input.values)
    character.graph().set(character.state().graph, parameter, value);
  if (input.sets_velocity) {
    progress.is_driving = input.velocity ? 1 : 0;
    progress.velocity = input.velocity.value_or(Vec3d{});
  }
  if (input.jump) take_off(script, ground, *input.jump, character, progress);
  for (const auto& command : input.commands) {
    if (Result<void> done = command(character); !done) return done;
  }
  return {};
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

Result<void> step_script(const Script& script, Character& character, ScriptProgress& progress,
                         EventSink on_event) {
  auto now = static_cast<double>(progress.updates++);
  const MovingHills before(script, now / script.rate);
  const MovingHills after(script, (now + 1) / script.rate);
  if (const double period = first_update_at(script.repeat, script.rate); period > 0) {
    now -= period * std::floor(now / period);
  }
  for (const ScriptInput& input : script.inputs) {
    if (first_update_at(input.time, script.rate) != now) continue;
    if (Result<void> given = give(script, input, before, character, progress); !given) return given;
  }
  if (progress.is_driving != 0 || progress.is_jumping != 0) {
    if (Result<void> moved = move_root(before, after, 1 / script.rate, character, progress); !moved)
      return moved;
  }
  character.update(1 / script.rate, after, on_event);

  for (const Mat4& matrix : character.matrices()) {
    for (const float number : matrix.m)
      progress.hash = hash_combine(progress.hash, std::bit_cast<std::uint32_t>(number));
  }
  const auto& [position, heading] = character.root();
  for (const double number : {position.x, position.y, position.z, heading}) {
    progress.hash = hash_combine(progress.hash, std::bit_cast<std::uint64_t>(number));
  }
  return {};
}

}  // namespace tarsus
