// Additive clips, typed tracks and clips from arrays, from the source to the played pose.

#include "anim/fixtures.hpp"
#include "anim/reference/reference.hpp"
#include "core/matchers.hpp"
#include "tarsus/anim/blend.hpp"
#include "tarsus/anim/track.hpp"
#include "tarsus/bake/additive.hpp"
#include "tarsus/bake/arrays.hpp"

namespace tarsus::test {
namespace {

/// The documented error, with a shell of 3 cm, of an additive clip on top of its base.
double error_on_base(const Scene& scene, const SourceClip& source, const Archive& archive) {
  const Clip& clip = *archive.find_clip(source.name);
  Parents parents;
  for (const SourceJoint& joint : scene.joints) parents.push_back(joint.parent);
  double worst = 0;
  for (std::size_t frame = 0; frame < clip.frame_count(); ++frame) {
    Pose pose(archive.skeleton());
    for (std::size_t i = 0; i < parents.size(); ++i)
      pose.set(i, cast<float>(source.additive_base[i]));
    const Pose more = pose_at(archive, clip, clip.frame_time(frame));
    add({&more}, pose);
    const std::vector<Mat4> model = model_of(archive.skeleton(), pose);
    const std::vector<Matrix> exact =
        exact_model(parents, exact_pose(scene, source, clip.frame_time(frame)));
    for (std::size_t i = 0; i < 3 * parents.size(); ++i) {
      const Matrix played = rows_of(model[i / 3]);
      Vec3d miss;
      for (std::size_t row = 0; row < 3; ++row) {
        const auto& wanted = exact[i / 3][row];
        miss[row] = played[row][3] - wanted[3] + 0.03 * (played[row][i % 3] - wanted[i % 3]);
      }
      worst = std::max(worst, length(miss));
    }
  }
  return worst;
}

TEST(AdditiveClip, IsWithinTheErrorOnTopOfItsBase) {
  for (const AdditiveOptions& options :
       {AdditiveOptions{{"sway", "spin", "loop"}}, AdditiveOptions{{"sway", "uneven"}, "spin", 0.2},
        AdditiveOptions{.clips = {"pose", "holds"}, .base_is_rest = true}}) {
    Scene scene = medley(options.base_is_rest ? 70 : 13, 20);
    for (SourceJoint& joint : scene.joints) joint.rest.scale = {1, 1, 1};
    ASSERT_TRUE(make_additive(scene, options));
    const Compressed compressed = compress(scene, {.shell = 0.03, .effort = Effort::kFast}).value();
    ASSERT_EQ(reference::first_disagreement(compressed.archive), "");
    const Archive archive = Archive::view(compressed.archive).value();
    for (std::size_t i = 0; i < scene.clips.size(); ++i) {
      const SourceClip& clip = scene.clips[i];
      ASSERT_EQ(archive.clips()[i].is_additive(),
                std::ranges::count(options.clips, clip.name) == 1);
      if (clip.additive_base.empty()) continue;
      const double error = error_on_base(scene, clip, archive);
      EXPECT_LE(error, 1e-4) << clip.name;
      EXPECT_LE(error, compressed.clips[i].max_error) << clip.name;
    }
  }
}

TEST(AdditiveClip, LeavesAloneWhatStaysAtItsBaseAndScalesByRatio) {
  Random random;
  Scene scene = rig(chain(3), random);
  SourceClip& clip = add_clip(scene, "swell", 1);
  clip.joints[0].rotation = turns(at({0}), [](double) { return turn({1, 2, 0}); });
  clip.joints[1].scale =
      vectors(evenly(31), [](double t) { return Vec3d{0.5, -2, 4} * (1 + t * t); });
  ASSERT_TRUE(make_additive(scene, {{"swell"}}));
  const Archive archive = archive_of(scene);
  EXPECT_EQ(sample_joint(archive.clips()[0], 1, 0), Transform{});
  EXPECT_THAT(sample_joint(archive.clips()[0], 1, 1).scale, Near(Vec3{2, 2, 2}, 5e-3));
  EXPECT_LE(error_on_base(scene, scene.clips[0], archive), 1e-4);

  scene.clips[0].additive_base[1].scale.y = 0;
  EXPECT_THAT(error_of(compress(scene)).message(),
              testing::ContainsRegex("clip 'swell': joint .* scale of zero"));
  scene.clips[0].additive_base.pop_back();
  EXPECT_THAT(error_of(compress(scene)).message(), testing::HasSubstr("base has 2 joints"));
  EXPECT_THAT(error_of(make_additive(scene, {{"swell"}, "idle"})).message(),
              testing::HasSubstr("no clip is named 'idle'"));
}

TEST(TypedTrack, FollowsItsKeysTheShortWayRoundAndAcrossPages) {
  Scene scene{.joints = {{"root"}}};
  SourceClip& source = add_clip(scene, "clip", 1);
  const Times times = evenly(31);
  // 638 tracks, so that the vector's three lie on two pages.
  for (int i = 0; i < 638; ++i) {
    source.tracks.push_back(
        {std::to_string(i), numbers(times, [&](double t) { return i % 2 * t + i % 3; })});
  }
  const auto spin = [](double t) { return turn({0, 9 * t, 0}); };
  ASSERT_TRUE(add_track(source, "look", vectors(times, [](double t) { return Vec3d{t, 5, -t}; })));
  ASSERT_TRUE(add_track(source, "lamp", turns(times, [&](double t) {
                          return spin(t).w < 0 ? -spin(t) : spin(t) * 3;
                        })));
  const Archive archive = archive_of(scene);
  const Clip& clip = archive.clips()[0];

  for (int step = 0; step <= 60; ++step) {
    const double t = step / 60.0;
    EXPECT_THAT(sample(find_track<Vec3>(clip, "look").value(), t), Near(Vec3d{t, 5, -t}, 2e-3));
    EXPECT_LE(
        angle_between(cast<double>(sample(find_track<Quat>(clip, "lamp").value(), t)), spin(t)),
        4e-3);
    const std::size_t index = step * 10 + step % 7;
    EXPECT_EQ(sample(find_track<float>(clip, std::to_string(index)).value(), t),
              tracks_at(clip, t)[index]);
  }
  EXPECT_FALSE(find_track<Vec3>(clip, "lamp") || find_track<Quat>(clip, "look") ||
               find_track<float>(clip, "look"));
}

TEST(TypedTrack, FaultsAreNamed) {
  SourceClip clip{.name = "wave"};
  const std::array times{0.0, 1.0};
  EXPECT_THAT(error_of(add_track(clip, "aim", curve_of(times, std::array{Vec3{}}))).message(),
              testing::HasSubstr("track 'aim': 3 numbers are not 2 keys"));
  EXPECT_THAT(
      error_of(add_track(clip, "aim", curve_of(times, std::array{Quat{}, Quat{0, 0, 0, 0}})))
          .message(),
      testing::HasSubstr("key 1 is a zero quaternion"));
  EXPECT_TRUE(clip.tracks.empty());
}

TEST(Arrays, MakeASkeletonAndAClipThatPlaysThem) {
  const std::array parents{1, -1};
  const std::array<Transform, 2> rest{};
  Scene scene = scene_of(Skeleton::create(parents, rest).value());
  EXPECT_EQ(scene.joints[1].name, "node_1");
  Random random;
  std::vector<Transform> locals;
  for (int i = 0; i < 14; ++i)
    locals.push_back(cast<float>(Transformd{random.vector(), random.rotation()}));
  scene.clips.push_back(clip_of_frames(scene, "take", 17, locals).value());
  const Archive archive = archive_of(scene);
  ASSERT_EQ(archive.clips()[0].frame_count(), 7U);
  for (std::size_t frame = 0; frame < 7; ++frame) {
    const Pose pose = pose_at(archive, archive.clips()[0], static_cast<double>(frame) / 17);
    EXPECT_THAT(joint_to_model_space(pose, 0).column(3),
                Near(transform_point(locals[2 * frame + 1], locals[2 * frame].translation), 1e-4));
  }
  EXPECT_THAT(error_of(clip_of_frames(scene, "take", 30, std::span(locals).first(3))).message(),
              testing::HasSubstr("3 transforms are not whole frames of 2 joints"));
  EXPECT_THAT(error_of(clip_of_frames(scene, "take", 0, locals)).message(),
              testing::HasSubstr("rate"));
  EXPECT_THAT(error_of(Skeleton::create(parents, std::span(rest).first(1))).message(),
              testing::HasSubstr("2 parents, 1 transforms"));
}

}  // namespace
}  // namespace tarsus::test
