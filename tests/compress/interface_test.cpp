// Options, refusals, reports, progress and threads.

#include <algorithm>
#include <atomic>
#include <limits>
#include <mutex>
#include <thread>

#include "compress/efforts.hpp"
#include "tarsus/anim/format.hpp"
#include "tarsus/bake/scene.hpp"

namespace tarsus::test {
namespace {

using testing::HasSubstr;

/// Three threads that take the indices in a seeded order.
ParallelFor shuffling_threads(std::uint64_t seed) {
  return [seed](std::size_t count, const std::function<void(std::size_t)>& body) {
    std::vector<std::size_t> order(count);
    for (std::size_t i = 0; i < count; ++i) order[i] = i;
    std::shuffle(order.begin(), order.end(), std::mt19937_64(seed));
    std::atomic<std::size_t> next = 0;
    const auto work = [&] {
      for (std::size_t i = next++; i < count; i = next++) body(order[i]);
    };
    std::array threads{std::thread(work), std::thread(work), std::thread(work)};
    for (std::thread& thread : threads) thread.join();
  };
}

Error refusal(const Scene& scene, const CompressOptions& options = {}) {
  const Result<Compressed> result = compress(scene, options);
  return result ? Error(ErrorCode::kIo, "(no error)") : result.error();
}

TARSUS_SUITE_AT_EACH_EFFORT(Compress);

TEST_P(Compress, GivesTheSameBytesTwiceAndOnAnyThreads) {
  const Scene scene = medley(12, 40);
  const auto bytes = [&](const ParallelFor& threads) {
    return compress(scene, {.effort = GetParam(), .parallel_for = threads}).value().archive;
  };
  const std::vector<std::byte> first = bytes({});
  EXPECT_TRUE(bytes({}) == first);
  for (const int seed : {1, 2, 3}) EXPECT_TRUE(bytes(shuffling_threads(seed)) == first) << seed;
}

TEST_P(Compress, ReportsWhatAnOutsiderMeasures) {
  const Judge judge = checked(medley(12, 40));
  for (std::size_t i = 0; i < judge.scene().clips.size(); ++i) {
    const SourceClip& source = judge.scene().clips[i];
    const ClipReport& report = judge.compressed().clips[i];
    SCOPED_TRACE(source.name);
    EXPECT_EQ(report.name, source.name);
    EXPECT_EQ(report.frames, judge.clip(i).frame_count());
    EXPECT_EQ(report.raw_bytes, report.frames * (40 * 12 + 4 * source.tracks.size()));
    EXPECT_LE(judge.errors_between(0.5, i).played, report.max_error);
    EXPECT_LE(report.max_error_between_frames, report.max_error);
    // Where rows were added, the report also counts what the source may do between them.
    if (report.rows != report.frames) continue;
    EXPECT_GE(judge.errors_at(report.worst_time, i, report.worst_joint).played,
              report.max_error * 0.75);
  }
}

TEST(Archives, KeepWhatWasKeyedAndTheirGraphThroughAScene) {
  Scene scene = figure(3, 10);
  scene.graph = R"({"states":{}})";
  std::vector<JointCurves>& curves = scene.clips[0].joints;
  const auto at_rest = [&](double /*time*/) { return scene.joints[1].rest.scale; };
  curves[1] = {.scale = vectors(evenly(2), at_rest)};
  curves[2] = {.rotation = curves[2].rotation};
  for (int round = 0; round < 2; ++round) {
    const Archive archive = Archive::from_bytes(compress(scene).value().archive).value();
    std::vector<bool> keyed;
    for (const std::size_t joint : {1, 2}) {
      for (const Property part : {Property::kTranslation, Property::kRotation, Property::kScale})
        keyed.push_back(archive.clips()[0].is_keyed(joint, part));
    }
    EXPECT_THAT(keyed, testing::ElementsAre(false, false, true, false, true, false));
    EXPECT_EQ(archive.graph(), R"({"states":{}})");
    scene = decompress(archive);
  }
}

TEST(Archives, KnowWhatEachOfSeveralClipsKeys) {
  Scene scene = figure(2, 10);
  const SourceClip whole = scene.clips[0];
  const std::vector<bool> turns{true, false, false, true, true};
  scene.clips.clear();
  for (const bool is_keyed : turns) {
    SourceClip& clip = scene.clips.emplace_back(whole);
    clip.name += std::to_string(scene.clips.size());
    if (!is_keyed) clip.joints[1].rotation.reset();
  }
  const Archive archive = Archive::from_bytes(compress(scene).value().archive).value();
  for (std::size_t i = 0; i < turns.size(); ++i)
    EXPECT_EQ(archive.clips()[i].is_keyed(1, Property::kRotation), turns[i]) << i;
}

TEST(Archives, KeyWhatAnAdditiveBaseHasMoved) {
  Scene scene = figure(2, 10);
  scene.clips[0].joints[1] = {};
  scene.clips[0].additive_base = {scene.joints[0].rest, scene.joints[1].rest};
  scene.clips[0].additive_base[1].translation.x += 1;
  const Archive archive = Archive::from_bytes(compress(scene).value().archive).value();
  EXPECT_TRUE(archive.clips()[0].is_keyed(1, Property::kTranslation));
  EXPECT_FALSE(archive.clips()[0].is_keyed(1, Property::kRotation));
}

TEST(Archives, OpenOnAGivenSkeletonOnlyIfTheyHaveNone) {
  const std::vector<std::byte> whole = compress(figure(3, 10)).value().archive;
  const Skeleton skeleton = Archive::view(whole).value().skeleton();
  const std::vector<detail::Section> sections = detail::split_sections(whole).value();
  const std::vector<std::byte> bare = detail::join_sections(std::span(sections).subspan(1));
  EXPECT_EQ(Archive::from_bytes(bare, skeleton).value().clips()[0].frame_count(), 10);
  EXPECT_FALSE(Archive::from_bytes(bare));
  EXPECT_THAT(Archive::from_bytes(whole, skeleton).error().message(), HasSubstr("has a skeleton"));
}

TEST_P(Compress, CountsEveryByteThatAClipAdds) {
  Scene scene = medley(5, 20);
  for (Judge with = checked(scene); !scene.clips.empty();) {
    scene.clips.pop_back();
    Judge without = checked(scene);
    const std::size_t added =
        with.compressed().archive.size() - without.compressed().archive.size();
    EXPECT_EQ(with.compressed().clips.back().bytes, added);
    EXPECT_EQ(with.archive().clips().back().size_bytes(), added);
    with = std::move(without);
  }
}

TEST_P(Compress, NamesAnErrorThatWorksWhenAskedForTheImpossible) {
  Scene scene = figure(6, 20);
  add_sway(scene, "far", evenly(20), random, {.metres = 9000});
  for (const double impossible : {1e-12, 1e-5}) {
    const Error error = refusal(scene, {.error = impossible, .effort = GetParam()});
    ASSERT_EQ(error.code(), ErrorCode::kNoSolution) << error.message();
    EXPECT_THAT(error.message(), testing::ContainsRegex("clip '?(sway|far)"));
    const double named = error_named_by(error);
    checked(scene, {.error = named});
    // Floats near 9 km are 1 mm apart.
    EXPECT_LE(named, 3e-3);
    EXPECT_EQ(refusal(scene, {.error = named / 3, .effort = GetParam()}).code(),
              ErrorCode::kNoSolution);
  }
}

TEST_P(Compress, NamesATrackThatFloatsCannotHold) {
  Scene scene = figure(2, 20);
  scene.clips[0].tracks = {{"odometer", numbers(evenly(20), [](double t) { return 1e7 + t; })}};
  const Error error = refusal(scene, {.track_error = 1e-3, .effort = GetParam()});
  ASSERT_THAT(error.message(), testing::ContainsRegex("odometer.*; .* works"));
  const double named = std::stod(error.message().substr(error.message().rfind("; ") + 2));
  checked(scene, {.track_error = named});
  // Floats of this size are 1 apart.
  EXPECT_LE(named, 10);
}

TEST_P(Compress, RefusesNumbersPastTheRangeOfFloats) {
  for (const double huge : {1e30, 1e39, 1e300}) {
    SCOPED_TRACE(huge);
    Scene moved = figure(3, 5);
    moved.clips[0].joints[0].translation->values[4] = huge;
    EXPECT_FALSE(compress(moved, {.effort = GetParam()}));
    Scene scaled = figure(3, 5);
    scaled.clips[0].joints[0].scale =
        vectors(evenly(5), [&](double t) { return Vec3d{1 + t * huge, 1, 1}; });
    EXPECT_FALSE(compress(scaled, {.effort = GetParam()}));
    Scene tracked = figure(3, 5);
    tracked.clips[0].tracks = {{"huge", numbers(evenly(5), [&](double t) { return t * huge; })}};
    EXPECT_FALSE(compress(tracked, {.effort = GetParam()}));
  }
}

TEST_P(Compress, ProgressRisesToOne) {
  for (const Scene& scene : {medley(4, 300), figure(3, 1), rig(chain(2), random)}) {
    std::vector<double> shares;
    checked(scene, {.on_progress = [&](double share) { shares.push_back(share); }});
    ASSERT_FALSE(shares.empty()) << scene.clips.size() << " clips";
    EXPECT_TRUE(std::ranges::is_sorted(shares));
    EXPECT_GE(shares.front(), 0);
    EXPECT_EQ(shares.back(), 1);
  }
}

TEST_P(Compress, ProgressReachesOneOnThreads) {
  std::mutex mutex;
  double most = 0;
  const auto record = [&](double share) {
    const std::lock_guard lock(mutex);
    most = std::max(most, share);
  };
  checked(medley(4, 40), {.parallel_for = shuffling_threads(1), .on_progress = record});
  EXPECT_EQ(most, 1);
}

TEST(CompressOptions, NonsenseIsRefusedByName) {
  const Scene scene = figure(2, 5);
  using Numbers = std::numeric_limits<double>;
  for (const double bad : {0.0, -1.0, Numbers::infinity(), Numbers::quiet_NaN()}) {
    const std::pair<CompressOptions, const char*> cases[] = {{{.error = bad}, "error"},
                                                             {{.shell = bad}, "shell"},
                                                             {{.rate = bad}, "rate"},
                                                             {{.track_error = bad}, "track error"}};
    for (const auto& [options, name] : cases) {
      const Error error = refusal(scene, options);
      EXPECT_EQ(error.code(), ErrorCode::kInvalidArgument) << name << ' ' << bad;
      EXPECT_THAT(error.message(), HasSubstr(name));
    }
  }
}

TEST(CompressOptions, SkinsAreKeptUnlessDeclined) {
  const Scene scene = medley(10, 6);
  const Judge judge(scene, {});
  ASSERT_EQ(judge.archive().skins().size(), 1U);
  const Skin& skin = judge.archive().skins()[0];
  EXPECT_EQ(skin.name, scene.skins[0].name);
  ASSERT_EQ(skin.joints, scene.skins[0].joints);
  for (std::size_t i = 0; i < skin.joints.size(); ++i) {
    EXPECT_EQ(skin.inverse_binds[i].m, cast<float>(scene.skins[0].inverse_binds[i]).m);
  }
  EXPECT_TRUE(Judge(scene, {.meshes = false}).archive().skins().empty());
}

TEST(CompressInput, TwoClipsOfOneNameAreRefused) {
  Scene scene = figure(2, 5);
  scene.clips.push_back(scene.clips[0]);
  EXPECT_THAT(refusal(scene).message(), HasSubstr("sway"));
}

TEST(CompressInput, AnInvalidSceneIsRefused) {
  Scene cycle = figure(3, 5);
  cycle.joints[0].parent = 2;
  EXPECT_EQ(refusal(cycle).code(), ErrorCode::kBadInput);
  Scene short_curve = figure(3, 5);
  short_curve.clips[0].joints[1].rotation->values.pop_back();
  EXPECT_EQ(refusal(short_curve).code(), ErrorCode::kBadInput);
}

TEST(CompressInput, NamesSurviveOrAreRefusedButAreNeverCut) {
  Scene scene = figure(2, 5);
  for (const std::string& name :
       {std::string(), std::string("歩く\0é", 9), std::string(65535, 'n')}) {
    scene.clips[0].name = scene.joints[1].name = name;
    const Judge judge(scene, {});
    EXPECT_NE(judge.archive().find_clip(name), nullptr);
    EXPECT_EQ(judge.archive().skeleton().find_joint(name), 1U);
  }
  scene.joints[1].name += 'n';
  EXPECT_EQ(refusal(scene).code(), ErrorCode::kLimit);
}

}  // namespace
}  // namespace tarsus::test
