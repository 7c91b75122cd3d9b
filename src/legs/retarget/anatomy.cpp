#include "legs/retarget/anatomy.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "tarsus/core/ldlt.hpp"

// Finds a body in a robot from its shape alone: names differ from maker to maker. A hip, a
// shoulder, an ankle or a wrist is where the axes of its joints come nearest to meeting. A knee or
// an elbow is the first joint whose axis is far from both ends of its limb.

namespace tarsus::onto {
namespace {

/// Of the limb's length: how far a knee's axis is from each end, at least.
constexpr double kShortestBone = 0.24;
/// Of the ankle's height: a shape that reaches lower is a sole.
constexpr double kSoleHeight = 0.25;

using Path = std::vector<std::size_t>;

class Anatomist {
 public:
  explicit Anatomist(const Robot& robot)
      : robot_(robot), links_(robot.links()), placed_(links_.size()), standing_(links_.size()) {
    body_.legs = robot.legs().size();
    body_.rest.assign(robot.rest_angles().begin(), robot.rest_angles().end());
    for (std::size_t i = 0; i < body_.rest.size() && body_.is_biped(); ++i) {
      const JointRange range = robot.joints()[i].range;
      body_.rest[i] = std::clamp(0.0, range.lower, range.upper);
    }
    robot.place_links(body_.rest, placed_);
    robot.place_links(robot.rest_angles(), standing_);
    const Vec3d forward = robot.forward();
    facing_ = Quatd::from_matrix(Mat3d::from_columns(forward, cross(kUpward, forward), kUpward));
    for (std::size_t i = 0; i < links_.size(); ++i) {
      const bool is_fixed = i > 0 && links_[i].joint.kind == JointKind::kFixed;
      body_.pieces.push_back(is_fixed ? body_.pieces[links_[i].parent] : i);
    }
  }

  Result<Anatomy> find() {
    std::vector<std::size_t> legs(body_.legs);
    for (std::size_t i = 0; i < legs.size(); ++i) legs[i] = i;
    const auto place = [&](std::size_t leg) { return faced(robot_.stance()->feet[leg]); };
    std::ranges::sort(legs, {}, [&](std::size_t leg) { return place(leg).x; });
    for (std::size_t i = 0; i < legs.size(); i += 2) {
      if (place(legs[i]).y < place(legs[i + 1]).y) std::swap(legs[i], legs[i + 1]);
    }
    for (const std::size_t leg : legs) {
      if (!add_leg(leg)) {
        return failure(ErrorCode::kNoSolution,
                       "the robot's leg '" + robot_.legs()[leg].name + "' has no knee");
      }
    }
    body_.pelvis = body_.chest = part_on(fork_of(body_.limbs[0].end.link, body_.limbs[1].end.link));
    Vec3d root;
    for (const Limb& limb : body_.limbs)
      root += point_at(placed_, limb.hip) / static_cast<double>(body_.legs);
    body_.root = point_on(body_.pelvis.link, root);
    for (Limb& limb : body_.limbs) limb.home = faced(point_at(standing_, limb.ankle) - root);
    if (body_.is_biped()) {
      add_upper_body(root);
    } else {
      body_.leg = robot_.stance()->height + root.z;
    }
    return std::move(body_);
  }

 private:
  [[nodiscard]] Vec3d faced(Vec3d v) const { return rotate(conjugate(facing_), v); }
  [[nodiscard]] Vec3d origin(std::size_t link) const { return placed_[link].translation; }
  [[nodiscard]] Vec3d axis(std::size_t link) const {
    return rotate(placed_[link].rotation, links_[link].joint.axis);
  }
  [[nodiscard]] Vec3d local(std::size_t link, Vec3d v) const {
    return rotate(conjugate(placed_[link].rotation), v);
  }
  [[nodiscard]] LinkPoint point_on(std::size_t link, Vec3d point) const {
    return {link, local(link, point - origin(link))};
  }
  [[nodiscard]] BodyPart part_on(std::size_t link) const {
    return {link, conjugate(placed_[link].rotation) * facing_};
  }

