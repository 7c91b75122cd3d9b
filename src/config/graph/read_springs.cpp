#include "config/graph/read_springs.hpp"

#include "config/graph/fields.hpp"

namespace tarsus::detail {
namespace {

SpringChainOptions read_spring_chain(const Table& table) {
  SpringChainOptions chain{.roots = table.texts("root"),
                           .joints = table.texts("joints"),
                           .stiffness = table.number("stiffness"),
                           .radius = table.number("radius"),
                           .center = table.text("center"),
                           .place = table.place()};
  chain.drag = table.number("drag").value_or(chain.drag);
  chain.gravity = table.number("gravity").value_or(chain.gravity);
  chain.gravity_direction = point_in(table, "gravity_direction").value_or(chain.gravity_direction);
  if (const std::optional<double> degrees = table.number("limit_degrees")) {
    chain.limit = *degrees * kPi / 180;
  }
  if (table.has("colliders")) chain.colliders = table.texts("colliders");
  return chain;
}

SpringColliderOptions read_spring_collider(const Table& table) {
  return {.name = table.text("name").value_or(""),
          .joint = table.text("joint").value_or(""),
          .offset = point_in(table, "offset").value_or(Vec3d{}),
          .tail = point_in(table, "tail"),
          .radius = table.number("radius").value_or(0),
          .normal = point_in(table, "normal"),
          .is_inside = table.boolean("inside").value_or(false),
          .place = table.place()};
}

}  // namespace

SpringOptions read_springs(const Table& table) {
  SpringOptions options{.from_archive = table.boolean("from_archive"), .place = table.place()};
  for (const Table& chain : table.tables("chain"))
    options.chains.push_back(read_spring_chain(chain));
  for (const Table& collider : table.tables("collider")) {
    options.colliders.push_back(read_spring_collider(collider));
  }
  return options;
}

}  // namespace tarsus::detail
