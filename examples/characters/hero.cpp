// A third-person hero whose root belongs to the game: it runs, attacks twice, jumps, rides a lift
// with a hand on the rail, and dodges to a mark. A stick and three buttons are played from a clock.
//   example_hero mannequin.tarsus hero.toml

#include <algorithm>

#include "../poses/example.hpp"
#include "tarsus/config/graph.hpp"
#include "tarsus/play/character.hpp"

namespace {

constexpr double kStep = 1.0 / 60;

/// A floor, and past z = 8 a lift that rises by a metre between 5 s and 7 s. A game would cast a
/// ray.
struct Level {
  double time = 0;

  [[nodiscard]] double lift() const { return std::clamp(time - 5, 0.0, 2.0) / 2; }
  tarsus::Ground operator()(tarsus::Vec3d at) const {
    if (at.z < 8) return {};
    return {.height = lift(), .velocity = {0, time > 5 && time <= 7 ? 0.5 : 0, 0}};
  }
};

/// The game's character controller.
struct Body {
  tarsus::Placement root;
  tarsus::Vec3d velocity;
  bool is_grounded = true;

  void step(const Level& level, tarsus::Vec3d stick, bool jumps) {
    if (is_grounded) velocity = lerp(velocity * tarsus::Vec3d{1, 0, 1}, stick, 0.15);
    velocity.y = is_grounded && jumps ? 4.5 : velocity.y - 9.81 * kStep;
    root.position += velocity * kStep;
    const double floor = level(root.position).height;
    is_grounded = root.position.y <= floor;
    root.position.y = std::max(root.position.y, floor);
  }
};

/// A stage of the game's own. Its state, the depth of a breath, is saved and rolled back with the
/// rest.
tarsus::Stage panting(std::size_t chest) {
  const auto pant = [chest](const tarsus::StageFrame& frame, tarsus::Pose& pose) {
    auto& effort = frame.state_as<double>();
    effort += (length(frame.footing.velocity) - effort) * std::min(frame.seconds, 1.0);
    tarsus::Transform local = pose.get(chest);
    local.rotation = local.rotation * tarsus::Quat::from_axis_angle({1, 0, 0}, effort / 20);
    pose.set(chest, local);
  };
  return {.name = "panting", .run = pant, .state_bytes = sizeof(double), .before = "look"};
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const auto archive = or_exit(tarsus::Archive::open(argv[1]));
  tarsus::Character hero(or_exit(tarsus::open_graph(argv[2], archive)));
  or_exit(hero.add_stage(panting(*archive.skeleton().find_joint("chest"))));
  hero.look_at(tarsus::Vec3d{3, 2, 12});
  hero.set_wind({2, 0, 0});

  int hits = 0;
  bool sword_cuts = false;
  const auto on_event = [&](const tarsus::Event& event) {
    if (event.name == "hit_on") ++hits;
    if (event.name.starts_with("hit_")) sword_cuts = event.name == "hit_on";
  };

  Level level;
  Body body;
  double highest = 0;
  for (int frame = 0; frame < 600; ++frame) {
    level.time += kStep;
    const tarsus::Vec3d stick{0, 0, frame < 240 ? 2.25 : 0};
    // The second press comes early, and waits. The jump cuts the third blow short, and closes its
    // window.
    hero.set("attack", frame == 30 || frame == 48 || frame == 105 ? 1 : 0);
    if (frame == 300) or_exit(hero.play("wave", {.slot = "arm.R"}));
    if (frame >= 300 && frame < 420) or_exit(hero.pin("hand.L", {{0.4, level.lift() + 1.2, 9.2}}));
    if (frame == 420) or_exit(hero.unpin("hand.L"));
    if (frame == 480) {
      or_exit(hero.play("sidestep"));
      or_exit(hero.warp_to(tarsus::Mark{{{1, 1, 9}, 0.5}}));
    }

    // The clip moves the root through a dodge, and the game does at all other times.
    if (hero.playing().empty()) {
      body.step(level, stick, frame == 120);
      or_exit(hero.move_to(body.root));
    }
    hero.set("speed", static_cast<float>(length(stick)));
    hero.set("grounded", body.is_grounded ? 1 : 0);
    hero.update(kStep, level, on_event);
    body.root = hero.root();
    if (frame < 240) highest = std::max(highest, body.root.position.y);
  }

  const auto [x, y, z] = hero.root().position;
  std::printf("%d hits, sword %s; jumped %.1f m; ended at %.2f %.2f %.2f\n", hits,
              sword_cuts ? "live" : "safe", highest, x, y, z);
  std::fputs(to_string(hero.explain()).c_str(), stdout);
}
