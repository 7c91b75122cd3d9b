#include "anim/symmetric_pose.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "anim/pose_layout.hpp"
#include "tarsus/anim/model_space.hpp"

// Each joint gets a map, which takes a direction in its partner's frame to the reflection in its
// own. A map must take the offsets of the partner's children to those of its own, which makes the
// mirrored positions true. That leaves a twist, which the mean pose settles. Riggers mirror a side
// by reversing axes, so a map that only does that is taken wherever it fits.

namespace tarsus::detail {
namespace {

Vec3d unit_axis(std::size_t i) {
  Vec3d axis;
  axis[i] = 1;
  return axis;
}

Mat3d turned(Quatd turn, const Mat3d& m) {
  return Mat3d::from_columns(rotate(turn, m.column(0)), rotate(turn, m.column(1)),
                             rotate(turn, m.column(2)));
}

Mat3d diagonal(Vec3d v) { return Mat3d::from_columns({v.x, 0, 0}, {0, v.y, 0}, {0, 0, v.z}); }

Mat3d reflection_along(Vec3d normal) {
  const auto image = [&](std::size_t i) { return unit_axis(i) - normal * (2 * normal[i]); };
  return Mat3d::from_columns(image(0), image(1), image(2));
}

/// 1 + 2 cos of the angle between two frames.
double likeness(const Mat3d& a, const Mat3d& b) {
  double sum = 0;
  for (std::size_t i = 0; i < 3; ++i) sum += dot(a.column(i), b.column(i));
  return sum;
}

struct Bone {
  /// The mean over the poses, and then the symmetric pose.
  Transformd local;
  /// Of the mean pose: the translation under the parent's stretch, and the axes in the parent's
  /// frame, which a negative scale reverses.
  Vec3d offset;
  Mat3d axes;
  Mat3d signs;
  bool slides = false;
  bool turns = false;
  std::size_t partner = 0;
  std::size_t parent = 0;
  std::vector<std::size_t> children;
  Mat3d map;
  /// Whether the map only swaps and reverses axes.
  bool is_plain = true;
  /// Of a joint that is its own partner: the plane's normal in its frame.
  Vec3d normal;
};

class SymmetricRig {
 public:
  SymmetricRig(const Skeleton& skeleton, const Mirror& by_name, std::span<const Pose> poses)
      : skeleton_(skeleton), world_(skeleton.joint_count()), bones_(world_ + 1) {
    for (const Pose& pose : poses) to_model_space(skeleton, pose, models_.emplace_back(world_));
    bones_[world_].partner = world_;
    for (const std::size_t joint : order()) {
      Bone& bone = bones_[joint];
      const int parent = skeleton.joints()[joint].parent;
      bone.parent = parent < 0 ? world_ : parent;
      bone.partner = by_name.partner(joint);
      bones_[bone.parent].children.push_back(joint);
      measure(joint, poses);
    }
    // A slip in a name, as in Lefthand, leaves a joint unpaired between pairs.
    for (std::size_t i = world_; i-- > 0;) {
      const Bone& bone = bones_[order()[i]];
      pair(bone.parent, bones_[bone.partner].parent);
    }
  }

