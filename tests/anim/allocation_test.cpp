// Counts every allocation of the program by replacing operator new. It is a program of its own so
// that AddressSanitizer keeps its own, stricter operators in the others.

#include <cstdlib>
#include <new>

#include "anim/bodies.hpp"
#include "anim/fixtures.hpp"
#include "play/figures.hpp"
#include "tarsus/anim/attachment.hpp"
#include "tarsus/anim/blend.hpp"
#include "tarsus/anim/mirror.hpp"
#include "tarsus/anim/simd.hpp"
#include "tarsus/anim/track.hpp"
#include "tarsus/ik/reach.hpp"
#include "tarsus/play/crowd.hpp"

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

TEST(Allocation, LayersMirrorsRagdollsAndMeshesMakeNone) {
  const Archive archive = archive_of(dressed_figure());
  const Skeleton& skeleton = archive.skeleton();
  const Clip& clip = archive.clips()[0];
  const Mesh& mesh = archive.meshes()[4];
  const Mirror sides = Mirror::create(skeleton).value();
  Pose a(skeleton);
  Pose b(skeleton);
  JointWeights weights(skeleton);
  JointMask placed(skeleton);
  std::vector<float> tracks(clip.track_count());
  std::vector<float> targets(mesh.targets.size());
  std::vector<Mat4> model(skeleton.joint_count());
  std::vector<Mat3x4> rows(model.size());
  std::vector<DualQuat> duals(model.size());
  std::vector<Vec3> positions(mesh.positions.size());
  const auto play = [&] {
    a = b;
    b.reset();
    weights.set_subtree(1, sample(*find_track<Vec3>(clip, "look"), 0.1).x);
    blend(std::array<BlendLayer, 2>{{{&a}, {&b, 1, &weights}}}, a);
    difference(a, b, b);
    add({&b}, a);
    mirror(sides, a, a);
    placed.set(3);
    place_joints(placed, model, a);
    model[0] = to_model_space(Attachment{4}, a);
    to_skinning_matrices(*mesh.skin, model, rows);
    to_dual_quaternions(model, duals);
    find_morph_weights(mesh, clip, tracks, targets);
    morph(mesh, targets, {positions});
    skin({positions}, mesh.influences, model, {positions});
    skin({positions}, mesh.influences, duals, {positions});
  };
  EXPECT_EQ(allocated_by(play), 0U);
}

TEST(Allocation, CharactersCrowdsAndIkMakeNone) {
  GraphDescription description = locomotion_graph();
  description.layers[0].states.push_back(
      {"hop", {{.name = "hop", .mirror = true, .events = {{0, "up_on"}, {0.1, "up_off"}}}}});
  description.layers[0].transitions = {{.to = "hop", .when = "time > 0.5", .inertial = true},
                                       {.to = "move", .when = "time > 0.1"}};
  description.look = {{"neck", "head"}};
  description.feet.emplace();
  description.springs = {.chains = {{.roots = {"forearm.R"}}}};
  const Graph graph = Graph::create(description, mannequin()).value();
  Character character(graph);
  Crowd crowd = Crowd::create(graph, std::vector<CrowdLevel>{{0, 2, {"hand.L"}}}).value();
  std::vector<GraphState> figures(40, graph.start());
  std::vector<Mat3x4> palettes(figures.size() * crowd.palette_size());
  Reach reach = Reach::create(graph.skeleton(), 1, 7).value();
  Pose pose(graph.skeleton());
  CharacterState saved = character.state();
  std::vector<CharacterState> members(20, saved);
  const std::vector<std::byte> bytes = character.save();
  int events = 0;
  int failures = 0;
  const auto play = [&] {
    for (int frame = 0; frame < 100; ++frame) {
      if (frame % 30 == 29) {
        for (const Result<void>& done :
             {character.enter("move"), character.play("wave", {.slot = "arm.R"}),
              character.play("hop"), character.stop("arm.R"), character.warp_to(Mark{}),
              character.pin("hand.L", {}), character.move_to({})})
          failures += done ? 0 : 1;
        character.fade_from(pose);
      }
      if (frame == 40) saved = character.state();
      if (frame == 50) character.state() = saved;
      if (frame == 98) failures += character.restore(bytes) ? 0 : 1;
      character.inertialize();
      crowd.update(members, {0.02},
                   std::span(palettes).first(members.size() * crowd.palette_size()));
      character.set("speed", 2);
      character.look_at(Vec3d{1, 1, 1});
      character.update(
          0.02, [](Vec3d at) { return Ground{at.z / 9}; }, [&](const Event&) { ++events; });
      crowd.update(figures, {0.02}, palettes);
      reach.solve({{0, 1, 0.5F}}, pose);
    }
  };
  EXPECT_EQ(allocated_by(play), 0U);
  EXPECT_GT(events, 0);
  EXPECT_EQ(failures, 0);
}

TEST(Allocation, MotionMatchingMakesNone) {
  const GraphMatch match{.clips = {{"idle"}, {"walk"}, {"run"}}, .velocity = {"x", "z"}};
  Character character =
      character_on(mannequin(), {.layers = {{.states = {{.name = "move", .match = match}}}}});
  character.set("x", 3);
  const auto play = [&] {
    for (int frame = 0; frame < 100; ++frame) character.update(0.02);
  };
  EXPECT_EQ(allocated_by(play), 0U);
  EXPECT_GT(character.root().position.x, 3);
}

/// Takes its memory from behind operator new's back, and keeps accounts.
struct Ledger final : Allocator {
  std::size_t held = 0;

  void* allocate(std::size_t bytes, std::size_t alignment) override {
    const std::size_t before = allocated_bytes;
    void* memory = ::allocate(bytes, std::max(alignment, kUsual));
    allocated_bytes = before;
    held += bytes + alignment;
    return memory;
  }
  void deallocate(void* memory, std::size_t bytes, std::size_t alignment) noexcept override {
    held -= bytes + alignment;
    release(memory);
  }
};

TEST(Allocation, ACharactersMemoryComesFromTheCallersAllocatorAndAllGoesBack) {
  const std::vector<std::byte> bytes = archive_bytes(dressed_figure());
  Ledger ledger;
  {
    const Archive archive = Archive::view(bytes, &ledger).value();
    const std::size_t tables = ledger.held;
    EXPECT_GT(tables, 14 * sizeof(Transform));
    const auto make_figure = [&] {
      const Pose pose(archive.skeleton(), &ledger);
      Pose copy = pose;
      copy.reset();
      const JointWeights weights(archive.skeleton(), 1, &ledger);
      const JointMask mask(archive.skeleton(), &ledger);
      EXPECT_GT(ledger.held, tables + 2 * 14 * sizeof(Transform));
    };
    EXPECT_EQ(allocated_by(make_figure), 0U);
  }
  EXPECT_EQ(ledger.held, 0U);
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
