#include "tarsus/anim/mirror.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "anim/kernels.hpp"
#include "anim/pose_layout.hpp"
#include "tarsus/core/names.hpp"

namespace tarsus {
namespace {

using detail::Access;
using detail::kLanes;
using detail::kSideWords;
using detail::MirrorBlock;
using detail::MirrorData;

constexpr std::uint16_t kUnpaired = 0xFFFF;

/// What a joint on the left might be called on the right, likeliest first.
std::vector<std::string> names_on_the_right(const std::string& name) {
  std::vector<std::string> names;
  for (const auto& [left, right] : kSideWords) {
    std::string everywhere = name;
    for (std::size_t at = name.size(); at-- > 0;) {
      if (name.compare(at, left.size(), left) != 0) continue;
      names.push_back(std::string(name).replace(at, left.size(), right));
      everywhere.replace(at, left.size(), right);
    }
    if (everywhere != name) names.push_back(everywhere);
  }
  return names;
}

std::string without_numbering(std::string name) {
  std::erase_if(name, [](char c) { return (c >= '0' && c <= '9') || c == '_' || c == '.'; });
  return name;
}

class Pairing {
 public:
  explicit Pairing(const Skeleton& skeleton)
      : skeleton_(skeleton), partners_(skeleton.joint_count(), kUnpaired) {}

  Result<void> pair_named(const std::string& first, const std::string& second) {
    for (const std::string* name : {&first, &second}) {
      const std::optional<std::size_t> joint = skeleton_.find_joint(*name);
      if (joint && is_free(*joint)) continue;
      const char* fault = joint ? "' is in another pair" : "' is not a joint of the skeleton";
      return failure(ErrorCode::kInvalidArgument,
                     "cannot pair the joints to mirror: '" + *name + fault);
    }
    pair(*skeleton_.find_joint(first), *skeleton_.find_joint(second));
    return {};
  }

  void pair_by_whole_names() {
    pair_by([](const Joint& joint) { return Key{0, joint.name}; });
  }

  /// Exporters number joints as they go, so that LeftArm_09 faces RightArm_06. Such names count
  /// only under parents that are partners.
  void pair_by_letters() {
    pair_by(
        [](const Joint& joint) { return Key{joint.parent + 1, without_numbering(joint.name)}; });
  }

  std::vector<std::uint16_t> finish() && {
    for (std::size_t joint = 0; joint < partners_.size(); ++joint) {
      if (is_free(joint)) pair(joint, joint);
    }
    return std::move(partners_);
  }

 private:
  /// One more than the parent that a joint must have, or 0; and its name.
  using Key = std::pair<int, std::string>;

  [[nodiscard]] bool is_free(std::size_t joint) const { return partners_[joint] == kUnpaired; }

  void pair(std::size_t a, std::size_t b) {
    partners_[a] = static_cast<std::uint16_t>(b);
    partners_[b] = static_cast<std::uint16_t>(a);
  }

  void pair_by(Key (*key_of)(const Joint&)) {
    const std::span<const Joint> joints = skeleton_.joints();
    std::vector<Key> keys(joints.size());
    std::vector<int> free;
    for (int joint = 0; joint < std::ssize(joints); ++joint) {
      keys[joint] = key_of(joints[joint]);
      if (is_free(joint)) free.push_back(joint);
    }
    const auto key_at = [&](int joint) -> const Key& { return keys[joint]; };
    std::ranges::sort(free, {},
                      [&](int joint) { return std::pair<const Key&, int>(keys[joint], joint); });
    // At the first of equal keys: how many of them have been tried.
    std::vector<int> tried(free.size() + 1, 0);

    // Parents first, since their children's keys depend on how they were paired.
    for (const std::size_t joint : Access::data(skeleton_).joint_of_slot) {
      auto [under, name] = keys[joint];
      if (under > 0 && !is_free(under - 1)) under = partners_[under - 1] + 1;
      for (std::string& other : names_on_the_right(name)) {
        const Key wanted{under, std::move(other)};
        const std::size_t first = std::ranges::lower_bound(free, wanted, {}, key_at) - free.begin();
        const std::size_t next = first + tried[first];
        if (!is_free(joint) || next == free.size() || keys[free[next]] != wanted) continue;
        if (is_free(free[next])) pair(joint, free[next]);
        ++tried[first];
      }
    }
  }

  const Skeleton& skeleton_;
  std::vector<std::uint16_t> partners_;
};

/// For each joint, the one on the other side of the body, or itself.
Result<std::vector<std::uint16_t>> find_partners(const Skeleton& skeleton,
                                                 const MirrorOptions& options) {
  Pairing pairing(skeleton);
  for (const auto& [first, second] : options.pairs) {
    if (auto paired = pairing.pair_named(first, second); !paired) return failure(paired.error());
  }
  if (options.pair_by_name) {
    pairing.pair_by_whole_names();
    pairing.pair_by_letters();
  }
  return std::move(pairing).finish();
}

/// The symmetric pose, and who faces whom in it.
struct Symmetry {
  std::span<const Joint> joints;
  std::span<const std::uint16_t> partners;
  std::vector<Transformd> local;
  std::vector<Mat4d> model;

