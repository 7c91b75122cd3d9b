// Poses from made-up observations, with no pixels.

#include <gtest/gtest.h>

#include <random>

#include "tarsus/core/units.hpp"
#include "vision/scene.hpp"
#include "vision/track.hpp"

namespace tarsus::test {
namespace {

using detail::vision::Alignment;
using detail::vision::Homography;
using detail::vision::Observation;
using detail::vision::Track;

/// A square picture of 100 pixels, seen at a grid of points.
class PlanarPose : public testing::Test {
 protected:
  static Track new_track() {
    static const detail::vision::ImageTarget kPicture{.size = {100, 100}, .pixel_length = 0.01};
    return {kPicture, 0, 0, 0};
  }

  void show(Track& to, const Stance& stance, double noise, bool followed) {
    std::normal_distribution<double> normal(0, noise);
    std::vector<Observation> seen;
    for (double z = 0; z <= 100; z += 25) {
      for (double x = 0; x <= 100; x += 25) {
        const Vec3d point =
            transform_point(stance.camera_from_picture(), {x / 100 - 0.5, 0, z / 100 - 0.5});
        const double information = 1 / (noise * noise);
        seen.push_back({{x, z},
                        kTrueLens.project(point) + ImagePoint{normal(random), normal(random)},
                        {information, 0, information}});
      }
    }
    const Homography rough = Homography::affine(
        {(seen[4].frame - seen[0].frame) * 0.01, (seen[20].frame - seen[0].frame) * 0.01}, {},
        seen[0].frame);
    to.see(Alignment{fit_view(rough, seen, {1000, 100, 8}).value(), 25, 25}, seen,
           seconds += 1.0 / 30, followed);
  }

  static double degrees_off(const Sighting& sighting, const Stance& stance) {
    const Quatd between =
        conjugate(sighting.camera_from_picture.rotation) * stance.camera_from_picture().rotation;
    return to_axis_angle(between).radians / kDegree;
  }

  std::mt19937 random{3};  // NOLINT(bugprone-random-generator-seed): it must repeat.
  double seconds = 0;
  Track track = new_track();
};

TEST_F(PlanarPose, IsExactFromHeadOnToSteepAtAnyRoll) {
  for (const double tilt : {0.0, 0.02, 0.5, 1.3}) {
    for (const double roll : {0.0, 1.0, kPi, 4.0}) {
      const Stance stance{0.4, {80 * roll * tilt / 5, -50 * tilt}, tilt, 2 * roll, roll};
      show(track, stance, 1e-4, false);
      const Sighting sighting = track.report(kTrueLens);
      EXPECT_LT(degrees_off(sighting, stance), 0.01) << tilt << " " << roll;
      EXPECT_LT(length(sighting.camera_from_picture.translation -
                       stance.camera_from_picture().translation),
                1e-4);
    }
  }
}

TEST_F(PlanarPose, AFarPictureKeepsTheLeanThatSingleFramesMistake) {
  const Stance far{0.04, {20, 10}, 0.6, 1, 0};
  Track forgetful = new_track();
  int flips = 0;
  int flips_without_memory = 0;
  for (int frame = 0; frame < 200; ++frame) {
    // It starts out leaning the wrong way.
    show(track, frame == 0 ? Stance{0.04, {20, 10}, -0.6, 1, 0} : far, frame == 0 ? 0.01 : 0.4,
         frame > 0);
    show(forgetful, far, 0.4, false);
    flips += degrees_off(track.report(kTrueLens), far) > 30 && frame >= 50 ? 1 : 0;
    flips_without_memory += degrees_off(forgetful.report(kTrueLens), far) > 30 ? 1 : 0;
  }
  EXPECT_EQ(flips, 0);
  EXPECT_GT(flips_without_memory, 10);
}

TEST_F(PlanarPose, SlantedViewsTeachTheFocalLengthAndHeadOnOnesDoNot) {
  detail::vision::FocalEstimate focal;
  Lens lens = focal.lens(kFrameWidth, kFrameHeight);
  const double assumed = 320 / std::tan(32.5 * kDegree);
  for (const double tilt : {0.0, 0.6}) {
    for (int view = 0; view < 4; ++view) {
      show(track, {0.5, {}, tilt, 1.0 * view, 0.5 * view}, 0.1, true);
      track.refine_focal_length(focal, lens);
    }
    EXPECT_NEAR(lens.focal_x, tilt == 0 ? assumed : kTrueLens.focal_x, 5);
  }
  EXPECT_DOUBLE_EQ(focal.lens(2 * kFrameHeight, 2 * kFrameWidth).focal_x,
                   2 * focal.lens(kFrameWidth, kFrameHeight).focal_x);
}

}  // namespace
}  // namespace tarsus::test
