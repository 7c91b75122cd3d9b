// Which way a foot faces when it stands flat, how high its ankle then is, and how far its sole
// reaches.

#include <algorithm>
#include <limits>

#include "bake/retarget/body.hpp"

namespace tarsus::retargeting {
namespace {

// Fractions of the leg's length, for what a rig does not show. They are a person's.
constexpr double kBallAhead = 0.16;
constexpr double kBallHeight = 0.025;
constexpr double kAnkleHeight = 0.095;
/// Ankles within this of their lowest are taken to be standing.
constexpr double kStandingSlack = 0.025;
/// A foot that gets no lower than this is not on a floor at 0.
constexpr double kHighestFoot = 0.17;
/// How far above its ankle the hip of a leg that stands gets.
constexpr double kStandingReach = 0.88;
/// The sine of the steepest slope from the ankle to the ball of a foot that is flat.
constexpr double kSteepestFoot = 0.8;

double median_of(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

/// From the ankle to the toes in the reference pose; zero if nothing shows where they are.
Vec3d along_foot(const Body& body, const Limb& limb) {
  const int foot = body.role_map.at(limb.side, limb.end);
  const int toe = body.legs == 2 ? body.role_map.at(limb.side, kToe) : -1;
  if (toe >= 0) return body.model[toe].column(3) - body.model[foot].column(3);
  const Vec3d expected = rotate(body.frames[role_of(limb.side, limb.lower)], kFront - kUp);
  return body.to_tip(foot, expected).value_or(Vec3d{});
}

/// Weiszfeld's geometric median, which is the same along any axes.
Vec3d median_direction(std::span<const Vec3d> directions) {
  Vec3d median;
  for (int step = 0; step < 16; ++step) {
    Vec3d sum;
    for (const Vec3d direction : directions) sum += direction / (length(direction - median) + 0.01);
    median = normalized(sum);
  }
  return median;
}

struct Standing {
  /// The floor's normal, as the foot of the reference pose has it.
  Vec3d up;
  double ankle_height;
  /// The poses in which the foot is flat on the floor.
  std::vector<const SampledPose*> poses;
};

/// Whether the foot bears weight in the poses, for a floor that is not at 0. One in the air hangs
/// from its ankle, or from a bent knee.
bool bears_weight(const Body& body, const Limb& limb, const Standing& standing) {
  if (dot(normalized(along_foot(body, limb)), standing.up) < -kSteepestFoot) return false;
  return std::ranges::any_of(standing.poses, [&](const SampledPose* pose) {
    return body.point(pose->model, limb.side, limb.upper).y - standing.ankle_height >
           kStandingReach * body.leg;
  });
}

/// A capture's zero pose often has its feet rolled or pointed, but its clips show them standing.
std::optional<Standing> standing_in(const Body& body, const Limb& limb,
                                    std::span<const SampledPose> poses) {
  const int foot = body.role_map.at(limb.side, limb.end);
  std::vector<double> heights;
  for (const SampledPose& pose : poses) {
    if (pose.stands) heights.push_back(pose.model[foot].column(3).y);
  }
  if (heights.empty()) return std::nullopt;
  std::ranges::sort(heights);
  const double highest = heights[heights.size() / 20] + kStandingSlack * body.leg;
  std::erase_if(heights, [&](double height) { return height > highest; });

  Standing standing{.ankle_height = median_of(heights)};
  std::vector<Vec3d> normals;
  for (const SampledPose& pose : poses) {
    if (!pose.stands || pose.model[foot].column(3).y > highest) continue;
    standing.poses.push_back(&pose);
    normals.push_back(rotate(conjugate(body.rotation_since_reference(pose.model, foot)), kUp));
  }
  standing.up = median_direction(normals);
  return standing;
}

/// How each foot is seen to stand, unless the clips are all in the air.
std::vector<Standing> standing_of(const Body& body, std::span<const SampledPose> poses) {
  std::vector<Standing> seen;
  for (const Limb& limb : std::span(kLimbs).first(body.legs)) {
    std::optional<Standing> standing = standing_in(body, limb, poses);
    if (!standing) return {};
    seen.push_back(std::move(*standing));
  }
  const auto is_on_zero = [&](std::size_t side) {
    // A cartoon's ankle is high, but the ball of its foot is not.
    const double ball =
        seen[side].ankle_height + std::min(0.0, dot(along_foot(body, kLimbs[side]), seen[side].up));
    return seen[side].ankle_height > -0.05 * body.leg && ball < kHighestFoot * body.leg;
  };
  const bool are_level = std::abs(seen[0].ankle_height - seen[1].ankle_height) < 0.05 * body.leg;
  if (body.legs == 4 || (are_level && is_on_zero(0))) return seen;
  if (are_level) {
    const bool stands =
        bears_weight(body, kLimbs[0], seen[0]) && bears_weight(body, kLimbs[1], seen[1]);
    return stands ? seen : std::vector<Standing>{};
  }
  // One foot is held up throughout, and would stand as the other does.
  const std::size_t lower = seen[0].ankle_height < seen[1].ankle_height ? 0 : 1;
  if (!is_on_zero(lower)) return {};
  seen[1 - lower] = {.ankle_height = seen[lower].ankle_height};
  return seen;
}

/// The vertices that follow the foot, from the ankle and in its frame.
std::vector<Vec3d> foot_vertices(const Body& body, int foot, Quatd frame) {
  std::vector<Vec3d> vertices;
  for (int joint = 0; joint < std::ssize(body.flesh); ++joint) {
    if (!descends(*body.scene, joint, foot)) continue;
    for (const Vec3d at : body.flesh[joint])
      vertices.push_back(rotate(conjugate(frame), at - body.model[foot].column(3)));
  }
  return vertices;
}

/// Fits the heel and the tip to the mesh, and returns how far below the ankle its sole is.
double fit_sole(std::span<const Vec3d> vertices, bool has_toe, Sole& sole) {
  const double bottom = std::ranges::min(vertices, {}, &Vec3d::y).y;
  // The corners that would touch first if the foot rocked by a third of a right angle.
  const auto corner = [&](double ahead) {
    const auto reach = [&](Vec3d vertex) { return ahead * vertex.z - vertex.y; };
    return std::ranges::max(vertices, {}, reach) * Vec3d{0, 1, 1};
  };
  sole.heel = corner(-0.6);
  if (!has_toe) sole.ball = corner(0.6);
  sole.tip = (corner(0.6) - sole.ball) * Vec3d{0, 1, 1};
  return -bottom;
}

/// A foot that never stands is taken to slope as a person's does, and to face as its shin does.
Quatd hanging_frame(const Body& body, const Limb& limb, Vec3d ahead,
                    std::span<const SampledPose> poses) {
  const Role shin = role_of(limb.side, kShin);
  MeanRotation mean;
  for (const SampledPose& pose : poses) {
    const Quatd frame =
        conjugate(body.rotation_since_reference(pose.model, body.role_map.at(limb.side, kFoot))) *
        body.rotation_since_reference(pose.model, body.role_map[shin]) * body.frames[shin];
    const Vec3d slope{0, kBallHeight - kAnkleHeight, kBallAhead};
    mean.add(length(ahead) > 0 ? aimed(frame, slope, ahead) : frame);
  }
  return mean.value();
}

/// Sets the frames of a foot and its toes. `seen` may be null.
void frame_foot(Body& body, const Limb& limb, const Standing* seen,
                std::span<const SampledPose> poses) {
  const int foot = body.role_map.at(limb.side, limb.end);
  const int toe = body.legs == 2 ? body.role_map.at(limb.side, kToe) : -1;
  const Vec3d ahead = along_foot(body, limb);
  const bool is_seen = seen != nullptr && !seen->poses.empty() && !body.has_twin;
  Quatd frame = is_seen ? aimed(body.facing, kUp, seen->up) : body.facing;
  if (!is_seen && body.is_doubted) frame = hanging_frame(body, limb, ahead, poses);
  if (body.legs == 2 && length(project_on_plane(ahead, rotate(frame, kUp))) > 0.03 * body.leg)
    frame = twisted(frame, kUp, kFront, ahead);
  body.frames[role_of(limb.side, limb.end)] = frame;
  if (body.legs == 2) body.frames[role_of(limb.side, kToe)] = frame;
  if (toe >= 0 && body.is_doubted) {
    body.frames[role_of(limb.side, kToe)] = aimed(
        frame, kFront, body.to_tip(toe, rotate(frame, kFront)).value_or(rotate(frame, kFront)));
  }
  if (!is_seen || toe < 0) return;

  MeanRotation toes;
  for (const SampledPose* pose : seen->poses) {
    toes.add(conjugate(body.rotation_since_reference(pose->model, toe)) *
             body.rotation_since_reference(pose->model, foot) * frame);
  }
  body.frames[role_of(limb.side, kToe)] = toes.value();
}

/// Returns the height of the floor under it.
double measure_sole(Body& body, const Limb& limb, const Standing* seen, Sole& sole) {
  const Quatd frame = body.frames[role_of(limb.side, limb.end)];
  const int foot = body.role_map.at(limb.side, limb.end);
  const bool has_toe = body.legs == 2 && body.role_map.at(limb.side, kToe) >= 0;
  const Vec3d ankle = body.model[foot].column(3);
  if (has_toe) {
    sole.ball = rotate(conjugate(frame), body.point(body.model, limb.side, kToe) - ankle);
  } else if (body.legs == 2) {
    sole.ball = Vec3d{0, kBallHeight - kAnkleHeight, kBallAhead} * body.leg;
  } else {
    sole.ball = rotate(conjugate(frame), along_foot(body, limb));
  }
  const std::vector<Vec3d> vertices = foot_vertices(body, foot, frame);
  const double thickness =
      vertices.empty() ? kBallHeight * body.leg - sole.ball.y : fit_sole(vertices, has_toe, sole);
  const double slack = (vertices.empty() ? 0.05 : 0.03) * body.leg;
  // An animal's last joint may be well above a paw that has none.
  const bool rests_on_floor = body.is_at_rest && !body.is_doubted &&
                              (std::abs(ankle.y - thickness) < slack ||
                               (body.legs == 4 && ankle.y > thickness && ankle.y < body.leg / 3));
  sole.ankle_height = seen != nullptr ? seen->ankle_height : rests_on_floor ? ankle.y : thickness;
  // Some captures have their toes as high as their ankles.
  const double floor = sole.ankle_height - std::max(thickness, 0.8 * kAnkleHeight * body.leg);
  return seen == nullptr || std::abs(floor) < 2 * slack ? 0 : floor;
}

/// Where one who never stands lies or crawls; 0 if that is not near 0.
double floor_under(const Body& body, std::span<const SampledPose> poses) {
  if (poses.empty() || std::ranges::any_of(poses, &SampledPose::stands)) return 0;
  std::vector<double> lowest;
  for (const SampledPose& pose : poses) {
    double& least = lowest.emplace_back(HUGE_VAL);
    for (const int joint : body.role_map.joints) {
      if (joint >= 0) least = std::min(least, pose.model[joint].column(3).y);
    }
  }
  const double floor = median_of(lowest) - kKneeRadius * body.leg;
  return std::abs(floor) < kHighestFoot * body.leg ? floor : 0;
}

}  // namespace

void measure_soles(Body& body, std::span<const SampledPose> poses) {
  const std::vector<Standing> seen = standing_of(body, poses);
  for (std::size_t i = 0; i < body.legs; ++i) {
    const Standing* const standing = seen.empty() ? nullptr : &seen[i];
    frame_foot(body, kLimbs[i], standing, poses);
    body.floor +=
        measure_sole(body, kLimbs[i], standing, body.soles[i]) / static_cast<double>(body.legs);
  }
  if (!seen.empty()) return;
  body.floor = floor_under(body, poses);
  for (Sole& sole : body.soles) sole.ankle_height += body.floor;
}

}  // namespace tarsus::retargeting
