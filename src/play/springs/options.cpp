#include <algorithm>
#include <iterator>
#include <utility>

#include "play/names.hpp"
#include "tarsus/anim/model_space.hpp"
#include "tarsus/play/springs.hpp"

// From chains and colliders by name to a rig, with defaults in proportion to each chain's length.

namespace tarsus {
namespace {

/// For each metre of a chain. With the default drag, it trails a run and settles within a second.
constexpr double kStiffnessPerMetre = 4;
constexpr double kRadiusPerMetre = 0.05;

/// For each joint, the mean of the vertices that it moves, in its own frame; zero without any.
std::vector<Vec3d> skin_centers(const Archive& archive) {
  std::vector<Vec3d> centers(archive.skeleton().joint_count());
  std::vector<double> weights(centers.size());
  for (const Mesh& mesh : archive.meshes()) {
    const auto add = [&](std::size_t entry, Vec3 vertex, double weight) {
      const int joint = mesh.skin->joints[entry];
      if (joint < 0) return;
      centers[joint] +=
          cast<double>(transform_point(mesh.skin->inverse_binds[entry], vertex)) * weight;
      weights[joint] += weight;
    };
    const Influences& influences = mesh.influences;
    if (influences.joints.empty()) {
      for (const Vec3 vertex : mesh.positions) add(0, vertex, 1);
    }
    for (std::size_t i = 0; i < influences.joints.size(); ++i) {
      add(influences.joints[i], mesh.positions[i / influences.per_vertex],
          influences.per_vertex == 1 ? 1 : influences.weights[i]);
    }
  }
  for (std::size_t joint = 0; joint < centers.size(); ++joint) {
    if (weights[joint] > 0) centers[joint] = centers[joint] / weights[joint];
  }
  return centers;
}

class SpringResolver {
 public:
  SpringResolver(const SpringOptions& options, const Archive& archive)
      : options_(&options),
        archive_(&archive),
        joints_(archive.skeleton().joints()),
        rest_(joints_.size()),
        children_(joints_.size()),
        is_taken_(joints_.size()) {
    to_model_space(archive.skeleton(), Pose(archive.skeleton()), rest_);
    for (int joint = 0; joint < std::ssize(joints_); ++joint) {
      if (joints_[joint].parent >= 0) children_[joints_[joint].parent].push_back(joint);
    }
    if (!options.chains.empty()) centers_ = skin_centers(archive);
  }

  Result<SpringRig> resolve() && {
    const bool from_archive = options_->from_archive.value_or(options_->chains.empty());
    if (from_archive) rig_ = archive_->springs();
    std::vector<Spring> own = std::exchange(rig_.springs, {});
    if (own.empty() && (from_archive || options_->chains.empty())) {
      faults_.add(options_->place,
                  from_archive ? "the archive has no spring bones of its own; compress a VRM that "
                                 "has some, or name the joints in a [[springs.chain]]"
                               : "there is no chain");
    }
    first_collider_ = static_cast<int>(rig_.colliders.size());
    for (const SpringColliderOptions& collider : options_->colliders) add_collider(collider);
    const int added = add_group(first_collider_);
    all_colliders_ = first_collider_ == 0 ? added : add_group(0);
    for (const SpringChainOptions& chain : options_->chains) add_chain(chain);
    // They come last, since a joint belongs to the first spring that has it.
    for (Spring& spring : own) {
      spring.collider_groups.push_back(added);
      rig_.springs.push_back(std::move(spring));
    }
    if (const Result<void> checked = validate(rig_, joints_.size()); !checked && !faults_.any()) {
      faults_.add(options_->place, checked.error().message());
    }
    return faults_.result().map([&] { return std::move(rig_); });
  }

 private:
  /// -1 after a fault.
  int joint_named(const std::string& name, const std::string& place) {
    const Result<int> joint = detail::joint_by_name(archive_->skeleton(), name);
    if (!joint) faults_.add(place, joint.error().message());
    return joint.value_or(-1);
  }

