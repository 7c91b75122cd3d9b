// Real FBX files, against ufbx's own evaluation of the whole scene and the authoring tool's .obj.
// TARSUS_FBX_FOLDER names another folder to take them from, such as ufbx's test data.

#include <ufbx.h>

#include <cstdlib>
#include <regex>
#include <sstream>

#include "bake/scenes.hpp"
#include "formats/files.hpp"
#include "pipeline/on_disk.hpp"
#include "tarsus/jobs/inspect.hpp"

namespace tarsus::test {
namespace {

namespace fs = std::filesystem;
using Points = std::vector<Vec3d>;
using Theirs = std::unique_ptr<ufbx_scene, decltype(&ufbx_free_scene)>;

const fs::path kFeatures = TARSUS_SHARED_DIR "/corpus/fbx-features";

Vec3d point_of(ufbx_vec3 v) { return {v.x, v.y, v.z}; }

/// The farthest that a point of `a` is from the nearest of `b`.
double reach(const Points& a, Points b) {
  // Along no axis, since many vertices share a plane.
  const auto key = [](Vec3d p) { return dot(p, Vec3d{0.48, 0.6, 0.64}); };
  std::ranges::sort(b, {}, key);
  double worst = 0;
  for (const Vec3d point : a) {
    double best = HUGE_VAL;
    const std::ptrdiff_t middle = std::ranges::lower_bound(b, key(point), {}, key) - b.begin();
    for (const std::ptrdiff_t step : {1, -1}) {
      for (std::ptrdiff_t i = step > 0 ? middle : middle - 1;
           i >= 0 && i < std::ssize(b) && best > worst && std::abs(key(b[i]) - key(point)) < best;
           i += step)
        best = std::min(best, length(b[i] - point));
    }
    worst = std::max(worst, best);
  }
  return worst;
}

double apart(const Points& a, const Points& b) { return std::max(reach(a, b), reach(b, a)); }

/// Joints by their names, and the vertices of all meshes.
struct Shape {
  std::multimap<std::string, Vec3d> joints;
  Points vertices;

  /// 0.1 mm, or 0.01 % of its size.
  [[nodiscard]] double allowed() const {
    Points all = vertices;
    for (const auto& [name, at] : joints) all.push_back(at);
    double size = 1;
    for (const Vec3d point : all) size = std::max(size, length(point - all.front()));
    return 1e-4 * size;
  }
};

Shape shape_of(const ufbx_scene& scene) {
  Shape shape;
  for (const ufbx_node* node : scene.nodes) {
    if (!node->is_root)
      shape.joints.emplace(node->name.data, point_of(node->node_to_world.cols[3]));
    const ufbx_mesh* const mesh = node->mesh;
    for (std::size_t i = 0; mesh != nullptr && i < mesh->num_vertices; ++i) {
      if (mesh->vertex_first_index[i] == UFBX_NO_INDEX) continue;
      const ufbx_vec3 at = mesh->skinned_position.values[i];
      shape.vertices.push_back(point_of(
          mesh->skinned_is_local ? ufbx_transform_position(&node->geometry_to_world, at) : at));
    }
  }
  return shape;
}

class Comparison {
 public:
  explicit Comparison(const fs::path& path) : path_(path) {
    const std::string file = contents_of(path);
    ufbx_load_opts options{};
    options.target_axes = ufbx_axes_right_handed_y_up;
    options.target_unit_meters = 1;
    options.evaluate_skinning = true;
    theirs_.reset(ufbx_load_memory(file.data(), file.size(), &options, nullptr));
  }

  [[nodiscard]] bool is_animated_or_skinned() const {
    return theirs_ && theirs_->anim_curves.count + theirs_->skin_deformers.count +
                              theirs_->blend_deformers.count >
                          0;
  }

  Result<void> open() {
    return open_asset(path_.string()).and_then([&](Asset asset) {
      asset_ = std::move(asset);
      return meshes_of(asset_).map([&](Archive meshes) { meshes_ = std::move(meshes); });
    });
  }

  /// The worst distance as a fraction of what is allowed, at rest and at each frame or, with a
  /// `phase`, so far towards the next.
  [[nodiscard]] double against_ufbx(double phase, std::size_t most_frames) const {
    double worst = 0;
    const auto compare = [&](const Shape& ours, const Shape& right) {
      double metres = apart(ours.vertices, right.vertices);
      for (const auto& [name, at] : ours.joints) {
        double best = right.joints.contains(name) ? HUGE_VAL : 0;
        for (auto [twin, end] = right.joints.equal_range(name); twin != end; ++twin)
          best = std::min(best, length(twin->second - at));
        metres = std::max(metres, best);
      }
      worst = std::max(worst, metres / right.allowed());
    };
    compare(ours_at(nullptr, 0), shape_of(*theirs_));
    const double rate = theirs_->settings.frames_per_second;
    for (const ufbx_anim_stack* take : theirs_->anim_stacks) {
      const SourceClip* const clip = clip_of(*take);
      const auto frames =
          static_cast<std::size_t>((clip == nullptr ? 0 : clip->duration) * rate + 1e-3);
      for (std::size_t frame = 0; clip != nullptr && frame <= frames;
           frame += frames / most_frames + 1) {
        const double time = std::min((static_cast<double>(frame) + phase) / rate, clip->duration);
        ufbx_evaluate_opts options{};
        options.evaluate_skinning = true;
        // On the file's own ticks, or a frame might fall on the wrong side of its step.
        const auto ticks = static_cast<double>(theirs_->metadata.ktime_second);
        const double own_time = std::round((begin_of(*take) + time) * ticks) / ticks;
        const Theirs posed(
            ufbx_evaluate_scene(theirs_.get(), take->anim, own_time, &options, nullptr),
            ufbx_free_scene);
        compare(ours_at(clip, time), shape_of(*posed));
      }
    }
    return worst;
  }

