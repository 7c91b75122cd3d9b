#include <algorithm>
#include <array>
#include <cmath>

#include "model.hpp"
#include "tarsus/core/messages.hpp"
#include "tarsus/legs/directions.hpp"

// Which way a robot faces, by what its legs are called.

namespace tarsus::detail {
namespace {

/// "frontLeft_hip2" has "front", "left" and "hip".
void add_name_words(const std::string& name, std::vector<std::string>& words) {
  bool in_word = false;
  bool after_lower = false;
  for (const char letter : name) {
    const bool upper = letter >= 'A' && letter <= 'Z';
    const bool lower = letter >= 'a' && letter <= 'z';
    if ((upper || lower) && (!in_word || (upper && after_lower))) words.emplace_back();
    if (upper || lower) words.back() += upper ? static_cast<char>(letter - 'A' + 'a') : letter;
    in_word = upper || lower;
    after_lower = lower;
  }
}

struct NamedHip {
  Vec3d position;
  std::vector<std::string> words;
};

/// Each leg's first joint, with the words in the names of all that belongs to that leg alone.
std::vector<NamedHip> named_hips(const RobotDescription& robot) {
  const std::vector<Transformd> placed = links_at_zero(robot.links);
  std::vector<std::size_t> feet_beyond(robot.links.size());
  const auto each_link_to = [&](const Foot& foot, const auto& visit) {
    for (std::size_t i = find_link_among(robot.links, foot.link).value_or(0); i != 0;
         i = robot.links[i].parent) {
      visit(i);
    }
  };
  for (const Foot& foot : robot.feet) each_link_to(foot, [&](std::size_t i) { ++feet_beyond[i]; });
  std::vector<NamedHip> hips;
  for (const Foot& foot : robot.feet) {
    NamedHip& hip = hips.emplace_back();
    each_link_to(foot, [&](std::size_t i) {
      if (feet_beyond[i] > 1) return;
      if (robot.links[i].joint.kind != JointKind::kFixed) hip.position = placed[i].translation;
      add_name_words(robot.links[i].name, hip.words);
      add_name_words(robot.links[i].joint.name, hip.words);
    });
  }
  return hips;
}

/// Level, toward the hips that have one of the words from those that do not, if they lie apart.
std::optional<Vec3d> toward_named(std::span<const NamedHip> hips,
                                  std::initializer_list<std::string_view> words) {
  std::array<Vec3d, 2> sums;
  std::array<double, 2> counts{};
  double size = 0;
  for (const NamedHip& hip : hips) {
    const std::size_t named =
        std::ranges::find_first_of(hip.words, words) != hip.words.end() ? 1 : 0;
    sums[named] += hip.position;
    ++counts[named];
    size = std::max(size, length(hip.position - hips.front().position));
  }
  if (counts[0] == 0 || counts[1] == 0) return std::nullopt;
  const Vec3d apart = without_z(sums[1] / counts[1] - sums[0] / counts[0]);
  if (length(apart) <= 0.2 * size) return std::nullopt;
  for (const Vec3d axis : kCompass) {
    if (dot(normalized(apart), axis) > 0.98) return axis;
  }
  return normalized(apart);
}

}  // namespace

void face_front_legs(const std::string& path, UrdfRobot& robot) {
  const std::vector<NamedHip> hips = named_hips(robot.description);
  std::optional<Vec3d> forward =
      toward_named(hips, {"front", "fore", "frontleft", "frontright", "leftfront", "rightfront",
                          "fl", "fr", "lf", "rf"});
  const bool by_front = forward.has_value();
  // People disagree on whose left it is, so that decides only that x is sideways.
  const std::optional<Vec3d> left = toward_named(hips, {"left", "l"});
  if (!by_front && left && std::abs(left->x) == 1) forward = cross(*left, kZUp) + Vec3d{};
  if (!forward || *forward == Vec3d{1, 0, 0}) return;
  robot.description.forward = *forward;
  const Vec3d in_file = rotate(conjugate(robot.body_from_file), *forward);
  std::string way = "(" + decimals(in_file.x, 2) + ", " + decimals(in_file.y, 2) + ", " +
                    decimals(in_file.z, 2) + ")";
  for (std::size_t i = 0; i < 3; ++i) {
    if (std::abs(in_file[i]) > 0.9999) way = std::string(in_file[i] < 0 ? "-" : "+") + "xyz"[i];
  }
  robot.notes.push_back(path + ": the robot faces " + way + ", by its legs that are named " +
                        (by_front ? "front" : "left") + "; `forward` says otherwise");
}

}  // namespace tarsus::detail
