// Crowds, with their characters and their palettes.

#include <algorithm>
#include <cmath>
#include <limits>

#include "bridge.hpp"
#include "host.hpp"
#include "tarsus/play/crowd.hpp"

namespace tarsus::web {
namespace {

/// Around the vertices that one entry of a skin moves, in the mesh's space.
struct Extent {
  Vec3 middle;
  Vec3 half;
};

/// Points p with dot(normal, p) + offset >= 0 are inside. The normal has unit length.
struct Plane {
  Vec3d normal;
  double offset = 0;
};

/// A character that is to be drawn, as two texels.
struct Instance {
  Vec3 position;
  float character;
  float cosine;
  float sine;
  float is_in_view;
  float unused = 0;
};

struct CrowdRoom {
  Crowd crowd;
  std::vector<Extent> extents;
  std::vector<CharacterState> figures;
  std::vector<Mat3x4> palettes;
  GraphScratch scratch;
  std::vector<float> tracks;
  std::array<Vec3, 2> bounds;
  std::array<Plane, 6> frustum;
  std::vector<Instance> instances;
};

struct Level : CrowdLevel {};

Fields fields_of(Level& level) {
  using namespace types;
  const auto interval = converted<std::uint32_t>(
      size(), [](std::size_t updates) { return static_cast<std::uint32_t>(updates); },
      std::identity());
  return {
      "CrowdLevel",
      "A level of detail: how characters are posed from some distance on",
      {
          field("distance", real("metres"), level.distance, "From the viewer").required(),
          field("interval", interval, level.interval, "Updates from one new pose to the next"),
          field("resting", names(), level.resting, "Joints that stay at rest with all below them"),
          field("skips", names(), level.skips, "Stages that do not run, such as feet or springs"),
      }};
}

struct Entry {
  int joint = -1;
  std::vector<double> inverse_bind;
  Vec3d middle;
  Vec3d half{-1, -1, -1};
};

Fields fields_of(Entry& entry) {
  using namespace types;
  return {
      "PaletteEntry",
      "One matrix of a palette",
      {
          field("joint", integer(), entry.joint, "-1 for model space").required(),
          field("inverse_bind", several(real(), 16), entry.inverse_bind, "Column-major").required(),
          field("middle", triple(real()), entry.middle,
                "Of the box around the vertices that it moves"),
          field("half", triple(real()), entry.half, "Half the size of that box"),
      }};
}

struct CrowdPlan {
  std::vector<Level> levels;
  std::vector<Entry> skin;
  bool stages = false;
  std::size_t spare_matrices = 0;
};

Fields fields_of(CrowdPlan& plan) {
  return {"CrowdPlan",
          "How a crowd is posed",
          {
              field("levels", types::records<Level>(), plan.levels, "In order of distance"),
              field("skin", types::records<Entry>(), plan.skin, "The palette"),
              field("stages", types::boolean(), plan.stages, "Whether they run the graph's stages"),
              field("spare_matrices", types::size(), plan.spare_matrices, "After the last palette"),
          }};
}

Result<CrowdRoom> make_room(const Graph& graph, std::size_t capacity, const CrowdPlan& plan) {
  const std::vector<CrowdLevel> levels(plan.levels.begin(), plan.levels.end());
  Skin skin;
  std::vector<Extent> extents;
  for (const Entry& entry : plan.skin) {
    skin.joints.push_back(entry.joint);
    std::ranges::transform(entry.inverse_bind, skin.inverse_binds.emplace_back().m.begin(),
                           [](double number) { return static_cast<float>(number); });
    extents.push_back({cast<float>(entry.middle), cast<float>(entry.half)});
  }
  Result<Crowd> crowd =
      Crowd::create(plan.stages ? Stages(graph) : Stages::none(graph),
                    skin.joints.empty() ? std::nullopt : std::optional(skin), levels);
  return std::move(crowd).map([&](Crowd made) {
    // With room to fill the last row of a texture.
    std::vector<Mat3x4> palettes(capacity * made.palette_size() + plan.spare_matrices);
    return CrowdRoom{std::move(made),
                     extents,
                     std::vector<CharacterState>(capacity),
                     std::move(palettes),
                     GraphScratch(graph),
                     std::vector<float>(graph.track_names().size())};
  });
}

/// A skinned vertex is a mean of points that lie in its joints' boxes, so it is in a box around
/// all.
std::array<Vec3, 2> bounds_of(const CrowdRoom& room, std::size_t character) {
  constexpr float kFar = std::numeric_limits<float>::infinity();
  Vec3 low{kFar, kFar, kFar};
  Vec3 high = -low;
  const Mat3x4* matrix = &room.palettes[character * room.crowd.palette_size()];
  for (const auto& [middle, half] : room.extents) {
    for (std::size_t axis = 0; axis < 3 && half.x >= 0; ++axis) {
      const Vec3 row{(*matrix)(axis, 0), (*matrix)(axis, 1), (*matrix)(axis, 2)};
      const float centre = dot(row, middle) + (*matrix)(axis, 3);
      const float reach = dot(Vec3{std::abs(row.x), std::abs(row.y), std::abs(row.z)}, half);
      low[axis] = std::min(low[axis], centre - reach);
      high[axis] = std::max(high[axis], centre + reach);
    }
    ++matrix;
  }
  return {low, high};
}

/// How far a character's skin is beyond the farthest plane of the frustum; 0 if it may be in view.
double outside_of_frustum(const CrowdRoom& room, std::size_t character, double cosine,
                          double sine) {
  const auto beyond = [&](Vec3 middle, Vec3 half) {
    double farthest = 0;
    for (const auto& [normal, offset] : room.frustum) {
      const Vec3d own{normal.x * cosine - normal.z * sine, normal.y,
                      normal.x * sine + normal.z * cosine};
      const double reach =
          dot(Vec3d{std::abs(own.x), std::abs(own.y), std::abs(own.z)}, cast<double>(half));
      const double height = dot(normal, room.figures[character].graph.root.position) + offset +
                            dot(own, cast<double>(middle));
      farthest = std::max(farthest, -height - reach);
    }
    return farthest;
  };
  if (room.extents.empty()) return 0;
  // Most that are in view show the middle of their first part, which saves finding their bounds.
  const Mat3x4& first = room.palettes[character * room.crowd.palette_size()];
  Vec3 point;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    point[axis] =
        dot(Vec3{first(axis, 0), first(axis, 1), first(axis, 2)}, room.extents[0].middle) +
        first(axis, 3);
  }
  if (beyond(point, {}) == 0) return 0;
  const auto [low, high] = bounds_of(room, character);
  return beyond((low + high) * 0.5F, (high - low) * 0.5F);
}

}  // namespace

