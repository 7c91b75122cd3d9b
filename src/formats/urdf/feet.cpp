#include <algorithm>
#include <cmath>

#include "model.hpp"
#include "tarsus/core/names.hpp"

namespace tarsus::detail {
namespace {

bool link_moves(const Link& link) { return link.joint.kind != JointKind::kFixed; }

bool is_named_as_sensor(const std::string& name) {
  return name_has_any(name, {"imu", "sensor", "camera"});
}

/// Moving links in a row, to the last one, with no branch among them.
struct UrdfLimb {
  /// That last link, or one that is fixed to it.
  std::size_t end = 0;
  bool named = false;
  bool named_as_arm = false;
  std::size_t joints = 0;
  /// Between it and the body: few on a spine, and many for a finger.
  std::size_t shared_joints = 0;
  double length = 0;
  /// From the last joint to `end`.
  double last_length = 0;
  bool has_ankle = false;
  /// Of its last joint, with every joint at 0.
  double height = 0;
};

/// `ends` has how many limbs end at or beyond each link.
UrdfLimb limb_ending_at(std::span<const Link> links, std::span<const std::size_t> ends,
                        std::size_t last) {
  UrdfLimb limb{last, is_foot_link_name(links[last].name)};
  Vec3d place;
  for (std::size_t i = last; i != 0; i = links[i].parent) {
    place = transform_point(links[i].origin, place);
    if (link_moves(links[i]) && !links[i].joint.mimic)
      ++(ends[i] == 1 ? limb.joints : limb.shared_joints);
    if (ends[i] == 1 && name_has_any(links[i].name, {"arm", "hand", "wrist", "gripper"}))
      limb.named_as_arm = true;
    if (ends[i] == 1 && name_has_any(links[i].name + links[i].joint.name, {"ankle"}))
      limb.has_ankle = true;
    if (ends[links[i].parent] == 1) limb.length += length(links[i].origin.translation);
  }
  limb.height = place.z;
  return limb;
}

/// Moves the limb's end to a link that is fixed to it, if that is named as a foot or is farther
/// out.
void extend_limb(std::span<const Link> links, std::size_t link, double distance, UrdfLimb& limb) {
  const bool named = is_foot_link_name(links[link].name);
  // A shank may be called a foot, with the true one fixed to its end under another name.
  const bool named_before = is_foot_link_name(links[limb.end].name) && !link_moves(links[limb.end]);
  if (is_named_as_sensor(links[link].name) ||
      std::pair{named, distance} <= std::pair{named_before, limb.last_length + 1e-9}) {
    return;
  }
  limb.end = link;
  limb.named = limb.named || named;
  limb.last_length = distance;
}

std::vector<UrdfLimb> find_limbs(std::span<const Link> links) {
  std::vector<std::size_t> ends(links.size());
  std::vector<bool> is_last(links.size());
  for (std::size_t i = links.size(); i-- > 1;) {
    is_last[i] = link_moves(links[i]) && ends[i] == 0;
    if (is_last[i]) ends[i] = 1;
    ends[links[i].parent] += ends[i];
  }

  std::vector<UrdfLimb> limbs;
  std::vector<std::optional<std::size_t>> limb_of(links.size());
  std::vector<Transformd> in_last(links.size());
  for (std::size_t i = 1; i < links.size(); ++i) {
    const int parent = links[i].parent;
    if (is_last[i]) {
      limb_of[i] = limbs.size();
      limbs.push_back(limb_ending_at(links, ends, i));
    } else if (limb_of[parent]) {
      limb_of[i] = limb_of[parent];
      in_last[i] = in_last[parent] * links[i].origin;
      extend_limb(links, i, length(in_last[i].translation), limbs[*limb_of[i]]);
    }
  }
  return limbs;
}

/// Those that are named as feet are. Failing that, the most that are alike, if that is two or more,
/// and of as many the lowest.
std::vector<UrdfFoot> find_feet(std::span<const Link> links) {
  std::vector<UrdfLimb> limbs = find_limbs(links);
  std::erase_if(limbs, [](const UrdfLimb& limb) { return limb.joints < 2; });
  if (std::ranges::any_of(limbs, &UrdfLimb::named)) {
    std::erase_if(limbs, [](const UrdfLimb& limb) { return !limb.named; });
  } else {
    std::erase_if(limbs, [](const UrdfLimb& limb) { return limb.shared_joints > 2; });
    // A humanoid's arms may be much like its legs.
    if (std::ranges::count_if(limbs, &UrdfLimb::has_ankle) >= 2) {
      std::erase_if(limbs, [](const UrdfLimb& limb) { return !limb.has_ankle && limb.joints > 3; });
    }
    // A dog's front legs may be called arms; a centaur's arms are no legs.
    if (std::ranges::count(limbs, false, &UrdfLimb::named_as_arm) >= 4)
      std::erase_if(limbs, [](const UrdfLimb& limb) { return limb.named_as_arm; });
    // Nor are a humanoid's, which have more joints than a dog's legs.
    const auto is_long_leg = [](const UrdfLimb& limb) {
      return !limb.named_as_arm && limb.joints > 4;
    };
    if (std::ranges::count_if(limbs, is_long_leg) >= 2)
      std::erase_if(limbs, [](const UrdfLimb& limb) { return limb.named_as_arm; });
    std::vector<UrdfLimb> most;
    for (const UrdfLimb& model : limbs) {
      std::vector<UrdfLimb> alike = limbs;
      std::erase_if(alike, [&](const UrdfLimb& limb) {
        return limb.joints != model.joints || limb.length > 2 * model.length ||
               model.length > 2 * limb.length;
      });
      if (alike.size() < std::max<std::size_t>(most.size(), 2)) continue;
      if (alike.size() > most.size() || alike[0].height < most[0].height - 0.1 * model.length)
        most = std::move(alike);
    }
    limbs = std::move(most);
  }
  std::vector<UrdfFoot> feet;
  feet.reserve(limbs.size());
  for (const UrdfLimb& limb : limbs) feet.push_back({links[limb.end].name});
  return feet;
}

}  // namespace

Result<void> choose_feet(const UrdfOptions& options, const std::string& path, UrdfModel& model) {
  RobotDescription& robot = model.robot.description;
  for (const UrdfFoot& wanted : options.feet.empty() ? find_feet(robot.links) : options.feet) {
    const Result<std::size_t> link = find_link_among(robot.links, wanted.link);
    if (!link) return failure(link.error().at(path));
    robot.feet.push_back(
        locate_foot(*link, wanted.offset ? wanted.offset : options.foot_offset, path, model));
  }
  return {};
}

}  // namespace tarsus::detail
