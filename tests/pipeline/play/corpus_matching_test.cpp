// Motion matching on five and a half minutes of captures, with the manual's four lines.

#include <filesystem>

#include "core/matchers.hpp"
#include "matching_measures.hpp"
#include "pipeline/on_disk.hpp"
#include "play/figures.hpp"
#include "tarsus/config/graph.hpp"

namespace tarsus::test {
namespace {

class CorpusMatching : public testing::Test {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(TARSUS_SHARED_DIR "/corpus"))
      GTEST_SKIP() << "there is no corpus at " TARSUS_SHARED_DIR;
  }

  static Archive captures() {
    const std::vector<std::string> folder{TARSUS_SHARED_DIR "/corpus/locomotion"};
    Scene scene = value_or_fail(gather(value_or_fail(expand_folders(folder)), {})).scene;
    EXPECT_TRUE(find_locomotion(scene));
    return value_or_fail(Archive::from_bytes(
        value_or_fail(compress(scene, {.error = 1e-3, .effort = Effort::kFast})).archive));
  }

  static Graph graph_with(const Archive& archive, const std::string& more) {
    const std::string toml =
        "[[state]]\nname = 'move'\nmatch = '*'\nvelocity = ['x', 'z']\n" + more;
    return value_or_fail(read_graph(std::as_bytes(std::span(toml)), "move.toml", archive));
  }
};

TEST_F(CorpusMatching, RandomCommandsAreMetWithoutSkatingOrJerks) {
  const Archive archive = captures();
  double own_jerk = 0;
  for (const Clip& clip : archive.clips())
    own_jerk = std::max(own_jerk, largest_second_difference(as_made(archive, clip).joints));
  const auto foot = [&](const char* ankle, const char* toe) {
    return std::vector<std::size_t>{static_cast<std::size_t>(joint_of(archive, ankle)),
                                    static_cast<std::size_t>(joint_of(archive, toe))};
  };
  for (const char* stages : {"", "[feet]"}) {
    const Graph graph = graph_with(archive, stages);
    EXPECT_TRUE(graph.warnings().empty());
    // In short runs, since one low step would hide the skate of a long one.
    constexpr int kRuns = 30;
    double error = 0;
    double skated = 0;
    double jerk = 0;
    for (int seed = 1; seed <= kRuns; ++seed) {
      Character character(graph);
      const MatchedRun run = drive(character, 20, random_commands(20, 2.2, seed));
      error += velocity_error(run) / kRuns;
      skated +=
          skate(run, {foot("LeftFoot", "LeftToeBase"), foot("RightFoot", "RightToeBase")}) / kRuns;
      jerk = std::max(jerk, largest_second_difference(run.joints));
    }
    std::printf("%-6s velocity off by %.3f m/s, skate %.1f %%, second difference %.3f m of %.3f\n",
                stages, error, skated * 100, jerk, own_jerk);
    EXPECT_LT(error, 0.15);
    EXPECT_LT(skated, 0.1);
    EXPECT_LT(jerk, 1.25 * own_jerk);
  }
}

TEST_F(CorpusMatching, ItLeavesItsIdleBacksUpAndComesToRest) {
  Character character(graph_with(captures(), "facing = ['fx', 'fz']"));
  character.set("fz", 1);
  for (const Vec3d velocity :
       {Vec3d{}, {0, 0, 0.3}, {}, {0, 0, -0.8}, {0, 0, -2}, {0.8, 0, 0}, {-1.2, 0, 0}, {}}) {
    const MatchedRun run = drive(character, 6, [&](double) { return velocity; });
    EXPECT_LT(velocity_error(run), 0.15) << velocity;
    EXPECT_GT(turned({0, 0, 1}, character.root().heading).z, 0.95) << velocity;
  }
}

TEST_F(CorpusMatching, ItGoesEveryWayWithOneFacing) {
  const Graph graph = graph_with(captures(), "facing = ['fx', 'fz']");
  for (const double speed : {0.5, 1.3, 2.2}) {
    double error = 0;
    for (int sixteenth = 0; sixteenth < 16; ++sixteenth) {
      Character character(graph);
      character.set("fz", 1);
      const Vec3d velocity = turned({0, 0, speed}, sixteenth * kPi / 8);
      const MatchedRun run = drive(character, 8, [&](double) { return velocity; });
      error += velocity_error(run) / 16;
      EXPECT_GT(dot(run.roots.back().position, velocity), 0.75 * 8 * speed * speed) << velocity;
    }
    EXPECT_LT(error, 0.15) << speed;
  }
}

TEST_F(CorpusMatching, AtRestItStaysWhereItIsThoughItsStandsAreShort) {
  const std::string toml =
      "[[state]]\nname = 'move'\nmatch = ['B0*', 'C0*']\nvelocity = ['x', 'z']";
  Character character(
      value_or_fail(read_graph(std::as_bytes(std::span(toml)), "move.toml", captures())));
  drive(character, 8, [](double seconds) { return Vec3d{0, 0, seconds < 4 ? 1.2 : 0}; });
  const Placement before = character.root();
  drive(character, 120, [](double) { return Vec3d{}; });
  EXPECT_LT(length(character.root().position - before.position), 0.15);
  EXPECT_LT(std::abs(character.root().heading - before.heading), 0.25);
}

TEST_F(CorpusMatching, ATurnOnTheSpotIsFinished) {
  const Graph graph = graph_with(captures(), "facing = ['fx', 'fz']");
  for (int eighth = 1; eighth < 8; ++eighth) {
    Character character(graph);
    const Vec3d wanted = turned({0, 0, 1}, eighth * kPi / 4);
    character.set("fx", static_cast<float>(wanted.x));
    character.set("fz", static_cast<float>(wanted.z));
    drive(character, 5, [](double) { return Vec3d{}; });
    EXPECT_GT(dot(turned({0, 0, 1}, character.root().heading), wanted), 0.98) << eighth;
  }
}

TEST_F(CorpusMatching, FootIkHoldsTheFeetUnderARootThatTheGameDragsAside) {
  const Archive archive = captures();
  std::vector<double> sliding;
  for (const char* stages : {"", "[feet]"}) {
    Character character(graph_with(archive, stages));
    const MatchedRun run = drive(character, 6, [&](double seconds) {
      const Vec3d velocity{0.6, 0, 1.1};
      EXPECT_TRUE(character.move_to({velocity * seconds}));
      return velocity;
    });
    double sum = 0;
    for (std::size_t i = 120; i < run.joints.size(); ++i) {
      double least = HUGE_VAL;
      for (const char* name : {"LeftFoot", "LeftToeBase", "RightFoot", "RightToeBase"}) {
        const auto joint = static_cast<std::size_t>(joint_of(archive, name));
        least = std::min(
            least, length((run.joints[i][joint] - run.joints[i - 1][joint]) * Vec3d{1, 0, 1}));
      }
      sum += least;
    }
    sliding.push_back(sum / 4);
  }
  // A walk always has a foot on the ground.
  EXPECT_GT(sliding[0], 0.3);
  EXPECT_LT(sliding[1], 0.05);
}

TEST_F(CorpusMatching, ASteadyCommandMakesNoFlicker) {
  Character character(graph_with(captures(), ""));
  for (const double speed : {0.0, 0.5, 1.2, 2.2}) {
    drive(character, 2, [&](double) { return Vec3d{0, 0, speed}; });
    // Each place that fades out is an active state.
    drive(character, 10, [&](double) {
      EXPECT_LE(character.state().graph.inner.active_count, 3) << speed;
      return Vec3d{0, 0, speed};
    });
  }
}

}  // namespace
}  // namespace tarsus::test
