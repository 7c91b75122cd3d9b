// Counts every allocation of the program by replacing operator new. It is a program of its own so
// that AddressSanitizer keeps its own, stricter operators in the others.

#include <cstdlib>
#include <new>

#include "anim/fixtures.hpp"
#include "tarsus/anim/blend.hpp"
#include "tarsus/anim/simd.hpp"

namespace {

std::size_t allocated_bytes = 0;

/// Keeps the pointer to free just before the one that it returns.
void* allocate(std::size_t size, std::size_t alignment) noexcept {
  allocated_bytes += size + 1;
  auto* block = static_cast<char*>(std::malloc(size + alignment));
  if (block == nullptr) std::abort();
  char* start = block + (alignment - reinterpret_cast<std::uintptr_t>(block) % alignment);
  reinterpret_cast<void**>(start)[-1] = block;
  return start;
}

void release(void* start) noexcept {
  if (start != nullptr) std::free(static_cast<void**>(start)[-1]);
}

constexpr std::size_t kUsual = alignof(std::max_align_t);

}  // namespace

void* operator new(std::size_t size) { return allocate(size, kUsual); }
void* operator new(std::size_t size, const std::nothrow_t&) noexcept {
  return allocate(size, kUsual);
}
void* operator new(std::size_t size, std::align_val_t alignment) {
  return allocate(size, static_cast<std::size_t>(alignment));
}
void operator delete(void* start) noexcept { release(start); }
void operator delete(void* start, std::size_t) noexcept { release(start); }
void operator delete(void* start, std::align_val_t) noexcept { release(start); }
void operator delete(void* start, std::size_t, std::align_val_t) noexcept { release(start); }

namespace tarsus::test {
namespace {

template <class Work>
std::size_t allocated_by(const Work& work) {
  const std::size_t before = allocated_bytes;
  work();
  return allocated_bytes - before;
}

TEST(Allocation, AFrameMakesNone) {
  const Archive archive = archive_of(medley(70, 20));
  const Skeleton& skeleton = archive.skeleton();
  ASSERT_GE(allocated_by([&] { const Pose counted(skeleton); }), 70U * 40);

  Pose a(skeleton);
  Pose b(skeleton);
  JointMask mask(skeleton);
  std::vector<float> tracks(64);
  std::vector<Mat4> model(70);
  std::vector<Mat4> palette(archive.skins()[0].joints.size());
  const auto play = [&] {
    for (const Clip& clip : archive.clips()) {
      mask.set_subtree(5);
      mask.set(6, mask.contains(7));
      sample(std::array{SampleRequest{clip, 0.1, &a}, SampleRequest{clip, 0.2, &b}});
      sample(clip, 0.21, a);
      sample(*archive.find_clip("sway"), 0.4, mask, b);
      sample_tracks(clip, 0.21, std::span(tracks).first(clip.track_count()));
      b.set(0, sample_joint(clip, 0.3, 0));
      blend(a, b, 0.5F, a);
      to_model_space(skeleton, a, model);
      to_skinning_matrices(archive.skins()[0], model, palette);
    }
  };
  for (const std::string_view target : simd_targets()) {
    ASSERT_TRUE(select_simd(target));
    EXPECT_EQ(allocated_by(play), 0U) << target;
  }
}

TEST(Allocation, OpeningBytesCopiesNoClip) {
  const std::vector<std::byte> small = archive_bytes(figure(16, 30));
  std::vector<std::byte> large = archive_bytes(figure(16, 3000));
  const std::size_t fixed = allocated_by([&] { EXPECT_TRUE(Archive::view(small)); });
  const std::size_t allowed = fixed + (large.size() - small.size()) / 20;
  EXPECT_LE(allocated_by([&] { EXPECT_TRUE(Archive::view(large)); }), allowed);
  EXPECT_LE(allocated_by([&] { EXPECT_TRUE(Archive::from_bytes(std::move(large))); }), allowed);
}

}  // namespace
}  // namespace tarsus::test
