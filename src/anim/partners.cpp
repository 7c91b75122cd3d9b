#include "anim/partners.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <utility>

#include "anim/access.hpp"
#include "anim/skeleton_data.hpp"
#include "tarsus/core/names.hpp"

namespace tarsus::detail {
namespace {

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

}  // namespace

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

}  // namespace tarsus::detail