  /// Likewise, for what the authoring tool exported at a time of a take, or as the file was saved.
  [[nodiscard]] double against_obj(const fs::path& obj, const ufbx_anim_stack* take,
                                   double time) const {
    // Blender writes these in metres with y up, and the others in the file's unit and axes.
    const bool is_blender = obj.filename().string().starts_with("blender");
    Shape right;
    std::istringstream lines(contents_of(obj));
    for (std::string line; std::getline(lines, line);) {
      ufbx_vec3 v{};
      if (!line.starts_with("v ") || !(std::istringstream(line.substr(2)) >> v.x >> v.y >> v.z))
        continue;
      right.vertices.push_back(point_of(
          is_blender ? v : ufbx_transform_position(&theirs_->root_node->node_to_world, v)));
    }
    const Shape ours =
        take == nullptr ? ours_at(nullptr, 0) : ours_at(clip_of(*take), time - begin_of(*take));
    return apart(ours.vertices, right.vertices) / right.allowed();
  }

  /// NAME.obj goes with NAME_7500_binary.fbx as it was saved, and NAME_12.obj with its frame 12.
  [[nodiscard]] std::map<std::string, double> against_objs() const {
    const std::string base =
        std::regex_replace(path_.stem().string(), std::regex("_\\d+_(binary|ascii)"), "");
    std::map<std::string, double> all;
    for (const fs::path& obj : fs::directory_iterator(path_.parent_path())) {
      const std::string stem = obj.stem().string();
      if (obj.extension() != ".obj" || !stem.starts_with(base)) continue;
      if (stem == base) all[stem] = against_obj(obj, nullptr, 0);
      const std::string rest = stem.substr(base.size());
      std::smatch parts;
      if (!std::regex_match(rest, parts, std::regex("(?:_([a-z]+))?_(\\d{1,3})"))) continue;
      const auto is_named = [&](const ufbx_anim_stack* take) {
        return std::regex_search(take->name.data, std::regex(parts[1].str(), std::regex::icase));
      };
      const auto* const take = std::ranges::find_if(theirs_->anim_stacks, is_named);
      if (take == theirs_->anim_stacks.end()) continue;
      const double frame = 1 / theirs_->settings.frames_per_second;
      // Those of Maya's game exporter count within each take, of which one begins every 20.
      const double start = base.starts_with("maya_game")
                               ? 20 * std::floor((*take)->time_begin / frame / 20 + 0.01)
                               : 0;
      all[stem] = against_obj(obj, *take, (start + std::stod(parts[2])) * frame);
    }
    return all;
  }

 private:
  static double begin_of(const ufbx_anim_stack& take) {
    if (take.time_end > take.time_begin) return take.time_begin;
    double first = HUGE_VAL;
    for (const ufbx_anim_curve* curve : take.element.scene->anim_curves)
      first = std::min(first, curve->min_time);
    return first;
  }

  [[nodiscard]] const SourceClip* clip_of(const ufbx_anim_stack& take) const {
    const std::vector<SourceClip>& clips = std::get<Scene>(asset_.content).clips;
    const std::string name = take.name.data;
    const auto found = std::ranges::find(clips, name == "mixamo.com" ? path_.stem().string() : name,
                                         &SourceClip::name);
    return found == clips.end() ? nullptr : &*found;
  }

  [[nodiscard]] Shape ours_at(const SourceClip* clip, double time) const {
    const auto& scene = std::get<Scene>(asset_.content);
    std::vector<Mat4d> matrices = rest_matrices(scene);
    std::vector<std::string> tracks;
    std::vector<double> values;
    if (clip != nullptr) {
      std::vector<Transformd> locals(matrices.size());
      evaluate(scene, *clip, time, locals);
      to_model_space(scene, locals, matrices);
      for (const SourceTrack& track : clip->tracks) {
        tracks.push_back(track.name);
        values.push_back(evaluate(track, time));
      }
    }
    Shape shape;
    for (std::size_t i = 0; i < matrices.size(); ++i)
      shape.joints.emplace(scene.joints[i].name, matrices[i].column(3));
    for (const Mesh& mesh : meshes_.value().meshes()) {
      for (const Vec3 vertex : posed_vertices(mesh, matrices, tracks, values))
        shape.vertices.push_back(cast<double>(vertex));
    }
    return shape;
  }

