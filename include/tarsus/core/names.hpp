#pragma once

#include <array>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tarsus {

/// The same names, in which each repeat has gained "_2", "_3" and so on. The first to have a name
/// keeps it, and no new name is one of the given ones.
[[nodiscard]] std::vector<std::string> unique_names(std::span<const std::string> names);

/// The names that the words stand for. A word may list several between commas; where one of the
/// `known` names has commas of its own, they do not part it.
[[nodiscard]] std::vector<std::string> names_listed(std::span<const std::string> words,
                                                    std::span<const std::string> known);

// What the name of a joint or a link says about it.
namespace detail {

/// The left, then the right, in each spelling; the longer ones first.
inline constexpr std::array<std::array<std::string_view, 2>, 5> kSideWords{
    {{"Left", "Right"}, {"left", "right"}, {"LEFT", "RIGHT"}, {"L", "R"}, {"l", "r"}}};

/// The name with each word for a side turned to the other: "eyeBlinkLeft", "step.r", "LFoot". The
/// "left" of "cleft" is no such word.
[[nodiscard]] std::string name_on_other_side(std::string_view name);

/// All after the last ':' or '|', as in "mixamorig:Hips".
[[nodiscard]] constexpr std::string_view without_namespace(std::string_view name) noexcept {
  return name.substr(name.find_last_of(":|") + 1);
}

/// Whether the name, in any letter case, contains one of the words, which are in lower case.
[[nodiscard]] bool name_has_any(std::string_view name,
                                std::initializer_list<std::string_view> words);

/// Whether a rig's joint is named as the start of a foot, and not as a control for one.
[[nodiscard]] bool is_ankle_name(std::string_view name);

/// Whether a robot's link is named as the part that touches the ground, which an ankle is not.
[[nodiscard]] bool is_foot_link_name(std::string_view name);

}  // namespace detail
}  // namespace tarsus
