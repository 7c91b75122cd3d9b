// Most useful under the sanitizers, which see what a wrong read touches.

#include "bake/scenes.hpp"
#include "core/random.hpp"
#include "files.hpp"
#include "samples.hpp"
#include "tarsus/formats/bvh.hpp"
#include "tarsus/formats/gltf.hpp"
#include "tarsus/scene/frames.hpp"

namespace tarsus::test {
namespace {

/// Whether the file was read. Either it can be played, or the error names it.
bool survives(const Format& format, const std::string& file) {
  // A buffer of the exact size, so that a read past its end is one past an allocation.
  const std::vector<char> exact(file.begin(), file.end());
  const Result<Source> source =
      format.read(std::as_bytes(std::span(exact)), "damaged", {}, MemoryFiles());
  if (!source) {
    EXPECT_THAT(source.error().message(), testing::StartsWith("damaged:"));
    return false;
  }
  EXPECT_TRUE(validate(source->scene));
  std::vector<Transformd> locals(source->scene.joints.size());
  for (const SourceClip& clip : source->scene.clips) {
    evaluate(source->scene, clip, clip.duration / 3, locals);
    for (const Transformd& local : locals) EXPECT_NEAR(length(local.rotation), 1, 1e-9);
    if (const Result<Frames> frames = frames_of(clip); frames) {
      EXPECT_EQ(std::ranges::adjacent_find(frames->times, std::greater_equal()),
                frames->times.end());
    }
  }
  return true;
}

/// Half the changes swap a digit for a digit, which gets past the syntax to the checks behind it.
void corrupt_many_times(const Format& format, const std::string& file) {
  constexpr int kRounds = 3000;
  Random random;
  int read_anyway = 0;
  for (int round = 0; round < kRounds; ++round) {
    std::string damaged = file;
    for (int change = 0; change <= round % 3; ++change) {
      const std::size_t at = random.bits() % file.size();
      const std::size_t digit = file.find_first_of("0123456789", at);
      if (round % 2 == 0 && digit != std::string::npos) {
        damaged[digit] = static_cast<char>('0' + (random.bits() % 10));
      } else {
        damaged[at] = static_cast<char>(random.bits());
      }
    }
    read_anyway += survives(format, damaged) ? 1 : 0;
  }
  EXPECT_GT(read_anyway, 0);
  EXPECT_LT(read_anyway, kRounds);
}

TEST(Damage, ABvhCutBeforeItsLastNumberIsRefused) {
  const std::string file(kLegBvh);
  for (std::size_t size = 0; size <= file.rfind('-') + 1; ++size) {
    EXPECT_FALSE(survives(kBvhFormat, file.substr(0, size))) << size;
  }
}

TEST(Damage, AGlbOrItsJsonCutAnywhereIsRefused) {
  const GltfBuilder arm = arm_data();
  const std::string file = arm.glb(kArmGltf);
  for (std::size_t size = 0; size < file.size(); ++size) {
    EXPECT_FALSE(survives(kGltfFormat, file.substr(0, size))) << size;
  }
  const std::string json = arm.json(kArmGltf);
  for (std::size_t size = 0; size < json.size(); ++size) {
    EXPECT_FALSE(survives(kGltfFormat, arm.wrap(json.substr(0, size)))) << size;
  }
}

TEST(Damage, ACorruptedBvhIsPlayableOrRefused) {
  corrupt_many_times(kBvhFormat, std::string(kLegBvh));
}

TEST(Damage, ACorruptedGlbIsPlayableOrRefused) {
  corrupt_many_times(kGltfFormat, arm_data().glb(kArmGltf));
}

}  // namespace
}  // namespace tarsus::test
