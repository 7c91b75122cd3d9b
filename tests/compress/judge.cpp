#include "compress/judge.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <utility>

#include "core/random.hpp"
#include "tarsus/anim/blend.hpp"
#include "tarsus/anim/model_space.hpp"
#include "tarsus/anim/sample.hpp"
#include "tarsus/core/units.hpp"

namespace tarsus::test {
namespace {

// What two double-precision evaluations of one source may differ by.
constexpr double kRounding = 1e-10;

template <class T>
T or_throw(Result<T> result) {
  if (!result) throw std::runtime_error(result.error().message());
  return std::move(*result);
}

void raise(double& worst, double value) {
  worst = std::isnan(value) ? std::numeric_limits<double>::infinity() : std::max(worst, value);
}

void raise(Errors& worst, const Errors& errors) {
  raise(worst.played, errors.played);
  raise(worst.composed, errors.composed);
  raise(worst.tracks, errors.tracks);
}

}  // namespace

double error_named_by(const Error& refusal) {
  const std::string& text = refusal.message();
  const Result<double> metres = parse_length(text.substr(text.rfind(" is ") + 4));
  if (!metres) throw std::runtime_error(text);
  return *metres;
}

Judge::Judge(Scene scene, const CompressOptions& options)
    : scene_(std::move(scene)),
      options_(options),
      compressed_(or_throw(compress(scene_, options))),
      archive_(or_throw(Archive::from_bytes(compressed_.archive))) {
  std::vector<Transformd> locals;
  for (const SourceJoint& joint : scene_.joints) {
    parents_.push_back(joint.parent);
    Vec3d& scale = locals.emplace_back(joint.rest).scale;
    // A prop that grows over a hundredfold is judged at its largest.
    for (const SourceClip& source : scene_.clips) {
      const std::optional<Curve>& curve = source.joints[locals.size() - 1].scale;
      if (!curve || curve->interpolation == Interpolation::kCubic) continue;
      for (std::size_t i = 0; i < curve->values.size(); ++i) {
        const double rest = std::abs(joint.rest.scale[i % 3]);
        const double now = std::abs(curve->values[i]);
        if (rest > 0 && now > 100 * rest) scale[i % 3] = std::max(scale[i % 3], now);
      }
    }
  }
  const std::vector<Matrix> rest = exact_model(parents_, locals);
  for (std::size_t i = 0; i < rest.size(); ++i) {
    const double shell = options.shell.value_or(std::max(0.03, scene_.joints[i].reach));
    Vec3d& radii = radii_.emplace_back();
    for (std::size_t axis = 0; axis < 3; ++axis) {
      // An axis that the rest pose flattens is judged at scale 1.
      const double size = std::hypot(rest[i][0][axis], rest[i][1][axis], rest[i][2][axis]);
      radii[axis] = size > 1e-12 ? shell / size : shell;
    }
  }
}

Pose Judge::played_pose(double time, std::size_t index) const {
  Pose pose(archive_.skeleton());
  sample(clip(index), time, pose);
  const std::vector<Transformd>& base = scene_.clips[index].additive_base;
  if (base.empty()) return pose;
  Pose sum(archive_.skeleton());
  for (std::size_t i = 0; i < base.size(); ++i) sum.set(i, cast<float>(base[i]));
  add({&pose}, sum);
  return sum;
}

double Judge::vertex_error_at(double time, std::size_t index) const {
  const SourceClip& source = scene_.clips[index];
  const std::vector<Matrix> exact = exact_model(parents_, exact_pose(scene_, source, time));
  std::vector<Mat4> model(parents_.size());
  to_model_space(archive_.skeleton(), played_pose(time, index), model);
  std::vector<float> tracks(source.tracks.size());
  sample_tracks(clip(index), time, tracks);

  double worst = 0;
  for (std::size_t i = 0; i < archive_.meshes().size(); ++i) {
    const Mesh& mesh = archive_.meshes()[i];
    std::vector<float> weights(mesh.targets.size());
    find_morph_weights(mesh, clip(index), tracks, weights);
    std::vector<Mat4> palette(mesh.skin->joints.size());
    to_skinning_matrices(*mesh.skin, model, palette);
    std::vector<Vec3> played(mesh.positions.size());
    const VertexBuffers buffers{.positions = std::span(played)};
    morph(mesh, weights, buffers);
    skin(buffers, mesh.influences, palette, buffers);
    const std::vector<Vec3d> vertices =
        exact_vertices(scene_, scene_.meshes[i], source, exact, time);
    for (std::size_t k = 0; k < played.size(); ++k) {
      raise(worst, length(cast<double>(played[k]) - vertices[k]));
    }
  }
  return worst;
}

Errors Judge::errors_at(double time, std::size_t index, int only_joint) const {
  const SourceClip& source = scene_.clips[index];
  const Pose pose = played_pose(time, index);
  std::vector<Mat4> played(parents_.size());
  to_model_space(archive_.skeleton(), pose, played);
  std::vector<Transformd> locals(parents_.size());
  for (std::size_t i = 0; i < locals.size(); ++i) locals[i] = cast<double>(pose.get(i));
  const std::vector<Matrix> composed = exact_model(parents_, locals);
  const std::vector<Matrix> exact = exact_model(parents_, exact_pose(scene_, source, time));

  Errors errors;
  for (int i = 0; i < std::ssize(exact); ++i) {
    if (only_joint >= 0 && i != only_joint) continue;
    raise(errors.played, ball_distance(exact[i], rows_of(played[i]), radii_[i]));
    raise(errors.composed, ball_distance(exact[i], composed[i], radii_[i]));
  }
  std::vector<float> tracks(source.tracks.size());
  sample_tracks(clip(index), time, tracks);
  for (std::size_t i = 0; i < tracks.size(); ++i) {
    raise(errors.tracks, std::abs(tracks[i] - exact_number(source.tracks[i].curve, time)));
  }
  return errors;
}

Errors Judge::errors_between(double share, std::size_t index, std::size_t first) const {
  Errors worst;
  for (std::size_t frame = first; frame + 1 < clip(index).frame_count(); ++frame) {
    const double start = clip(index).frame_time(frame);
    raise(worst, errors_at(start + share * (clip(index).frame_time(frame + 1) - start), index));
  }
  return worst;
}

void Judge::expect_bound() const {
  ASSERT_EQ(archive_.skeleton().joint_count(), scene_.joints.size());
  ASSERT_EQ(archive_.clips().size(), scene_.clips.size());
  ASSERT_EQ(compressed_.clips.size(), scene_.clips.size());
  for (std::size_t i = 0; i < scene_.clips.size(); ++i) expect_bound(i);
}

void Judge::expect_bound(std::size_t index) const {
  const SourceClip& source = scene_.clips[index];
  const ClipReport& report = compressed_.clips[index];
  SCOPED_TRACE("clip " + source.name + " at an error of " + std::to_string(report.error_bound));
  ASSERT_EQ(clip(index).name(), source.name);
  ASSERT_EQ(clip(index).track_count(), source.tracks.size());
  EXPECT_NEAR(clip(index).duration(), source.duration, 1e-9);
  if (!report.is_loosened && options_.clip_errors.empty() && options_.joint_errors.empty()) {
    EXPECT_EQ(report.error_bound, options_.error.value_or(options_.default_error));
  }
  EXPECT_FALSE(report.is_loosened && options_.error);
  EXPECT_LE(report.max_error, report.error_bound);
  EXPECT_LE(report.max_track_error, options_.track_error.value_or(report.track_error_bound));

  // Each frame, a time on the way to it, and one very near it; and more in a short clip.
  Random random(index + 1);
  std::vector<double> times{0, report.worst_time};
  for (std::size_t i = 1; i < clip(index).frame_count(); ++i) {
    const double end = clip(index).frame_time(i);
    times.insert(times.end(), {end, random.between(clip(index).frame_time(i - 1), end)});
    if (i % 8 == 0 || clip(index).steps_at(i)) times.push_back(end + random.between(-2e-5, 2e-5));
  }
  while (times.size() < 200 && parents_.size() < 1000)
    times.push_back(random.between(0, source.duration));

  Errors worst;
  for (const double time : times) raise(worst, errors_at(time, index));
  EXPECT_LE(worst.played, report.max_error + kRounding);
  EXPECT_LE(worst.composed, report.max_error + kRounding);
  EXPECT_LE(worst.tracks, report.max_track_error + kRounding);
  if (options_.shell || archive_.meshes().empty()) return;
  for (int i = 0; i < 12; ++i) {
    const double time = i == 0 ? report.worst_time : random.between(0, source.duration);
    EXPECT_LE(vertex_error_at(time, index), report.max_error + kRounding) << "at " << time;
  }
}

}  // namespace tarsus::test
