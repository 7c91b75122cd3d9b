#include <algorithm>
#include <cstring>
#include <memory>

#include <xxhash.h>

#include "anim/fixtures.hpp"
#include "formats/files.hpp"
#include "tarsus/anim/format.hpp"
#include "tarsus/core/file.hpp"

namespace tarsus::test {
namespace {

using detail::join_sections;
using detail::Section;
using testing::ContainsRegex;
using testing::HasSubstr;
using File = std::vector<std::byte>;

std::vector<Section> sections_of(const File& file) { return detail::split_sections(file).value(); }

/// Calls all that an archive offers.
Bits play(const Archive& archive) {
  Random random;
  Bits bits;
  const std::size_t joints = archive.skeleton().joint_count();
  JointMask mask(archive.skeleton());
  for (std::size_t joint = 0; joint < joints; joint += 5) mask.set(joint);
  for (const Clip& clip : archive.clips()) {
    for (std::size_t i = 0; i < clip.track_count(); ++i) {
      for (const char letter : clip.track_name(i)) bits.push_back(letter);
    }
    std::vector<double> times = times_in(clip, random);
    const std::size_t stride = clip.frame_count() / 100 + 1;
    for (std::size_t frame = 0; frame < clip.frame_count(); frame += stride) {
      times.push_back(clip.frame_time(frame) - (clip.steps_at(frame) ? 0 : 1e-3));
    }
    Pose pose(archive.skeleton());
    for (const double time : times) {
      sample(std::array{SampleRequest{clip, 0, &pose}, SampleRequest{clip, time, &pose}});
      sample(clip, time, pose);
      sample(clip, time, mask, pose);
      append(bits, tracks_at(clip, time));
      if (joints > 0) append(bits, sample_joint(clip, time, random.bits() % joints));
    }
    const std::vector<Mat4> model = model_of(archive.skeleton(), pose);
    append(bits, model);
    for (const Skin& skin : archive.skins()) append(bits, palette_of(skin, model));
  }
  return bits;
}

class ArchiveFile : public testing::Test {
 protected:
  const File file = archive_bytes(medley(9, 12));
  const Bits played = play(Archive::view(file).value());
  Random random;
};

TEST_F(ArchiveFile, PlaysTheSameFromAPathAndNamesThePathWhenItFails) {
  const ScratchFolder folder;
  const std::string path = folder.path("figure.tarsus");
  EXPECT_EQ(error_of(Archive::open(path)).code(), ErrorCode::kIo);
  ASSERT_TRUE(write_file(path, file));
  EXPECT_EQ(play(Archive::open(path).value()), played);
  ASSERT_TRUE(write_file(path, Bytes(file).first(100)));
  EXPECT_THAT(error_of(Archive::open(path)).message(), testing::StartsWith(path + ": byte 100"));
}

TEST_F(ArchiveFile, PlaysTheSameAtAnyAlignment) {
  for (std::size_t offset = 1; offset < 64; ++offset) {
    // It ends where the allocation does, so a sanitizer sees any read past it.
    File shifted(offset + file.size());
    std::ranges::copy(file, shifted.begin() + offset);
    ASSERT_EQ(play(Archive::view(Bytes(shifted).subspan(offset)).value()), played) << offset;
  }
}

TEST_F(ArchiveFile, ACopyKeepsTheClipsAlive) {
  auto original = std::make_unique<Archive>(Archive::from_bytes(file).value());
  const Clip clip = *original->find_clip("spin");
  const Archive copy = *original;
  original.reset();
  EXPECT_EQ(clip.name(), "spin");
  EXPECT_EQ(play(copy), played);
}

TEST_F(ArchiveFile, FindsClipsByTheirExactNames) {
  const Archive archive = Archive::view(file).value();
  for (const Clip& clip : archive.clips()) EXPECT_EQ(archive.find_clip(clip.name()), &clip);
  for (const char* other : {"Sway", "swa", "sways", ""}) EXPECT_FALSE(archive.find_clip(other));
}

TEST_F(ArchiveFile, IsToldFromOtherFiles) {
  EXPECT_TRUE(Archive::is_archive(file));
  for (const char* other : {"", "\x89", "\x89PNG\r\n\x1A\n", "HIERARCHY\nROOT Hips\n{\nOFFSET"}) {
    EXPECT_FALSE(Archive::is_archive(bytes_of(other)));
    EXPECT_THAT(error_of(Archive::view(bytes_of(other))).message(), HasSubstr("not a Tarsus"));
  }
}

TEST_F(ArchiveFile, EveryTruncationIsRefusedWithThePlace) {
  for (std::size_t size = 0; size < file.size(); ++size) {
    const Error error = error_of(Archive::from_bytes(File(file.begin(), file.begin() + size)));
    ASSERT_EQ(error.code(), ErrorCode::kBadInput) << size;
    if (size < 8) continue;
    ASSERT_THAT(error.message(), HasSubstr("byte " + std::to_string(size) + ":"));
    ASSERT_THAT(error.message(), HasSubstr("truncated"));
  }
}

TEST_F(ArchiveFile, BytesAfterTheEndAreRefused) {
  File longer = file;
  longer.resize(file.size() + 16);
  EXPECT_THAT(error_of(Archive::view(longer)).message(), HasSubstr(std::to_string(file.size())));
}

TEST_F(ArchiveFile, AFlippedBitAnywhereIsRefusedWithItsSection) {
  std::vector<std::size_t> starts{0, 32};
  for (const Section& section : sections_of(file)) {
    starts.push_back(starts.back() + section.size_in_file());
  }
  for (std::size_t i = 0; i < file.size(); ++i) {
    File damaged = file;
    damaged[i] ^= std::byte{1} << (random.bits() % 8);
    const Error error = error_of(Archive::view(damaged));
    ASSERT_EQ(error.code(), ErrorCode::kBadInput) << i;
    const std::size_t start = *(std::ranges::upper_bound(starts, i) - 1);
    ASSERT_THAT(error.message(), ContainsRegex("bytes? " + std::to_string(start) + "[: ]")) << i;
  }
}

TEST_F(ArchiveFile, UnknownOptionalSectionsAreSkipped) {
  std::vector<Section> sections = sections_of(file);
  sections.insert(sections.begin() + 1, {"hair", bytes_of("seventeen letters")});
  sections.insert(sections.begin() + 4, {"zERO", {}});
  sections.push_back({"a123", file});
  EXPECT_EQ(play(Archive::from_bytes(join_sections(sections)).value()), played);
}

TEST_F(ArchiveFile, AnUnknownRequiredSectionIsNamed) {
  std::vector<Section> sections = sections_of(file);
  sections.push_back({"MESH", {}});
  const Error error = error_of(Archive::from_bytes(join_sections(sections)));
  EXPECT_EQ(error.code(), ErrorCode::kUnsupported);
  EXPECT_THAT(error.message(), HasSubstr("MESH"));
}

TEST_F(ArchiveFile, AnUnknownVersionIsNamed) {
  File later = file;
  later[8] = std::byte{77};
  const std::uint64_t checksum = XXH3_64bits(later.data(), 24);
  std::memcpy(&later[24], &checksum, 8);
  const Error error = error_of(Archive::view(later));
  EXPECT_EQ(error.code(), ErrorCode::kUnsupported);
  EXPECT_THAT(error.message(), ContainsRegex("version.* 77"));
}

TEST_F(ArchiveFile, AnUnknownCodecIsNamed) {
  std::vector<Section> sections = sections_of(file);
  File payload(sections.back().payload.begin(), sections.back().payload.end());
  // The codec follows the name and its length.
  payload[2 + std::to_integer<int>(payload[0])] = std::byte{77};
  sections.back().payload = payload;
  const Error error = error_of(Archive::from_bytes(join_sections(sections)));
  EXPECT_EQ(error.code(), ErrorCode::kUnsupported);
  EXPECT_THAT(error.message(), ContainsRegex("codec.* 77"));
}

TEST_F(ArchiveFile, HasExactlyOneSkeleton) {
  std::vector<Section> sections = sections_of(file);
  sections.push_back(sections.front());
  EXPECT_THAT(error_of(Archive::from_bytes(join_sections(sections))).message(), HasSubstr("skel"));
  sections = {sections[2]};
  EXPECT_THAT(error_of(Archive::from_bytes(join_sections(sections))).message(), HasSubstr("skel"));
  EXPECT_THAT(error_of(Archive::from_bytes(join_sections({}))).message(), HasSubstr("skel"));
}

/// The skeleton and one other section, of which one has been changed, under good checksums. The
/// last payload is as near the end of the allocation as the format lets it be.
struct Mended {
  int opened = 0;
  int refused = 0;

