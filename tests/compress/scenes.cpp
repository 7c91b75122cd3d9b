#include "compress/scenes.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "tarsus/core/math.hpp"

namespace tarsus::test {
namespace {

constexpr Interpolation kStep = Interpolation::kStep;

void add_skin(Scene& scene, Random& random) {
  SourceSkin skin{.name = "skin"};
  for (int joint = static_cast<int>(scene.joints.size()) - 1; joint >= 0; joint -= 3) {
    skin.joints.push_back(joint);
    skin.inverse_binds.push_back(to_matrix(random.transform()));
  }
  scene.skins.push_back(std::move(skin));
}

/// Leaves a third of the joints at rest or still, and moves and scales some of the others.
void vary(SourceClip& clip, const Times& times, Random& random) {
  for (std::size_t i = 1; i < clip.joints.size(); ++i) {
    JointCurves& joint = clip.joints[i];
    const auto drift = wave(random, 0.1, 2);
    if (i % 6 == 2) joint.rotation.reset();
    if (i % 6 == 4) joint.rotation = turns(at({0}), [&](double) { return random.rotation(); });
    if (i % 5 == 1) joint.translation = vectors(times, drift);
    if (i % 9 == 3) joint.translation = vectors(at({0}), drift);
    if (i % 7 == 1)
      joint.scale = vectors(times, [&](double t) { return Vec3d{1, 1, 1} + drift(t); });
    if (i % 11 == 5) joint.scale = vectors(at({0}), [](double) { return Vec3d{-1, 0.9, 1.1}; });
  }
}

void add_tracks(SourceClip& clip, const Times& times, int count, Interpolation interpolation) {
  for (int i = 0; i < count; ++i) {
    const auto value = [&](double t) { return i % 4 == 3 ? i : (i + 1) * sin(3 * t + i); };
    clip.tracks.push_back({"track_" + std::to_string(i), numbers(times, value, interpolation)});
  }
}

void tumble(JointCurves& joint, const Times& times, Random& random) {
  const Vec3d axis = random.direction();
  const Vec3d other = random.direction();
  const double speed = 2 * kPi / times->back();
  joint.rotation =
      turns(times, [&](double t) { return turn(axis * (speed * t)) * turn(other * (2 * t)); });
}

}  // namespace

Parents chain(int joints) {
  Parents parents(joints);
  std::iota(parents.begin(), parents.end(), -1);
  return parents;
}

Parents fan(int joints) {
  Parents parents{-1};
  parents.resize(joints, 0);
  return parents;
}

Parents tree(int joints, Random& random) {
  Parents parents = chain(joints);
  for (int i = 4; i < joints; i += 4) parents[i] = static_cast<int>(random.bits() % i);
  return parents;
}

Parents shuffled(const Parents& parents, Random& random) {
  std::vector<int> place(parents.size());
  std::iota(place.begin(), place.end(), 0);
  for (std::size_t i = place.size(); i > 1; --i) {
    std::swap(place[i - 1], place[static_cast<std::size_t>(random.bits() % i)]);
  }
  Parents result(parents.size());
  for (std::size_t i = 0; i < parents.size(); ++i) {
    result[place[i]] = parents[i] < 0 ? -1 : place[parents[i]];
  }
  return result;
}

Scene rig(const Parents& parents, Random& random, double bone) {
  Scene scene;
  for (const int parent : parents) {
    scene.joints.push_back({.name = "joint_" + std::to_string(scene.joints.size()),
                            .parent = parent,
                            .rest = {random.vector(-bone, bone), random.rotation()}});
  }
  return scene;
}

Times at(std::vector<double> times) {
  return std::make_shared<const std::vector<double>>(std::move(times));
}

Times evenly(std::size_t frames, double rate) {
  std::vector<double> times(frames);
  for (std::size_t i = 0; i < frames; ++i) times[i] = static_cast<double>(i) / rate;
  return at(std::move(times));
}

Times unevenly(std::size_t keys, Random& random) {
  std::vector<double> times{0};
  while (times.size() < keys) times.push_back(times.back() + random.between(0.002, 0.15));
  return at(std::move(times));
}

SourceClip& add_clip(Scene& scene, std::string name, double duration) {
  scene.clips.push_back({.name = std::move(name),
                         .duration = duration,
                         .joints = std::vector<JointCurves>(scene.joints.size())});
  return scene.clips.back();
}

Curve numbers(const Times& times, const std::function<double(double)>& value,
              Interpolation interpolation) {
  Curve curve{interpolation, times, {}};
  for (const double time : *times) curve.values.push_back(value(time));
  return curve;
}

Curve vectors(const Times& times, const std::function<Vec3d(double)>& value,
              Interpolation interpolation) {
  Curve curve{interpolation, times, {}};
  for (const double time : *times) {
    const Vec3d v = value(time);
    for (const double number : {v.x, v.y, v.z}) curve.values.push_back(number);
  }
  return curve;
}

Curve turns(const Times& times, const std::function<Quatd(double)>& value,
            Interpolation interpolation) {
  Curve curve{interpolation, times, {}};
  for (const double time : *times) {
    const Quatd q = value(time);
    for (const double number : {q.x, q.y, q.z, q.w}) curve.values.push_back(number);
  }
  return curve;
}

Quatd turn(Vec3d v) { return Quatd::from_axis_angle(normalized(v), length(v)); }

std::function<Vec3d(double)> wave(Random& random, double size, double period) {
  const Vec3d slow = random.vector() * (0.7 * size);
  const Vec3d fast = random.vector() * (0.3 * size);
  const Vec3d phase = random.vector(0, 2 * kPi);
  return [=](double time) {
    const double angle = 2 * kPi * time / period;
    Vec3d v;
    for (std::size_t i = 0; i < 3; ++i) {
      v[i] = slow[i] * sin(angle + phase[i]) + fast[i] * sin(3 * angle - phase[i]);
    }
    return v;
  };
}

SourceClip& add_sway(Scene& scene, std::string name, const Times& times, Random& random,
                     const Sway& sway) {
  SourceClip& clip = add_clip(scene, std::move(name), times->back());
  for (std::size_t i = 0; i < scene.joints.size(); ++i) {
    const Transformd& rest = scene.joints[i].rest;
    const auto angles = wave(random, sway.radians, sway.period);
    clip.joints[i].rotation =
        turns(times, [&](double t) { return rest.rotation * turn(angles(t)); }, sway.interpolation);
    if (scene.joints[i].parent < 0) {
      clip.joints[i].translation =
          vectors(times, wave(random, sway.metres, sway.period), sway.interpolation);
    }
  }
  return clip;
}

void close_loop(SourceClip& clip) {
  const auto close = [](Curve& curve) {
    const std::size_t width = curve.values.size() / curve.times->size();
    for (std::size_t i = 0; i < width; ++i) {
      curve.values[curve.values.size() - width + i] = curve.values[i];
    }
  };
  for (JointCurves& joint : clip.joints) {
    for (auto* curve : {&joint.translation, &joint.rotation, &joint.scale}) {
      if (*curve) close(**curve);
    }
  }
  for (SourceTrack& track : clip.tracks) close(track.curve);
}

Scene figure(int joints, std::size_t frames, std::uint64_t seed) {
  Random random(seed);
  Scene scene = rig(tree(joints, random), random);
  add_sway(scene, "sway", evenly(frames), random);
  return scene;
}

Scene medley(int joints, std::size_t frames, std::uint64_t seed) {
  Random random(seed);
  Scene scene = rig(shuffled(tree(joints, random), random), random);
  add_skin(scene, random);
  const Times times = evenly(frames);
  const double end = times->back();
  const Times jumps = at({0, 0.2 * end, 0.43 * end, 0.7 * end, end});

  vary(add_sway(scene, "sway", times, random), times, random);
  add_tracks(scene.clips.back(), times, 11, Interpolation::kLinear);

  SourceClip& spin = add_sway(scene, "spin", times, random);
  for (std::size_t i = 0; i < spin.joints.size(); i += 3) tumble(spin.joints[i], times, random);

  SourceClip& steps = add_sway(scene, "steps", times, random);
  steps.joints.back().translation = vectors(jumps, wave(random, 0.3, end), kStep);
  add_tracks(steps, jumps, 2, kStep);

  add_tracks(add_sway(scene, "holds", jumps, random, {.interpolation = kStep}), jumps, 1, kStep);

  SourceClip& loop = add_sway(scene, "loop", times, random, {.period = end});
  loop.joints[0].rotation = turns(times, [&](double t) { return turn({0, 2 * kPi * t / end, 0}); });
  close_loop(loop);

  add_sway(scene, "uneven", unevenly(frames / 4 + 2, random), random);
  vary(add_sway(scene, "pose", at({0}), random), at({0}), random);
  return scene;
}

}  // namespace tarsus::test
