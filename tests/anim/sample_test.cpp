#include <limits>

#include "anim/fixtures.hpp"
#include "tarsus/anim/decoded_clip.hpp"

namespace tarsus::test {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

TEST(Sample, ClampsTimeAndTakesNanForZero) {
  const Archive archive = archive_of(medley(10, 40));
  for (const Clip& clip : archive.clips()) {
    SCOPED_TRACE(clip.name());
    const double nan = std::numeric_limits<double>::quiet_NaN();
    for (const double early : {-0.0, 5e-324, -1e-3, -1e300, -kInfinity, nan, -nan}) {
      EXPECT_EQ(bits_at(archive, clip, early), bits_at(archive, clip, 0)) << early;
      EXPECT_EQ(bits_of(sample_joint(clip, early, 3)), bits_of(sample_joint(clip, 0, 3))) << early;
    }
    for (const double late : {clip.duration() + 1e-3, 1e10, 1e300, kInfinity}) {
      EXPECT_EQ(bits_at(archive, clip, late), bits_at(archive, clip, clip.duration())) << late;
    }
  }
}

TEST(Sample, ADecodedClipGivesTheSameBitsAndKeepsToItsRoom) {
  Random random;
  for (const int joints : {1, 9, 17, 65, 129}) {
    const Archive archive = archive_of(medley(joints, 70));
    Pose pose(archive.skeleton());
    for (const Clip& clip : archive.clips()) {
      const DecodedClip decoded = DecodedClip::create(clip, 1 << 24).value();
      EXPECT_TRUE(DecodedClip::create(clip, decoded.size_bytes()));
      EXPECT_FALSE(DecodedClip::create(clip, decoded.size_bytes() - 1));
      std::vector<double> times{-1, kInfinity};
      for (std::size_t frame = 0; frame < clip.frame_count(); ++frame)
        times.insert(times.end(),
                     {clip.frame_time(frame), clip.frame_time(frame) + random.between(0, 0.03)});
      for (const double time : times) {
        decoded.sample(time, pose);
        ASSERT_EQ(bits_of(pose), bits_of(pose_at(archive, clip, time)))
            << clip.name() << " on " << joints << " joints at " << time;
      }
    }
  }
}

TEST(Sample, AStepShowsFromTenMicrosecondsBeforeItsFrame) {
  const Archive archive = archive_of(medley(10, 150));
  const Clip& clip = *archive.find_clip("holds");
  for (std::size_t frame = 0; frame + 1 < clip.frame_count(); ++frame) {
    const double time = clip.frame_time(frame);
    for (const double offset : {-9.9e-6, -1e-12, 1e-12, 9.9e-6}) {
      ASSERT_EQ(bits_at(archive, clip, time + offset), bits_at(archive, clip, time))
          << "frame " << frame << ", offset " << offset;
    }
  }
}

TEST(Sample, MotionDoesNotWaitNearAFrame) {
  const Archive archive = archive_of(figure(10, 40));
  const Clip& clip = archive.clips()[0];
  for (std::size_t frame = 1; frame < 39; ++frame) {
    const double time = clip.frame_time(frame);
    EXPECT_NE(bits_at(archive, clip, time - 5e-6), bits_at(archive, clip, time)) << frame;
    EXPECT_NE(bits_at(archive, clip, time + 5e-6), bits_at(archive, clip, time)) << frame;
  }
}

TEST(Sample, FramesRiseFromZeroToTheDuration) {
  const Archive archive = archive_of(medley(3, 150));
  for (const Clip& clip : archive.clips()) {
    EXPECT_EQ(clip.frame_time(0), 0);
    EXPECT_EQ(clip.frame_time(clip.frame_count() - 1), clip.duration());
    for (std::size_t frame = 1; frame < clip.frame_count(); ++frame) {
      ASSERT_GT(clip.frame_time(frame), clip.frame_time(frame - 1)) << clip.name() << ' ' << frame;
    }
  }
}

TEST(Sample, IsContinuousAtEveryFrameThatIsNoStep) {
  const Archive archive = archive_of(medley(10, 300));
  for (const Clip& clip : archive.clips()) {
    for (std::size_t frame = 1; frame < clip.frame_count(); ++frame) {
      const auto model = [&](double offset) {
        const Pose pose = pose_at(archive, clip, clip.frame_time(frame) + offset);
        return model_of(archive.skeleton(), pose);
      };
      const std::vector<Mat4> before = model(clip.steps_at(frame) ? 0 : -1.1e-5);
      const std::vector<Mat4> after = model(1.1e-5);
      for (std::size_t joint = 0; joint < 10; ++joint) {
        // Twice the error of 0.1 mm, and what 10 m/s covers in the 22 µs.
        ASSERT_LE(length(before[joint].column(3) - after[joint].column(3)), 4.2e-4)
            << clip.name() << ", frame " << frame;
      }
    }
  }
}

TEST(Sample, DependsNeitherOnEarlierCallsNorOnWhatThePoseHeld) {
  Random random;
  const Archive archive = archive_of(medley(21, 100));
  Pose reused = random_pose(archive.skeleton(), random);
  for (int i = 0; i < 500; ++i) {
    const Clip& clip = archive.clips()[random.bits() % archive.clips().size()];
    const double time = random.between(0, clip.duration());
    const Pose fresh = pose_at(archive, clip, time);
    static_cast<void>(bits_at(archive, clip, random.between(0, clip.duration())));
    sample(clip, time, reused);
    ASSERT_EQ(bits_of(reused), bits_of(fresh)) << clip.name() << " at " << time;
  }
}

TEST(Sample, GivesUnitRotations) {
  Random random;
  const Archive archive = archive_of(medley(21, 12));
  for (const Clip& clip : archive.clips()) {
    for (const double time : times_in(clip, random)) {
      const Pose pose = pose_at(archive, clip, time);
      for (std::size_t joint = 0; joint < 21; ++joint) {
        ASSERT_NEAR(length(cast<double>(pose.get(joint).rotation)), 1, 1e-6) << clip.name();
      }
    }
  }
}

TEST(Sample, FitsAPoseOfAnySkeletonWithTheSameParents) {
  Random random;
  const Archive archive = archive_of(medley(21, 12));
  Parents parents;
  for (const Joint& joint : archive.skeleton().joints()) parents.push_back(joint.parent);
  Pose pose(skeleton_of(parents, random));
  for (const Clip& clip : archive.clips()) {
    sample(clip, 0.21, pose);
    EXPECT_EQ(bits_of(pose), bits_of(pose_at(archive, clip, 0.21))) << clip.name();
  }
}

void expect_parts_match_the_whole(const Archive& archive, const Clip& clip, double time,
                                  Random& random) {
  const Pose whole = pose_at(archive, clip, time);
  const std::size_t size = whole.joint_count();
  for (std::size_t joint = 0; joint < size; ++joint) {
    ASSERT_EQ(bits_of(sample_joint(clip, time, joint)), bits_of(whole.get(joint))) << joint;
  }
  for (const double share : {0.0, 0.03, 0.5, 1.0}) {
    JointMask mask(archive.skeleton());
    if (share > 0) mask.set_subtree(random.bits() % size);
    Pose masked = random_pose(archive.skeleton(), random);
    Pose expected = masked;
    for (std::size_t joint = 0; joint < size; ++joint) {
      if (random.between(0, 1) < share) mask.set(joint);
      if (mask.contains(joint)) expected.set(joint, whole.get(joint));
    }
    sample(clip, time, mask, masked);
    ASSERT_EQ(bits_of(masked), bits_of(expected)) << "with a share of " << share;
  }
}

TEST(Sample, MasksAndSingleJointsGetTheBitsOfTheWholeAndLeaveTheRest) {
  Random random;
  for (const int size : kRigSizes) {
    const Archive archive = archive_of(medley(size, size < 20 ? 70 : 12, size));
    for (const Clip& clip : archive.clips()) {
      for (const double time : times_in(clip, random)) {
        ASSERT_NO_FATAL_FAILURE(expect_parts_match_the_whole(archive, clip, time, random))
            << size << " joints, " << clip.name() << " at " << time;
      }
    }
  }
}

TEST(Sample, ACrowdOfAnySizeGetsTheBitsOfOneCallForEachCharacter) {
  Random random;
  const std::array archives{archive_of(medley(5, 140)), archive_of(medley(70, 6)),
                            archive_of(figure(0, 3))};
  for (std::size_t size = 0; size < 40; ++size) {
    std::vector<Pose> poses;
    poses.reserve(size);
    std::vector<SampleRequest> requests;
    std::vector<Bits> expected;
    while (poses.size() < size) {
      const Archive& archive = archives[random.bits() % archives.size()];
      const Clip& clip = archive.clips()[random.bits() % archive.clips().size()];
      const double time = poses.size() == 9 ? std::numeric_limits<double>::quiet_NaN()
                                            : clip.duration() * random.between(-0.1, 1.1);
      poses.push_back(random_pose(archive.skeleton(), random));
      requests.push_back({clip, time, &poses.back()});
      expected.push_back(bits_of(pose_at(archive, clip, time)));
    }
    sample(requests);
    for (std::size_t i = 0; i < size; ++i) {
      ASSERT_EQ(bits_of(poses[i]), expected[i]) << i << " of " << size;
    }
  }
}

TEST(Sample, TracksFillTheirSpanAndNoMore) {
  for (std::size_t count = 0; count <= 18; ++count) {
    Scene scene = figure(1, 9);
    for (std::size_t i = 0; i < count; ++i) {
      const auto value = [&](double t) { return i % 3 == 2 ? 1 : t; };
      scene.clips[0].tracks.push_back({std::to_string(i), numbers(evenly(9), value)});
    }
    const Archive archive = archive_of(scene);
    std::vector<float> fenced(count + 16, -7);
    sample_tracks(archive.clips()[0], 0.1, std::span(fenced).subspan(1, count));
    for (std::size_t i = 0; i < fenced.size(); ++i) {
      EXPECT_EQ(fenced[i] != -7, i >= 1 && i <= count) << i << " of " << count;
    }
  }
}

}  // namespace
}  // namespace tarsus::test
