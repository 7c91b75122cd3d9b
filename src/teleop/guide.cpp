#include "tarsus/teleop/guide.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "tarsus/servo/device.hpp"
#include "teleop/jog.hpp"

namespace tarsus {
namespace {

using JogKind = detail::JogAnswer::Kind;

// In degrees or millimetres.
constexpr double kMarkSpacing = 45;
/// Closer points would make the slope mostly error.
constexpr double kLeastPointSpacing = 5;

/// Three round angles within the joint's range: one near its middle, then one to each side.
std::array<double, 3> marks_for(JointRange range, double rest, double unit) {
  const double width = range.upper - range.lower;
  const double spacing = std::min(kMarkSpacing * unit, width / 3);
  const double middle = std::isfinite(width) ? range.lower + width / 2 : rest;
  double first = std::round(middle / spacing) * spacing;
  if (first - spacing < range.lower || first + spacing > range.upper) first = middle;
  return {first, first + spacing, first - spacing};
}

/// Which way the joint's angle grows, in words that need no drawing.
std::string positive_sense(const Robot& robot, std::size_t joint) {
  std::vector<double> angles(robot.rest_angles().begin(), robot.rest_angles().end());
  std::vector<Transformd> links(robot.links().size());
  for (const Leg& leg : robot.legs()) {
    if (std::ranges::find(leg.joints, joint) == leg.joints.end()) continue;
    robot.place_links(angles, links);
    const Vec3d before = links[leg.tip].translation;
    angles[joint] += 0.01;
    robot.place_links(angles, links);
    const Vec3d way = links[leg.tip].translation - before;
    const std::array parts{dot(way, robot.forward()), cross(robot.forward(), way).z, way.z};
    const auto most = static_cast<std::size_t>(
        std::ranges::max_element(parts, {}, [](double part) { return std::abs(part); }) -
        parts.begin());
    constexpr std::array kWays{"forward", "back", "to the left", "to the right", "up", "down"};
    return " Standing, it is at " + joint_text(robot.joints()[joint], robot.rest_angles()[joint]) +
           ", and more moves the foot " + kWays[2 * most + (parts[most] < 0 ? 1 : 0)] + ".";
  }
  return "";
}

/// The servo with the curve through these angles of its joint.
Servo through_points(Servo servo, std::vector<ServoPoint> points) {
  std::ranges::sort(points, {}, &ServoPoint::value);
  servo.direction = points.back().angle > points.front().angle ? 1 : -1;
  servo.zero = 0;
  for (ServoPoint& point : points) point.angle *= servo.direction;
  servo.points = std::move(points);
  return servo;
}

/// Why the point cannot join the others, if it cannot.
std::optional<std::string> objection_to(ServoPoint point, const Servo& servo) {
  for (const ServoPoint& other : servo.progress) {
    if (other.value == point.value) return "The servo has not moved since an earlier point.";
    if (std::abs(other.angle - point.angle) < kLeastPointSpacing * degree_of(servo)) {
      return "That angle is too near an earlier one.";
    }
  }
  std::vector<ServoPoint> points = servo.progress;
  points.push_back(point);
  if (std::ranges::is_sorted(through_points(servo, points).points, {}, &ServoPoint::angle)) {
    return std::nullopt;
  }
  return "The joint would have turned one way and then the other. Check the sign of the angle.";
}

/// The measuring of one joint. Each step returns how it ended: kAccept if it is done.
class JointGuide {
 public:
  JointGuide(const Robot& robot, std::size_t joint, Calibration& calibration, detail::Jog& jog,
             const GuideDialogue& dialogue)
      : joint_(robot.joints()[joint]),
        calibration_(calibration),
        servo_(calibration.servos[joint]),
        device_(device_of(calibration.controller.protocol)),
        marks_(marks_for(joint_.range, robot.rest_angles()[joint], degree_of(servo_))),
        jog_(jog),
        dialogue_(dialogue) {}

  Result<JogKind> run() {
    const double start = !servo_.progress.empty() ? servo_.progress.front().value
                         : servo_.measured        ? servo_.value_at(servo_.park)
                                                  : device_.middle;
    if (const auto held = jog_.attach(servo_, calibration_.controller, start); !held) {
      return failure(held.error());
    }
    for (;;) {
      Result<JogKind> end = measure_points();
      if (end == JogKind::kAccept) end = measure_limits();
      if (!end || end == JogKind::kAccept) return end;
      // It may have been left pressing against something.
      if (end != JogKind::kUndo) return jog_.release().map([&] { return *end; });
      if (!servo_.progress.empty()) servo_.progress.pop_back();
      if (const auto saved = dialogue_.save(calibration_); !saved) return failure(saved.error());
    }
  }

 private:
  [[nodiscard]] std::string text(double angle) const { return joint_text(joint_, angle); }

  Result<JogKind> measure_points() {
    std::vector<ServoPoint>& points = servo_.progress;
    while (points.size() < marks_.size()) {
      const double mark = marks_[points.size()];
      dialogue_.say("  Point " + std::to_string(points.size() + 1) + " of 3: move the joint to " +
                    text(mark) + " and press Enter" +
                    (points.size() == 2 ? ", or n to do with two." : "."));
      const Result<detail::JogAnswer> answer = jog_.ask();
      if (!answer) return failure(answer.error());
      if (answer->kind == JogKind::kSkip && points.size() == 2) break;
      if (answer->kind != JogKind::kAccept) return answer->kind;
      const ServoPoint point{answer->value, answer->angle.value_or(mark)};
      if (const auto objection = objection_to(point, servo_)) {
        dialogue_.say("  " + *objection);
        continue;
      }
      if (!points.empty()) remark_on_slope(points.front(), point);
      points.push_back(point);
      if (const auto saved = dialogue_.save(calibration_); !saved) return failure(saved.error());
    }
    return JogKind::kAccept;
  }

