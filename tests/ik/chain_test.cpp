#include "tarsus/ik/chain.hpp"

#include <cmath>
#include <vector>

#include "core/matchers.hpp"
#include "core/random.hpp"

namespace tarsus::test {
namespace {

using testing::HasSubstr;

constexpr Vec3d kAlongX{1, 0, 0};
constexpr Vec3d kAlongY{0, 1, 0};
constexpr Vec3d kAlongZ{0, 0, 1};

struct Mechanism {
  std::vector<ChainJoint> joints;
  std::vector<JointRange> ranges;

  void add(Transformd origin, Vec3d axis, JointRange range = {},
           JointKind kind = JointKind::kRevolute) {
    joints.push_back({origin, kind, axis, ranges.size()});
    ranges.push_back(range);
  }
  void end_at(Vec3d tip) { joints.push_back({{tip}, JointKind::kFixed}); }

  [[nodiscard]] Chain chain() const { return Chain::create(joints, ranges).value(); }

  /// Straight from the definition, with the C library's trigonometry.
  [[nodiscard]] Transformd tip(std::span<const double> values) const {
    Transformd frame;
    for (const ChainJoint& joint : joints) {
      frame = frame * joint.origin;
      if (joint.kind == JointKind::kFixed) continue;
      const double amount = joint.multiplier * values[joint.value] + joint.offset;
      const Quatd turn = Quatd::from_parts(joint.axis * std::sin(amount / 2), std::cos(amount / 2));
      frame = frame * (joint.kind == JointKind::kPrismatic ? Transformd{joint.axis * amount}
                                                           : Transformd{{}, turn});
    }
    return frame;
  }

  std::vector<double> any_values(Random& random) const {
    std::vector<double> values;
    for (const auto [lower, upper] : ranges)
      values.push_back(random.between(std::max(lower, -kPi), std::min(upper, kPi)));
    return values;
  }