  [[nodiscard]] Vec3d position(std::size_t joint) const { return model[joint].column(3); }
  [[nodiscard]] Mat4d parent_frame(std::size_t joint) const {
    return joints[joint].parent < 0 ? Mat4d{} : model[joints[joint].parent];
  }
};

Symmetry symmetry_of(const Skeleton& skeleton, const Pose& pose,
                     std::span<const std::uint16_t> partners) {
  Symmetry body{skeleton.joints(), partners, std::vector<Transformd>(partners.size()),
                std::vector<Mat4d>(partners.size())};
  for (const std::size_t joint : Access::data(skeleton).joint_of_slot) {
    Transformd& local = body.local[joint] = cast<double>(pose.get(joint));
    local.rotation = normalized(local.rotation);
    // A joint that is hidden by a scale of zero still has axes.
    for (std::size_t axis = 0; axis < 3; ++axis) {
      if (local.scale[axis] == 0) local.scale[axis] = 1;
    }
    body.model[joint] = body.parent_frame(joint) * to_matrix(local);
  }
  return body;
}

Vec3d reflected(Vec3d v, Vec3d normal) { return v - normal * (2 * dot(v, normal)); }

/// Half-way between the pairs or, with none, amid all the joints.
double offset_along(const Symmetry& body, Vec3d normal) {
  for (const bool pairs_only : {true, false}) {
    double sum = 0;
    double count = 0;
    for (std::size_t joint = 0; joint < body.partners.size(); ++joint) {
      if (pairs_only && body.partners[joint] == joint) continue;
      sum += dot(body.position(joint), normal);
      ++count;
    }
    if (count > 0) return sum / count;
  }
  return 0;
}

double asymmetry_about(const Symmetry& body, Vec3d normal) {
  const double offset = offset_along(body, normal);
  double worst = 0;
  for (std::size_t joint = 0; joint < body.partners.size(); ++joint) {
    if (body.partners[joint] == joint) continue;
    const Vec3d image = reflected(body.position(joint), normal) + normal * (2 * offset);
    worst = std::max(worst, length(image - body.position(body.partners[joint])));
  }
  return worst;
}

std::size_t longest_axis(Vec3d v) {
  const std::size_t first = std::abs(v.y) > std::abs(v.x) ? 1 : 0;
  return std::abs(v.z) > std::abs(v[first]) ? 2 : first;
}

/// Zero if no pair lies apart.
Vec3d find_normal(const Symmetry& body) {
  Vec3d sum;
  for (std::size_t joint = 0; joint < body.partners.size(); ++joint) {
    const Vec3d across = body.position(joint) - body.position(body.partners[joint]);
    sum += dot(sum, across) < 0 ? -across : across;
  }
  if (length(sum) == 0) return {};
  Vec3d axis;
  axis[longest_axis(sum)] = 1;
  const Vec3d fitted = normalized(dot(sum, axis) < 0 ? -sum : sum);
  // A performer's uneven limbs tilt the fit, which would send a mirrored walk through the floor.
  const bool axis_fits = asymmetry_about(body, axis) <= 2 * asymmetry_about(body, fitted) + 1e-5;
  return axis_fits ? axis : fitted;
}

/// Takes a direction in the frame `from` to its reflection in the frame `to`.
Mat4d across_plane(const Mat4d& from, const Mat4d& to, Vec3d normal) {
  const Mat3d back = affine_inverse(to).value_or(Mat4d{}).linear();
  const auto carried = [&](std::size_t i) { return back * reflected(from.column(i), normal); };
  return Mat4d::from_columns(carried(0), carried(1), carried(2), {});
}

/// The rotation that does to an axis of rotation what `carry` does. Reflections reverse such axes.
Quatd rotation_of(const Mat4d& carry) {
  const double sign = determinant(carry.linear()) < 0 ? -1 : 1;
  return decompose(Mat4d::from_columns(carry.column(0) * sign, carry.column(1) * sign,
                                       carry.column(2) * sign, {}))
      .rotation;
}

/// Gives each axis of a joint the stretch of the partner's axis that lies most nearly along it.
Mat3d reorder_scales(const Symmetry& body, std::size_t from, std::size_t to, Vec3d normal) {
  const Mat4d back = across_plane(body.model[to], body.model[from], normal);
  Mat3d reorder{{}};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::size_t source = longest_axis(back.column(axis));
    reorder.m[3 * source + axis] = body.local[to].scale[axis] / body.local[from].scale[source];
  }
  return reorder;
}

Mirror::Reflection reflection_of(const Symmetry& body, std::size_t from, Vec3d normal) {
  const std::size_t to = body.partners[from];
  const Mat4d carry = across_plane(body.parent_frame(from), body.parent_frame(to), normal);
  const Quatd before = rotation_of(carry);
  const Quatd after = conjugate(before * body.local[from].rotation) * body.local[to].rotation;
  const Vec3d shift = body.local[to].translation - carry.linear() * body.local[from].translation;
  return {carry.linear(), shift, before, after, reorder_scales(body, from, to, normal)};
}

void write_mirror_lane(const Mirror::Reflection& reflection, MirrorBlock& block, std::size_t lane) {
  const auto& [carry, shift, before, after, reorder] = reflection;
  const auto write = [&](std::size_t row, const auto& values) {
    for (const double value : values)
      block.values[row++ * kLanes + lane] = static_cast<float>(value);
  };
  write(MirrorBlock::kBefore, std::array{before.x, before.y, before.z, before.w});
  write(MirrorBlock::kAfter, std::array{after.x, after.y, after.z, after.w});
  write(MirrorBlock::kCarry, carry.m);
  write(MirrorBlock::kShift, std::array{shift.x, shift.y, shift.z});
  write(MirrorBlock::kReorder, reorder.m);
}

/// Lanes past the last joint keep the identity.
MirrorBlock idle_mirror_block() {
  MirrorBlock block{};
  for (const std::size_t row :
       {MirrorBlock::kBefore + 3, MirrorBlock::kAfter + 3, MirrorBlock::kReorder,
        MirrorBlock::kReorder + 4, MirrorBlock::kReorder + 8}) {
    std::fill_n(block.values.begin() + row * kLanes, kLanes, 1.0F);
  }
  return block;
}

std::uint32_t place_in_pose(std::size_t slot) {
  return static_cast<std::uint32_t>(slot / kLanes * detail::kBlockValues + slot % kLanes);
}

}  // namespace

