#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bake/retarget/roles.hpp"
#include "tarsus/core/names.hpp"

// Maps joints to humanoid roles by the words in their names.

namespace tarsus::retargeting {
namespace {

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

bool JointName::is(std::initializer_list<std::string_view> endings) const {
  return std::ranges::any_of(endings, [&](std::string_view end) { return stem.ends_with(end); });
}

bool JointName::mentions(std::string_view word) const {
  return stem.find(word) != std::string::npos;
}

JointName parse_joint_name(std::string_view name) {
  JointName parsed;
  for (std::string& word : words_of(detail::without_namespace(name))) {
    if (!parsed.side) parsed.side = take_side(word);
    parsed.deforms |= word == "def";
    parsed.is_helper |=
        is_one_of(word, {"ik",   "fk",    "ctrl", "control",    "pole",  "target", "twist",
                         "roll", "tweak", "mch",  "org",        "vis",   "end",    "tip",
                         "nub",  "top",   "site", "metacarpal", "share", "sec"});
    if (!is_one_of(word, {"def", "bend", "bone", "jnt", "bind"})) parsed.stem += word;
  }
  return parsed;
}

using Endings = std::initializer_list<std::string_view>;
using Side = std::optional<std::size_t>;

class Names {
 public:
  explicit Names(const Scene& scene) : scene_(scene) {
    for (const SourceJoint& joint : scene.joints) names_.push_back(parse_joint_name(joint.name));
    const bool marks_deformers = std::ranges::any_of(names_, &JointName::deforms);
    for (const std::size_t joint : parents_first(scene)) {
      names_[joint].is_helper |= marks_deformers && !names_[joint].deforms;
      if (!names_[joint].is_helper) order_.push_back(static_cast<int>(joint));
    }
  }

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
  [[nodiscard]] int bone_above(int joint) const {
    int top = -1;
    for (const int above : ancestors_of(scene_, joint)) {
      if (above == joint || names_[above].is_helper) continue;
      if (names_[above].side != names_[joint].side) break;
      if (top >= 0 && names_[above].stem != names_[top].stem) break;
      top = above;
    }
    return top;
  }