TARSUS_EXPORT(Held<CrowdRoom>*, crowd_create,
              (const Held<Graph>* graph, std::size_t capacity, Sent<CrowdPlan>* plan)) {
  return hold(receive(plan).and_then(
      [&](const CrowdPlan& given) { return make_room(graph->value, capacity, given); }));
}

TARSUS_EXPORT(std::size_t, crowd_palette_size, (const Held<CrowdRoom>* crowd)) {
  return crowd->value.crowd.palette_size();
}

TARSUS_EXPORT(const Stages*, crowd_stages, (const Held<CrowdRoom>* crowd)) {
  return &crowd->value.crowd.stages();
}

TARSUS_EXPORT(CharacterState*, crowd_state, (Held<CrowdRoom> * crowd, std::size_t character)) {
  return &crowd->value.figures[character];
}

TARSUS_EXPORT(Mat3x4*, crowd_palettes, (Held<CrowdRoom> * crowd)) {
  return crowd->value.palettes.data();
}

TARSUS_EXPORT(void, crowd_start, (Held<CrowdRoom> * crowd, std::size_t character)) {
  crowd->value.figures[character] = crowd->value.crowd.stages().start();
}

TARSUS_EXPORT(void, crowd_swap, (Held<CrowdRoom> * crowd, std::size_t one, std::size_t other)) {
  std::swap(crowd->value.figures[one], crowd->value.figures[other]);
}

TARSUS_EXPORT(void, crowd_update,
              (Held<CrowdRoom> * crowd, std::size_t count, double seconds, double x, double y,
               double z, bool has_ground, bool has_listener)) {
  CrowdRoom& room = crowd->value;
  const auto tell = [](std::size_t character, const Event& event) {
    event_fired(character, event.name.data(), event.name.size());
  };
  CrowdFrame frame{seconds, {x, y, z}};
  if (has_ground) frame.ground = kHostsGround;
  if (has_listener) frame.on_event = tell;
  room.crowd.update(std::span(room.figures).first(count), frame,
                    std::span(room.palettes).first(count * room.crowd.palette_size()));
}

TARSUS_EXPORT(const Vec3*, crowd_bounds, (Held<CrowdRoom> * crowd, std::size_t character)) {
  return (crowd->value.bounds = bounds_of(crowd->value, character)).data();
}

/// One of the six of the frustum, in the crowd's space.
TARSUS_EXPORT(void, crowd_set_plane,
              (Held<CrowdRoom> * crowd, std::size_t plane, double x, double y, double z,
               double offset)) {
  crowd->value.frustum[plane] = {{x, y, z}, offset};
}

/// Lists the characters that are within `margin` of the frustum, and returns how many.
TARSUS_EXPORT(std::size_t, crowd_cull,
              (Held<CrowdRoom> * crowd, std::size_t count, bool has_frustum, double margin)) {
  CrowdRoom& room = crowd->value;
  room.instances.clear();
  for (std::size_t character = 0; character < count; ++character) {
    const Placement& root = room.figures[character].graph.root;
    const auto [sine, cosine] = sin_cos(root.heading);
    const double outside = has_frustum ? outside_of_frustum(room, character, cosine, sine) : 0;
    if (outside > std::max(margin, 0.0)) continue;
    room.instances.push_back({cast<float>(root.position), static_cast<float>(character),
                              static_cast<float>(cosine), static_cast<float>(sine),
                              outside > 0 ? 0.0F : 1.0F});
  }
  return room.instances.size();
}

TARSUS_EXPORT(const Instance*, crowd_instances, (const Held<CrowdRoom>* crowd)) {
  return crowd->value.instances.data();
}

TARSUS_EXPORT(void, crowd_tracks, (Held<CrowdRoom> * crowd, std::size_t character)) {
  CrowdRoom& room = crowd->value;
  const Graph& graph = room.crowd.stages().graph();
  graph.evaluate_tracks(room.figures[character].graph, room.scratch, room.tracks);
}

TARSUS_EXPORT(const float*, crowd_track_values, (const Held<CrowdRoom>* crowd)) {
  return crowd->value.tracks.data();
}

}  // namespace tarsus::web