Result<Mirror> Mirror::create(const Skeleton& skeleton, const MirrorOptions& options) {
  const Pose pose = options.symmetric_pose != nullptr ? *options.symmetric_pose : Pose(skeleton);
  if (pose.joint_count() != skeleton.joint_count()) {
    return failure(ErrorCode::kInvalidArgument,
                   "the symmetric pose has " + std::to_string(pose.joint_count()) +
                       " joints, but the skeleton has " + std::to_string(skeleton.joint_count()));
  }
  auto partners = find_partners(skeleton, options);
  if (!partners) return failure(partners.error());
  auto data = std::make_shared<MirrorData>();
  data->partners = std::move(*partners);

  const Symmetry body = symmetry_of(skeleton, pose, data->partners);
  const Vec3d normal =
      options.normal ? normalized(cast<double>(*options.normal)) : find_normal(body);
  if (!(length(normal) > 0.5)) {
    return failure(ErrorCode::kInvalidArgument,
                   options.normal ? "the mirror's normal has no direction"
                                  : "cannot find the plane to mirror in, since no joints named as "
                                    "left and right lie apart. Name the pairs, or give a normal.");
  }
  data->normal = cast<float>(normal);
  data->offset = static_cast<float>(offset_along(body, normal));
  data->asymmetry = static_cast<float>(asymmetry_about(body, normal));

  for (std::size_t joint = 0; joint < skeleton.joint_count(); ++joint)
    data->reflections.push_back(reflection_of(body, joint, normal));

  const detail::SkeletonData& layout = Access::data(skeleton);
  data->blocks = std::vector(layout.rest.size(), idle_mirror_block());
  for (std::size_t slot = 0; slot < layout.joints.size(); ++slot) {
    const std::size_t joint = layout.joint_of_slot[slot];
    write_mirror_lane(data->reflections[joint], data->blocks[slot / kLanes], slot % kLanes);
    const std::size_t other = layout.slot_of_joint[data->partners[joint]];
    if (slot < other) data->swaps.push_back({place_in_pose(slot), place_in_pose(other)});
  }
  return Mirror(std::move(data));
}

Mirror::Mirror(std::shared_ptr<const MirrorData> data) noexcept : data_(std::move(data)) {}

std::size_t Mirror::partner(std::size_t joint) const noexcept { return data_->partners[joint]; }

const Mirror::Reflection& Mirror::reflection(std::size_t joint) const noexcept {
  return data_->reflections[joint];
}

Vec3 Mirror::normal() const noexcept { return data_->normal; }

float Mirror::offset() const noexcept { return data_->offset; }

float Mirror::asymmetry() const noexcept { return data_->asymmetry; }

}  // namespace tarsus