  void expect_within_limits(std::span<const double> values) const {
    for (std::size_t i = 0; i < values.size(); ++i) {
      EXPECT_THAT(values[i],
                  testing::AllOf(testing::Ge(ranges[i].lower), testing::Le(ranges[i].upper)));
    }
  }
};

Mechanism any_mechanism(Random& random, int count) {
  Mechanism mechanism;
  for (int i = 0; i < count; ++i) {
    const bool slides = i % 5 == 3;
    const double reach = slides ? 0.2 : random.between(1, 4);
    mechanism.add({random.vector(-0.3, 0.3), random.rotation()}, random.direction(),
                  {-reach, reach / 2}, slides ? JointKind::kPrismatic : JointKind::kRevolute);
  }
  mechanism.end_at(random.vector(-0.2, 0.2));
  return mechanism;
}

/// Any first axis, any offsets, and a knee whose axis may be reversed or a little skew.
Mechanism any_leg(Random& random, double skew = 0) {
  Mechanism leg;
  leg.add({random.vector(), random.rotation()},
          normalized(Vec3d{1, random.between(-1, 1), random.between(-1, 1)}));
  leg.add({random.vector(-0.1, 0.1)}, kAlongY);
  leg.add({random.vector(-0.1, 0.1) - kAlongZ * 0.3},
          normalized(Vec3d{skew, random.bits() % 2 == 0 ? 1.0 : -1.0, 0}));
  leg.end_at(random.vector(-0.1, 0.1) - kAlongZ * 0.3);
  return leg;
}

Mechanism dog_leg(JointRange knee = {}) {
  Mechanism leg;
  leg.add({}, kAlongX);
  leg.add({{0, 0.08, 0}}, kAlongY);
  leg.add({{0, 0, -0.2}}, kAlongY, knee);
  leg.end_at({0, 0, -0.25});
  return leg;
}

TEST(Chain, TheTipIsTheProductOfTheJoints) {
  Random random;
  for (int count = 0; count < 12; ++count) {
    const Mechanism mechanism = any_mechanism(random, count);
    const std::vector<double> values = mechanism.any_values(random);
    const Transformd tip = mechanism.chain().tip(values);
    EXPECT_THAT(tip.translation, Near(mechanism.tip(values).translation, 1e-13));
    EXPECT_NEAR(std::abs(dot(tip.rotation, mechanism.tip(values).rotation)), 1, 1e-13);
  }
}

TEST(Chain, ReachablePosesAreReachedWithinTheLimits) {
  Random random;
  for (const int count : {1, 2, 3, 5, 6, 7, 12, 40}) {
    const Mechanism mechanism = any_mechanism(random, count);
    const Chain chain = mechanism.chain();
    for (int trial = 0; trial < 100; ++trial) {
      const Transformd goal = mechanism.tip(mechanism.any_values(random));
      const bool turned = trial % 2 == 0;
      std::vector<double> values(mechanism.ranges.size());
      ASSERT_TRUE(
          chain
              .solve({goal.translation, turned ? std::optional(goal.rotation) : std::nullopt},
                     values)
              .reached)
          << count;
      const Transformd tip = mechanism.tip(values);
      EXPECT_THAT(tip.translation, Near(goal.translation, 1.01e-6));
      EXPECT_LE(turned ? to_axis_angle(tip.rotation * conjugate(goal.rotation)).radians : 0,
                1.01e-6);
      mechanism.expect_within_limits(values);
    }
  }
}

TEST(Chain, GearedJointsMoveTogether) {
  Mechanism finger;
  finger.add({}, kAlongZ, {0, 1.5});
  finger.joints.push_back({{kAlongX}, JointKind::kRevolute, kAlongZ, 0, 0.5, 0.1});
  finger.end_at(kAlongX);
  // The knuckle at 1 puts the second joint at 0.6.
  const Vec3d target{std::cos(1.0) + std::cos(1.6), std::sin(1.0) + std::sin(1.6), 0};
  std::vector<double> values{0};
  EXPECT_TRUE(finger.chain().solve({target}, values).reached);
  EXPECT_NEAR(values[0], 1, 1e-6);
}

TEST(Chain, AnUnreachableTargetGetsTheClosestApproach) {
  Mechanism arm;
  for (int i = 0; i < 4; ++i)
    arm.add({kAlongX * (i == 0 ? 0 : 0.25)}, i % 2 == 0 ? kAlongZ : kAlongY);
  arm.end_at(kAlongX * 0.25);
  std::vector<double> values{1, 1, 1, 1};
  const ChainFit fit = arm.chain().solve({{0, 3, 0}}, values);
  EXPECT_FALSE(fit.reached);
  EXPECT_NEAR(fit.distance, 2, 1e-5);
  EXPECT_FALSE(arm.chain().solve({{std::nan(""), 0, 0}}, values).reached);
  EXPECT_TRUE(std::isfinite(values[0]));
}

TEST(ClosedForm, IsExactForAnyOffsetsAndFindsTheNearestBranch) {
  Random random;
  for (int trial = 0; trial < 1000; ++trial) {
    const Mechanism leg = any_leg(random);
    const Chain chain = leg.chain();
    ASSERT_TRUE(chain.has_closed_form());
    const std::vector<double> truth = leg.any_values(random);
    std::vector<double> values = truth;
    for (double& value : values) value += 1e-4;
    // A tolerance that one step of an iteration could not be trusted to meet.
    ASSERT_TRUE(chain.solve({leg.tip(truth).translation}, values, {.tolerance = 1e-11}).reached);
    EXPECT_THAT(values, testing::Pointwise(testing::DoubleNear(1e-3), truth));
  }
}

TEST(ClosedForm, IsExactAtFullStretch) {
  const Mechanism leg = dog_leg();
  Random random;
  for (int trial = 0; trial < 100; ++trial) {
    const std::vector<double> straight{random.between(-1, 1), random.between(-1, 1), 0};
    std::vector<double> values{0, 0.5, -1};
    EXPECT_LT(leg.chain().follow({leg.tip(straight).translation}, values, 4).distance, 1e-13);
    EXPECT_THAT(values, testing::Pointwise(testing::DoubleNear(1e-6), straight));
  }
}

TEST(ClosedForm, MendsAxesThatAFileLeftALittleSkew) {
  Random random;
  for (int trial = 0; trial < 200; ++trial) {
    const Mechanism leg = any_leg(random, 1e-3);
    ASSERT_TRUE(leg.chain().has_closed_form());
    const Vec3d target = leg.tip(leg.any_values(random)).translation;
    std::vector<double> values(3);
    leg.chain().solve({target}, values, {.tolerance = 1e-8});
    EXPECT_THAT(leg.tip(values).translation, Near(target, 1.01e-8));
  }
  EXPECT_FALSE(any_leg(random, 0.1).chain().has_closed_form());
}

TEST(ClosedForm, AStraightLegBendsTheWayThatItsLimitsAllow) {
  for (const JointRange knee : {JointRange{-2, 0}, JointRange{0, 2}}) {
    std::vector<double> values(3);
    EXPECT_TRUE(dog_leg(knee).chain().follow({{0, 0.08, -0.3}}, values, 4).reached);
    dog_leg(knee).expect_within_limits(values);
  }
}

TEST(Follow, AKneeKeepsItsSideThroughFullStretch) {
  for (const double side : {-1.0, 1.0}) {
    const Chain chain = dog_leg().chain();
    std::vector<double> values{0, -side * 0.8, side * 1.6};
    for (int i = 0; i <= 2000; ++i) {
      // Out past the leg's 0.45 m and back, five times.
      const Vec3d target{0.05 * std::sin(i * 0.02), 0.08, -0.42 + 0.1 * std::cos(i * kPi / 200)};
      const ChainFit fit = chain.follow({target}, values, 10);
      ASSERT_GT(values[2] * side, 0) << i;
      ASSERT_NEAR(fit.distance, std::max(std::hypot(target.x, target.z) - 0.45, 0.0), 1e-3);
    }
  }
}

TEST(Follow, TracksASmoothPathAndNeverJumps) {
  Random random;
  for (const int count : {3, 6, 7}) {
    const Mechanism mechanism = any_mechanism(random, count);
    const Chain chain = mechanism.chain();
    std::vector<double> values(mechanism.ranges.size());
    std::vector<double> truth = values;
    for (int i = 0; i < 600; ++i) {
      for (std::size_t j = 0; j < truth.size(); ++j)
        truth[j] = 0.09 * std::sin(i * 0.005 * static_cast<double>(j + 1));
      // The second half leaps about, mostly out of reach.
      const bool smooth = i < 300;
      const Vec3d target = smooth ? mechanism.tip(truth).translation : random.vector(-2, 2);
      const std::vector<double> before = values;
      EXPECT_TRUE(chain.follow({target}, values, 0.1).reached || !smooth) << count << " at " << i;
      ASSERT_THAT(values, testing::Pointwise(testing::DoubleNear(0.1 + 1e-12), before));
      mechanism.expect_within_limits(values);
    }
  }
}

TEST(Chain, NonsenseIsRefused) {
  Mechanism leg = dog_leg({1, -1});
  EXPECT_THAT(Chain::create(leg.joints, leg.ranges).error().message(),
              HasSubstr("range 2 is empty"));
  leg = dog_leg();
  leg.joints[1].axis = {};
  EXPECT_THAT(Chain::create(leg.joints, leg.ranges).error().message(),
              HasSubstr("joint 1 has an axis of zero"));
  Random random;
  leg = any_mechanism(random, kMaxChainJoints + 1);
  EXPECT_EQ(Chain::create(leg.joints, leg.ranges).error().code(), ErrorCode::kLimit);
}

}  // namespace
}  // namespace tarsus::test