  void require(bool condition, const std::string& place, const char* cause) {
    if (!condition) faults_.add(place, cause);
  }

  void add_collider(const SpringColliderOptions& given) {
    if (given.normal) {
      require(*given.normal != Vec3d{}, given.place, "'normal' must not be zero");
      require(!given.tail && given.radius == 0 && !given.is_inside, given.place,
              "a collider with a 'normal' is a plane, which has no 'tail', 'radius' or 'inside'");
    } else {
      require(given.radius > 0, given.place,
              "a collider needs a 'radius' of more than 0, or a 'normal' to be a plane");
    }
    rig_.colliders.push_back({given.joint.empty() ? -1 : joint_named(given.joint, given.place),
                              given.offset, given.tail, given.radius, given.normal,
                              given.is_inside});
    collider_names_.push_back(given.name.empty() ? given.joint : given.name);
  }

  /// Of the colliders from `first` on.
  int add_group(int first) {
    std::vector<int>& group = rig_.collider_groups.emplace_back();
    for (int i = first; i < std::ssize(rig_.colliders); ++i) group.push_back(i);
    return static_cast<int>(rig_.collider_groups.size() - 1);
  }

  int group_of(const SpringChainOptions& chain) {
    if (!chain.colliders) return all_colliders_;
    std::vector<int>& group = rig_.collider_groups.emplace_back();
    for (const std::string& name : *chain.colliders) {
      const std::size_t before = group.size();
      for (int i = 0; i < std::ssize(collider_names_); ++i) {
        if (collider_names_[i] == name) group.push_back(first_collider_ + i);
      }
      if (group.size() > before) continue;
      faults_.add(chain.place,
                  "no collider is named '" + name + "'" + detail::suggest(name, collider_names_));
    }
    return static_cast<int>(rig_.collider_groups.size() - 1);
  }

  [[nodiscard]] double distance(int from, int to) const {
    return length(rest_[to].column(3) - rest_[from].column(3));
  }

  /// The child that a joint points at: the farthest, since the others are mostly attachments.
  [[nodiscard]] int main_child(int joint) const {
    if (children_[joint].empty()) return -1;
    return std::ranges::max(children_[joint], {},
                            [&](int child) { return distance(joint, child); });
  }

  /// Each way from `root` or a branch to a leaf.
  [[nodiscard]] std::vector<std::vector<int>> strands_below(int root) const {
    std::vector<std::vector<int>> strands;
    for (std::vector<int> starts{root}; strands.size() < starts.size();) {
      int joint = starts[strands.size()];
      std::vector<int>& strand = strands.emplace_back();
      while (joint >= 0) {
        strand.push_back(joint);
        const int next = main_child(joint);
        std::ranges::remove_copy(children_[joint], std::back_inserter(starts), next);
        joint = next;
      }
    }
    return strands;
  }

  std::vector<int> strand_named(const SpringChainOptions& chain) {
    std::vector<int> strand;
    for (const std::string& name : chain.joints) {
      const int joint = joint_named(name, chain.place);
      if (joint < 0) continue;
      int above = joints_[joint].parent;
      while (!strand.empty() && above >= 0 && above != strand.back()) above = joints_[above].parent;
      if (!strand.empty() && above < 0) {
        faults_.add(chain.place, "'" + name + "' is not below '" + joints_[strand.back()].name +
                                     "'; list a chain from its root, or several chains as 'root'");
      }
      strand.push_back(joint);
    }
    return strand;
  }

  /// The last joint points at its child, or through its skin, or on as far as the bone before it.
  void end_spring(Spring& spring) const {
    const int last = spring.joints.back().joint;
    const int child = main_child(last);
    spring.tail_direction =
        child >= 0 ? cast<double>(joints_[child].rest.translation) : centers_[last] * 2;
    spring.tail_length = length(cast<double>(rest_[last]).linear() * spring.tail_direction);
    const int parent = joints_[last].parent;
    const double before = parent < 0 ? 0 : distance(parent, last);
    // Skin that lies all round a joint gives no direction.
    const bool continues = child < 0 && spring.joints.size() > 1;
    if (spring.tail_length > (continues ? before / 3 : 0)) return;
    spring.tail_direction = {};
    spring.tail_length = before;
  }

