#pragma once

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

namespace tarsus::retargeting {

/// What a joint's name says, whichever tool wrote it.
struct JointName {
  /// 0 for left, 1 for right.
  std::optional<std::size_t> side;
  /// Its words in lower case and run together, without a namespace, the side or numbers.
  std::string stem;
  /// Whether it only steers or marks other joints: an IK target, a twist bone, the end of a chain.
  bool is_helper = false;
  /// Whether Rigify marks it as moving the skin.
  bool deforms = false;

  /// Prefixes such as "Bip01" and "CC_Base" stay in the stem, so only its end tells.
  [[nodiscard]] bool is(std::initializer_list<std::string_view> endings) const;
  [[nodiscard]] bool mentions(std::string_view word) const;
};

[[nodiscard]] JointName parse_joint_name(std::string_view name);

}  // namespace tarsus::retargeting