 private:
  const Scene& scene_;
  std::vector<JointName> names_;
  std::vector<int> order_;
};

void map_leg(const Names& names, std::size_t side, RoleMap& role_map) {
  int shin = names.first(side, {"shin", "calf", "knee", "lowerleg", "lowleg", "tibia"});
  if (const int upper = names.first(side, {"upleg", "upperleg", "thigh"}); shin < 0 && upper >= 0) {
    const auto is_shin = [](const JointName& name) {
      return name.is({"leg"}) && !name.is({"upleg", "upperleg"});
    };
    if (const std::vector<int> legs = names.all(is_shin, upper); !legs.empty()) shin = legs.front();
  }
  if (shin < 0) return;
  int foot = names.first(side, {"foot", "ankle"}, shin);
  if (foot < 0) foot = names.first(side, {"foot", "ankle"});
  role_map[role_of(side, kThigh)] = names.bone_above(shin);
  role_map[role_of(side, kShin)] = shin;
  role_map[role_of(side, kFoot)] = foot;
  if (foot < 0) return;
  role_map[role_of(side, kToe)] =
      names.first(side, {"toe", "toes", "toebase", "ball", "foot"}, foot);
}

void map_fingers(const Names& names, std::size_t side, int wrist, RoleMap& role_map) {
  constexpr std::array<std::array<std::string_view, 2>, kFingerCount> kWords{{{"thumb", "thumb"},
                                                                              {"index", "index"},
                                                                              {"mid", "mid"},
                                                                              {"ring", "ring"},
                                                                              {"pinky", "little"}}};
  for (std::size_t finger = 0; finger < kFingerCount; ++finger) {
    const auto is_its = [&](const JointName& name) {
      return name.mentions(kWords[finger][0]) || name.mentions(kWords[finger][1]);
    };
    const std::vector<int> knuckles = names.all(is_its, wrist);
    // A lone joint, as in CMU's captures, stands for the whole hand and holds mostly noise.
    for (std::size_t i = 0; knuckles.size() > 1 && i < std::min(knuckles.size(), kKnuckles); ++i)
      role_map[role_of(side, kFingers + finger * kKnuckles + i)] = knuckles[i];
  }
}

void map_arm(const Names& names, std::size_t side, RoleMap& role_map) {
  const int forearm = names.first(side, {"forearm", "lowerarm", "lowarm", "elbow", "radius"});
  const int upper = forearm < 0 ? -1 : names.bone_above(forearm);
  if (upper < 0) return;
  const int shoulder = names.first(side, {"clavicle", "collar", "shoulder"});
  int hand = names.first(side, {"hand", "wrist"}, forearm);
  if (hand < 0) hand = names.first(side, {"hand", "wrist"});
  role_map[role_of(side, kShoulder)] = shoulder == upper ? -1 : shoulder;
  role_map[role_of(side, kUpperArm)] = upper;
  role_map[role_of(side, kForearm)] = forearm;
  role_map[role_of(side, kHand)] = hand;
  map_fingers(names, side, hand < 0 ? forearm : hand, role_map);
}

/// The joint that carries both legs, unless that is a root on the floor from which they hang.
int find_hips(const Scene& scene, std::span<const Mat4d> rest, const Names& names,
              const RoleMap& role_map) {
  const int thigh = role_map.at(0, kThigh);
  if (thigh < 0 || role_map.at(1, kThigh) < 0) return -1;
  const int fork = common_ancestor(scene, thigh, role_map.at(1, kThigh));
  const int named = names.first({}, {"hips", "hip", "pelvis"});
  if (named >= 0 && descends(scene, fork, named)) return named;
  const auto from_thigh = [&](int joint) {
    return length(rest[joint].column(3) - rest[thigh].column(3));
  };
  if (fork >= 0 && !names[fork].is_helper &&
      from_thigh(fork) < 1.5 * from_thigh(role_map.at(0, kShin)))
    return fork;
  const int spine = names.first({}, {"spine"});
  return named >= 0 ? named : spine >= 0 ? spine : fork;
}

void map_trunk(const Scene& scene, std::span<const Mat4d> rest, const Names& names,
               RoleMap& role_map) {
  int head = names.first({}, {"head"});
  // Rigify numbers its spine all the way up to the head.
  if (const std::vector<int> spine = names.all_named({}, {"spine"}); head < 0 && spine.size() > 5)
    head = spine.back();
  const int left = role_map.at(0, kUpperArm);
  const int right = role_map.at(1, kUpperArm);
  int chest = common_ancestor(scene, left, right);
  if (chest >= 0 && names[chest].is({"neck"})) chest = scene.joints[chest].parent;
  if (!descends(scene, chest, role_map[kHips]) && left >= 0 && head >= 0) {
    chest = -1;
    for (const int joint : chain_between(scene, role_map[kHips], head)) {
      if (joint != head && rest[joint].column(3).y < rest[left].column(3).y) chest = joint;
    }
  }
  role_map[kHead] = head;
  if (chest < 0 || chest == role_map[kHips] || chest == head) return;
  role_map[kChest] = chest;
  if (head < 0) return;
  if (const std::vector<int> neck = chain_between(scene, chest, head); neck.size() > 2)
    role_map[kNeck] = neck[1];
}

}  // namespace

RoleMap map_by_name(const Scene& scene, std::span<const Mat4d> rest) {
  const Names names(scene);
  RoleMap role_map;
  for (const std::size_t side : kSides) {
    map_leg(names, side, role_map);
    map_arm(names, side, role_map);
  }
  role_map[kHips] = find_hips(scene, rest, names, role_map);
  if (role_map[kHips] >= 0) map_trunk(scene, rest, names, role_map);
  return role_map;
}

}  // namespace tarsus::retargeting
