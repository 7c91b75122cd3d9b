#include "tarsus/play/springs.hpp"

#include <cmath>
#include <cstring>
#include <functional>
#include <limits>

#include "play/figures.hpp"

namespace tarsus::test {
namespace {

/// A chain of 40 cm that hangs from a root: joint 1 is its first, and the last only ends it.
struct Strand {
  explicit Strand(int bones = 4, SpringJoint link = {.stiffness = 1, .drag = 0.4}) {
    for (link.joint = 1; link.joint <= bones + 1; ++link.joint) {
      const float drop = link.joint == 1 ? 0 : 0.4F / static_cast<float>(bones);
      joints.push_back({"", link.joint - 1, {{0, -drop, 0}}});
      rig.springs[0].joints.push_back(link);
    }
  }

  Strand& with(const Collider& collider) {
    rig.collider_groups[0].push_back(static_cast<int>(rig.colliders.size()));
    rig.colliders.push_back(collider);
    return *this;
  }

  std::vector<Joint> joints{{"root"}};
  SpringRig rig{.springs = {{.collider_groups = {0}}}, .collider_groups = {{}}};
};

class Swinging {
 public:
  explicit Swinging(const Strand& strand)
      : pose(value_or_fail(Skeleton::create(strand.joints))),
        model(pose.joint_count()),
        bones(value_or_fail(SpringBones::create(pose.skeleton(), strand.rig))),
        state(bones.state_bytes() / 8) {}

  /// Returns the end of the chain in model space.
  Vec3d update(const SpringFrame& frame, const std::function<void(Pose&)>& animate = {}) {
    pose.reset();
    if (animate) animate(pose);
    to_model_space(pose.skeleton(), pose, model);
    bones.update(std::as_writable_bytes(std::span(state)), frame, pose, model);
    return at(model.size() - 1);
  }

  Vec3d settle(Vec3d wind = {}, const std::function<void(Pose&)>& animate = {}) {
    for (int frame = 0; frame < 600; ++frame) update({1.0 / 60, {}, wind}, animate);
    return at(model.size() - 1);
  }

  [[nodiscard]] Vec3d at(std::size_t joint) const { return cast<double>(model[joint].column(3)); }