  [[nodiscard]] bool carries(std::size_t ancestor, std::size_t link) const {
    while (link > ancestor) link = links_[link].parent;
    return link == ancestor;
  }

  [[nodiscard]] std::size_t fork_of(std::size_t a, std::size_t b) const {
    while (!carries(a, b)) a = links_[a].parent;
    return body_.pieces[a];
  }

  /// The links of the driven hinges after `top`, down to `link`.
  [[nodiscard]] Path hinges_between(std::size_t top, std::size_t link) const {
    Path path;
    for (; link > top; link = links_[link].parent) {
      const RobotJoint& joint = links_[link].joint;
      if (joint.kind == JointKind::kRevolute && !joint.mimic) path.insert(path.begin(), link);
    }
    return path;
  }

  /// The point nearest to all of their axes. Where that leaves a choice, it is near the last.
  [[nodiscard]] Vec3d meeting_of(std::span<const std::size_t> hinges) const {
    constexpr double kPreference = 1e-2;
    detail::Ldlt<3>::Matrix matrix{};
    detail::Ldlt<3>::Vector sum{};
    const Vec3d last = origin(hinges.back());
    for (const std::size_t link : hinges) {
      const Vec3d along = axis(link);
      const Vec3d across = project_on_plane(origin(link) - last, along);
      for (std::size_t i = 0; i < 3; ++i) {
        sum[i] += across[i];
        for (std::size_t j = 0; j < 3; ++j) matrix[i][j] += (i == j ? 1 : 0) - along[i] * along[j];
      }
    }
    const auto [x, y, z] = detail::Ldlt<3>(matrix, kPreference).solve(sum);
    return last + Vec3d{x, y, z};
  }

  /// The middle of the far end of all that the link carries.
  [[nodiscard]] Vec3d far_end(std::size_t link, Vec3d from) const {
    std::vector<Vec3d> points;
    for (std::size_t i = link; i < links_.size(); ++i) {
      if (!carries(link, i)) continue;
      points.push_back(origin(i));
      // Without its shapes, a link is taken to reach as far again as its centre of mass.
      if (links_[i].shapes.empty())
        points.push_back(transform_point(placed_[i], links_[i].centre_of_mass * 2.0));
      for (const ConvexShape& shape : links_[i].shapes) {
        for (const Vec3d point : shape.points) points.push_back(transform_point(placed_[i], point));
      }
    }
    const auto distance = [&](Vec3d point) { return length(point - from); };
    const double reach = distance(std::ranges::max(points, {}, distance));
    std::erase_if(points, [&](Vec3d point) { return distance(point) < 0.9 * reach; });
    Vec3d middle;
    for (const Vec3d point : points) middle += point / static_cast<double>(points.size());
    return middle;
  }

  /// Sets the bones of a limb that bends toward `bend` from straight. Returns their length, or 0 if
  /// it has no knee or elbow.
  double measure_bones(const Path& path, Vec3d tip, Vec3d bend, Limb& limb) const {
    const Vec3d top = origin(path[path.size() > 2 ? 1 : 0]);
    const auto middle = std::find_if(path.begin() + 1, path.end(), [&](std::size_t link) {
      const double least =
          kShortestBone * (length(top - origin(link)) + length(tip - origin(link)));
      return length(project_on_plane(top - origin(link), axis(link))) > least &&
             length(project_on_plane(tip - origin(link), axis(link))) > least;
    });
    if (middle == path.end()) return 0;
    const std::size_t knee = *middle;
    const Vec3d start = meeting_of({path.begin(), middle});
    Vec3d end = middle + 1 == path.end() ? tip : meeting_of({middle + 1, path.end()});
    // A wrist that only twists may have its motor at the elbow.
    if (middle + 2 == path.end() && length(end - origin(knee)) < length(start - origin(knee)) / 3)
      end += axis(path.back()) * dot(tip - end, axis(path.back()));
    // A joint's origin may be anywhere on its axis.
    const Vec3d joint =
        origin(knee) + axis(knee) * dot((start + end) / 2 - origin(knee), axis(knee));
    const Vec3d upper = normalized(joint - start);
    const Vec3d lower = normalized(end - joint);
    const bool is_bent = length(cross(upper, lower)) > 0.5;
    const double sign = dot(cross(upper, is_bent ? lower : bend), axis(knee)) < 0 ? -1 : 1;
    const std::size_t thigh = *(middle - 1);
    limb.ball_joints = middle - path.begin();
    limb.upper = {thigh, local(thigh, upper)};
    limb.lower = {knee, local(knee, lower)};
    limb.hinge = {thigh, local(thigh, normalized(project_on_plane(axis(knee) * sign, upper)))};
    limb.hip = point_on(body_.pieces[links_[path.front()].parent], start);
    limb.ankle = point_on(path.back(), end);
    return length(joint - start) + length(end - joint);
  }