  /// Returns the length from the first joint to the end of the tail.
  double add_spring(const std::vector<int>& strand, Spring spring, const std::string& place) {
    double size = 0;
    for (const int joint : strand) {
      if (!spring.joints.empty()) size += distance(spring.joints.back().joint, joint);
      spring.joints.push_back({joint});
    }
    const auto taken = std::ranges::find_if(strand, [&](int joint) { return is_taken_[joint]; });
    if (taken != strand.end())
      faults_.add(place, "'" + joints_[*taken].name + "' is in two chains");
    for (const int joint : strand) is_taken_[joint] = true;
    spring.name = joints_[strand[0]].name;
    end_spring(spring);
    rig_.springs.push_back(std::move(spring));
    return size + rig_.springs.back().tail_length;
  }

  void add_strands(const std::vector<std::vector<int>>& strands, const Spring& common,
                   const SpringChainOptions& chain) {
    const std::size_t first = rig_.springs.size();
    double size = 0;
    for (const std::vector<int>& strand : strands) {
      size = std::max(size, add_spring(strand, common, chain.place));
    }
    if (!(size > 0)) faults_.add(chain.place, "'" + rig_.springs[first].name + "' has no length");
    for (Spring& spring : std::span(rig_.springs).subspan(first)) {
      for (SpringJoint& link : spring.joints) {
        link = {link.joint,
                chain.radius.value_or(kRadiusPerMetre * size),
                chain.stiffness.value_or(kStiffnessPerMetre * size),
                chain.gravity,
                normalized(chain.gravity_direction),
                chain.drag};
        if (chain.limit) link.limit = SpringLimit{*chain.limit};
      }
    }
  }

  void add_chain(const SpringChainOptions& chain) {
    const std::string& place = chain.place;
    require(chain.roots.empty() != chain.joints.empty(), place,
            "a chain has either 'root' or 'joints'");
    require(chain.drag >= 0 && chain.drag <= 1, place, "'drag' must be from 0 to 1");
    require(chain.stiffness.value_or(0) >= 0, place, "'stiffness' must not be negative");
    require(chain.radius.value_or(0) >= 0, place, "'radius' must not be negative");
    require(chain.limit.value_or(0) >= 0 && chain.limit.value_or(0) <= kPi + 1e-9, place,
            "the limit must be from 0 to 180 degrees");
    require(chain.gravity_direction != Vec3d{}, place, "'gravity_direction' must not be zero");
    const Spring common{.collider_groups = {group_of(chain)},
                        .center = chain.center ? joint_named(*chain.center, place) : -1};
    for (const std::string& name : chain.roots) {
      const int root = joint_named(name, place);
      if (root >= 0) add_strands(strands_below(root), common, chain);
    }
    const std::vector<int> strand = strand_named(chain);
    if (!strand.empty()) add_strands({strand}, common, chain);
  }

  const SpringOptions* options_;
  const Archive* archive_;
  std::span<const Joint> joints_;
  std::vector<Mat4> rest_;
  std::vector<std::vector<int>> children_;
  std::vector<bool> is_taken_;
  std::vector<Vec3d> centers_;
  /// Of the colliders from `first_collider_` on, which are not the archive's.
  std::vector<std::string> collider_names_;
  int first_collider_ = 0;
  int all_colliders_ = 0;
  SpringRig rig_;
  detail::Faults faults_;
};

}  // namespace

Result<SpringRig> make_spring_rig(const SpringOptions& options, const Archive& archive) {
  return SpringResolver(options, archive).resolve();
}

}  // namespace tarsus
