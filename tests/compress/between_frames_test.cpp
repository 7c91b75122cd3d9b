// Between frames: fast and curved motion holds the bound, steps stay steps, and loops close.

#include <cmath>

#include "anim/bits.hpp"
#include "compress/efforts.hpp"

namespace tarsus::test {
namespace {

constexpr Interpolation kStep = Interpolation::kStep;
constexpr double kError = 1e-4;

/// Just outside the 10 µs by which a step shows early.
constexpr double kMoment = 2e-5;

/// Between its frames each joint may lie no farther from either than they lie from each other.
void expect_no_overshoot(const Clip& clip, std::size_t joints, double radians, double metres) {
  for (std::size_t joint = 0; joint < joints; ++joint) {
    const auto at_time = [&](double time) { return cast<double>(sample_joint(clip, time, joint)); };
    for (std::size_t frame = 0; frame + 1 < clip.frame_count(); ++frame) {
      const double start = clip.frame_time(frame);
      const double end = clip.frame_time(frame + 1);
      const Transformd a = at_time(start);
      const Transformd b = at_time(end);
      for (const double share : {0.1, 0.3, 0.5, 0.7, 0.9}) {
        const Transformd now = at_time(start + share * (end - start));
        for (const Transformd& side : {a, b}) {
          ASSERT_LE(angle_between(now.rotation, side.rotation),
                    angle_between(a.rotation, b.rotation) + radians)
              << "joint " << joint << " after frame " << frame;
          ASSERT_LE(length(now.translation - side.translation),
                    length(a.translation - b.translation) + metres)
              << "joint " << joint << " after frame " << frame;
        }
      }
    }
  }
}

TARSUS_SUITE_AT_EACH_EFFORT(BetweenFrames);

TEST_P(BetweenFrames, AJumpFromATPoseDoesNotRing) {
  Scene scene = rig(tree(16, random), random);
  SourceClip& clip = add_sway(scene, "capture", evenly(200, 120), random);
  for (JointCurves& joint : clip.joints) {
    const Quatd q = random.rotation();
    std::ranges::copy(std::array{q.x, q.y, q.z, q.w}, joint.rotation->values.begin());
  }
  clip.joints[0].translation->values[0] = 3;
  const Judge judge = checked(scene);
  for (const double share : {0.25, 0.5, 0.75}) {
    EXPECT_LE(judge.errors_between(share, 0, 1).metres(), kError) << share;
  }
  expect_no_overshoot(judge.clip(), 16, 0.01, kError);
}

TEST_P(BetweenFrames, ASuddenStartAndStopDoNotRing) {
  Scene scene = rig(chain(3), random);
  SourceClip& clip = add_clip(scene, "snap", 3);
  const Times times = at({0, 1, 31.0 / 30, 2, 2.1, 3});
  const auto is_out = [](double t) { return t > 1.01 && t < 2.01 ? 1.0 : 0.0; };
  clip.joints[0].translation = vectors(times, [&](double t) { return Vec3d{is_out(t), 0, 0}; });
  clip.joints[1].rotation = turns(times, [&](double t) { return turn({0, 2 * is_out(t), 0}); });
  clip.tracks = {{"blink", numbers(times, is_out)}};
  const Judge judge = checked(scene);
  expect_no_overshoot(judge.clip(), 3, 0.01, kError);
  EXPECT_LE(judge.errors_between(0.5).tracks, 1e-3);
}

TEST_P(BetweenFrames, FullSpinsNeverFlip) {
  for (const double degrees_a_frame : {3.0, 20.0, 90.0, 170.0}) {
    SCOPED_TRACE(degrees_a_frame);
    Scene scene = rig(fan(4), random);
    SourceClip& clip = add_clip(scene, "spin", 10);
    const double step = degrees_a_frame * kPi / 180;
    for (JointCurves& joint : clip.joints) {
      const Vec3d axis = random.direction();
      const Quatd tilt = random.rotation();
      joint.rotation = turns(evenly(301), [&](double t) {
        const Quatd q = tilt * turn(axis * (step * 30 * t));
        return q.w < 0 ? -q : q;
      });
    }
    const Judge judge = checked(scene);
    expect_no_overshoot(judge.clip(), 4, 0.01, kError);
    for (double time = 1.0 / 60; time < 10; time += 1.0 / 30) {
      const Quatd half_way = exact_pose(scene, clip, time)[0].rotation;
      ASSERT_LE(angle_between(cast<double>(sample_joint(judge.clip(), time, 0).rotation), half_way),
                kError / 0.03)
          << time;
    }
  }
}

TEST_P(BetweenFrames, WobblingAboutAHalfTurnNeverFlips) {
  Scene scene = rig(fan(4), random);
  for (SourceJoint& joint : scene.joints) joint.rest.rotation = {};
  SourceClip& clip = add_clip(scene, "half", 2);
  const std::array<Vec3d, 4> axes{{{0, 1, 0}, {1, -1, 0}, {0, 1, -1}, {-1, 0, 1}}};
  for (std::size_t i = 0; i < 4; ++i) {
    clip.joints[i].rotation = turns(evenly(61), [&](double t) {
      const Quatd q = turn(normalized(axes[i]) * (kPi + 0.1 * std::sin(2 * kPi * t)));
      return q.w < 0 ? -q : q;
    });
  }
  EXPECT_LE(checked(scene).errors_between(0.5).metres(), kError);
}

TEST_P(BetweenFrames, ExactHalfTurnsFromFrameToFrameStayRotations) {
  Scene scene = rig(chain(2), random);
  const std::array<Quatd, 4> poses{{{0, 0, 0, 1}, {1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, -1, 0}}};
  add_clip(scene, "flips", 1).joints[0].rotation =
      turns(evenly(31), [&](double t) { return poses[std::lround(30 * t) % 4]; });
  const Judge judge = checked(scene);
  for (double time = 0; time < 1; time += 1.0 / 240) {
    ASSERT_NEAR(length(sample_joint(judge.clip(), time, 0).rotation), 1, 1e-5) << time;
  }
}

TEST_P(BetweenFrames, RandomTurnsGoTheShortWay) {
  Scene scene = rig(fan(3), random);
  for (JointCurves& joint : add_clip(scene, "noise", 3).joints) {
    joint.rotation = turns(evenly(91), [&](double) { return random.rotation(); });
  }
  expect_no_overshoot(checked(scene).clip(), 3, 0.02, kError);
}

/// A propeller of one metre, with four keys to a turn.
TEST_P(BetweenFrames, FiftyTurnsASecondKeepTheirPace) {
  Scene scene = rig(chain(2), random);
  scene.joints[1].rest.translation = {1, 0, 0};
  add_clip(scene, "spin", 0.2).joints[0].rotation =
      turns(evenly(41, 200), [](double t) { return turn({0, 0, 100 * kPi * t}); });
  const Judge judge = checked(scene);
  for (double time = 0; time < 0.2; time += 1e-4) ASSERT_LE(judge.errors_at(time).metres(), kError);
}

/// Ten seconds of swaying, and with `swing` a cubic that moves a metre in a tenth of a second.
Scene with_swing(bool swing, Random random) {
  Scene scene = rig(chain(8), random);
  SourceClip& clip = add_sway(scene, "sway", evenly(301), random);
  clip.joints[0].translation = {Interpolation::kCubic, at({5, 5.1}), std::vector<double>(18)};
  clip.joints[0].translation->values[12] = swing ? 1 : 0;
  return scene;
}

TEST_P(BetweenFrames, OnlyACurvedStretchPaysForItself) {
  const Judge plain = checked(with_swing(false, random));
  const Judge curved = checked(with_swing(true, random));
  for (double time = 4.99; time < 5.11; time += 1e-4) {
    ASSERT_LE(curved.errors_at(time).metres(), kError) << time;
  }
  // At 600 m/s² a chord of 0.8 ms sags by half the error, so 125 would do.
  EXPECT_EQ(plain.compressed().clips[0].rows, 301U);
  EXPECT_LE(curved.compressed().clips[0].rows, 301U + 200);
  EXPECT_EQ(curved.clip().frame_count(), 301U);
  EXPECT_LE(curved.clip().size_bytes(), plain.clip().size_bytes() * 3 / 2);
}

TEST_P(BetweenFrames, ACubicRotationMayPassThroughZero) {
  for (const double tangent : {0.0, 1e-3, 0.5}) {
    Scene scene = rig(chain(2), random);
    add_clip(scene, "negated", 1).joints[0].rotation = {
        Interpolation::kCubic, at({0, 1}), {0, 0,       0, 0, 0, 0, 0, 1,  tangent, 0, 0, 0,
                                            0, tangent, 0, 0, 0, 0, 0, -1, 0,       0, 0, 0}};
    const Judge judge(scene, {.effort = GetParam()});
    for (double time = 0.0001; time < 1; time += 0.0013) {
      ASSERT_LE(judge.errors_at(time).metres(), kError) << tangent << " at " << time;
    }
  }
}

TEST_P(BetweenFrames, KeysThatFloatsHaveMovedOffTheGridAreFollowed) {
  // After twenty minutes, a float's steps are 0.12 ms.
  std::vector<double> times(200);
  for (std::size_t i = 0; i < times.size(); ++i)
    times[i] = static_cast<float>(1200 + double(i) / 30);
  Scene scene = rig(chain(3), random);
  add_clip(scene, "late", times.back()).joints[0].translation =
      vectors(at(times), [&](double) { return random.vector(-0.1, 0.1); });
  const Judge judge(scene, {.effort = GetParam()});
  for (const double time : times) ASSERT_LE(judge.errors_at(time).metres(), kError) << time;
  EXPECT_LE(judge.compressed().clips[0].rows, judge.clip().frame_count() + 20);
}

TARSUS_SUITE_AT_EACH_EFFORT(Steps);

/// The joint, which is a root, and the tracks hold each value until the very end of its time.
void expect_steps(const Judge& judge, int joint, const std::vector<double>& times) {
  for (std::size_t key = 0; key + 1 < times.size(); ++key) {
    const double start = times[key];
    const double end = times[key + 1];
    for (const double time : {start, start + kMoment, (start + end) / 2, end - kMoment, end}) {
      const Errors errors = judge.errors_at(time, 0, joint);
      ASSERT_LE(errors.metres(), kError) << "at " << time;
      ASSERT_LE(errors.tracks, 1e-3) << "at " << time;
    }
  }
  std::vector<double> stepped;
  for (std::size_t frame = 0; frame < judge.clip().frame_count(); ++frame) {
    if (judge.clip().steps_at(frame)) stepped.push_back(judge.clip().frame_time(frame));
  }
  for (const double time : std::span(times).subspan(1)) {
    EXPECT_THAT(stepped, testing::Contains(testing::DoubleNear(time, 1e-5)));
  }
}

/// Joint 0 and a track step at the times. If it `glides`, a second root sways meanwhile.
Scene stepping(const std::vector<double>& times, bool glides, Random& random) {
  Scene scene = rig({-1, -1, 1, 0}, random);
  SourceClip& clip =
      glides ? add_sway(scene, "steps", evenly(61), random) : add_clip(scene, "steps", 2);
  clip.joints[0] = {vectors(
                        at(times), [&](double) { return random.vector(); }, kStep),
                    turns(
                        at(times), [&](double) { return random.rotation(); }, kStep),
                    vectors(at(times), [&](double) { return random.vector(0.5, 2); }, kStep)};
  clip.tracks = {
      {"switch", numbers(at(times), [&](double) { return random.between(0, 9); }, kStep)}};
  return scene;
}

const std::vector<double> kOnTheGrid{0, 1.0 / 30, 0.5, 16.0 / 30, 17.0 / 30, 1.2, 2};
const std::vector<double> kOffTheGrid{0, 0.001, 0.317, 0.3171, 0.50005, 1.2345, 1.9999};

TEST_P(Steps, StayStepsOnAndOffTheGridAtAnyRate) {
  for (const bool glides : {false, true}) {
    for (const std::vector<double>& times : {kOnTheGrid, kOffTheGrid, *evenly(61)}) {
      for (const std::optional<double> rate : {std::optional<double>(), {7.0}, {60.0}}) {
        SCOPED_TRACE(testing::Message() << "glides " << glides << ", second step " << times[2]
                                        << ", rate " << rate.value_or(0));
        expect_steps(checked(stepping(times, glides, random), {.rate = rate}), 0, times);
      }
    }
  }
}

TEST_P(Steps, DoNotMakeTheirNeighboursStutter) {
  for (const std::vector<double>& times : {kOnTheGrid, kOffTheGrid}) {
    Scene scene = stepping(times, true, random);
    scene.clips[0].joints[1] = {vectors(at({0, 2}), [](double t) { return Vec3d{t, 0, 0}; })};
    const Judge judge = checked(scene);
    for (double time = 0; time < 2; time += 0.0037) {
      ASSERT_LE(judge.errors_at(time, 0, 1).metres(), kError) << time;
    }
  }
}

TEST_P(Steps, InATrackAloneStaySteps) {
  Scene scene = stepping(kOffTheGrid, true, random);
  scene.clips[0].joints[0] = {};
  expect_steps(checked(scene), 0, kOffTheGrid);
}

TEST_P(Steps, HoldTheirBitsFromFrameToFrameWhenNothingGlides) {
  const Judge judge = checked(stepping(kOnTheGrid, false, random));
  const auto bits = [&](double time) { return bits_at(judge.archive(), judge.clip(), time); };
  for (int frame = 0; frame < 60; ++frame) {
    EXPECT_EQ(bits((frame + 0.9) / 30), bits(frame / 30.0)) << frame;
  }
}

TEST_P(Steps, AreWhatKeysAFewMicrosecondsApartMean) {
  for (const double gap : {1e-7, 5e-6, 9e-6}) {
    Scene scene = rig(chain(2), random);
    const Times times = at({0, 1, 1 + gap, 1.517, 1.517 + gap, 2});
    add_clip(scene, "cuts", 2).joints[0].translation = vectors(
        times, [&](double t) { return Vec3d{(t > 1 ? 24 : 0) - (t > 1.517 ? 9 : 0) + t, 0, 0}; });
    const Judge judge = checked(scene);
    for (const double key : *times) {
      for (const double offset : {-1e-2, -1e-5, 0.0, 1e-5, 1e-2}) {
        EXPECT_LE(judge.errors_at(key + offset).metres(), kError) << key << " + " << offset;
      }
    }
    // Nothing on the way between the two places is ever shown.
    for (double time = 1; time < 1 + gap; time += gap / 7) {
      const float x = sample_joint(judge.clip(), time, 0).translation.x;
      EXPECT_TRUE(x < 1.001 || x > 24.999) << x;
    }
  }
}

TEST_P(Steps, AreNotFoundInAClipThatOnlyGlides) {
  const Judge judge = checked(figure(4, 50));
  for (std::size_t frame = 0; frame < 50; ++frame) EXPECT_FALSE(judge.clip().steps_at(frame));
}

TARSUS_SUITE_AT_EACH_EFFORT(Loops);

/// A full turn may end on the negated quaternion, so this compares matrices.
void expect_closed(const Judge& judge) {
  const auto matrices = [&](double time) {
    Pose pose(judge.archive().skeleton());
    sample(judge.clip(), time, pose);
    return model_of(judge.archive().skeleton(), pose);
  };
  EXPECT_TRUE(matrices(0) == matrices(judge.clip().duration()));
  EXPECT_EQ(tracks_at(judge.clip(), 0), tracks_at(judge.clip(), judge.clip().duration()));
}

TEST_P(Loops, CloseToTheBit) {
  for (const std::size_t frames : {3, 9, 17, 33, 34, 65, 300, 1100}) {
    SCOPED_TRACE(frames);
    Scene scene = rig(tree(9, random), random);
    const Times times = evenly(frames);
    SourceClip& clip = add_sway(scene, "loop", times, random, {.period = times->back()});
    const auto swell = wave(random, 0.2, times->back());
    clip.joints[2].scale = vectors(times, [&](double t) { return Vec3d{1, 1, 1} + swell(t); });
    clip.tracks = {{"breath", numbers(times, [&](double t) { return swell(t).x; })}};
    close_loop(clip);
    for (const double error : {1e-4, 1e-2}) {
      const Judge judge = checked(scene, {.error = error});
      EXPECT_EQ(bits_at(judge.archive(), judge.clip(), 0),
                bits_at(judge.archive(), judge.clip(), times->back()));
    }
  }
}

TEST_P(Loops, CloseAfterAFullTurn) {
  for (const std::size_t frames : {5, 31, 200}) {
    SCOPED_TRACE(frames);
    Scene scene = rig(chain(5), random);
    const Times times = evenly(frames);
    SourceClip& clip = add_sway(scene, "turn", times, random, {.period = times->back()});
    close_loop(clip);
    for (const int joint : {0, 3}) {
      const Vec3d speed = random.direction() * (2 * kPi / times->back());
      clip.joints[joint].rotation = turns(times, [&](double t) { return turn(speed * t); });
    }
    expect_closed(checked(scene));
  }
}

TEST_P(Loops, CloseWithinTwiceTheErrorWhileTheRootTravels) {
  Scene scene = rig(tree(12, random), random);
  SourceClip& clip = add_sway(scene, "walk", evenly(61), random, {.period = 2});
  close_loop(clip);
  clip.joints[0].translation = vectors(at({0, 2}), [](double t) { return Vec3d{0, 1, 1.4 * t}; });
  const Judge judge = checked(scene);
  const auto model = [&](double time) {
    return model_of(judge.archive().skeleton(), pose_at(judge.archive(), judge.clip(), time));
  };
  for (std::size_t joint = 0; joint < 12; ++joint) {
    const Vec3 moved = model(2)[joint].column(3) - model(0)[joint].column(3);
    EXPECT_LE(length(cast<double>(moved) - Vec3d{0, 0, 2.8}), 2 * kError) << joint;
  }
}

}  // namespace
}  // namespace tarsus::test