  std::optional<Mirror> table(std::optional<Vec3> normal) {
    const std::optional<std::size_t> top = first_pair_under(world_);
    if (!top) return std::nullopt;
    const auto across = [&](const std::vector<Mat4>& model) {
      return normalized(model[*top].column(3) - model[bones_[*top].partner].column(3));
    };
    const auto is_level = [&](const auto& model) { return std::abs(across(model).y) < 0.7F; };
    const auto level = std::ranges::find_if(models_, is_level);
    if (level == models_.end()) return std::nullopt;
    // The image then starts out facing as the motion does. Most face along z, though a side step
    // may turn the hips far from that.
    Bone& world = bones_[world_];
    world.normal = unit_axis(std::abs(across(*level).z) > 3 * std::abs(across(*level).x) ? 2 : 0);
    if (normal) world.normal = cast<double>(*normal);
    world.map = reflection_along(world.normal);
    Pose pose(skeleton_);
    std::vector<bool> is_posed(world_);
    for (const std::size_t joint : order()) {
      if (is_free(bones_[joint].parent) && is_free(joint)) pair_by_offset(joint);
      const std::size_t partner = bones_[joint].partner;
      if (bones_[bones_[joint].parent].partner != bones_[partner].parent) continue;
      if (partner == joint) centre(joint, *top);
      // At the first of the two, so that both have their maps before any child of either.
      if (partner != joint && !is_posed[joint]) face(joint, partner);
      is_posed[partner] = true;
    }
    for (std::size_t joint = 0; joint < world_; ++joint)
      pose.set(joint, cast<float>(bones_[joint].local));
    const Result<Mirror> table = Mirror::create(
        skeleton_, {.pairs = pairs_, .normal = cast<float>(world.normal), .symmetric_pose = &pose});
    return table ? std::optional(*table) : std::nullopt;
  }

 private:
  /// Parents first.
  [[nodiscard]] std::span<const std::uint16_t> order() const {
    return {Access::data(skeleton_).joint_of_slot.data(), world_};
  }
  [[nodiscard]] bool is_free(std::size_t joint) const { return bones_[joint].partner == joint; }

  [[nodiscard]] bool carries(std::size_t ancestor, std::size_t joint) const {
    while (joint != ancestor && joint != world_) joint = bones_[joint].parent;
    return joint == ancestor;
  }

  void measure(std::size_t joint, std::span<const Pose> poses) {
    Bone& bone = bones_[joint];
    const Transformd first = cast<double>(poses.front().get(joint));
    Vec3d vector;
    double scalar = 0;
    for (const Pose& pose : poses) {
      const Transformd local = cast<double>(pose.get(joint));
      const double cosine = dot(local.rotation, first.rotation);
      vector += local.rotation.xyz() * (cosine < 0 ? -1.0 : 1.0);
      scalar += local.rotation.w * (cosine < 0 ? -1.0 : 1.0);
      bone.local.translation += local.translation / static_cast<double>(poses.size());
      bone.turns |= std::abs(cosine) < 1 - 1e-6;
      bone.slides |=
          length(local.translation - first.translation) > 0.1 * length(first.translation);
    }
    bone.local.rotation = normalized(Quatd::from_parts(vector, scalar));
    const Vec3d scale = bone.local.scale = first.scale;
    bone.signs = diagonal(
        {std::copysign(1.0, scale.x), std::copysign(1.0, scale.y), std::copysign(1.0, scale.z)});
    bone.axes = turned(bone.local.rotation, bone.signs);
    const Bone& parent = bones_[bone.parent];
    bone.offset = parent.signs * (parent.local.scale * bone.local.translation);
  }

  void pair(std::size_t a, std::size_t b) {
    if (!is_free(a) || !is_free(b) || carries(a, b) || carries(b, a)) return;
    const std::string& first = skeleton_.joints()[a].name;
    const std::string& second = skeleton_.joints()[b].name;
    // A pair is given by its names.
    if (skeleton_.find_joint(first) != a || skeleton_.find_joint(second) != b) return;
    std::swap(bones_[a].partner, bones_[b].partner);
    pairs_.emplace_back(first, second);
  }

  void pair_by_offset(std::size_t joint) {
    const Bone& parent = bones_[bones_[joint].parent];
    const Vec3d image = parent.map * bones_[joint].offset;
    if (length(image - bones_[joint].offset) < 0.4 * length(image)) return;
    for (const std::size_t other : parent.children) {
      if (length(image - bones_[other].offset) < 0.1 * length(image)) pair(joint, other);
    }
  }

  void pair_children_by_length(const Bone& a, const Bone& b) {
    for (const std::size_t child : a.children) {
      const double own = length(bones_[child].offset);
      for (const std::size_t other : b.children) {
        if (std::abs(length(bones_[other].offset) - own) <= 0.02 * own) pair(child, other);
      }
    }
  }