  Pose pose;
  std::vector<Mat4> model;
  SpringBones bones;
  std::vector<double> state;
};

using Motion = std::function<Transformd(double)>;

Transformd swaying(double time) { return {{0.05 * std::sin(2 * kPi * time), 0, 0}}; }

Transformd dancing(double time) {
  return {{0.1 * std::sin(5 * time), 0.05 * std::sin(11 * time), 0.1 * std::sin(3 * time)},
          Quatd::from_axis_angle(normalized(Vec3d{1, 3, 0.5}), 0.8 * std::sin(4 * time))};
}

/// The end of the chain at each frame of eight seconds.
std::vector<Vec3d> ends_of(const Strand& strand, double rate, const Motion& motion) {
  Swinging chain(strand);
  std::vector<Vec3d> ends;
  for (int frame = 0; frame <= 8 * rate; ++frame) {
    ends.push_back(chain.update({1 / rate, motion(frame / rate)}));
  }
  return ends;
}

double swing_of(const Strand& strand, double rate) {
  const std::vector<Vec3d> ends = ends_of(strand, rate, swaying);
  const auto range = [&](double Vec3d::* axis) {
    const auto [low, high] = std::ranges::minmax(std::span(ends).last(ends.size() / 2), {}, axis);
    return high.*axis - low.*axis;
  };
  return std::hypot(range(&Vec3d::x), range(&Vec3d::y));
}

double farthest_apart(std::span<const Vec3d> a, std::span<const Vec3d> b) {
  double most = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (const double apart = length(a[i] - b[i]); !(apart <= most)) most = apart;
  }
  return most;
}

TEST(Springs, SwingAsThreeVrmDoesAt60HzWhateverTheFrameRate) {
  struct Row {
    double stiffness;
    double drag;
    /// three-vrm 3.5.5 at 60 Hz, from `scripts/bench springs`.
    double millimetres;
  };
  for (const auto [stiffness, drag, millimetres] : std::vector<Row>{{0.25, 0.1, 494.0},
                                                                    {0.25, 0.4, 190.9},
                                                                    {0.25, 0.8, 59.7},
                                                                    {1, 0.1, 105.5},
                                                                    {1, 0.4, 229.9},
                                                                    {1, 0.8, 270.1},
                                                                    {4, 0.1, 23.2},
                                                                    {4, 0.4, 64.7},
                                                                    {4, 0.8, 118.4}}) {
    for (const double rate : {24.0, 30.0, 58.0, 60.0, 75.0, 144.0, 240.0}) {
      EXPECT_NEAR(1000 * swing_of(Strand(4, {.stiffness = stiffness, .drag = drag}), rate),
                  millimetres, millimetres * (rate == 60 ? 0.02 : 0.035))
          << stiffness << ", " << drag << " at " << rate;
    }
  }
}

TEST(Springs, FollowThePlainAlgorithmOfTheSpecification) {
  const SpringJoint link{.hit_radius = 0.02, .stiffness = 1.5, .gravity_power = 0.3, .drag = 0.3};
  const Collider capsule{
      .offset = {0.07, -0.3, -0.1}, .tail = Vec3d{0.07, -0.2, 0.1}, .radius = 0.04};
  const std::vector<Vec3d> ends = ends_of(Strand(4, link).with(capsule), 60, dancing);

  std::vector<Vec3d> tips{{0, -0.1, 0}, {0, -0.2, 0}, {0, -0.3, 0}, {0, -0.4, 0}};
  std::vector<Vec3d> before = tips;
  int hits = 0;
  for (int frame = 1; frame <= 240; ++frame) {
    const Transformd world = dancing(frame / 60.0);
    const Vec3d from = transform_point(world, capsule.offset);
    const Vec3d along = transform_point(world, *capsule.tail) - from;
    Vec3d head = world.translation;
    Vec3d axis = rotate(world.rotation, Vec3d{0, -1, 0});
    for (std::size_t i = 0; i < tips.size(); ++i) {
      Vec3d next = tips[i] + (tips[i] - before[i]) * (1 - link.drag) +
                   (axis * link.stiffness + link.gravity_direction * link.gravity_power) / 60;
      next = head + normalized(next - head) * 0.1;
      const Vec3d core =
          from + along * std::clamp(dot(next - from, along) / dot(along, along), 0., 1.);
      if (length(next - core) < 0.06) {
        next = head + normalized(core + normalized(next - core) * 0.06 - head) * 0.1;
        ++hits;
      }
      before[i] = std::exchange(tips[i], next);
      axis = normalized(next - head);
      head = next;
    }
    ASSERT_THAT(transform_point(world, ends[frame]), Near(tips.back(), 1e-4)) << frame;
  }
  EXPECT_GT(hits, 20);
}

TEST(Springs, ALimpBoneHasAPendulumsPeriod) {
  Swinging chain(Strand(1, {.stiffness = 0, .gravity_power = 9.81 / 60, .drag = 0}));
  const auto tilt = [](Pose& pose) { pose.set(1, {{}, Quat::from_axis_angle({0, 0, 1}, 0.05)}); };
  std::vector<double> crossings;
  double last = 1;
  for (int frame = 0; frame < 1440; ++frame) {
    const double x = chain.update({1.0 / 144}, tilt).x;
    if (last > 0 && x <= 0) crossings.push_back(frame / 144.0);
    last = x;
  }
  ASSERT_GE(crossings.size(), 8);
  EXPECT_NEAR((crossings[7] - crossings[0]) / 7, 2 * kPi * std::sqrt(0.4 / 9.81), 0.005);
}

TEST(Springs, WindIsTheSameAsRunningThroughStillAir) {
  // At rest, the drag across the bone balances the stiffness across it.
  const Vec3d blown = Swinging(Strand(1)).settle({2, 0, 0});
  EXPECT_NEAR(blown.x / -blown.y, 0.4 * 2 / 1, 1e-4);
  for (const double rate : {30.0, 144.0}) {
    const auto running = [](double time) { return Transformd{{-2 * time, 0, 0}}; };
    EXPECT_THAT(ends_of(Strand(), rate, running).back(),
                Near(Swinging(Strand()).settle({2, 0, 0}), 1e-4));
  }
}

TEST(Springs, ACenterHidesItsOwnMovement) {
  Strand strand;
  strand.rig.springs[0].center = 0;
  Swinging chain(strand);
  for (int frame = 0; frame < 200; ++frame) {
    const Transform root = cast<float>(dancing(frame / 50.0));
    const Vec3d end =
        chain.update({0.02, swaying(frame / 50.0)}, [&](Pose& pose) { pose.set(0, root); });
    ASSERT_THAT(end, Near(cast<double>(transform_point(root, Vec3{0, -0.4F, 0})), 1e-4));
  }
}

TEST(Springs, AreSmootherBetweenStepsThanKeysAt60HzWouldBe) {
  const auto sharpest = [](const Strand& strand, double rate) {
    std::vector<Vec3d> ends = ends_of(strand, rate, dancing);
    for (std::size_t i = 0; i < ends.size(); ++i) {
      ends[i] = transform_point(dancing(static_cast<double>(i) / rate), ends[i]);
    }
    double most = 0;
    for (std::size_t i = ends.size() / 2; i + 1 < ends.size(); ++i) {
      most = std::max(most, length(ends[i + 1] - ends[i] * 2 + ends[i - 1]) * rate * rate);
    }
    return most;
  };
  for (const double stiffness : {0.5, 4.0}) {
    const Strand strand(4, {.stiffness = stiffness, .drag = 0.3});
    for (const double rate : {144.0, 240.0}) {
      // Straight lines between steps would put a whole step's change of velocity into one frame.
      EXPECT_LT(sharpest(strand, rate), 0.9 * rate / 60 * sharpest(strand, 60))
          << stiffness << " at " << rate;
    }
  }
}

TEST(Springs, AChainThatLeansOnAColliderIsStillAtAnyFrameTime) {
  Swinging chain(Strand().with({.offset = {0.03, -0.28, 0}, .radius = 0.06}));
  const Vec3d rest = chain.settle({0.5, 0, 0});
  EXPECT_LT(chain.at(4).x, -0.015);
  Random random;
  for (int frame = 0; frame < 500; ++frame) {
    ASSERT_THAT(chain.update({random.between(0, 0.04), {}, {0.5, 0, 0}}), Near(rest, 2e-5));
  }
}

TEST(Springs, NeverPassThroughAPlane) {
  const Vec3d normal = normalized(Vec3d{0.2, 1, 0});
  Swinging chain(Strand(4, {.hit_radius = 0.01, .gravity_power = 1})
                     .with({.joint = -1, .offset = {0, -0.25, 0}, .normal = normal * 3}));
  double lowest = 1;
  for (int frame = 0; frame < 600; ++frame) {
    chain.update({1.0 / 144, dancing(frame / 144.0)});
    for (int joint = 2; joint <= 5; ++joint) {
      lowest = std::min(lowest, dot(chain.at(joint) - Vec3d{0, -0.25, 0}, normal));
    }
  }
  EXPECT_NEAR(lowest, 0.01, 1e-5);
}

TEST(Springs, AnInsideSphereKeepsThemIn) {
  const Collider cage{.offset = {0, -0.4, 0}, .radius = 0.1, .is_inside = true};
  const Vec3d end = Swinging(Strand(1).with(cage)).settle({3, 0, 0});
  EXPECT_NEAR(length(end - cage.offset), 0.1, 1e-3);
}

TEST(Springs, AColliderOnASwingingJointSwingsWithIt) {
  Strand strand(1);
  strand.joints.insert(strand.joints.end(), {{"", 0, {{0.3F, 0, 0}}}, {"", 3, {{0, -0.4F, 0}}}});
  strand.rig.springs[0].collider_groups.clear();
  strand.rig.springs.push_back(
      {.joints = {{.joint = 3, .stiffness = 0.5, .drag = 0.1}, {4}}, .collider_groups = {0}});
  Swinging chains(strand.with({.joint = 2, .radius = 0.25}));
  chains.settle({1.5, 0, 0});
  EXPECT_NEAR(length(chains.at(4) - chains.at(2)), 0.25, 5e-3);
}

TEST(Springs, KeepWithinConesHingesAndRanges) {
  const auto blown = [](const SpringLimit& limit, Vec3d wind) {
    return Swinging(Strand(1, {.limit = limit})).settle(wind) / 0.4;
  };
  EXPECT_NEAR(std::acos(-blown({0.3}, {9, 0, 9}).y), 0.3, 1e-4);
  EXPECT_THAT(blown({0.3, 0.0}, {9, 0, 9}), Near(Vec3d{0, -std::cos(0.3), std::sin(0.3)}, 1e-4));
  EXPECT_THAT(
      blown({0.3, 0.5}, {-9, 0, -9}),
      Near(Vec3d{-std::sin(0.5), -std::cos(0.5) * std::cos(0.3), -std::cos(0.5) * std::sin(0.3)},
           1e-4));
  EXPECT_THAT(blown({.angle = 0.5, .axis = {1, 0, 0}}, {}),
              Near(Vec3d{std::cos(0.5), -std::sin(0.5), 0}, 1e-4));
  for (const Vec3d end :
       ends_of(Strand(1, {.drag = 0.1, .limit = SpringLimit{0.1}}), 144, dancing)) {
    ASSERT_LT(std::hypot(end.x, end.z), 0.4 * std::sin(0.1) + 1e-5);
  }
}

TEST(Springs, AreAsPreciseTenKilometresFromTheOrigin) {
  const auto far = [](double time) { return Transformd{{1e4, 0, -1e4}} * dancing(time); };
  EXPECT_LT(farthest_apart(ends_of(Strand(), 144, far), ends_of(Strand(), 144, dancing)), 1e-5);
}

TEST(Springs, ATeleportCarriesThemAlongWithoutAWhip) {
  struct Jump {
    Transformd by;
    bool is_flagged;
    double seconds;
  };
  const Transformd turn{{}, Quatd::from_axis_angle({0, 1, 0}, 3)};
  for (const auto& [by, is_flagged, seconds] :
       {Jump{{{0.1, 0, 0}}, true, 0.01}, Jump{{{0.1, 0, 0}}, false, 0}, Jump{turn, false, 0.01},
        Jump{{{500, 3, 0}}, false, 0.01}}) {
    Swinging plain{Strand()};
    Swinging moved{Strand()};
    Vec3d last;
    for (int frame = 0; frame < 200; ++frame) {
      const Transformd world = Transformd{{0, 0, frame * 0.03}} * swaying(frame * 0.01);
      const Transformd shift = frame > 101 ? by : Transformd{};
      last = plain.update({0.01, world});
      ASSERT_THAT(moved.update({0.01, shift * world}), Near(last, 1e-5)) << frame;
      if (frame != 101) continue;
      ASSERT_THAT(moved.update({seconds, by * world, {}, is_flagged}), Near(last, 1e-5));
    }
    EXPECT_LT(last.z, -0.1);
  }
}

TEST(Springs, ASteadySpeedIsNoTeleportHoweverGreat) {
  const auto flying = [](double time) { return Transformd{{300 * time, 0, 0}}; };
  EXPECT_THAT(ends_of(Strand(), 60, flying).back(), Near(Vec3d{-0.4, 0, 0}, 0.01));
}

TEST(Springs, ALongFrameIsManyShortOnes) {
  Swinging once{Strand()};
  Swinging often{Strand()};
  for (Swinging* chain : {&once, &often}) chain->update({});
  for (int frame = 1; frame <= 12; ++frame) often.update({1.0 / 60, {{frame * 0.01, 0, 0}}});
  EXPECT_THAT(once.update({0.2, {{0.12, 0, 0}}}), Near(often.at(5), 1e-5));
  EXPECT_THAT(once.update({1e9, {{0.12, 0, 0}}}), Near(Vec3d{0, -0.4, 0}, 0.01));
}

TEST(Springs, AScaledOrMirroredRigSwingsAsTheOriginalDoes) {
  const SpringJoint link{0, 0.02, 1, 0.3, {0, -1, 0}, 0.4, SpringLimit{0.5, 0.3, {0.1, -1, 0.2}}};
  const Strand original = Strand(4, link).with({.offset = {0.07, -0.3, 0}, .radius = 0.05});
  const std::vector<Vec3d> expected = ends_of(original, 50, dancing);

  for (const Vec3d scale : {Vec3d{3, 3, 3}, Vec3d{-1, 1, 1}}) {
    const auto scaled = [&](double time) {
      const Transformd world = dancing(time);
      const Quatd q = world.rotation;
      return Transformd{world.translation * scale, scale.x < 0 ? Quatd{q.x, -q.y, -q.z, q.w} : q,
                        scale};
    };
    EXPECT_LT(farthest_apart(ends_of(original, 50, scaled), expected), 1e-4);

    // The same scale on the root joint.
    Swinging chain(original);
    for (int frame = 0; frame < 200; ++frame) {
      Transformd world = scaled(frame / 50.0);
      world.scale = {1, 1, 1};
      const Vec3d end = chain.update(
          {0.02, world}, [&](Pose& pose) { pose.set(0, {{}, {}, cast<float>(scale)}); });
      ASSERT_THAT(end, Near(expected[frame] * scale, 1e-3)) << frame;
    }
  }

  // In centimetres under a root that scales them to metres, and with a joint that mirrors.
  Strand exported = original;
  exported.joints[0].rest.scale = {0.01F, 0.01F, 0.01F};
  for (Joint& joint : exported.joints) joint.rest.translation *= 100;
  exported.rig.colliders[0].offset *= 100;
  exported.joints[2].rest.scale.x = -1;
  for (int i = 1; i <= 4; ++i) exported.rig.springs[0].joints[i].limit->axis.x *= -1;
  EXPECT_LT(farthest_apart(ends_of(exported, 50, dancing), expected), 1e-4);
}

TEST(Springs, LeaveThePoseAndTheMatricesInAgreementOnAnyRig) {
  Random random;
  Strand strand(6);
  strand.joints.push_back({"charm", 3});
  strand.joints.push_back({"other", 0});
  for (Joint& joint : strand.joints) joint.rest = cast<float>(random.transform());
  strand.joints[2].rest.scale.y *= -1;
  strand.rig.springs[0].joints.erase(strand.rig.springs[0].joints.begin() + 3);
  Swinging chain(strand);
  chain.update({});
  const Vec3d charm = chain.at(8);
  std::vector<Mat4> again(chain.model.size());
  for (int frame = 0; frame < 100; ++frame) {
    chain.update({0.021, dancing(frame * 0.021), {3, 0, 0}});
    to_model_space(chain.pose.skeleton(), chain.pose, again);
    for (std::size_t joint = 0; joint < again.size(); ++joint) {
      ASSERT_THAT(chain.model[joint].m,
                  testing::Pointwise(testing::FloatNear(1e-4F), again[joint].m));
    }
  }
  EXPECT_GT(length(chain.at(8) - charm), 0.1);
}

TEST(Springs, RestInTheAnimatedPose) {
  const auto raise = [](Pose& pose) {
    pose.set(1, {{}, Quat::from_axis_angle({0, 0, 1}, kPi / 2)});
  };
  Swinging chain{Strand()};
  EXPECT_THAT(chain.update({1.0 / 60}), Near(Vec3d{0, -0.4, 0}, 1e-6));
  EXPECT_LT(chain.update({1.0 / 60}, raise).x, 0.1);
  EXPECT_THAT(chain.settle({}, raise), Near(Vec3d{0.4, 0, 0}, 1e-4));
}

TEST(Springs, ACopyOfTheStateReplaysTheSameBits) {
  Swinging chain(Strand().with({.offset = {0.07, -0.3, 0}, .radius = 0.05}));
  const auto play = [&](int first) {
    for (int frame = first; frame < first + 50; ++frame)
      chain.update({0.007, dancing(frame * 0.007)});
    return chain.model;
  };
  play(0);
  const std::vector<double> saved = chain.state;
  const std::vector<Mat4> once = play(50);
  chain.state = saved;
  EXPECT_TRUE(have_the_same_bytes(play(50), once));
}

TEST(Springs, HealFromAnyBytesAndAnyFrame) {
  constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
  Strand strand = Strand().with({.offset = {0.3, -0.3, 0}, .radius = 0.05});
  strand.rig.springs.push_back({.joints = {{5}}, .center = 0, .tail_length = 0.1});
  Swinging chain(strand);
  const auto expect_healed = [&] {
    for (int frame = 0; frame < 240; ++frame) {
      ASSERT_LT(length(chain.update({0.025})), 0.4001);
    }
    ASSERT_THAT(chain.at(5), Near(Vec3d{0, -0.4, 0}, 1e-3));
  };
  Random random;
  const std::span<std::byte> bytes = std::as_writable_bytes(std::span(chain.state));
  for (std::size_t at = 0; at < bytes.size(); at += 4) {
    for (const float garbage : {static_cast<float>(kNan), 3e38F, -1e7F, 1e-30F}) {
      std::memcpy(&bytes[at], &garbage, 4);
      ASSERT_NO_FATAL_FAILURE(expect_healed()) << garbage << " at byte " << at;
    }
    for (std::byte& byte : bytes.subspan(at)) byte = static_cast<std::byte>(random.bits());
    ASSERT_NO_FATAL_FAILURE(expect_healed()) << "noise from byte " << at;
  }
  for (const SpringFrame& frame : {SpringFrame{kNan},
                                   {-1},
                                   {0.1, {{kNan, 0, 0}}},
                                   {0.1, {{}, {}, {}}},
                                   {0.1, {}, {kNan, 0, 0}},
                                   {0.1, {}, {1e300, 0, 0}}}) {
    EXPECT_LT(length(chain.update(frame)), 0.4001);
    expect_healed();
  }
  EXPECT_EQ(chain.update({0.025}, [](Pose& pose) { pose.set(0, {{}, {}, {}}); }), Vec3d{});
  expect_healed();
}

TEST(Springs, ARigThatLeadsNowhereIsRefused) {
  const auto fault = [](const Strand& strand) {
    return SpringBones::create(*Skeleton::create(strand.joints), strand.rig).error().message();
  };
  EXPECT_EQ(fault(Strand().with({.joint = 6})), "collider 0 names a joint that the skeleton lacks");
  EXPECT_EQ(fault(Strand(4, {.stiffness = 1e300})), "spring 0 has a number that is not finite");
}

}  // namespace
}  // namespace tarsus::test
