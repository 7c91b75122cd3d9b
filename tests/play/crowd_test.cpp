#include "tarsus/play/crowd.hpp"

#include "play/figures.hpp"

namespace tarsus::test {
namespace {

/// Character i stands i metres from the origin, at a speed of its own.
struct Parade {
  explicit Parade(const std::vector<CrowdLevel>& levels = {})
      : crowd(value_or_fail(Crowd::create(graph, levels))) {
    for (std::size_t i = 0; i < figures.size(); ++i) {
      figures[i].root.position.x = static_cast<double>(i);
      graph.set(figures[i], "speed", 1 + static_cast<float>(i) / 40);
    }
  }

  [[nodiscard]] std::vector<Mat3x4> palette(std::size_t figure) const {
    const auto own =
        std::span(palettes).subspan(figure * crowd.palette_size(), crowd.palette_size());
    return {own.begin(), own.end()};
  }

  Graph graph = value_or_fail(Graph::create(locomotion_graph(), mannequin()));
  Crowd crowd;
  std::vector<GraphState> figures{70, graph.start()};
  std::vector<Mat3x4> palettes{figures.size() * crowd.palette_size()};
};

TEST(Crowd, EachMemberHasTheBitsOfACharacterInAnyOrderOfTasks) {
  Parade parade;
  const std::vector<GraphState> starts = parade.figures;
  const ParallelFor backwards = [](std::size_t count,
                                   const std::function<void(std::size_t)>& body) {
    while (count-- > 0) body(count);
  };
  std::vector<int> footsteps(starts.size());
  const auto count = [&](std::size_t figure, const Event&) { ++footsteps[figure]; };
  for (int i = 0; i < 5; ++i)
    parade.crowd.update(parade.figures, {.seconds = 0.31, .on_event = count}, parade.palettes,
                        backwards);

  for (std::size_t i = 0; i < starts.size(); ++i) {
    Character alone(parade.graph);
    alone.state().graph = starts[i];
    int heard = 0;
    for (int k = 0; k < 5; ++k) alone.update(0.31, {}, [&](const Event&) { ++heard; });
    std::vector<Mat3x4> palette(parade.crowd.palette_size());
    to_skinning_matrices(mannequin().skins()[0], alone.matrices(), palette);
    EXPECT_TRUE(have_the_same_bytes(palette, parade.palette(i)));
    EXPECT_EQ(footsteps[i], heard);
  }
}

TEST(Crowd, FarCharactersArePosedLessOftenAndEvenlyButMoveJustTheSame) {
  Parade full;
  Parade thrifty({{29.9, 4}});
  std::vector<int> posings(full.figures.size());
  for (int frame = 0; frame < 9; ++frame) {
    int posed = 0;
    const auto count = [&](std::size_t figure, Pose&) { ++posed, ++posings[figure]; };
    full.crowd.update(full.figures, {0.01}, full.palettes);
    thrifty.crowd.update(thrifty.figures, {.seconds = 0.01, .on_pose = count}, thrifty.palettes);
    EXPECT_EQ(posed, frame == 0 ? 70 : 30 + 40 / 4);
  }
  EXPECT_EQ(posings[29], 9);
  EXPECT_THAT(std::span(posings).subspan(30), testing::Each(3));
  EXPECT_TRUE(have_the_same_bytes(full.figures, thrifty.figures));
}

TEST(Crowd, FarCharactersRestTheirSmallJoints) {
  Parade full;
  Parade thrifty({{10, 1, {"shin.L"}}});
  full.crowd.update(full.figures, {0.4}, full.palettes);
  thrifty.crowd.update(thrifty.figures, {0.4}, thrifty.palettes);
  EXPECT_EQ(thrifty.palette(5), full.palette(5));

  // At rest below it, the whole leg deforms as the thigh does.
  const std::vector<Mat3x4> far = thrifty.palette(50);
  const int thigh = joint_of(mannequin(), "thigh.L");
  EXPECT_EQ(far[thigh], full.palette(50)[thigh]);
  EXPECT_THAT(far[thigh + 3].m, testing::Pointwise(testing::FloatNear(1e-6F), far[thigh].m));
  EXPECT_THAT(
      Crowd::create(full.graph, std::vector<CrowdLevel>{{1, 1, {"shin"}}}).error().message(),
      testing::HasSubstr("level 0: no joint is named 'shin'"));
}

TEST(Crowd, ARigidMeshFindsItsMatrixInThePalette) {
  Scene scene = make_mannequin();
  scene.meshes.push_back(
      {.name = "hat", .joint = 4, .positions = {{}, {1, 0, 0}, {0, 1, 0}}, .indices = {0, 1, 2}});
  const Graph graph =
      value_or_fail(Graph::create({.layers = {{.states = {{"idle", {{"idle"}}}}}}}, baked(scene)));
  Crowd crowd = value_or_fail(Crowd::create(graph));
  std::vector<GraphState> figures{graph.start()};
  std::vector<Mat3x4> palette(crowd.palette_size());
  crowd.update(figures, {}, palette);
  EXPECT_THAT(palette[crowd.palette_offset(graph.archive().meshes()[1])].column(3),
              Near(Vec3{0, 1.6F, 0}, 1e-4));
}

}  // namespace
}  // namespace tarsus::test