  /// The mean direction from a joint's partner to it, in the frame of another.
  [[nodiscard]] Vec3d mean_across(std::size_t joint, std::size_t frame) const {
    Vec3d sum;
    for (const std::vector<Mat4>& model : models_) {
      const Vec3 across = model[joint].column(3) - model[bones_[joint].partner].column(3);
      const auto along = [&](std::size_t i) {
        return dot(normalized(model[frame].column(i)), across);
      };
      sum += normalized(Vec3d{along(0), along(1), along(2)});
    }
    return sum / static_cast<double>(models_.size());
  }

  /// The nearest that lies apart, other than controls that slide.
  [[nodiscard]] std::optional<std::size_t> first_pair_under(std::size_t top) const {
    std::vector<std::size_t> queue = bones_[top].children;
    for (std::size_t next = 0; next < queue.size(); ++next) {
      const std::size_t joint = queue[next];
      for (const std::size_t child : bones_[joint].children) queue.push_back(child);
      const std::size_t partner = bones_[joint].partner;
      if (partner == joint || !carries(top, partner)) continue;
      const Vec3 across = models_[0][joint].column(3) - models_[0][partner].column(3);
      if (length(across) > 1e-4F && !bones_[joint].slides) return joint;
    }
    return std::nullopt;
  }

  /// Finds the plane in the frame of a joint that is its own partner, and turns it into the
  /// parent's. `top` is of the rig's first pair.
  void centre(std::size_t joint, std::size_t top) {
    Bone& bone = bones_[joint];
    const Bone& parent = bones_[bone.parent];
    const bool holds_body = carries(joint, top);
    // On the plane, its offset is reflected too. A spine that was fitted askew needs that.
    if (holds_body || bone.slides || !parent.is_plain)
      bone.local.translation = project_on_plane(bone.local.translation, parent.normal);
    const std::optional<std::size_t> below = first_pair_under(joint);
    const bool is_girdle = below && bones_[*below].parent == joint;
    const bool is_holder = holds_body && !bone.turns &&
                           std::ranges::all_of(bone.children, [&](auto i) { return is_free(i); });
    Vec3d normal = below && !is_holder ? normalized(mean_across(*below, joint))
                                       : transposed(bone.axes) * parent.normal;
    Vec3d spine;
    for (const std::size_t child : bone.children) {
      const bool is_next = below ? carries(child, *below) : bone.children.size() == 1;
      if (is_next && is_free(child) && !holds_body) spine = normalized(bones_[child].offset);
    }
    const auto score = [&](std::size_t i) {
      return std::abs(normal[i]) + (is_girdle ? 0 : 0.3 * std::abs(parent.normal[i])) -
             std::abs(spine[i]);
    };
    const Vec3d axis = unit_axis(std::ranges::max(std::array<std::size_t, 3>{0, 1, 2}, {}, score));
    const double least = is_girdle || is_holder ? 0.999 : 0.5;
    bone.is_plain = std::abs(dot(axis, normal)) > least && std::abs(dot(axis, spine)) < 0.05 &&
                    (is_girdle || holds_body || parent.is_plain);
    if (bone.is_plain) {
      normal = axis;
    } else if (std::abs(dot(normal, spine)) < 0.7) {
      normal = normalized(project_on_plane(normal, spine));
    }
    if (length(normal) < 0.5) normal = axis;
    bone.normal = dot(bone.axes * normal, parent.normal) < 0 ? -normal : normal;
    bone.map = reflection_along(normal);
    bone.local.rotation =
        shortest_arc(bone.axes * bone.normal, parent.normal) * bone.local.rotation;
  }

  /// Where the next bone points in the mean, if it is about as long: a knee or an elbow, which
  /// bends the same way on both sides.
  [[nodiscard]] Vec3d bend_of(const Bone& hinge) const {
    for (const std::size_t child : hinge.children) {
      const double ratio = length(bones_[child].offset) / length(hinge.offset);
      if (ratio > 0.7 && ratio < 1.4) return normalized(hinge.axes * bones_[child].offset);
    }
    return {};
  }

