// The runtime against a decoder that was written from docs/format.md.

#include "anim/reference/reference.hpp"

#include "anim/fixtures.hpp"
#include "tarsus/anim/format.hpp"
#include "tarsus/anim/simd.hpp"

namespace tarsus::test {
namespace {

using reference::first_disagreement;

TEST(Format, TheDocumentGivesTheRuntimesBitsOnRigsOfAnySize) {
  for (const int size : {1, 7, 8, 9, 33, 64, 65, 129}) {
    EXPECT_EQ(first_disagreement(archive_bytes(medley(size, size < 9 ? 140 : 8, size))), "")
        << size;
  }
}

TEST(Format, TheDocumentGivesTheRuntimesBitsAtAnyErrorAndRate) {
  const Scene scene = medley(6, 30);
  for (const CompressOptions& options : {CompressOptions{.error = 5e-6, .track_error = 1e-5},
                                         {.error = 0.05, .track_error = 0.5},
                                         {.rate = 3},
                                         {.rate = 240}}) {
    EXPECT_EQ(first_disagreement(compress(scene, options).value().archive), "");
  }
}

TEST(Format, TheDocumentGivesTheRuntimesBitsOnSeveralPagesOfTracks) {
  for (const int joints : {0, 3}) {
    Scene scene = figure(joints, 6);
    for (int i = 0; i < 1300; ++i) {
      const auto value = [&](double t) { return i % 9 == 0 ? i % 2 : sin(i + 9 * t); };
      scene.clips[0].tracks.push_back({std::to_string(i), numbers(evenly(6), value)});
    }
    EXPECT_EQ(first_disagreement(archive_bytes(scene)), "") << joints;
  }
}

/// Fills a clip's last chunk with any widths, ranges, polynomials and residuals. It must be the
/// only one.
void randomise_chunk(std::vector<std::byte>& payload, const reference::StoredClip& clip,
                     Random& random) {
  const std::vector<reference::Piece>& pieces = clip.segments.at(0).pieces.at(0);
  std::size_t old_bits = 0;
  for (const reference::Piece& piece : pieces) old_bits += piece.width;
  const std::vector<std::byte> ending(
      payload.end() - static_cast<std::ptrdiff_t>(sizeof(Box) + clip.keyed_bytes), payload.end());
  payload.resize(payload.size() - ending.size() - 4 * pieces.size() -
                 clip.row_count * ((old_bits + 7) / 8) - 4);

  std::vector<std::byte> chunk(4 * pieces.size());
  for (std::byte& byte : chunk) byte = static_cast<std::byte>(random.bits());
  std::size_t bits = 0;
  for (std::size_t i = 0; i < pieces.size(); ++i) bits += std::to_integer<int>(chunk[i]) % 16;
  for (std::size_t row = 0; row < clip.row_count; ++row) {
    for (std::size_t bit = 0; bit < bits; bit += 8) {
      const std::size_t padding = bits - bit < 8 ? 8 - (bits - bit) : 0;
      chunk.push_back(static_cast<std::byte>(random.bits() << padding));
    }
  }
  for (int i = 0; i < 4; ++i) payload.push_back(static_cast<std::byte>(chunk.size() >> (8 * i)));
  payload.insert(payload.end(), chunk.begin(), chunk.end());
  payload.insert(payload.end(), ending.begin(), ending.end());
}

TEST(Format, TheDocumentGivesEveryTargetsBitsForChunksThatTheCompressorWouldNotWrite) {
  Random random;
  const std::vector<std::byte> file = archive_bytes(figure(19, 4));
  const reference::StoredClip clip = reference::parse(file).clips[0];
  ASSERT_EQ(clip.segments.size(), 1U);
  const std::string_view first = simd_target();
  for (const std::string_view target : simd_targets()) {
    ASSERT_TRUE(select_simd(target));
    for (int round = 0; round < 30; ++round) {
      std::vector<detail::Section> sections = detail::split_sections(file).value();
      std::vector<std::byte> payload(sections[1].payload.begin(), sections[1].payload.end());
      randomise_chunk(payload, clip, random);
      sections[1].payload = payload;
      EXPECT_EQ(first_disagreement(detail::join_sections(sections)), "") << target;
    }
  }
  EXPECT_TRUE(select_simd(first));
}

}  // namespace
}  // namespace tarsus::test
