#include "compress/judge.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <utility>

#include "core/units.hpp"
#include "tarsus/anim/model_space.hpp"
#include "tarsus/anim/sample.hpp"
#include "tarsus/bake/frames.hpp"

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

double shell_distance(const Matrix& a, const Matrix& b, Vec3d points) {
  double worst = 0;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    double squared = 0;
    for (std::size_t row = 0; row < 3; ++row) {
      const double apart = (a[row][axis] - b[row][axis]) * points[axis] + (a[row][3] - b[row][3]);
      squared += apart * apart;
    }
    raise(worst, squared);
  }
  return std::sqrt(worst);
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
    locals.push_back(joint.rest);
  }
  const std::vector<Matrix> rest = exact_model(parents_, locals);
  for (std::size_t i = 0; i < rest.size(); ++i) {
    const double shell = options.shell.value_or(std::max(0.03, scene_.joints[i].reach));
    Vec3d& points = points_.emplace_back();
    for (std::size_t axis = 0; axis < 3; ++axis) {
      // An axis that the rest pose flattens is judged at scale 1.
      const double size = std::hypot(rest[i][0][axis], rest[i][1][axis], rest[i][2][axis]);
      points[axis] = size > 1e-12 ? shell / size : shell;
    }
  }
}

Errors Judge::errors_at(double time, std::size_t index, int only_joint) const {
  const SourceClip& source = scene_.clips[index];
  Pose pose(archive_.skeleton());
  sample(clip(index), time, pose);
  std::vector<Mat4> played(parents_.size());
  to_model_space(archive_.skeleton(), pose, played);
  std::vector<Transformd> locals(parents_.size());
  for (std::size_t i = 0; i < locals.size(); ++i) locals[i] = cast<double>(pose.get(i));
  const std::vector<Matrix> composed = exact_model(parents_, locals);
  const std::vector<Matrix> exact = exact_model(parents_, exact_pose(scene_, source, time));

  Errors errors;
  for (int i = 0; i < std::ssize(exact); ++i) {
    if (only_joint >= 0 && i != only_joint) continue;
    raise(errors.played, shell_distance(exact[i], rows_of(played[i]), points_[i]));
    raise(errors.composed, shell_distance(exact[i], composed[i], points_[i]));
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
  SCOPED_TRACE("clip " + source.name + " at an error of " + std::to_string(options_.error));
  ASSERT_EQ(clip(index).name(), source.name);
  ASSERT_EQ(clip(index).track_count(), source.tracks.size());
  EXPECT_NEAR(clip(index).duration(), source.duration, 1e-5);

  // The frames that the rules give, and any that the archive adds.
  std::vector<double> times = or_throw(frames_of(source, options_.rate)).times;
  for (std::size_t i = 0; i < clip(index).frame_count(); ++i) {
    times.push_back(clip(index).frame_time(i));
  }
  std::ranges::sort(times);
  const auto same = [](double a, double b) { return b - a < 1e-11; };
  times.erase(std::unique(times.begin(), times.end(), same), times.end());

  Errors worst;
  for (const double time : times) raise(worst, errors_at(time, index));
  EXPECT_LE(worst.played, options_.error + kRounding);
  EXPECT_LE(worst.composed, options_.error + kRounding);
  EXPECT_LE(worst.tracks, options_.track_error + kRounding);

  const ClipReport& report = compressed_.clips[index];
  EXPECT_LE(report.max_error, options_.error);
  EXPECT_NEAR(report.max_error, worst.played, options_.error / 1000);
  EXPECT_NEAR(report.max_track_error, worst.tracks, options_.track_error / 1000);
}

}  // namespace tarsus::test
