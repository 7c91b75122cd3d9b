#include "bake/retarget/joint_names.hpp"

#include <algorithm>

#include "tarsus/core/names.hpp"

namespace tarsus::retargeting {
namespace {

bool is_capital(char c) { return c >= 'A' && c <= 'Z'; }
bool is_small(char c) { return c >= 'a' && c <= 'z'; }

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

/// "LHipJoint_01" is "l", "hip", "joint".
std::vector<std::string> words_of(std::string_view name) {
  std::vector<std::string> words;
  for (std::size_t i = 0; i < name.size(); ++i) {
    const char before = i > 0 ? name[i - 1] : ' ';
    const char after = i + 1 < name.size() ? name[i + 1] : ' ';
    const bool capital = is_capital(name[i]);
    if (!capital && !is_small(name[i])) continue;
    const bool follows_letter = is_capital(before) || is_small(before);
    if (!follows_letter || (capital && (is_small(before) || is_small(after)))) words.emplace_back();
    words.back() += capital ? static_cast<char>(name[i] - 'A' + 'a') : name[i];
  }
  return words;
}

/// Takes the side off the front of a word, as in "l", "leftarm" and CMU's "rfemur".
std::optional<std::size_t> take_side(std::string& word) {
  for (const auto& spellings : detail::kSideWords) {
    const std::size_t side = word.starts_with(spellings[0]) ? 0 : 1;
    if (!word.starts_with(spellings[side])) continue;
    const std::string rest = word.substr(spellings[side].size());
    if (spellings[side].size() == 1 &&
        !is_one_of(rest, {"",       "clavicle", "collar", "shoulder", "humerus", "arm",   "elbow",
                          "radius", "wrist",    "hand",   "hip",      "femur",   "thigh", "knee",
                          "tibia",  "shin",     "ankle",  "foot",     "toe",     "toes"})) {
      continue;
    }
    word = rest;
    return side;
  }
  return std::nullopt;
}

JointName parse_joint_name(std::string_view name) {
  JointName parsed;
  for (std::string& word : words_of(detail::without_namespace(name))) {
    if (!parsed.side) parsed.side = take_side(word);
    parsed.deforms |= word == "def";
    parsed.is_control |= is_one_of(word, {"ik", "ctrl", "control", "pole", "target", "effector"});
    parsed.is_helper |=
        parsed.is_control || is_one_of(word, {"fk", "twist", "roll", "tweak", "mch", "org", "vis",
                                              "end", "tip", "nub", "top", "site", "share", "sec"});
    if (!is_one_of(word, {"def", "bend", "bone", "jnt", "bind"})) parsed.stem += word;
  }
  return parsed;
}

}  // namespace

bool JointName::is(Endings endings) const {
  return std::ranges::any_of(endings, [&](std::string_view end) { return stem.ends_with(end); });
}

bool JointName::mentions(Endings words) const { return detail::name_has_any(stem, words); }

Names::Names(const Scene& scene) : scene_(scene) {
  for (const SourceJoint& joint : scene.joints) names_.push_back(parse_joint_name(joint.name));
  const bool marks_deformers = std::ranges::any_of(names_, &JointName::deforms);
  for (const std::size_t joint : parents_first(scene)) {
    names_[joint].is_helper |= marks_deformers && !names_[joint].deforms;
    if (!names_[joint].is_helper) order_.push_back(static_cast<int>(joint));
  }
}

int Names::bone_above(int joint) const {
  int top = -1;
  for (const int above : ancestors_of(scene_, joint)) {
    if (above == joint || names_[above].is_helper) continue;
    if (names_[above].side != names_[joint].side) break;
    if (top >= 0 && names_[above].stem != names_[top].stem) break;
    top = above;
  }
  return top;
}

}  // namespace tarsus::retargeting
