// Finds a hand's fingers by their words, as in "Index2", or by their numbers, as in 3ds Max's
// "Finger12".

#include <algorithm>
#include <array>
#include <cctype>
#include <map>

#include "bake/retarget/joint_names.hpp"

namespace tarsus::retargeting {
namespace {

using Fingers = std::array<std::vector<int>, kFingerCount>;

/// kFingerCount for none. The little finger comes first, since one rig calls it "RingPinky".
std::size_t finger_named(const JointName& name) {
  if (name.mentions({"pinky", "pinkie", "little"})) return 4;
  if (name.mentions({"thumb"})) return 0;
  if (name.mentions({"index"})) return 1;
  if (name.mentions({"ring"})) return 3;
  return name.mentions({"mid"}) ? 2 : kFingerCount;
}

/// The digit that follows the word "finger", or -1.
int finger_number(std::string name) {
  for (char& c : name) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  const std::size_t digit = name.find_first_of("0123456789", name.rfind("finger"));
  return digit == std::string::npos ? -1 : name[digit] - '0';
}

/// 3ds Max counts from 0 at the thumb, and other tools from 1.
void add_numbered(const Scene& scene, const Names& names, std::span<const int> joints,
                  Fingers& fingers) {
  std::map<int, std::vector<int>> chains;
  for (const int joint : joints) {
    if (finger_named(names[joint]) < kFingerCount || !names[joint].mentions({"finger"})) continue;
    const auto above = std::ranges::find_if(
        chains, [&](const auto& chain) { return descends(scene, joint, chain.second.back()); });
    const int number =
        above != chains.end() ? above->first : finger_number(scene.joints[joint].name);
    if (above != chains.end() || (number >= 0 && !chains.contains(number)))
      chains[number].push_back(joint);
  }
  if (chains.empty()) return;
  const int thumb = chains.begin()->first - (fingers[0].empty() ? 0 : 1);
  for (auto& [number, chain] : chains) {
    if (number - thumb < std::ssize(fingers) && fingers[number - thumb].empty())
      fingers[number - thumb] = std::move(chain);
  }
}

/// A bone of the palm starts nearer to the wrist than it is long. A finger's first starts a whole
/// palm away.
bool starts_in_palm(std::span<const Mat4d> rest, int wrist, std::span<const int> chain) {
  const Vec3d start = rest[chain[0]].column(3);
  return length(start - rest[wrist].column(3)) < length(rest[chain[1]].column(3) - start);
}

}  // namespace

void map_fingers(const Scene& scene, std::span<const Mat4d> rest, const Names& names,
                 std::size_t side, int wrist, RoleMap& role_map) {
  const std::vector<int> joints = names.all([](const JointName&) { return true; }, wrist);
  Fingers fingers;
  for (const int joint : joints) {
    if (const std::size_t finger = finger_named(names[joint]); finger < kFingerCount)
      fingers[finger].push_back(joint);
  }
  add_numbered(scene, names, joints, fingers);
  for (std::size_t finger = 0; finger < kFingerCount; ++finger) {
    std::span<const int> chain = fingers[finger];
    // A lone joint, as in CMU's captures, stands for the whole hand and holds mostly noise.
    if (chain.size() < 2) continue;
    // The thumb's metacarpal is its first joint.
    if (finger > 0 && (names[chain[0]].mentions({"carpal", "palm", "inhand"}) ||
                       (chain.size() > kKnuckles && starts_in_palm(rest, wrist, chain)))) {
      chain = chain.subspan(1);
    }
    std::copy_n(chain.begin(), std::min(chain.size(), kKnuckles),
                &role_map[role_of(side, kFingers + finger * kKnuckles)]);
  }
}

}  // namespace tarsus::retargeting