  /// How low the shapes are in the stance, of all that is fixed to a link.
  [[nodiscard]] std::optional<double> bottom_of(std::size_t piece) const {
    std::optional<double> bottom;
    for (std::size_t i = piece; i < links_.size(); ++i) {
      if (body_.pieces[i] != piece) continue;
      for (const ConvexShape& shape : links_[i].shapes) {
        for (const Vec3d point : shape.points) {
          const double height = transform_point(standing_[i], point).z - shape.radius;
          bottom = std::min(bottom.value_or(height), height);
        }
      }
    }
    return bottom;
  }

  /// A file may give the sole's shapes to a link within the ankle, and none to those after it. That
  /// link is then the foot, and the joints after it stay at rest, so that both are one body.
  void end_at_sole(const Leg& leg, Limb& limb) const {
    const double floor = standing_[leg.tip].translation.z - leg.foot_radius;
    const double ankle = point_at(standing_, limb.ankle).z;
    for (std::size_t count = limb.joints.size(); count > limb.ball_joints + 1; --count) {
      const std::size_t link = robot_.link_of(limb.joints[count - 1]);
      const std::optional<double> bottom = bottom_of(link);
      if (!bottom) continue;
      if (count == limb.joints.size() || *bottom > std::lerp(floor, ankle, kSoleHeight)) return;
      limb.joints.resize(count);
      limb.end = {link, conjugate(standing_[link].rotation) * facing_};
      return;
    }
  }

  bool add_leg(std::size_t index) {
    const Leg& leg = robot_.legs()[index];
    Limb& limb = body_.limbs.emplace_back(Limb{.joints = leg.joints, .leg = index});
    Path path;
    for (const std::size_t joint : leg.joints) path.push_back(robot_.link_of(joint));
    if (path.size() < 2) return false;
    const std::size_t foot = body_.pieces[leg.tip];
    limb.end = {foot, conjugate(standing_[foot].rotation) * facing_};
    if (!body_.is_biped()) {
      limb.hip =
          point_on(body_.pieces[links_[path[0]].parent], origin(path[path.size() > 2 ? 1 : 0]));
      limb.ankle = point_on(foot, origin(leg.tip));
      return true;
    }
    const double bones = measure_bones(path, origin(leg.tip), -robot_.forward(), limb);
    end_at_sole(leg, limb);
    limb.ankle = point_on(limb.end.link, point_at(placed_, limb.ankle));
    body_.leg += bones / 2;
    return bones > 0;
  }

  /// The end of the limb, other than a leg, that scores highest. It stops short of any fingers.
  template <class Score>
  [[nodiscard]] std::optional<std::size_t> best_end(const Score& score) const {
    std::optional<std::size_t> best;
    for (std::size_t link = 1; link < links_.size(); ++link) {
      const auto is_taken = [&](const Limb& limb) {
        return carries(robot_.link_of(limb.joints.front()), link) || carries(link, limb.end.link);
      };
      if (body_.pieces[link] != link || std::ranges::any_of(body_.limbs, is_taken)) continue;
      if (score(link) > (best ? score(*best) : 0)) best = link;
    }
    return best;
  }

