#include "formats/files.hpp"
#include "pipeline/on_disk.hpp"
#include "play/figures.hpp"
#include "tarsus/config/graph.hpp"
#include "tarsus/jobs/play.hpp"

namespace tarsus::test {
namespace {

const std::string kCharacterExamples = TARSUS_CHARACTER_EXAMPLES;

std::string faults_in_graph(std::string_view toml) {
  const Result<Graph> graph = read_graph(bytes_of(toml), "g.toml", mannequin());
  return graph ? "" : graph.error().message();
}

std::uint64_t hash_of_stroll(const Graph& graph, const std::string& script_text) {
  const Script script = value_or_fail(read_script(bytes_of(script_text), "s.toml", graph));
  Character character(graph);
  ScriptProgress progress;
  while (progress.updates < 800) EXPECT_TRUE(step_script(script, character, progress));
  return progress.hash;
}

TEST(GraphFile, AFaultOfMotionMatchingIsPlacedAtItsKey) {
  const auto fault = [](const std::string& line) {
    return faults_in_graph("[[state]]\nname = 'm'\nmatch = '*'\nvelocity = ['x', 'z']\n" + line);
  };
  for (const char* line : {"rate = 1", "hips = 'pelvis'", "facing = 'x'", "only = 'low'",
                           "weights.path = 0", "feet = true", "joints = [1, 2]"})
    EXPECT_THAT(fault(line), testing::MatchesRegex("g.toml:5: [^\n]*")) << line;
  EXPECT_THAT(fault("[foot]"), testing::HasSubstr("did you mean 'feet'"));
}

TEST(GraphFile, MeansWhatTheSameGraphDoesInCode) {
  const Graph read = value_or_fail(read_graph(bytes_of(R"(
    turn = "turn"
    parameters = { speed = { value = 1, smoothing = 0.5 }, turn = 0.25, go = "trigger", on = true }
    [[state]]
    name = "move"
    blend = "speed"
    speed_by = "on"
    clips = ["walk", { clip = "run", at = 2, mirror = true, speed = 0.9, from = 0, to = 0.6, close = false }]
    [[state]]
    clip = "hop"
    wrap = "ping-pong"
    root_motion = false
    [[transition]]
    from = ["move"]
    to = "hop"
    when = "time > 3"
    seconds = 2
    inertial = true
    sync = true
    interruptible = false
    [[transition]]
    to = "move"
    when = "time > 1"
    [[layer]]
    joints = "chest"
    except = ["arm.L"]
    weight = 0.5
    weight_by = "turn"
    state = { clip = "wave" }
    [look]
    joints = ["neck", "head"]
    forward = [0, 0, 2]
    limit_degrees = 90
    smoothing = 0.3
    [feet]
    align = 0.5
    lean = 0.2
    stretch = 0
    legs = [{ ankle = "foot.R" }, { ankle = "foot.L", toe = "toe.L", knee = "shin.L", hip = "thigh.L" }]
  )"),
                                              "g.toml", mannequin()));

  const GraphClip run{
      .name = "run", .at = {2}, .from = 0, .to = 0.6, .speed = 0.9, .mirror = true, .close = false};
  const GraphLayer base{
      .states =
          {{.name = "move", .clips = {{"walk"}, run}, .blend = {"speed"}, .speed_by = "on"},
           {.name = "hop", .clips = {{"hop"}}, .wrap = Wrap::kPingPong, .root_motion = false}},
      .transitions = {{{"move"}, "hop", "time > 3", 2, true, true, false},
                      {{}, "move", "time > 1"}}};
  const GraphLayer arm{.states = {{"wave", {{"wave"}}}},
                       .joints = {"chest"},
                       .except = {"arm.L"},
                       .weight = 0.5F,
                       .weight_by = "turn"};
  const Graph built = value_or_fail(Graph::create(
      {.parameters = {{"speed", 1, 0.5F}, {"turn", 0.25F}, {"go", 0, 0, true}, {"on", 1}},
       .layers = {base, arm},
       .turn = "turn",
       .look = GraphLook{{"neck", "head"}, {0, 0, 1}, static_cast<float>(kPi / 2), 0.3F},
       .feet =
           PlantingOptions{{{"foot.R"}, {"foot.L", "toe.L", "shin.L", "thigh.L"}}, 0.5F, 0.2F, 0}},
      mannequin()));
  const std::string script =
      "ground = {rise = 0.05, smooth = true}\ninput = {time = 1, set = {speed = 1.5}, look = [-5, "
      "0, 0]}";
  EXPECT_EQ(hash_of_stroll(read, script), hash_of_stroll(built, script));
  EXPECT_NE(hash_of_stroll(read, script), hash_of_stroll(built, ""));
}

TEST(GraphFile, EachFaultHasItsLine) {
  EXPECT_EQ(
      faults_in_graph("[[state]]\nclip = 'wlak'\n\n[[state]]\nname = 'b'\nblend = 'x'\nclips = "
                      "[\n'idle',\n'Run']\n[[transition]]\nto = 'c'\n[look]\njoints = 'hed'"),
      "g.toml:2: no clip is named 'wlak'; did you mean 'walk'?\n"
      "g.toml:4: no parameter is named 'x'\n"
      "g.toml:9: no clip is named 'Run'; did you mean 'run'?\n"
      "g.toml:10: no state of this layer is named 'c'; there are 'wlak', 'b'\n"
      "g.toml:12: no joint is named 'hed'; did you mean 'head'?");
  EXPECT_EQ(
      faults_in_graph("[[state]]\nclip = 'walk'\nspeed = 'fast'\nwrap = 'once'\nmiror = true"),
      "g.toml:4: 'wrap' is \"loop\", \"clamp\" or \"ping-pong\", not \"once\"\n"
      "g.toml:3: 'speed' must be a number, not text in quotes\n"
      "g.toml:5: 'miror' has no meaning here; did you mean 'mirror'?");
  EXPECT_THAT(faults_in_graph("\n[[state]\n"), testing::StartsWith("g.toml:2: "));
  EXPECT_THAT(faults_in_graph(""), testing::StartsWith("g.toml:1: a layer has from 1"));
}

TEST(GraphFile, ReadsTheSameHoweverAnEditorSavedIt) {
  const std::string clean = contents_of(kCharacterExamples + "/mannequin.toml");
  const std::string script = contents_of(kCharacterExamples + "/stroll.toml");
  const auto hash_of = [&](const std::string& toml) {
    return hash_of_stroll(value_or_fail(read_graph(bytes_of(toml), "g.toml", mannequin())), script);
  };
  std::string wide = "\xFF\xFE";
  for (const char letter : clean) wide += {letter, '\0'};
  for (const std::string& saved :
       {"\xEF\xBB\xBF" + clean, wide, replaced(clean, "\n", "\r\n"), replaced(clean, "\n", "\r")}) {
    EXPECT_EQ(hash_of(saved), hash_of(clean));
  }
}

TEST(GraphFile, AnyCutOrChangedByteGivesAGraphThatPlaysOrALine) {
  const std::string clean = contents_of(kCharacterExamples + "/mannequin.toml");
  Random random;
  for (std::size_t at = 0; at < clean.size(); at += 2) {
    std::string changed = clean;
    changed[at] = "0-9\"[{=\n\xFF."[random.bits() % 10];
    for (const std::string& toml : {changed, clean.substr(0, at)}) {
      if (const Result<Graph> graph = read_graph(bytes_of(toml), "g.toml", mannequin())) {
        Character(*graph).update(1);
      } else {
        EXPECT_THAT(graph.error().message(), testing::ContainsRegex("^g.toml:[0-9]+: "));
      }
    }
  }
}

TEST(Script, HillsClimbAndComeDown) {
  const Hills stairs{0.2, 0.5, 2};
  std::vector<double> heights;
  for (int half = -1; half < 10; ++half)
    heights.push_back(stairs({0, 0, half * 0.5 + 0.25})->height);
  EXPECT_THAT(heights, testing::ElementsAre(0, 0, 0.2, 0.4, 0.4, 0.2, 0, 0, 0, 0, 0.2));
  EXPECT_THAT((Hills{0.3, 0.4, 2, true})({0, 0, 0.2})->normal, Near(Vec3d{0, 0.8, -0.6}, 1e-12));
}

TEST(PlayFiles, RunsItsInputsOnTimeAndRefusesWhatIsNotASavedRun) {
  const ScratchFolder folder;
  Scene scene = make_mannequin();
  ASSERT_TRUE(find_locomotion(scene));
  const std::vector<std::byte> archive =
      value_or_fail(compress(scene, {.effort = Effort::kFast})).archive;
  PlayJob job{
      .archive =
          folder.write("m.tarsus", {reinterpret_cast<const char*>(archive.data()), archive.size()}),
      .graph =
          folder.write("g.toml", "parameters.pace = 0\nstate = {clip = 'walk', speed_by = 'pace'}"),
      .inputs = folder.write(
          "i.toml",
          "rate = 8\nrepeat = 4\ninput = [{time = 1, set.pace = 1}, {time = 2, set.pace = 0}]"),
      .seconds = 8};
  const PlayReport report = value_or_fail(run(job, desktop()));
  EXPECT_NEAR(report.root.position.z, 2.2, 1e-6);
  EXPECT_THAT(
      report.events,
      testing::ElementsAre(testing::FieldsAre(1.25, "step.R"), testing::FieldsAre(1.75, "step.L"),
                           testing::FieldsAre(5.25, "step.R"), testing::FieldsAre(5.75, "step.L")));

  job.restore = job.graph;
  EXPECT_THAT(run(job, desktop()).error().message(),
              testing::HasSubstr("g.toml: this is not a whole file from"));
  job.restore.reset();
  job.save = folder.path("./g.toml");
  EXPECT_THAT(run(job, desktop()).error().message(), testing::HasSubstr("is not a saved run"));
  job.inputs = folder.write("i.toml", "[[input]]\ntime = 0\nset.pase = 1");
  EXPECT_THAT(run(job, desktop()).error().message(),
              testing::HasSubstr(
                  "i.toml:3: no parameter of the graph is named 'pase'; did you mean 'pace'?"));
}

}  // namespace
}  // namespace tarsus::test