  /// Something in a joint's frame, the same in its partner's, and how much that counts.
  struct Match {
    Vec3d own;
    Vec3d other;
    double weight = 1;
  };

  /// The map that takes `main` exactly, and is twisted about it to take the rest most nearly.
  static Mat3d aligned(Mat3d map, const Match& main, std::span<const Match> rest) {
    if (length(main.own) == 0 || length(main.other) == 0) return map;
    const Vec3d axis = normalized(main.own);
    map = turned(shortest_arc(normalized(map * main.other), axis), map);
    double sine = 0;
    double cosine = 0.5;
    for (const Match& match : rest) {
      const Vec3d from = project_on_plane(map * match.other, axis);
      sine += match.weight * dot(cross(from, match.own), axis);
      cosine += match.weight * dot(from, match.own);
    }
    return turned(Quatd::from_axis_angle(axis, atan2(sine, cosine)), map);
  }

  /// The one nearest to `map` that only swaps and reverses axes, and takes `main`.
  static std::optional<Mat3d> plain_map(const Mat3d& map, const Match& main, const Mat3d& above) {
    std::optional<Mat3d> best;
    double most = 0;
    std::array<std::size_t, 3> to{0, 1, 2};
    do {
      for (unsigned flips = 0; flips < 8; ++flips) {
        const auto column = [&](std::size_t i) {
          return unit_axis(to[i]) * ((flips >> i & 1U) != 0 ? -1.0 : 1.0);
        };
        const Mat3d plain = Mat3d::from_columns(column(0), column(1), column(2));
        const bool only_reverses = std::ranges::is_sorted(to);
        const double score = likeness(plain, map) + (only_reverses ? 0.8 : 0) +
                             (likeness(plain, above) > 2.5 ? 0.4 : 0);
        if (score <= most || likeness(plain, map) < (only_reverses ? 1.2 : 2.7) ||
            length(plain * normalized(main.other) - normalized(main.own)) > 0.1)
          continue;
        best = plain;
        most = score;
      }
    } while (std::ranges::next_permutation(to).found);
    return best;
  }

  /// Finds the maps of a pair, and poses the second as the reflection of the first.
  void face(std::size_t first, std::size_t second) {
    Bone& a = bones_[first];
    Bone& b = bones_[second];
    pair_children_by_length(a, b);
    const Bone& parent = bones_[a.parent];
    Match main;
    std::vector<Match> rest;
    for (const std::size_t child : a.children) {
      const Bone& own = bones_[child];
      const Bone& other = bones_[own.partner];
      if (other.parent != second || own.slides) continue;
      main.own += own.offset;
      main.other += other.offset;
      rest.push_back({normalized(own.offset), normalized(other.offset), 30});
      rest.push_back({bend_of(own), bend_of(other), 4});
    }
    a.map = aligned(transposed(a.axes) * parent.map * b.axes, main, rest);
    const std::optional<Mat3d> plain =
        parent.is_plain ? plain_map(a.map, main, parent.map) : std::nullopt;
    if (plain) a.map = aligned(*plain, main, {});
    a.is_plain = b.is_plain = plain.has_value();
    b.map = transposed(a.map);
    const Mat3d back = transposed(parent.map);
    b.local.rotation = Quatd::from_matrix(back * a.axes * a.map * b.signs);
    if (a.slides || b.slides) b.local.translation = back * a.local.translation;
  }

  const Skeleton& skeleton_;
  /// The index of a last bone, which the roots hang from.
  std::size_t world_;
  std::vector<Bone> bones_;
  std::vector<std::vector<Mat4>> models_;
  std::vector<std::pair<std::string, std::string>> pairs_;
};

}  // namespace

std::optional<Mirror> mirror_from_bones(const Skeleton& skeleton, const Mirror& by_name,
                                        std::span<const Pose> poses, std::optional<Vec3> normal) {
  return SymmetricRig(skeleton, by_name, poses).table(normal);
}

}  // namespace tarsus::detail