  fs::path path_;
  Theirs theirs_{nullptr, ufbx_free_scene};
  Asset asset_;
  std::optional<Archive> meshes_;
};

/// The .obj files that ufbx differs from as well. docs/benchmarks.md gives the cause of each.
bool is_not_in_its_fbx(const fs::path& fbx, const std::string& obj) {
  return std::regex_match(fbx.stem().string(), std::regex("blender_.*_6100_ascii")) ||
         std::regex_match(obj, std::regex("maya_(axes_anim_[58]|(instanced|transformed)_skin_.|"
                                          "anim_layers_over_acc_orders_18)"));
}

TEST(FbxCorpus, EachFileIsWhereUfbxAndItsAuthoringToolHaveIt) {
  const char* const other = std::getenv("TARSUS_FBX_FOLDER");
  if (other == nullptr && !fs::exists(kFeatures))
    GTEST_SKIP() << "there is no corpus at " << kFeatures;
  std::size_t objs = 0;
  std::vector<fs::path> paths(fs::directory_iterator(other == nullptr ? kFeatures : other), {});
  if (other == nullptr) paths.insert(paths.end(), fs::directory_iterator(kFeatures / "../fbx"), {});
  for (const fs::path& path : paths) {
    if (path.extension() != ".fbx") continue;
    Comparison file(path);
    if (!file.is_animated_or_skinned()) continue;
    SCOPED_TRACE(path.filename());
    const Result<void> opened = file.open();
    EXPECT_EQ(message_of(opened), "(no error)");
    if (!opened) continue;
    const double at_frames = file.against_ufbx(0, other == nullptr ? 40 : 100000);
    EXPECT_LE(at_frames, 1);
    // Baked curves are meant to differ between their keys, so this is only shown.
    std::printf("%s: %.3f of what is allowed; between frames %.3f", path.filename().c_str(),
                at_frames, file.against_ufbx(0.37, 10));
    for (const auto& [obj, fraction] : file.against_objs()) {
      std::printf("; %s.obj %.3f", obj.c_str(), fraction);
      EXPECT_TRUE(fraction <= 1 || is_not_in_its_fbx(path, obj)) << obj;
      ++objs;
    }
    std::printf("\n");
  }
  EXPECT_GE(objs, other == nullptr ? 10U : 0U);
}

TEST(FbxCorpus, SparseCurvesAreWithinHalfOfThatBetweenFrames) {
  if (!fs::exists(kFeatures)) GTEST_SKIP() << "there is no corpus at " << kFeatures;
  for (const char* name :
       {"maya_interpolation_modes_7500_binary", "maya_anim_layer_anim_7700_ascii",
        "maya_anim_layers_over_acc_orders_7500_binary", "maya_blend_inbetween_7500_binary",
        "motionbuilder_tangent_auto_bias_absolute_simple_7700_ascii"}) {
    Comparison file(kFeatures / (name + std::string(".fbx")));
    ASSERT_TRUE(file.open());
    for (const double phase : {0.21, 0.5, 0.83})
      EXPECT_LE(file.against_ufbx(phase, 1000), 0.5) << name;
  }
}

TEST(FbxCorpus, TheBoundHoldsForTheVerticesOfADualQuaternionSkin) {
  if (!fs::exists(kFeatures)) GTEST_SKIP() << "there is no corpus at " << kFeatures;
  Scene scene =
      open_scene((kFeatures / "maya_dual_quaternion_7500_ascii.fbx").string()).value().scene;
  // Each bone twists and bends by up to 130 degrees.
  scene.clips = {
      {.name = "wring", .duration = 1, .joints = std::vector<JointCurves>(scene.joints.size())}};
  scale_lengths(scene, 30);
  for (JointCurves& curves : scene.clips[0].joints)
    curves.rotation = curve({0, 0.4, 1}, {0, 0, 0, 1, 0.8, 0.1, 0.4, 0.42, -0.1, 0.7, 0.5, 0.5});
  const Archive archive =
      Archive::from_bytes(compress(scene, {.error = 1e-3}).value().archive).value();
  const Mesh& mesh = archive.meshes().front();
  ASSERT_EQ(mesh.skinning, Skinning::kDualQuaternion);

  const std::array assets{Asset{.content = scene}, Asset{.content = archive}};
  std::array posers{make_poser(assets[0], {}).value(), make_poser(assets[1], {}).value()};
  std::vector<Mat4d> matrices(scene.joints.size());
  for (double time = 0; time < 1; time += 0.003) {
    std::array<std::vector<Vec3>, 2> vertices;
    for (std::size_t i = 0; i < 2; ++i) {
      posers[i].evaluate(time, matrices, {});
      vertices[i] = posed_vertices(mesh, matrices, {}, {});
    }
    for (std::size_t i = 0; i < mesh.positions.size(); ++i)
      ASSERT_LE(length(vertices[0][i] - vertices[1][i]), 1e-3) << time;
  }
}

}  // namespace
}  // namespace tarsus::test
