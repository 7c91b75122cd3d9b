#include <algorithm>
#include <cmath>
#include <utility>

#include "legs/model/robot_data.hpp"
#include "tarsus/legs/collision.hpp"

// Bounding boxes in the body's frame rule most pairs out, and GJK measures the rest. A way between
// two poses is followed by conservative advancement (Mirtich, 1996): each step is as long as no
// pair could close its gap in.

namespace tarsus {
namespace {

/// Of a leg: the least that a step may move two shapes together, so that sliding past takes an end.
constexpr double kLeastAdvance = 0.005;
constexpr double kMostAdvances = 4096;

}  // namespace

std::string link_names(const Robot& robot, const Collision& collision) {
  const Link& outer = robot.links()[collision.links[1]];
  const bool is_linkage =
      outer.linkage_range && std::cmp_equal(robot.links()[outer.parent].parent, collision.links[0]);
  return robot.links()[collision.links[0]].name + " and " + outer.name +
         (is_linkage ? " (at the limit of their linkage)" : "");
}

CollisionChecker::CollisionChecker(const Robot& robot)
    : robot_(robot),
      angles_(robot.joints().size()),
      placed_(robot.links().size()),
      frames_(placed_.size()),
      link_travel_(placed_.size()),
      boxes_(robot.data_->collision.parts.size()),
      travel_(boxes_.size()),
      least_gaps_(robot.data_->collision.pairs.size()) {}

std::span<const LinkFrame> CollisionChecker::frames_of(
    std::span<const Transformd> placed) noexcept {
  for (const detail::CollisionPart& part : robot_.data_->collision.parts) {
    frames_[part.link] = {to_matrix(placed[part.link].rotation), placed[part.link].translation};
  }
  return frames_;
}

std::span<const LinkFrame> CollisionChecker::frames_at(std::span<const double> angles) noexcept {
  robot_.place_links(angles, placed_);
  return frames_of(placed_);
}

void CollisionChecker::bound_parts(std::span<const LinkFrame> frames) noexcept {
  const auto magnitude = [](Vec3d v) { return Vec3d{std::abs(v.x), std::abs(v.y), std::abs(v.z)}; };
  Box* box = boxes_.data();
  for (const detail::CollisionPart& part : robot_.data_->collision.parts) {
    const auto& [axes, origin] = frames[part.link];
    const Vec3d centre = axes * part.centre + origin;
    const Vec3d half = magnitude(axes.column(0)) * part.half.x +
                       magnitude(axes.column(1)) * part.half.y +
                       magnitude(axes.column(2)) * part.half.z + Vec3d{1, 1, 1} * part.shape.radius;
    *box++ = {centre - half, centre + half};
  }
}

void CollisionChecker::bound_travel(std::span<const double> from,
                                    std::span<const double> to) noexcept {
  const detail::RobotData& data = *robot_.data_;
  for (std::size_t i = 1; i < data.links.size(); ++i) {
    auto [turn, shift] = link_travel_[static_cast<std::size_t>(data.links[i].parent)];
    shift += turn * data.collision.link_offsets[i];
    if (const std::optional<detail::Drive>& drive = data.drives[i]) {
      const double start = drive->multiplier * from[drive->joint] + drive->offset;
      const double end = drive->multiplier * to[drive->joint] + drive->offset;
      if (data.links[i].joint.kind == JointKind::kPrismatic) {
        shift += std::abs(end - start) + turn * std::max(std::abs(start), std::abs(end));
      } else {
        turn += std::abs(end - start);
      }
    }
    link_travel_[i] = {turn, shift};
  }
  for (std::size_t i = 0; i < travel_.size(); ++i) {
    const auto [turn, shift] = link_travel_[data.collision.parts[i].link];
    travel_[i] = shift + turn * data.collision.parts[i].reach;
  }
}

// From `enough` on, it is only a lower bound.
double CollisionChecker::gap_of(std::size_t pair, std::span<const LinkFrame> frames,
                                double enough) const noexcept {
  const detail::CollisionModel& model = robot_.data_->collision;
  const auto [i, j] = model.pairs[pair];
  if (boxes_[i].is_clear_of(boxes_[j], std::max(enough, 0.0))) return enough;
  return gap_between(model.parts[i], model.parts[j], frames, enough);
}

Collision CollisionChecker::collision_of(std::size_t pair, double gap) const noexcept {
  const detail::CollisionModel& model = robot_.data_->collision;
  const auto [i, j] = model.pairs[pair];
  return {{model.parts[i].link, model.parts[j].link}, -gap};
}

std::optional<Collision> CollisionChecker::find(std::span<const double> angles) noexcept {
  return find(frames_at(angles));
}

std::optional<Collision> CollisionChecker::find(std::span<const LinkFrame> frames) noexcept {
  bound_parts(frames);
  std::optional<Collision> worst;
  const std::span pairs = robot_.data_->collision.pairs;
  const std::span<const Box> boxes = boxes_;
  for (std::size_t pair = 0; pair < pairs.size(); ++pair) {
    // Nearly every pair ends here, without a call.
    if (boxes[pairs[pair][0]].is_clear_of(boxes[pairs[pair][1]], clearance_)) continue;
    const double gap = gap_of(pair, frames, least_gaps_[pair] + detail::kTouching);
    if (gap < least_gaps_[pair] + detail::kTouching && (!worst || -gap > worst->depth)) {
      worst = collision_of(pair, gap);
    }
  }
  return worst;
}

std::optional<Collision> CollisionChecker::find_between(
    std::span<const double> from, std::span<const double> to,
    std::span<const Transformd> placed) noexcept {
  const detail::CollisionModel& model = robot_.data_->collision;
  bound_travel(from, to);
  std::span<const LinkFrame> frames = placed.empty() ? frames_at(from) : frames_of(placed);
  for (double done = 0;;) {
    bound_parts(frames);
    bool clear = true;
    double next = 1;
    for (std::size_t pair = 0; pair < least_gaps_.size(); ++pair) {
      const double closing = travel_[model.pairs[pair][0]] + travel_[model.pairs[pair][1]];
      const double least = least_gaps_[pair] + detail::kTouching;
      const double enough = least + closing * (1 - done);
      const double gap = gap_of(pair, frames, enough);
      if (gap >= enough) continue;
      if (gap < least) {
        Collision found = collision_of(pair, gap);
        found.fraction = done;
        return found;
      }
      clear = false;
      next = std::min(next, done + std::max(gap - least, kLeastAdvance * model.scale) / closing);
    }
    if (clear) return std::nullopt;
    done = std::min(std::max(next, done + 1 / kMostAdvances), 1.0);
    for (std::size_t i = 0; i < angles_.size(); ++i) {
      angles_[i] = done == 1 ? to[i] : from[i] + (to[i] - from[i]) * done;
    }
    frames = frames_at(angles_);
  }
}

bool CollisionChecker::set_clearance(double clearance, std::span<const double> angles) noexcept {
  const std::span<const LinkFrame> frames = frames_at(angles);
  bound_parts(frames);
  // Angles are rounded on their way to a servo, so a pair that is moving apart may waver.
  const double wavering = kLeastAdvance * robot_.data_->collision.scale;
  clearance_ = clearance;
  bool overlaps = false;
  for (std::size_t pair = 0; pair < least_gaps_.size(); ++pair) {
    const double gap = gap_of(pair, frames, 2 * (clearance + detail::kTouching));
    const bool apart = gap >= 2 * detail::kTouching;
    least_gaps_[pair] = apart ? std::min(clearance, gap / 2 - detail::kTouching) : gap - wavering;
    overlaps = overlaps || !apart;
  }
  return overlaps;
}

}  // namespace tarsus
