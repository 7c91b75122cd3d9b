// Motion matching: the game gives a velocity, and the character finds its own starts, turns and
// stops.
//   example_matching mannequin.tarsus

#include "../poses/example.hpp"
#include "tarsus/play/character.hpp"
#include "tarsus/play/explanation.hpp"

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const auto archive = or_exit(tarsus::Archive::open(argv[1]));

  const tarsus::GraphMatch match{.clips = {{"idle"}, {"walk"}, {"run"}}, .velocity = {"x", "z"}};
  const tarsus::GraphDescription description{
      .layers = {{.states = {{.name = "move", .match = match}}}},
      .feet = tarsus::PlantingOptions{}};
  tarsus::Character hero(or_exit(tarsus::Graph::create(description, archive)));

  // Its walk goes at 1.1 m/s and its run at 3, so each is played a little faster or slower.
  for (const float speed : {1.0F, -2.5F, 0.0F}) {
    hero.set("x", speed);
    for (int frame = 0; frame < 180; ++frame) hero.update(1.0 / 60);
    const tarsus::Explanation why = explain(hero.graph(), hero.state().graph);
    std::printf("%s at %.1f m/s\n", why.candidates[0].clip.c_str(),
                hero.root_motion().position.z * 60);
  }
}
