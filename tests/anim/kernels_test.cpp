// Blending, model space and skinning against plain twins, and every target against the others.

#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstdlib>
#include <map>

#include "anim/fixtures.hpp"
#include "compress/exact.hpp"
#include "tarsus/anim/blend.hpp"
#include "tarsus/anim/palette_batch.hpp"
#include "tarsus/anim/simd.hpp"

namespace tarsus::test {
namespace {

/// The tolerance is a share of the matrix's largest number, or of 1.
void expect_matrix(const Mat4& actual, const Matrix& expected, double tolerance) {
  double size = 1;
  for (const auto& row : expected) {
    for (const double number : row) size = std::max(size, std::abs(number));
  }
  for (std::size_t col = 0; col < 4; ++col) {
    for (std::size_t row = 0; row < 3; ++row) {
      ASSERT_NEAR(actual(row, col), expected[row][col], size * tolerance) << row << ", " << col;
    }
    ASSERT_EQ(actual(3, col), col == 3 ? 1 : 0);
  }
}

Pose blended(const Pose& a, const Pose& b, float weight) {
  Pose out = a;
  blend(a, b, weight, out);
  return out;
}

void expect_mix(const Transformd& actual, const Transformd& a, const Transformd& b, double t) {
  const double sign = dot(a.rotation, b.rotation) < 0 ? -1 : 1;
  const Quatd sum = a.rotation * (1 - t) + b.rotation * (sign * t);
  ASSERT_LE(angle_between(actual.rotation, sum), 1e-6);
  ASSERT_NEAR(length(actual.rotation), 1, 1e-6);
  ASSERT_LE(length(actual.translation - (a.translation * (1 - t) + b.translation * t)), 1e-6);
  ASSERT_LE(length(actual.scale - (a.scale * (1 - t) + b.scale * t)), 1e-6);
}

TEST(Blend, IsLerpAndNlerpTheShortWay) {
  Random random;
  for (const int size : kRigSizes) {
    const Skeleton skeleton = skeleton_of(shuffled(tree(size, random), random), random);
    const Pose a = random_pose(skeleton, random);
    const Pose b = random_pose(skeleton, random);
    for (const float weight : {0.0F, 0.1F, 0.5F, 0.77F, 1.0F}) {
      const Pose out = blended(a, b, weight);
      for (int i = 0; i < size; ++i) {
        ASSERT_NO_FATAL_FAILURE(expect_mix(cast<double>(out.get(i)), cast<double>(a.get(i)),
                                           cast<double>(b.get(i)), weight))
            << "joint " << i << " of " << size << " at " << weight;
      }
    }
  }
}

TEST(Blend, ARotationAndItsNegationAreOneRotation) {
  Random random;
  const Pose a = random_pose(skeleton_of(chain(1), random), random);
  Pose b = a;
  b.set(0, {.rotation = -a.get(0).rotation});
  const Quatd half_way = cast<double>(blended(a, b, 0.5F).get(0).rotation);
  EXPECT_LE(angle_between(half_way, cast<double>(a.get(0).rotation)), 1e-6);
}

TEST(Blend, MayWriteOverEitherInput) {
  Random random;
  const Skeleton skeleton = skeleton_of(tree(19, random), random);
  const Pose a = random_pose(skeleton, random);
  const Pose b = random_pose(skeleton, random);
  Pose over_a = a;
  Pose over_b = b;
  blend(over_a, b, 0.3F, over_a);
  blend(a, over_b, 0.3F, over_b);
  EXPECT_EQ(bits_of(over_a), bits_of(blended(a, b, 0.3F)));
  EXPECT_EQ(bits_of(over_b), bits_of(blended(a, b, 0.3F)));
}

void expect_model_space(const Parents& parents, Random& random) {
  const Skeleton skeleton = skeleton_of(parents, random);
  const Pose pose = random_pose(skeleton, random);
  std::vector<Transformd> locals;
  for (std::size_t i = 0; i < parents.size(); ++i) locals.push_back(cast<double>(pose.get(i)));
  const std::vector<Matrix> expected = exact_model(parents, locals);

  Mat4 fence;
  fence.m.fill(-7);
  std::vector<Mat4> model(parents.size() + 8, fence);
  to_model_space(skeleton, pose, std::span(model).first(parents.size()));
  for (std::size_t i = 0; i < parents.size(); ++i) {
    ASSERT_NO_FATAL_FAILURE(expect_matrix(model[i], expected[i], 2e-5)) << "joint " << i;
  }
  EXPECT_EQ(std::ranges::count(model, fence), 8);
}

TEST(ModelSpace, IsTheProductOfTheMatricesFromTheRootDown) {
  Random random;
  for (const int size : kRigSizes) {
    SCOPED_TRACE(size);
    for (const Parents& parents : {chain(size), fan(size), tree(size, random), Parents(size, -1)}) {
      expect_model_space(parents, random);
      expect_model_space(shuffled(parents, random), random);
    }
  }
}

TEST(Skinning, IsEachJointsMatrixTimesItsInverseBind) {
  Random random;
  const Skeleton skeleton = skeleton_of(tree(20, random), random);
  const std::vector<Mat4> model = model_of(skeleton, random_pose(skeleton, random));
  Skin skin;
  for (int size = 0; size < 40; ++size) {
    const std::vector<Mat4> palette = palette_of(skin, model);
    for (int i = 0; i < size; ++i) {
      const Matrix expected =
          exact_product(rows_of(model[skin.joints[i]]), rows_of(skin.inverse_binds[i]));
      ASSERT_NO_FATAL_FAILURE(expect_matrix(palette[i], expected, 1e-6)) << i << " of " << size;
    }
    skin.joints.push_back(static_cast<int>(random.bits() % 20));
    skin.inverse_binds.push_back(cast<float>(to_matrix(random.transform())));
  }
}

void expect_batch_as_each(const Parents& parents, std::size_t count, Random& random) {
  const Skeleton skeleton = skeleton_of(parents, random);
  Skin skin;
  for (std::size_t i = 0; i < parents.size() + 3; ++i) {
    skin.joints.push_back(static_cast<int>(random.bits() % (parents.size() + 1)) - 1);
    skin.inverse_binds.push_back(cast<float>(to_matrix(random.transform())));
  }
  const std::size_t size = skin.joints.size();
  std::vector<Mat3x4> each(count * size);
  std::vector<Mat3x4> batched(each.size());
  PaletteBatch batch(skeleton, skin);
  for (std::size_t i = 0; i < count; ++i) {
    batch.pose() = random_pose(skeleton, random);
    to_skinning_matrices(skin, model_of(skeleton, batch.pose()),
                         std::span(each).subspan(i * size, size));
    batch.push(std::span(batched).subspan(i * size, size));
  }
  batch.flush();
  EXPECT_TRUE(std::ranges::equal(std::as_bytes(std::span(each)), std::as_bytes(std::span(batched))))
      << parents.size() << " joints";
}

TEST(Skinning, ABatchOfCharactersHasTheBitsOfEachAlone) {
  Random random;
  for (const int size : {1, 3, 8, 13, 70}) {
    for (const Parents& parents : {chain(size), fan(size), tree(size, random), Parents(size, -1)})
      expect_batch_as_each(shuffled(parents, random), 1 + random.bits() % 20, random);
  }
}

TEST(Skinning, TheRestPoseLeavesAMeshThatWasModelledAroundItInPlace) {
  Random random;
  const Skeleton skeleton = skeleton_of(shuffled(tree(12, random), random), random);
  const Skin skin = Skin::from_rest_pose(skeleton);
  ASSERT_EQ(skin.joints.size(), 12U);
  for (const Mat4& matrix : palette_of(skin, model_of(skeleton, Pose(skeleton)))) {
    expect_matrix(matrix, rows_of(Mat4{}), 1e-5);
  }
}

TEST(Skinning, AJointThatIsFlatAtRestIsBoundWithTheIdentity) {
  const std::vector<Joint> joints{{"flat", -1, {.translation = {1, 2, 3}, .scale = {1, 0, 1}}}};
  EXPECT_EQ(Skin::from_rest_pose(Skeleton::create(joints).value()).inverse_binds.at(0).m, Mat4{}.m);
}

class Simd : public testing::Test {
 protected:
  void TearDown() override { EXPECT_TRUE(select_simd(first_)); }