  /// Only a remark, since gears or a linkage can explain it.
  void remark_on_slope(ServoPoint a, ServoPoint b) const {
    const double usual = std::abs(b.value - a.value) * device_.radians_per_value;
    const double ratio = std::abs(b.angle - a.angle) / usual;
    if (servo_.prismatic || (ratio > 0.5 && ratio < 2)) return;
    dialogue_.say("  A usual servo would have turned " + text(usual) + " from point 1, not " +
                  text(ratio * usual) + ". Press u if that was a slip.");
  }

  /// Narrows one of the limits of `servo`, unless the user keeps it.
  Result<JogKind> measure_limit(Servo& servo, double JointRange::* side, const std::string& name) {
    const auto [least, most] = std::ranges::minmax(servo_.progress, {}, &ServoPoint::angle);
    for (;;) {
      dialogue_.say("  Move it to the " + name +
                    " angle that is safe and press Enter, or n to keep " +
                    text(servo.limits.*side) + ".");
      const Result<detail::JogAnswer> answer = jog_.ask();
      if (!answer) return failure(answer.error());
      if (answer->kind == JogKind::kSkip) return JogKind::kAccept;
      if (answer->kind != JogKind::kAccept) return answer->kind;
      JointRange limits = servo.limits;
      limits.*side = answer->angle.value_or(servo.angle_at(answer->value));
      limits = {std::max(limits.lower, servo.limits.lower),
                std::min(limits.upper, servo.limits.upper)};
      if (std::max(limits.lower, least.angle) < std::min(limits.upper, most.angle)) {
        servo.limits = limits;
        return JogKind::kAccept;
      }
      dialogue_.say("  That is " + text(limits.*side) + ". Go the other way.");
    }
  }

  Result<JogKind> measure_limits() {
    Servo servo = through_points(servo_, servo_.progress);
    const JointRange travel = travel_within(servo, calibration_.controller.range);
    servo.limits = {std::max(travel.lower, joint_.range.lower),
                    std::min(travel.upper, joint_.range.upper)};
    Result<JogKind> end = measure_limit(servo, &JointRange::lower, "lowest");
    if (end == JogKind::kAccept) end = measure_limit(servo, &JointRange::upper, "highest");
    if (end != JogKind::kAccept) return end;

    const double first = servo_.progress.front().angle;
    const double home =
        servo.value_at(std::min(std::max(first, servo.limits.lower), servo.limits.upper));
    if (const auto kept = keep(std::move(servo)); !kept) return failure(kept.error());
    return jog_.ease_to(home).map([] { return JogKind::kAccept; });
  }

  Result<void> keep(Servo servo) {
    servo.park = std::min(std::max(servo.park, servo.limits.lower), servo.limits.upper);
    servo.measured = true;
    servo.progress.clear();
    std::swap(servo, servo_);
    if (const auto valid = validate(calibration_); !valid) {
      servo_ = std::move(servo);
      servo_.progress.clear();
      dialogue_.say("  Not kept, so measure it again. " + valid.error().message() + ".");
      return dialogue_.save(calibration_);
    }
    if (auto saved = dialogue_.save(calibration_); !saved) return saved;
    dialogue_.say("  Saved: direction " + std::to_string(servo_.direction) + ", from " +
                  text(servo_.limits.lower) + " to " + text(servo_.limits.upper) + ".");
    return {};
  }

  const RobotJoint& joint_;
  Calibration& calibration_;
  Servo& servo_;
  const ServoDevice& device_;
  std::array<double, 3> marks_;
  detail::Jog& jog_;
  const GuideDialogue& dialogue_;
};

}  // namespace

Result<bool> guide_calibration(const Robot& robot, Calibration& calibration,
                               std::span<const std::size_t> joints, ServoBus& bus,
                               ServoClock& clock, ControlInput& keys, const GuideDialogue& dialogue,
                               StopRequest stop) {
  const auto exists = [&](std::size_t joint) { return joint < robot.joints().size(); };
  if (calibration.servos.size() != robot.joints().size() || !std::ranges::all_of(joints, exists)) {
    return failure(ErrorCode::kInvalidArgument, "the calibration is of another robot");
  }
  if (const auto valid = validate(calibration); !valid) return failure(valid.error());
  if (const auto saved = dialogue.save(calibration); !saved) return failure(saved.error());
  dialogue.say(
      "Put the robot on a stand, with its legs free and the power switch in reach.\n"
      "  up, down     (w, s) move the servo       Enter  take it; type a number first if you\n"
      "  left, right  (a, d) move it a little            measured another angle than was asked\n"
      "  n  skip      u  undo the last point      q      stop; every point is saved");

  detail::Jog jog(bus, clock, keys, dialogue, stop);
  const bool pulses = device_of(calibration.controller.protocol).pulses;
  for (std::size_t i = 0; i < joints.size(); ++i) {
    const Servo& servo = calibration.servos[joints[i]];
    dialogue.say("\n" + servo.joint + " (" + std::to_string(i + 1) + " of " +
                 std::to_string(joints.size()) + ") is on channel " +
                 std::to_string(servo.channel) + "." + positive_sense(robot, joints[i]) +
                 "\n  Press Enter to switch it on" + (pulses ? ". It may jump." : "."));
    const JogKind answer = jog.confirm();
    if (answer == JogKind::kQuit) return false;
    if (answer == JogKind::kSkip) continue;
    const Result<JogKind> end = JointGuide(robot, joints[i], calibration, jog, dialogue).run();
    if (!end) return failure(end.error());
    if (end == JogKind::kQuit) return false;
  }
  return true;
}

}  // namespace tarsus
