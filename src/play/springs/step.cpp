// One step of VRM's spring bones (VRMC_springBone 1.0), four joints at a time: Verlet integration
// of each bone's tip, which is then put back at the bone's length and constrained. The joint turns
// by the shortest arc to point at it.
//
// Unlike there, a bone is pulled to its animated pose and not its rest pose, and a pass may be for
// a part of a step. That takes the whole step's correction of the tip's free flight, and applies
// the fraction of it that a parabola through the last, the present and the next position gives. So
// what is at rest in whole steps is at rest between them.

#include "play/springs/springs_data.hpp"

// foreach_target.h includes this file again for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "play/springs/step.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tarsus::detail::HWY_NAMESPACE {
namespace {

#include "play/springs/lanes.inc"

using Parents = std::array<const Mat4*, kSpringLanes>;
using Locals = std::array<Transform, kSpringLanes>;

/// A batch's joints before they swing.
struct Posed {
  const Parents* parents;
  const Locals* locals;
  Axes parent;
  Triples head;
};

struct Bones {
  Triples in_parent;
  Triples in_model;
  Floats length;
  Floats hit_radius;
};

HWY_INLINE Triples column_of(const Parents& parents, std::size_t column) {
  const auto own = [&](std::size_t lane)
                       HWY_ATTR { return LoadU(kF32, &parents[lane]->m[4 * column]); };
  const Quats rows = transposed({own(0), own(1), own(2), own(3)});
  return {rows.x, rows.y, rows.z};
}

HWY_INLINE Triples part_of(const Locals& locals, Vec3 Transform::* part) {
  const auto& [a, b, c, d] = locals;
  return {lanes_of((a.*part).x, (b.*part).x, (c.*part).x, (d.*part).x),
          lanes_of((a.*part).y, (b.*part).y, (c.*part).y, (d.*part).y),
          lanes_of((a.*part).z, (b.*part).z, (c.*part).z, (d.*part).z)};
}

HWY_INLINE Quats rotations_of(const Locals& locals) {
  const auto& [a, b, c, d] = locals;
  return {lanes_of(a.rotation.x, b.rotation.x, c.rotation.x, d.rotation.x),
          lanes_of(a.rotation.y, b.rotation.y, c.rotation.y, d.rotation.y),
          lanes_of(a.rotation.z, b.rotation.z, c.rotation.z, d.rotation.z),
          lanes_of(a.rotation.w, b.rotation.w, c.rotation.w, d.rotation.w)};
}

/// A bit for each lane that has a limit, or whose tip may touch a collider.
HWY_INLINE unsigned lanes_to_constrain(const SpringBatch& batch, const Triples& tip,
                                       Floats hit_radius, const SpringsData& data,
                                       const SpringState& state) {
  unsigned lanes = 0;
  unsigned near = 0;
  const SpringNode* tested = nullptr;
  for (std::size_t lane = 0; lane < batch.count; ++lane) {
    const SpringNode& node = batch.nodes[lane];
    if (node.range >= 0) lanes |= 1U << lane;
    if (node.first_collider == node.end_collider) continue;
    // Neighbours mostly share their list.
    if (tested == nullptr || tested->first_collider != node.first_collider) {
      Mask touches = FirstN(kF32, 0);
      for (std::uint32_t i = node.first_collider; i < node.end_collider; ++i) {
        const PlacedCollider& collider = state.colliders[data.collider_lists[i]];
        const Triples away = tip - spread(collider.center);
        const Floats reach = all(collider.reach) + hit_radius;
        touches = Or(touches, dot(away, away) < reach * reach);
      }
      near = bits_of(touches);
      tested = &node;
    }
    lanes |= near & 1U << lane;
  }
  return lanes;
}

HWY_INLINE Triples constrain(const Triples& way, const SpringBatch& batch, const Posed& posed,
                             const Bones& bones, const SpringsData& data, const SpringState& state,
                             bool only_planes) {
  const unsigned lanes =
      lanes_to_constrain(batch, posed.head + way * bones.length, bones.hit_radius, data, state);
  if (lanes == 0) return way;
  LaneVectors ways = stored(way);
  const LaneVectors heads = stored(posed.head);
  const SpringLanes lengths = stored(bones.length);
  for (std::size_t lane = 0; lane < batch.count; ++lane) {
    if ((lanes >> lane & 1) == 0) continue;
    const PosedBone bone{(*posed.parents)[lane], &(*posed.locals)[lane], heads.at(lane),
                         lengths[lane], lengths[lane] * batch.hit_radius[lane]};
    ways.set(lane, constrained(ways.at(lane), bone, batch.nodes[lane], data, state, only_planes));
  }
  return loaded(ways);
}

/// `rotation`, turned further by the shortest arc between two vectors of any length.
HWY_INLINE Quats turned_between(const Triples& from, const Triples& to, const Quats& rotation) {
  const Floats sizes = Sqrt(dot(from, from) * dot(to, to));
  Floats w = sizes + dot(from, to);
  Triples axis = cross(from, to);
  if (const Mask is_opposite = w < all(1e-6F) * sizes; !AllFalse(kF32, is_opposite)) {
    axis = select(is_opposite, across(from), axis);
    w = IfThenZeroElse(is_opposite, w);
  }
  const Floats square = dot(axis, axis) + w * w;
  const Floats factor = all(1) / Sqrt(square);
  return select(And(square > all(kTinySquare), square < all(1 / kTinySquare)),
                multiply(axis * factor, w * factor, rotation), rotation);
}

HWY_INLINE Quats swung(const SpringBatch& batch, const Posed& posed, const Quats& rotation,
                       const Triples& scale, const SpringsData& data, const SpringState& state,
                       const SpringPass& pass) {
  const Triples in_parent = rotate(rotation, loaded(batch.tail) * scale);
  const Triples in_model = posed.parent * in_parent;
  const Floats square = dot(in_model, in_model);
  const Floats size = Sqrt(square);
  const Bones bones{in_parent, in_model, size, loaded(batch.hit_radius) * size};

  SpringTips& tips = state.tips[batch.tips];
  Triples from = loaded(tips.position) - posed.head;
  Triples velocity = loaded(tips.velocity);
  const Mask is_sound = dot(from, from) + dot(velocity, velocity) < all(kAbsurdSquare);
  from = select(is_sound, from, bones.in_model);
  velocity = select(is_sound, velocity, spread({}));

  const Triples flight = from + velocity * all(pass.steps);
  Triples pull = bones.in_model * loaded(batch.stiffness) +
                 (spread(pass.wind) - velocity) * loaded(batch.drag);
  if (batch.has_gravity) {
    pull = pull + spread_axes(pass.model_from_world) * loaded(batch.gravity) * bones.length;
  }
  Triples way = flight + pull;
  way = unit(select(is_direction(way), way, bones.in_model));
  // A bone that is folded straight back would balance there for ever.
  const Mask balances =
      And(dot(way, bones.in_model) < all(-0.999999F) * bones.length, dot(way, pull) < all(0));
  if (!AllFalse(kF32, balances)) way = select(balances, unit(way + across(way) * all(0.01F)), way);
  way = constrain(way, batch, posed, bones, data, state, false);
  if (pass.steps != 1) {
    const Triples part =
        flight + (way * bones.length - flight) * all(pass.steps * (1 + pass.steps) / 2);
    way = unit(select(is_direction(part), part, way));
    way = constrain(way, batch, posed, bones, data, state, true);
  }

  if (pass.commits) {
    const Triples to = way * bones.length;
    velocity = (to - from) * all(1 / pass.steps);
    from = to;
  }
  const Mask has_bone = And(square > all(1e-18F), square < all(kAbsurdSquare));
  tips = {stored(select(has_bone, posed.head + from, spread({kNoTip, 0, 0}))),
          stored(select(has_bone, velocity, spread({})))};
  return select(has_bone, turned_between(bones.in_parent, solved(posed.parent, way), rotation),
                rotation);
}

HWY_INLINE void store_column(const Triples& column, std::size_t index, const SpringBatch& batch,
                             std::span<Mat4> model) {
  const Quats own = transposed({column.x, column.y, column.z, all(index == 3 ? 1 : 0)});
  // The first lane goes last, over those that repeat its joint.
  StoreU(own.w, kF32, &model[batch.nodes[3].joint].m[4 * index]);
  StoreU(own.z, kF32, &model[batch.nodes[2].joint].m[4 * index]);
  StoreU(own.y, kF32, &model[batch.nodes[1].joint].m[4 * index]);
  StoreU(own.x, kF32, &model[batch.nodes[0].joint].m[4 * index]);
}

HWY_INLINE void store_rotations(const Quats& rotation, const SpringBatch& batch,
                                const Locals& locals, Pose& pose) {
  const LaneVectors axes = stored(Triples{rotation.x, rotation.y, rotation.z});
  const SpringLanes scalars = stored(rotation.w);
  for (std::size_t lane = 0; lane < batch.count; ++lane) {
    Transform local = locals[lane];
    local.rotation = Quat::from_parts(axes.at(lane), scalars[lane]);
    pose.set(batch.nodes[lane].joint, local);
  }
}

void step_batches(const SpringsData& data, const SpringState& state, const SpringPass& pass,
                  Pose& pose, std::span<Mat4> model) {
  Parents parents{};
  Locals locals;
  for (const SpringBatch& batch : data.batches) {
    for (std::size_t lane = 0; lane < kSpringLanes; ++lane) {
      const SpringNode& node = batch.nodes[lane];
      parents[lane] = node.is_top ? &state.anchors[node.anchor] : &model[node.parent];
      locals[lane] = pose.get(node.joint);
    }
    const Axes parent{column_of(parents, 0), column_of(parents, 1), column_of(parents, 2)};
    const Posed posed{&parents, &locals, parent,
                      parent * part_of(locals, &Transform::translation) + column_of(parents, 3)};
    const Triples scale = part_of(locals, &Transform::scale);
    Quats rotation = rotations_of(locals);
    if (batch.tips >= 0) {
      rotation = swung(batch, posed, rotation, scale, data, state, pass);
      if (pass.is_last) store_rotations(rotation, batch, locals, pose);
    }
    const Axes turn = axes_of(rotation);
    store_column(posed.parent * (turn.x * scale.x), 0, batch, model);
    store_column(posed.parent * (turn.y * scale.y), 1, batch, model);
    store_column(posed.parent * (turn.z * scale.z), 2, batch, model);
    store_column(posed.head, 3, batch, model);
  }
}

}  // namespace
}  // namespace tarsus::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tarsus::detail {

HWY_EXPORT(step_batches);

void step_springs(const SpringsData& data, const SpringState& state, const SpringPass& pass,
                  Pose& pose, std::span<Mat4> model) noexcept {
  HWY_DYNAMIC_DISPATCH(step_batches)(data, state, pass, pose, model);
}

}  // namespace tarsus::detail
#endif