 private:
  std::string_view first_ = simd_target();
};

/// Every kernel's output, by the kernel's name.
std::map<std::string, Bits> run_kernels(const Archive& archive) {
  Random random;
  std::map<std::string, Bits> results;
  JointMask mask(archive.skeleton());
  for (std::size_t i = 0; i < archive.skeleton().joint_count(); i += 3) mask.set(i);
  for (const Clip& clip : archive.clips()) {
    for (const double time : times_in(clip, random)) {
      const Pose pose = pose_at(archive, clip, time);
      Pose other = random_pose(archive.skeleton(), random);
      // Zeros of both signs, and numbers too small to be normal, are where processors differ.
      other.set(0, {{-0.0F, 1e-41F, 0}, {-0.0F, 0, -1, -0.0F}, {0, -0.0F, 1e-20F}});
      append(results["blend"], blended(pose, other, static_cast<float>(random.between(0, 1))));
      const std::vector<Mat4> model = model_of(archive.skeleton(), other);
      append(results["model space"], model);
      append(results["model space"], model_of(archive.skeleton(), pose));
      append(results["skinning"], palette_of(archive.skins()[0], model));
      sample(clip, time, mask, other);
      append(results["masked sampling"], other);
      sample(std::array{SampleRequest{clip, time, &other}});
      append(results["crowds"], other);
      append(results["sampling"], pose);
      append(results["tracks"], tracks_at(clip, time));
      append(results["one joint"], sample_joint(clip, time, random.bits() % pose.joint_count()));
    }
  }
  return results;
}

TEST_F(Simd, EveryTargetGivesTheSameBitsInEveryKernel) {
  if (simd_targets().size() < 2) GTEST_SKIP() << "this build has only " << simd_target();
  for (const int size : {1, 5, 12, 33, 70}) {
    const Archive archive = archive_of(medley(size, 40, size));
    ASSERT_TRUE(select_simd(simd_targets().front()));
    const std::map<std::string, Bits> expected = run_kernels(archive);
    for (const std::string_view target : simd_targets()) {
      ASSERT_TRUE(select_simd(target));
      ASSERT_EQ(simd_target(), target);
      for (const auto& [kernel, bits] : run_kernels(archive)) {
        EXPECT_TRUE(bits == expected.at(kernel)) << kernel << " on " << target << ", " << size;
      }
    }
  }
}

TEST_F(Simd, TargetsAreNamedInAnyCase) {
  std::string name(simd_targets().back());
  for (char& letter : name) letter = static_cast<char>(std::tolower(letter));
  ASSERT_TRUE(select_simd(name));
  EXPECT_EQ(simd_target(), simd_targets().back());
}

TEST_F(Simd, AnUnknownTargetChangesNothingAndGetsTheChoices) {
  const std::string_view before = simd_target();
  const std::string message = error_of(select_simd("MMX")).message();
  EXPECT_THAT(message, testing::HasSubstr("MMX"));
  for (const std::string_view target : simd_targets()) {
    EXPECT_THAT(message, testing::HasSubstr(std::string(target)));
  }
  EXPECT_EQ(simd_target(), before);
}

#ifndef _WIN32
TEST_F(Simd, TheEnvironmentMayNameATarget) {
  setenv("TARSUS_SIMD", std::string(simd_targets().back()).c_str(), 1);
  EXPECT_TRUE(select_simd_from_environment());
  EXPECT_EQ(simd_target(), simd_targets().back());
  setenv("TARSUS_SIMD", "MMX", 1);
  EXPECT_THAT(error_of(select_simd_from_environment()).message(),
              testing::ContainsRegex("TARSUS_SIMD.*MMX"));
  unsetenv("TARSUS_SIMD");
  EXPECT_TRUE(select_simd_from_environment());
}
#endif

}  // namespace
}  // namespace tarsus::test
