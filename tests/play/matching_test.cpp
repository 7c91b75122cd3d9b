// Motion matching on the mannequin, whose walk goes at 1.1 m/s, its run at 3 and its sidestep at
// 0.4.

#include <cmath>

#include "core/matchers.hpp"
#include "core/random.hpp"
#include "play/figures.hpp"
#include "play/matching/matcher.hpp"
#include "tarsus/play/crowd.hpp"
#include "tarsus/play/explanation.hpp"

namespace tarsus::test {
namespace {

using testing::HasSubstr;

GraphMatch gaits() {
  return {.clips = {{"idle"}, {"walk"}, {"run"}, {"sidestep"}}, .velocity = {"x", "z"}};
}

GraphDescription matching(GraphMatch match) {
  return {.layers = {{.states = {{.name = "move", .match = std::move(match)}}}}};
}

void ask(Character& character, const char* x, const char* z, Vec3d value) {
  character.set(x, static_cast<float>(value.x));
  character.set(z, static_cast<float>(value.z));
}

/// Over two seconds, from 1.5 s on.
Vec3d settled_velocity(Character& character) {
  play_for(character, 1.5);
  const Vec3d from = character.root().position;
  play_for(character, 2);
  return (character.root().position - from) / 2;
}

Vec3d facing(const Character& character) { return turned({0, 0, 1}, character.root().heading); }

Explanation why(const Character& character) {
  return explain(character.graph(), character.state().graph);
}

std::string playing(const Character& character) {
  return why(character).layers[0].states[0].clips[0].name;
}

detail::Nearest plain_scan(std::span<const std::int8_t> rows, std::size_t width,
                           std::span<const std::int8_t> query, std::uint32_t bound,
                           detail::RowPenalty penalty) {
  detail::Nearest best;
  for (std::uint32_t row = 0; row < rows.size() / width; ++row) {
    std::uint64_t cost = penalty(row);
    for (std::size_t i = 0; i < query.size(); ++i)
      cost += static_cast<std::uint64_t>((query[i] - rows[row * width + i]) *
                                         (query[i] - rows[row * width + i]));
    if (cost < std::min(bound, best.cost)) best = {static_cast<std::uint32_t>(cost), row};
  }
  return best;
}

TEST(FeatureIndex, FindsWhatAPlainScanDoes) {
  Random random;
  // The narrow range makes ties, and the wide one sums that pass 16 bits.
  for (const double range : {2, 30, 127}) {
    for (const std::size_t count : {1, 16, 17, 256, 257, 4500}) {
      const std::size_t width = 27;
      const auto numbers = [&](std::size_t size) {
        std::vector<std::int8_t> all(size);
        for (std::int8_t& number : all)
          number = static_cast<std::int8_t>(random.between(-range, range));
        return all;
      };
      const std::vector<std::int8_t> rows = numbers(count * width);
      detail::FeatureIndex index(rows, width);
      // Whole boxes of rows are costly.
      const auto odd = [&](std::uint32_t row) {
        return rows[row * width] > 0 ? static_cast<std::uint32_t>(5 * range * range) : 0;
      };
      index.set_least_penalties(odd);
      for (std::uint32_t trial = 0; trial < 12; ++trial) {
        const std::vector<std::int8_t> query = numbers(trial % 3 == 0 ? 12 : width);
        const auto penalty = [&](std::uint32_t row) {
          return (row + trial) % 7 == 0 ? detail::kNoCost : row % 3 + odd(row);
        };
        const std::uint32_t least = plain_scan(rows, width, query, detail::kNoCost, penalty).cost;
        for (const std::uint32_t bound : {detail::kNoCost, least, least + 1}) {
          const detail::Nearest found = index.nearest(query, bound, penalty);
          const detail::Nearest expected = plain_scan(rows, width, query, bound, penalty);
          ASSERT_EQ(std::pair(found.row, found.cost), std::pair(expected.row, expected.cost))
              << range << ", " << count;
        }
      }
    }
  }
}

TEST(Matching, ItStartsTurnsAndStopsThoughItsClipsAreOnlyLoops) {
  for (const int pairs_of_legs : {1, 2}) {
    Character character = character_on(mannequin(pairs_of_legs), matching(gaits()));
    for (const Vec3d velocity :
         {Vec3d{0, 0, 1}, {0, 0, 2.8}, {0, 0, -1.3}, {}, {2, 0, 2}, {-0.8, 0, 0}, {}}) {
      ask(character, "x", "z", velocity);
      EXPECT_LT(length(settled_velocity(character) - velocity), 0.1) << velocity;
      EXPECT_GE(dot(facing(character), velocity), 0.99 * length(velocity));
    }
    EXPECT_EQ(playing(character), "idle");
  }
}

TEST(Matching, ItLeavesAnIdleForEveryDirection) {
  GraphMatch match = gaits();
  match.clips.pop_back();
  const Character resting = character_on(mannequin(), matching(match));
  for (const double speed : {0.7, 1.0, 1.4, 2.5}) {
    for (int sixteenth = 0; sixteenth < 16; ++sixteenth) {
      Character character = resting;
      play_for(character, 0.5);
      const Vec3d velocity = turned({0, 0, speed}, sixteenth * kPi / 8);
      ask(character, "x", "z", velocity);
      EXPECT_LT(length(settled_velocity(character) - velocity), 0.15) << velocity;
    }
  }
}

TEST(Matching, APackOfLoopsAnswersATapAtOnce) {
  for (const double speed : {0.5, 1.1, 3.0}) {
    Character character = character_on(mannequin(), matching(gaits()));
    play_for(character, 2);
    ask(character, "x", "z", {0, 0, speed});
    play_for(character, 0.1);
    EXPECT_GT(character.root().position.z, 0.01) << speed;
    play_for(character, 0.2);
    ask(character, "x", "z", {});
    play_for(character, 2);
    EXPECT_NEAR(character.root().position.z, 0.3 * speed, 0.1 + 0.1 * speed) << speed;
  }
}

TEST(Matching, TheOnlyRunIsPlayedHoweverFarItLeans) {
  Scene scene = make_mannequin();
  change_rotations(scene, "run", "spine", [](double, Quatd rotation) {
    return Quatd::from_axis_angle({1, 0, 0}, 1.2) * rotation;
  });
  ASSERT_TRUE(find_locomotion(scene));
  Character character = character_on(baked(scene), matching(gaits()));
  play_for(character, 1);
  ask(character, "x", "z", {0, 0, 2.2});
  EXPECT_NEAR(settled_velocity(character).z, 2.2, 0.1);
}

TEST(Matching, AWalkIsSlowedToACreepAndGivesUpAFacingThatItCannotKeep) {
  GraphMatch match = gaits();
  match.clips = {{"*"}, {"!s*"}, {"!hop"}, {"!run"}};
  match.facing = {"fx", "fz"};
  Character character = character_on(mannequin(), matching(match));
  ask(character, "fx", "fz", {0, 0, 1});
  for (const Vec3d velocity : {Vec3d{0, 0, 0.2}, {0, 0, 0.5}, {0, 0, -1}, {1.2, 0, 0}}) {
    ask(character, "x", "z", velocity);
    EXPECT_LT(length(settled_velocity(character) - velocity), 0.05) << velocity;
    EXPECT_EQ(playing(character), "walk");
  }
  // It also has a wave, in which its feet stand just as still.
  ask(character, "x", "z", {});
  play_for(character, 3);
  EXPECT_EQ(playing(character), "idle");
}

TEST(Matching, WithNothingToStandInItStopsAllTheSameAndWarns) {
  GraphMatch tagged = gaits();
  tagged.clips[1].tags = {{"sneak"}};
  tagged.only = {"sneak"};
  GraphMatch only_gaits = gaits();
  only_gaits.clips = {{"walk"}, {"run"}};
  for (const GraphMatch& match : {tagged, only_gaits}) {
    Character character = character_on(mannequin(), matching(match));
    EXPECT_THAT(character.graph().warnings(),
                testing::Contains(HasSubstr("no motion for standing")));
    character.set("sneak", 1);
    ask(character, "x", "z", {0, 0, 1});
    play_for(character, 2);
    ask(character, "x", "z", {});
    play_for(character, 1);
    EXPECT_LT(length(settled_velocity(character)), 0.001);
    ask(character, "x", "z", {0, 0, 1});
    EXPECT_NEAR(settled_velocity(character).z, 1, 0.05);
  }
}

TEST(Matching, AMirrorImageGoesTheWayThatNoClipDoes) {
  for (const bool mirror : {true, false}) {
    GraphMatch match = gaits();
    match.facing = {"fx", "fz"};
    match.mirror = mirror;
    Character character = character_on(mannequin(), matching(match));
    ask(character, "fx", "fz", {0, 0, 1});
    ask(character, "x", "z", {-0.4, 0, 0});
    EXPECT_LT(length(settled_velocity(character) - Vec3d{-0.4, 0, 0}), 0.05);
    // Without the image of its sidestep, it must turn and walk.
    EXPECT_GT(dot(facing(character), mirror ? Vec3d{0, 0, 1} : Vec3d{-1, 0, 0}), 0.99);
    EXPECT_EQ(std::ranges::count(why(character).no_motion_for, "going to the right"),
              mirror ? 0 : 1);
  }
}

TEST(Matching, AFacingThatOnlyUntaggedClipsCanKeepGivesWay) {
  GraphMatch match = gaits();
  match.clips[1].tags = {{"sneak"}};
  match.only = {"sneak"};
  match.facing = {"fx", "fz"};
  Character character = character_on(mannequin(), matching(match));
  character.set("sneak", 1);
  ask(character, "fx", "fz", {0, 0, 1});
  ask(character, "x", "z", {0.5, 0, 0});
  EXPECT_LT(length(settled_velocity(character) - Vec3d{0.5, 0, 0}), 0.05);
  EXPECT_EQ(playing(character), "walk");
}

TEST(Matching, TheFeaturesOfAnImageAreThoseOfItsPose) {
  GraphMatch match = gaits();
  match.clips = {{"sidestep"}, {"walk"}};
  const Graph graph = Graph::create(matching(match), mannequin()).value();
  const detail::MotionLibrary& library =
      *detail::GraphAccess::data(graph).layers[0].states[0].library;
  GraphState state = graph.start();
  state.inner.actives[0].take = 2;
  state.inner.actives[0].clock.seconds = 0.2;
  GraphScratch scratch(graph);
  Pose pose(graph.skeleton());
  graph.evaluate(state, scratch, pose);
  const detail::QuantizedFeatures features = library.features_of({6, true});
  const Vec3 ankle = position_in(pose, library.features.joints[0]);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::size_t at = detail::kJointsAt + axis;
    EXPECT_NEAR(features[at] / library.features.scales[at] + library.features.means[at],
                ankle[axis], 0.005);
  }
}

TEST(Matching, ItFollowsAPathThatTheCallerGives) {
  GraphMatch match = gaits();
  match.velocity.clear();
  match.path = {"x1", "z1", "x2", "z2", "x3", "z3"};
  Character character = character_on(mannequin(), matching(match));
  for (const int point : {1, 2, 3})
    character.set("x" + std::to_string(point), 0.4F * static_cast<float>(point));
  EXPECT_LT(length(settled_velocity(character) - Vec3d{1.2, 0, 0}), 0.05);
}

TEST(Matching, UnderARootThatTheGameMovesItsStepsKeepPace) {
  Character character = character_on(mannequin(), matching(gaits()));
  for (const auto& [speed, clip] : {std::pair{0.9, "walk"}, {3.3, "run"}, {0.0, "idle"}}) {
    for (int i = 0; i < 200; ++i) {
      ASSERT_TRUE(character.move_to({character.root().position + Vec3d{0, 0, speed / 100}}));
      character.update(0.01);
    }
    EXPECT_EQ(playing(character), clip);
    EXPECT_NEAR(character.root_motion().position.z * 100, speed, 0.1);
  }
}

TEST(Matching, TagsRestrictAndFavour) {
  GraphMatch match = gaits();
  match.clips[2].tags = {{"hurry"}};
  match.clips[0].tags = {{"hurry", 0, 0.5}};
  match.only = {"hurry"};
  Character character = character_on(mannequin(), matching(match));
  ask(character, "x", "z", {0, 0, 3});
  play_for(character, 2);
  EXPECT_EQ(playing(character), "walk");
  character.set("hurry", 1);
  play_for(character, 0.2);
  EXPECT_EQ(playing(character), "run");
  ask(character, "x", "z", {});
  play_for(character, 2);
  for (int i = 0; i < 30; ++i) {
    play_for(character, 0.1);
    EXPECT_LT(why(character).layers[0].states[0].clips[0].time, 0.65);
  }

  std::swap(match.only, match.favour);
  for (const auto& [cost, clip] : {std::pair{0.0F, "walk"}, {50.0F, "run"}}) {
    Character other = character_on(mannequin(), matching(match));
    other.set("hurry", cost);
    ask(other, "x", "z", {0, 0, 1.4});
    play_for(other, 3);
    EXPECT_EQ(playing(other), clip);
    EXPECT_NEAR(settled_velocity(other).z, 1.4, 0.15);
  }
}

TEST(Matching, ItIsAStateAmongOthersWithATimeOfItsOwn) {
  GraphDescription description = matching(gaits());
  description.layers[0].states.push_back(
      {.name = "wave", .clips = {{"wave"}}, .wrap = Wrap::kClamp});
  description.layers[0].transitions = {{{"move"}, "wave", "time > 3"},
                                       {{"wave"}, "move", "finished"}};
  Character character = character_on(mannequin(), description);
  for (const double speed : {1.0, 3.0}) {
    ask(character, "x", "z", {0, 0, speed});
    play_for(character, 1.49);
  }
  EXPECT_EQ(current_state(character), "move");
  play_for(character, 0.05);
  EXPECT_EQ(current_state(character), "wave");
  play_for(character, mannequin().find_clip("wave")->duration() + 1.5);
  EXPECT_EQ(playing(character), "run");
}

TEST(Matching, SavedBytesGoOnToTheSameStateAndDamagedOnesAreRefused) {
  Character character = character_on(mannequin(), matching(gaits()));
  ask(character, "x", "z", {2, 0, -1});
  play_for(character, 0.35);
  Character restored(character.graph());
  ASSERT_TRUE(restored.restore(character.save()));
  for (Character* one : {&character, &restored}) play_for(*one, 2);
  EXPECT_EQ(restored.save(), character.save());

  GraphState state = character.state().graph;
  state.inner.actives[0].take = 9;
  EXPECT_FALSE(character.graph().restore(std::as_bytes(std::span(&state, 1))));
}

TEST(Matching, ItSaysWhatEachCandidateCosts) {
  Character character = character_on(mannequin(), matching(gaits()));
  play_for(character, 1);
  ask(character, "x", "z", {0, 0, 3});
  const std::vector<MatchCandidate> candidates = why(character).candidates;
  ASSERT_EQ(candidates.size(), 5);
  EXPECT_EQ(candidates[0].clip, "idle");
  EXPECT_GT(candidates[0].path, 1);
  EXPECT_EQ(candidates[0].cost, candidates[0].path + candidates[0].facing);
  EXPECT_TRUE(std::ranges::is_sorted(std::span(candidates).subspan(1), {}, &MatchCandidate::cost));
  EXPECT_THAT(why(character).no_motion_for,
              testing::IsSupersetOf({"going backwards", "going forwards faster than 3 m/s"}));

  GraphMatch match = gaits();
  match.clips = {{"walk"}};
  EXPECT_THAT(Graph::create(matching(match), mannequin())->warnings()[0],
              HasSubstr("no motion for standing"));
}

TEST(Matching, ALibraryThatCannotWorkIsRefusedWithTheCause) {
  const auto fault = [](const GraphMatch& match, const Archive& archive = mannequin()) {
    return Graph::create(matching(match), archive).error().message();
  };
  const auto with = [](auto change) {
    GraphMatch match = gaits();
    change(match);
    return match;
  };
  EXPECT_THAT(fault(with([](GraphMatch& match) { match.clips = {{"idle"}, {"wave"}}; })),
              HasSubstr("none of the clips in 'match' travels"));
  EXPECT_THAT(fault(with([](GraphMatch& match) { match.clips = {{"cr*ch"}}; })),
              HasSubstr("no clip's name is like"));
  EXPECT_THAT(fault(with([](GraphMatch& match) { match.velocity = {"x"}; })),
              HasSubstr("two parameters"));
  EXPECT_THAT(fault(with([](GraphMatch& match) { match.only = {"low"}; })),
              HasSubstr("has the tag 'low'"));
  EXPECT_THAT(fault(with([](GraphMatch& match) { match.joints = {"fot.L"}; })),
              HasSubstr("did you mean 'foot.L'"));
  EXPECT_THAT(fault(gaits(), baked(make_mannequin())), HasSubstr("no feet to match"));
  const std::vector<Archive> other{ramps({{"up", 1, 0, 1}})};
  EXPECT_THAT(Graph::create(matching(gaits()), mannequin(), other).error().message(),
              HasSubstr("archive 2 does not fit"));
}

}  // namespace
}  // namespace tarsus::test
