#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "core/matchers.hpp"
#include "core/random.hpp"
#include "mannequin.hpp"
#include "tarsus/anim/model_space.hpp"
#include "tarsus/bake/arrays.hpp"
#include "tarsus/bake/compress.hpp"
#include "tarsus/bake/locomotion.hpp"
#include "tarsus/play/character.hpp"

namespace tarsus::test {

template <class T>
T value_or_fail(Result<T> result) {
  if (!result) throw std::runtime_error(result.error().message());
  return *std::move(result);
}

inline Archive baked(const Scene& scene) {
  return value_or_fail(Archive::from_bytes(
      value_or_fail(compress(scene, {.error = 2e-5, .effort = Effort::kFast})).archive));
}

inline const Archive& mannequin(int pairs_of_legs = 1) {
  static std::map<int, Archive> made;
  if (!made.contains(pairs_of_legs)) {
    Scene scene = make_mannequin(pairs_of_legs);
    EXPECT_TRUE(find_locomotion(scene));
    made.emplace(pairs_of_legs, baked(scene));
  }
  return made.at(pairs_of_legs);
}

/// Replaces each key of a joint's rotation in a clip by `change(seconds, rotation)`.
inline void change_rotations(Scene& scene, const char* clip, const char* joint, auto change) {
  const auto index =
      std::ranges::find(scene.joints, joint, &SourceJoint::name) - scene.joints.begin();
  Curve& curve =
      std::ranges::find(scene.clips, clip, &SourceClip::name)->joints[index].rotation.value();
  for (std::size_t key = 0; key < curve.times->size(); ++key) {
    double* const q = &curve.values[4 * key];
    const Quatd changed = change((*curve.times)[key], Quatd{q[0], q[1], q[2], q[3]});
    std::ranges::copy(std::array{changed.x, changed.y, changed.z, changed.w}, q);
  }
}

/// Clips of one joint, in which y goes from `from` to `to`: a pose is then one number.
struct Ramp {
  const char* name;
  double seconds;
  float from;
  float to;
  std::vector<Event> events;
  RootMotion root_motion;
};

inline Archive ramps(const std::vector<Ramp>& all) {
  Scene scene{.joints = {{"dot"}}};
  for (const Ramp& ramp : all) {
    const std::vector<double> times{0, ramp.seconds};
    SourceClip clip{
        .name = ramp.name,
        .duration = ramp.seconds,
        .joints = {{curve_of(times, std::vector<Vec3>{{0, ramp.from, 0}, {0, ramp.to, 0}})}},
        .events = ramp.events,
        .root_motion = ramp.root_motion};
    EXPECT_TRUE(add_track(clip, "level", curve_of(times, std::vector{ramp.from, ramp.to})));
    scene.clips.push_back(clip);
  }
  return baked(scene);
}

inline double level_of(const Character& character) { return character.matrices()[0].column(3).y; }

inline int joint_of(const Archive& archive, const char* name) {
  return static_cast<int>(archive.skeleton().find_joint(name).value());
}

inline Vec3 position_in(const Pose& pose, int joint) {
  return joint_to_model_space(pose, joint).column(3);
}

/// The mannequin's idle, walk and run by "speed".
inline GraphDescription locomotion_graph() {
  const GraphNode move{"move", {{"idle"}, {"walk"}, {"run"}}, {"speed"}};
  return {.parameters = {{"speed"}, {"turn"}}, .layers = {{.states = {move}}}, .turn = "turn"};
}

inline Character character_on(const Archive& archive, const GraphDescription& description) {
  return Character(value_or_fail(Graph::create(description, archive)));
}

inline std::string_view current_state(const Character& character, std::size_t layer = 0) {
  return character.graph().state_name(character.state().graph, layer);
}

/// Updates it at 100 Hz, and returns the events, each with a space after it.
inline std::string play_for(Character& character, double seconds) {
  std::string heard;
  for (long i = 0; i < std::lround(seconds * 100); ++i)
    character.update(0.01, {}, [&](const Event& event) { heard += event.name + " "; });
  return heard;
}

inline Vec3d in_the_world(const Character& character, const char* joint) {
  const Mat4& matrix = character.matrices()[joint_of(character.graph().archive(), joint)];
  return transform_point(to_transform(character.root()), cast<double>(matrix.column(3)));
}

template <class T>
bool have_the_same_bytes(const T& a, const T& b) {
  return std::ranges::equal(std::as_bytes(std::span(a)), std::as_bytes(std::span(b)));
}

}  // namespace tarsus::test
