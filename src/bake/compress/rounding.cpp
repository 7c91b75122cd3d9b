#include "bake/compress/budget.hpp"

#include <bit>
#include <cmath>
#include <cstdint>

// What single precision costs between the archive's numbers and a vertex: decoding, adding to a
// base, model space and skinning. The rest of the compressor works in doubles.
//
// A sum is off by at most half a unit in its last place, and those halves are added up. The many
// small roundings of rotations, and the sums down a long chain, are taken to be independent instead
// (Higham and Mary, 2019), and get the margin that they pass about once in 10^7 poses.

namespace tarsus::detail {
namespace {

/// The most that rounding to a float changes a number, relative to it.
constexpr double kRoundoff = 0x1p-24;
/// The mean square of what a joint's axes move a point by, in roundoffs of its distance: for the
/// product, for a decoded rotation's angle, and at a half turn for its quaternion's length.
constexpr double kProductNoise = 0.2;
constexpr double kAngleNoise = 0.4;
constexpr double kLengthNoise = 2.2;
constexpr std::size_t kNoisePoses = 32;
/// Roundings at the size of a result: of a channel's value, and of a skinned vertex.
constexpr double kChannelRoundings = 4;
constexpr double kSkinRoundings = 6;

/// The most that rounding moves a float of at most this size.
double half_ulp(double size) {
  constexpr std::uint64_t kExponent = 0x7FF0'0000'0000'0000;
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(size) & kExponent) * kRoundoff;
}

/// Between frames a joint may swing a little farther out than in any of them.
Vec3d half_ulp(Vec3d sizes, double swing) {
  return {half_ulp(sizes.x + swing), half_ulp(sizes.y + swing), half_ulp(sizes.z + swing)};
}

/// The roundings of positions from a root down to a joint, along each axis.
struct SumNoise {
  Vec3d worst;
  Vec3d variances;

  void add(double count, Vec3d largest) {
    worst += largest * count;
    variances += largest * largest * (count / 3);
  }
};

/// The roundings of axes from a root down to a point: their mean squares times their offsets from
/// it to the powers 0, 1 and 2.
struct RotationNoise {
  double sum = 0;
  Vec3d moment;
  double squares = 0;

  void move(Vec3d offset) {
    squares += dot(moment * 2 + offset * sum, offset);
    moment += offset * sum;
  }
};

/// For each joint, the mean square of the metres that its ball is off by through rounded axes, in
/// the pose where that is most.
std::vector<double> measure_rotation_noise(const Motion& motion, const Survey& survey) {
  const Rig& rig = *motion.rig;
  std::vector<RotationNoise> noises(rig.size());
  std::vector<double> most(rig.size());
  MotionReader reader(motion);
  const std::size_t poses = std::min(survey.frame_count, kNoisePoses);
  for (std::size_t i = 0; i < poses; ++i) {
    const SourcePose& pose = reader.read(motion.clip->duration * (double(i) + 0.5) / double(poses));
    for (std::size_t slot = 0; slot < rig.size(); ++slot) {
      const int parent = rig.joints[slot].parent;
      RotationNoise& noise = noises[slot] = parent < 0 ? RotationNoise{} : noises[parent];
      noise.move(pose.model[slot].column(3) - rig.parent_of(slot, pose.model.data()).column(3));
      const JointCurves& curves = motion.curves_of(slot);
      const Vec3d sines = pose.locals[slot].rotation.xyz();
      const int decodings =
          (curves.rotation ? 1 : 0) + (curves.scale ? 1 : 0) + (motion.is_additive() ? 4 : 0);
      noise.sum += kProductNoise + kLengthNoise * dot(sines, sines) + kAngleNoise * decodings;
      const double radius = survey.joints[slot].size * largest_component(rig.joints[slot].radii);
      const double squares =
          noise.squares + (2 * length(noise.moment) + noise.sum * radius) * radius;
      most[slot] = std::max(most[slot], squares * kRoundoff * kRoundoff);
    }
  }
  return most;
}

/// Five and a half standard deviations along the widest axis, and more for the other two.
double tail_of(Vec3d variances) {
  return std::sqrt(24 * largest_component(variances) +
                   6 * (variances.x + variances.y + variances.z));
}

Vec3d largest_translation(const Motion& motion, std::size_t slot) {
  const std::optional<Curve>& curve = motion.curves_of(slot).translation;
  const Vec3d base = motion.base_of(slot).translation;
  Vec3d largest;
  for (std::size_t i = 0; i < 3; ++i) {
    Interval range = curve ? range_of(*curve, 3, i) : Interval{};
    if (!curve) range.add(motion.rig->joints[slot].rest.translation[i]);
    largest[i] = std::max(range.farthest_from(0), range.farthest_from(base[i]));
  }
  return largest;
}

}  // namespace

std::vector<double> rounding_margins(const Motion& motion, const Survey& survey) {
  const Rig& rig = *motion.rig;
  const std::vector<double> rotation_noise = measure_rotation_noise(motion, survey);
  std::vector<SumNoise> noises;
  std::vector<double> margins;
  for (std::size_t slot = 0; slot < rig.size(); ++slot) {
    const RigJoint& joint = rig.joints[slot];
    const JointSurvey& seen = survey.joints[slot];
    const JointCurves& curves = motion.curves_of(slot);
    const bool is_root = joint.parent < 0;

    SumNoise noise = is_root ? SumNoise{} : noises[joint.parent];
    if (!is_root && seen.bone > 0) noise.add(1, half_ulp(seen.position, seen.bone / 8));
    const double roundings =
        (curves.translation ? kChannelRoundings : 0) + (motion.is_additive() ? 1 : 0);
    const Vec3d own = half_ulp(largest_translation(motion, slot), 0);
    // Below a root, a translation may point any way.
    noise.add(roundings,
              is_root ? own : Vec3d{1, 1, 1} * (length(own) * survey.joints[joint.parent].size));
    noises.push_back(noise);

    const double radius = seen.size * largest_component(joint.radii);
    if (joint.mesh_extent > 0) {
      noise.add(kSkinRoundings, half_ulp(seen.position, radius));
      noise.add(kSkinRoundings, Vec3d{1, 1, 1} * half_ulp(seen.size * joint.mesh_extent));
    }
    // A rotation moves a point in two of the three directions.
    const Vec3d rotations = Vec3d{1, 1, 1} * (rotation_noise[slot] / 2);
    margins.push_back(
        std::min(length(noise.worst) + tail_of(rotations), tail_of(noise.variances + rotations)));
  }
  return margins;
}

double rounding_margin(const Interval& range) {
  // Once at the size of the sum, and the other times at that of the channel.
  return (range.farthest_from(0) + kChannelRoundings * (range.high - range.low) / 2) * kRoundoff;
}

}  // namespace tarsus::detail
