#pragma once

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bake/retarget/roles.hpp"

namespace tarsus::retargeting {

using Endings = std::initializer_list<std::string_view>;
/// 0 for left, 1 for right.
using Side = std::optional<std::size_t>;

/// What a joint's name says, whichever tool wrote it.
struct JointName {
  Side side;
  /// Its words in lower case and run together, without a namespace, the side or numbers.
  std::string stem;
  /// Whether it is an IK target, a pole or another handle for an animator.
  bool is_control = false;
  /// Whether it only steers or marks other joints: a control, a twist bone, the end of a chain.
  bool is_helper = false;
  /// Whether Rigify marks it as moving the skin.
  bool deforms = false;

  /// Prefixes such as "Bip01" and "CC_Base" stay in the stem, so only its end tells.
  [[nodiscard]] bool is(Endings endings) const;
  [[nodiscard]] bool mentions(Endings words) const;
};

/// The names of a rig's joints. Its searches pass over helpers.
class Names {
 public:
  explicit Names(const Scene& scene);

  const JointName& operator[](int joint) const { return names_[joint]; }

  /// Those that pass the test, parents first; only those below `top`, if that is given.
  template <class Test>
  [[nodiscard]] std::vector<int> all(Test test, int top = -1) const {
    std::vector<int> found;
    for (const int joint : order_) {
      if (test(names_[joint]) && (top < 0 || (joint != top && descends(scene_, joint, top))))
        found.push_back(joint);
    }
    return found;
  }

  [[nodiscard]] std::vector<int> all_named(Side side, Endings endings, int top = -1) const {
    return all([&](const JointName& name) { return name.side == side && name.is(endings); }, top);
  }

  [[nodiscard]] int first(Side side, Endings endings, int top = -1) const {
    const std::vector<int> found = all_named(side, endings, top);
    return found.empty() ? -1 : found.front();
  }

  /// The start of the bone above a knee or an elbow. Names for it differ too much to go by: a
  /// "shoulder" is the collar bone in one rig and the upper arm in the next.
  [[nodiscard]] int bone_above(int joint) const;

 private:
  const Scene& scene_;
  std::vector<JointName> names_;
  std::vector<int> order_;
};

/// Gives the fingers below `wrist` their roles.
void map_fingers(const Scene& scene, std::span<const Mat4d> rest, const Names& names,
                 std::size_t side, int wrist, RoleMap& role_map);

}  // namespace tarsus::retargeting