  void open_and_play(const Section& skeleton, const Section& last) {
    const File joined = join_sections(std::array{skeleton, last});
    const File exact(joined.begin(), joined.end());
    const Result<Archive> archive = Archive::view(exact);
    ++(archive ? opened : refused);
    if (archive) {
      play(*archive);
    } else {
      ASSERT_THAT(archive.error().message(), HasSubstr("byte "));
    }
  }
};

TEST_F(ArchiveFile, EveryShortenedPayloadIsRefusedDespiteGoodChecksums) {
  const std::vector<Section> sections = sections_of(file);
  Mended mended;
  for (const Section& section : sections) {
    for (std::size_t size = 0; size < section.payload.size(); ++size) {
      const Section cut{section.tag, section.payload.first(size)};
      const bool is_skeleton = &section == &sections.front();
      mended.open_and_play(is_skeleton ? cut : sections[0], is_skeleton ? sections[2] : cut);
      ASSERT_EQ(mended.opened, 0) << section.place() << " cut to " << size;
    }
  }
}

void damage(File& payload, Random& random) {
  constexpr std::array<std::uint8_t, 6> kEdges{0, 1, 0x7F, 0x80, 0xFE, 0xFF};
  // Counts and offsets are mostly near the start.
  const std::size_t reach = random.bits() % 2 == 0 ? 128 : payload.size();
  const std::size_t place = random.bits() % std::min(reach, payload.size());
  const std::size_t end = std::min<std::size_t>(payload.size(), place + 1 + random.bits() % 4);
  const std::byte edge{kEdges[random.bits() % kEdges.size()]};
  switch (random.bits() % 4) {
    case 0:
      payload[place] ^= std::byte{1} << (random.bits() % 8);
      break;
    case 1:
      payload[place] = static_cast<std::byte>(random.bits());
      break;
    case 2:
      payload[place] = static_cast<std::byte>(std::to_integer<int>(payload[place]) + 1);
      break;
    default:
      std::fill(payload.begin() + place, payload.begin() + end, edge);
  }
}

// The sanitizers are the judge of the playing.
TEST_F(ArchiveFile, DamageUnderGoodChecksumsIsRefusedOrPlaysInsideTheFile) {
  for (const File& whole : {file, archive_bytes(medley(2, 90)), archive_bytes(medley(67, 5))}) {
    const std::vector<Section> sections = sections_of(whole);
    Mended mended;
    for (std::size_t round = 0; round < 3000; ++round) {
      const Section& victim = sections[round % sections.size()];
      File payload(victim.payload.begin(), victim.payload.end());
      for (std::size_t i = 0; i <= round / 1000; ++i) damage(payload, random);
      const Section changed{victim.tag, payload};
      const bool is_skeleton = &victim == &sections.front();
      ASSERT_NO_FATAL_FAILURE(mended.open_and_play(is_skeleton ? changed : sections[0],
                                                   is_skeleton ? sections[2] : changed));
    }
    EXPECT_GT(mended.opened, 300);
    EXPECT_GT(mended.refused, 300);
  }
}

TEST_F(ArchiveFile, AClipOfAnotherRigIsRefusedOrPlaysInsideTheFile) {
  for (const int joints : {1, 8, 16, 17, 65}) {
    const File other = archive_bytes(medley(joints, 4));
    Mended mended;
    for (const Section& section : sections_of(file)) {
      mended.open_and_play(sections_of(other)[0], section);
    }
    for (const Section& section : sections_of(other)) {
      mended.open_and_play(sections_of(file)[0], section);
    }
    EXPECT_GT(mended.refused, 2);
  }
}

}  // namespace
}  // namespace tarsus::test
