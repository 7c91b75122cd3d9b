#include "geoms.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "formats/urdf/model.hpp"
#include "formats/urdf/xml.hpp"
#include "tarsus/core/math.hpp"
#include "tarsus/core/paths.hpp"
#include "tarsus/legs/hull.hpp"

namespace tarsus::detail {
namespace {

/// Adds the inertia of a point mass at `offset`.
void add_point_inertia(double mass, Vec3d offset, Mat3d& inertia) {
  for (std::size_t i = 0; i < inertia.m.size(); ++i) {
    inertia.m[i] += mass * ((i % 4 == 0 ? dot(offset, offset) : 0) - offset[i / 3] * offset[i % 3]);
  }
}

/// `spread` is the mean square distance of the mass from the centre along each axis.
MassPart centred_solid(double volume, Vec3d spread) {
  const Vec3d about{spread.y + spread.z, spread.x + spread.z, spread.x + spread.y};
  return {volume, {}, diagonal_matrix(about * volume)};
}

MassPart simple_solid(const std::string& type, Vec3d half) {
  const Vec3d squares = half * half;
  const double product = half.x * half.y * half.z;
  if (type == "box") return centred_solid(8 * product, squares / 3);
  if (type == "sphere" || type == "ellipsoid")
    return centred_solid(4 * kPi / 3 * product, squares / 5);
  const MassPart cylinder = centred_solid(2 * kPi * product, squares * Vec3d{0.25, 0.25, 1.0 / 3});
  if (type == "cylinder") return cylinder;
  const double ball = squares.x / 5;
  const MassPart caps = centred_solid(4 * kPi / 3 * squares.x * half.x,
                                      {ball, ball, ball + squares.z + 0.75 * half.x * half.z});
  return combined(std::array{cylinder, caps});
}

/// Of triangles, three corners each, as pyramids from their middle. MuJoCo by default counts those
/// that face inward as solid too, so that a mesh need not be closed.
MassPart mesh_solid(std::span<const Vec3d> corners, bool is_exact) {
  Vec3d apex;
  double area = 0;
  for (std::size_t i = 0; i + 2 < corners.size(); i += 3) {
    const double own = length(cross(corners[i + 1] - corners[i], corners[i + 2] - corners[i]));
    apex += (corners[i] + corners[i + 1] + corners[i + 2]) * (own / 3);
    area += own;
  }
  if (area == 0) return {};
  apex = apex / area;
  MassPart solid;
  // Once for the centre, and again from there.
  for (int pass = 0; pass < 2; ++pass) {
    Vec3d moment;
    solid = {};
    for (std::size_t i = 0; i + 2 < corners.size(); i += 3) {
      const std::array edges{corners[i] - apex, corners[i + 1] - apex, corners[i + 2] - apex};
      const double signed_volume = dot(edges[0], cross(edges[1], edges[2])) / 6;
      const double volume = is_exact ? signed_volume : std::abs(signed_volume);
      const Vec3d sum = edges[0] + edges[1] + edges[2];
      solid.mass += volume;
      moment += sum * (volume / 4);
      for (const Vec3d point : {edges[0], edges[1], edges[2], sum})
        add_point_inertia(volume / 20, point, solid.inertia);
    }
    if (solid.mass == 0) return {};
    if (pass == 0) apex += moment / solid.mass;
  }
  solid.centre = apex;
  return solid;
}

ConvexShape ellipsoid_shape(Vec3d half) {
  std::vector<Vec3d> points{{0, 0, -half.z}, {0, 0, half.z}};
  for (int ring = -5; ring <= 5; ++ring) {
    for (const Vec3d point : cylinder_shape(cos(ring * kPi / 12), 0).points)
      points.push_back(Vec3d{point.x, point.y, sin(ring * kPi / 12)} * half);
  }
  return hull_shape(points);
}

}  // namespace

Mat3d diagonal_matrix(Vec3d diagonal) {
  return {{diagonal.x, 0, 0, 0, diagonal.y, 0, 0, 0, diagonal.z}};
}

MassPart transformed(const Transformd& frame, const MassPart& part) {
  const Mat3d axes = to_matrix(frame.rotation);
  return {part.mass, transform_point(frame, part.centre), axes * part.inertia * transposed(axes)};
}

MassPart combined(std::span<const MassPart> parts) {
  MassPart whole;
  for (const MassPart& part : parts) whole.mass += part.mass;
  if (whole.mass == 0) return whole;
  for (const MassPart& part : parts) whole.centre += part.centre * (part.mass / whole.mass);
  for (const MassPart& part : parts) {
    for (std::size_t i = 0; i < whole.inertia.m.size(); ++i)
      whole.inertia.m[i] += part.inertia.m[i];
    add_point_inertia(part.mass, part.centre - whole.centre, whole.inertia);
  }
  return whole;
}

MjcfGeoms::MjcfGeoms(MjcfDocument& document, const std::string& path, const Files* files,
                     const UrdfOptions& options)
    : document_(document), path_(path), files_(files), options_(options) {
  for (const MjcfNode* asset : document.section("asset")) {
    if (asset->kind == "material" && options.details != nullptr && options.details->wants_meshes)
      materials_[asset->text("name")] = document.with_defaults(*asset);
    if (asset->kind != "mesh") continue;
    assets_[asset->text("name", to_utf8(to_path(asset->text("file")).stem()))] =
        document.with_defaults(*asset);
  }
}

Result<std::vector<Vec3d>> MjcfGeoms::corners_of(const MjcfNode& asset) {
  if (asset.has("file")) {
    const MjcfNode& compiler = document_.compiler;
    const std::filesystem::path file = to_path(asset.text("file"));
    const std::string name =
        to_utf8(to_path(compiler.text("meshdir", compiler.text("assetdir"))) /
                (compiler.text("strippath") == "true" ? file.filename() : file));
    // Beside the model, or else beside the included file that names it.
    return mesh_corners(name, path_, files_).or_else([&](const Error& /*first*/) {
      return mesh_corners(name, asset.place.substr(0, asset.place.rfind(':')), files_);
    });
  }
  const auto numbers = xml_reals(asset.text("vertex"));
  const auto faces = xml_reals(asset.text("face"));
  if (!numbers || !faces || numbers->size() < 3)
    return failure(ErrorCode::kUnsupported, "it has neither a file nor vertices");
  std::vector<Vec3d> vertices;
  for (std::size_t i = 0; i + 2 < numbers->size(); i += 3)
    vertices.push_back({(*numbers)[i], (*numbers)[i + 1], (*numbers)[i + 2]});
  std::vector<Vec3d> corners;
  for (const double index : *faces) {
    if (!(index >= 0 && index < static_cast<double>(vertices.size())))
      return failure(ErrorCode::kBadInput, "a face has a vertex that is not there");
    corners.push_back(vertices[static_cast<std::size_t>(index)]);
  }
  return corners.empty() ? vertices : corners;
}

const MjcfGeoms::Mesh* MjcfGeoms::mesh_of(const MjcfNode& geom) {
  const std::string name = geom.text("mesh");
  const auto [known, is_new] = meshes_.try_emplace(name);
  std::optional<Mesh>& mesh = known->second;
  if (!is_new) return mesh ? &*mesh : nullptr;
  if (!assets_.contains(name)) {
    document_.faults.add(geom.place, "there is no mesh '" + name + "'");
    return nullptr;
  }
  const MjcfNode& asset = assets_.at(name);
  Result<std::vector<Vec3d>> corners = corners_of(asset);
  if (!corners) {
    unread.push_back("'" + asset.text("file", name) + "': " + corners.error().message());
    return nullptr;
  }
  const Vec3d reference = document_.vector(asset, "refpos");
  const Quatd back = conjugate(document_.quaternion(asset, "refquat"));
  const Vec3d scale = document_.vector(asset, "scale", {1, 1, 1});
  for (Vec3d& corner : *corners) corner = rotate(back, corner - reference) * scale;
  if (!std::ranges::all_of(*corners, [](Vec3d corner) { return length(corner) < 1e9; })) {
    document_.faults.add(asset.place, "this mesh is too large");
    return nullptr;
  }
  mesh = {options_.exact_hulls ? exact_hull_shape(*corners) : hull_shape(*corners),
          mesh_solid(*corners, asset.text("inertia") == "exact")};
  if (!asset.has("file") && !asset.has("face")) {
    // Bare vertices have no faces to weigh, so their bounding box stands in.
    Vec3d half;
    Vec3d middle;
    for (std::size_t i = 0; i < 3; ++i) {
      const auto [low, high] = std::ranges::minmax(*corners, {}, [&](Vec3d p) { return p[i]; });
      half[i] = (high[i] - low[i]) / 2;
      middle[i] = low[i] + half[i];
    }
    mesh->solid = transformed({middle}, simple_solid("box", half));
  } else if (options_.details != nullptr && options_.details->wants_meshes) {
    if (scale.x * scale.y * scale.z < 0) std::ranges::reverse(*corners);
    mesh->triangles = std::move(*corners);
  }
  return &*mesh;
}

MjcfGeoms::Form MjcfGeoms::form_of(const MjcfNode& geom) {
  const std::vector<double> size = document_.numbers(geom, "size", 0, 3);
  Form form{
      document_.choice(geom, "type", "sphere capsule cylinder box ellipsoid mesh plane hfield sdf"),
      document_.frame(geom),
      {size[0], size[1], size[2]}};
  // A simple shape that is fitted to a mesh is taken as the mesh.
  if (geom.has("mesh") || form.type == "mesh") return {"mesh", form.frame, {}, mesh_of(geom)};
  if (form.type == "plane" || form.type == "hfield" || form.type == "sdf") return {"mesh"};
  if (form.type == "sphere") form.size = {size[0], size[0], size[0]};
  if (form.type == "capsule" || form.type == "cylinder") form.size = {size[0], size[0], size[1]};
  if (geom.has("fromto")) {
    const std::vector<double> ends = document_.numbers(geom, "fromto", 6, 6);
    const Vec3d from{ends[0], ends[1], ends[2]};
    const Vec3d to{ends[3], ends[4], ends[5]};
    form.size = {size[0], size[0], length(to - from) / 2};
    if (from != to) form.frame = {(from + to) / 2, shortest_arc_from_z(normalized(from - to))};
  }
  if (std::min({form.size.x, form.size.y, form.size.z}) > 0 && length(form.size) < 1e6) return form;
  document_.faults.add(geom.place, "this " + form.type + " needs a size, of more than 0");
  return {"mesh"};
}

std::optional<ConvexShape> MjcfGeoms::shape_of(const MjcfNode& geom) {
  const auto [type, frame, size, mesh] = form_of(geom);
  if (type == "mesh") {
    return mesh != nullptr ? std::optional(transformed(frame, mesh->hull)) : std::nullopt;
  }
  ConvexShape shape{{Vec3d{}}, size.x};
  if (type == "capsule") shape.points = {{0, 0, -size.z}, {0, 0, size.z}};
  if (type == "cylinder")
    shape = (options_.exact_hulls ? exact_cylinder_shape : cylinder_shape)(size.x, 2 * size.z);
  if (type == "box") shape = box_shape(size * 2);
  if (type == "ellipsoid")
    shape = options_.exact_hulls ? exact_ellipsoid_shape(size) : ellipsoid_shape(size);
  return transformed(frame, std::move(shape));
}

std::vector<Vec3d> MjcfGeoms::triangles_of(const MjcfNode& geom) {
  if (options_.details == nullptr || !options_.details->wants_meshes || !geom.has("mesh"))
    return {};
  const Form form = form_of(geom);
  std::vector<Vec3d> corners = form.mesh != nullptr ? form.mesh->triangles : std::vector<Vec3d>{};
  for (Vec3d& corner : corners) corner = transform_point(form.frame, corner);
  return corners;
}

std::optional<LinkColour> MjcfGeoms::colour_of(const MjcfNode& geom) const {
  if (options_.details == nullptr || !options_.details->wants_meshes) return std::nullopt;
  const auto rgba_of = [](const MjcfNode& node, LinkColour colour) {
    const std::vector<double> numbers =
        xml_reals(node.text("rgba")).value_or(std::vector<double>{});
    for (std::size_t i = 0; i < std::min(numbers.size(), colour.size()); ++i)
      colour[i] = std::clamp(numbers[i], 0.0, 1.0);
    return colour;
  };
  constexpr LinkColour kUsual{0.5, 0.5, 0.5, 1};
  const LinkColour own = rgba_of(geom, kUsual);
  const auto material = materials_.find(geom.text("material"));
  return own == kUsual && material != materials_.end() ? rgba_of(material->second, {1, 1, 1, 1})
                                                       : own;
}

MassPart MjcfGeoms::mass_of(const MjcfNode& geom) {
  const double given = document_.number(geom, "mass", -1);
  const double density = document_.number(geom, "density", 1000);
  if (given == 0 || (given < 0 && density == 0)) return {};
  const auto [type, frame, size, mesh] = form_of(geom);
  MassPart solid = type != "mesh" ? simple_solid(type, size) : MassPart{};
  if (mesh != nullptr) solid = mesh->solid;
  if (solid.mass == 0) return {std::max(given, 0.0), frame.translation};
  // A mirrored mesh's exact volume is negative.
  const double factor = given > 0 ? given / solid.mass : std::copysign(density, solid.mass);
  solid.mass *= factor;
  for (double& entry : solid.inertia.m) entry *= factor;
  return transformed(frame, solid);
}

}  // namespace tarsus::detail