  /// Up to the palm, which is the first link after the shoulder's that carries several joints.
  [[nodiscard]] Path without_fingers(Path path) const {
    for (std::size_t i = 2; i < path.size(); ++i) {
      const auto hangs_here = [&](const Link& link) {
        return link.joint.kind != JointKind::kFixed && body_.pieces[link.parent] == path[i];
      };
      if (std::ranges::count_if(links_, hangs_here) > 1) path.resize(i + 1);
    }
    return path;
  }

  [[nodiscard]] std::optional<Limb> arm_to(std::size_t chest, std::size_t hand) const {
    const Path path = without_fingers(hinges_between(chest, hand));
    if (path.size() < 2) return std::nullopt;
    Limb limb;
    for (const std::size_t link : path)
      limb.joints.push_back(robot_.find_joint(links_[link].joint.name).value_or(0));
    const Vec3d tip = far_end(path.back(), origin(path[path.size() - 2]));
    if (measure_bones(path, tip, robot_.forward(), limb) == 0) return std::nullopt;
    const Vec3d along = axis_at(placed_, limb.lower);
    const Vec3d top = normalized(cross(along, axis_at(placed_, limb.hinge)));
    limb.end = {path.back(),
                conjugate(placed_[path.back()].rotation) *
                    Quatd::from_matrix(Mat3d::from_columns(along, cross(top, along), top))};
    return limb;
  }

  void add_arms(Vec3d root) {
    const auto hand_on = [&](double side) {
      return best_end([&](std::size_t link) {
        const bool is_aside = faced(origin(link) - root).y * side > 0.1 * body_.leg;
        return is_aside ? static_cast<double>(hinges_between(0, link).size()) : 0.0;
      });
    };
    const std::optional<std::size_t> left_hand = hand_on(1);
    const std::optional<std::size_t> right_hand = hand_on(-1);
    if (!left_hand || !right_hand) return;
    const std::size_t chest = fork_of(*left_hand, *right_hand);
    const std::optional<Limb> left = arm_to(chest, *left_hand);
    const std::optional<Limb> right = arm_to(chest, *right_hand);
    if (!left || !right) return;
    body_.limbs.insert(body_.limbs.end(), {*left, *right});
    body_.chest = part_on(chest);
    const Vec3d shoulders = (point_at(placed_, left->hip) + point_at(placed_, right->hip)) / 2;
    body_.chest.frame =
        body_.chest.frame * shortest_arc(kUpward, normalized(faced(shoulders - root)));
  }

  void add_upper_body(Vec3d root) {
    add_arms(root);
    if (body_.limbs.size() == 2) return;
    const double shoulders = point_at(placed_, body_.limbs[2].hip).z;
    const std::optional<std::size_t> head = best_end([&](std::size_t link) {
      return carries(body_.chest.link, link) && origin(link).z > shoulders
                 ? static_cast<double>(hinges_between(0, link).size())
                 : 0.0;
    });
    if (head) body_.head = part_on(*head);
  }

  const Robot& robot_;
  std::span<const Link> links_;
  /// At the anatomy's rest, and in the stance.
  std::vector<Transformd> placed_;
  std::vector<Transformd> standing_;
  Quatd facing_;
  Anatomy body_;
};

}  // namespace

Result<Anatomy> anatomy_of(const Robot& robot) {
  if (const std::size_t legs = robot.legs().size(); legs != 2 && legs != 4) {
    return failure(
        ErrorCode::kNoSolution,
        "clips go onto robots with two or four legs, and this one has " + std::to_string(legs));
  }
  if (!robot.stance()) return failure(robot.stance().error());
  return Anatomist(robot).find();
}

}  // namespace tarsus::onto
