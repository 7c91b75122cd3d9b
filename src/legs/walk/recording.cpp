#include "tarsus/legs/recording.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "legs/geometry.hpp"
#include "tarsus/legs/support.hpp"

namespace tarsus {
namespace {

void keep_frame(const WalkState& state, double time, WalkRecording& recording) {
  RobotFrame& frame = recording.frames.emplace_back(RobotFrame{time, state.angles, state.body});
  for (const WalkingFoot& foot : state.feet) frame.planted.push_back(foot.planted);
  frame.is_trotting = state.is_trotting;
  recording.step_share = std::min(recording.step_share, state.step_share);
  recording.distance = state.distance;
  recording.heading_known = state.heading_known;
  recording.posture_share = std::min(recording.posture_share, state.posture_share);
  if (!recording.kept_apart) recording.kept_apart = state.kept_apart;
  if (state.speed_share < recording.speed_share) {
    recording.speed_share = state.speed_share;
    recording.slowest_joint = state.slowest_joint;
  }
}

}  // namespace

Result<WalkRecording> record_walk(Walker& walker, std::span<const WalkCue> cues, double seconds,
                                  double rate) {
  if (!(seconds > 0 && rate >= 1)) {
    return failure(ErrorCode::kInvalidArgument,
                   "a walk needs more than 0 seconds, and at least 1 frame a second");
  }
  if (seconds * rate > static_cast<double>(kMaxWalkFrames)) {
    return failure(ErrorCode::kLimit, "a recorded walk may have at most " +
                                          std::to_string(kMaxWalkFrames) + " frames");
  }
  if (!std::ranges::is_sorted(cues, {}, &WalkCue::time)) {
    return failure(ErrorCode::kInvalidArgument, "the commands are not in order of time");
  }
  WalkRecording recording;
  keep_frame(walker.state(), 0, recording);
  WalkCommand command;
  const int ticks = std::max(1, static_cast<int>(std::ceil(seconds * rate - 1e-6)));
  for (int tick = 0; tick < ticks; ++tick) {
    for (; !cues.empty() && cues.front().time * rate <= tick + 1e-6; cues = cues.subspan(1)) {
      command = cues.front().command;
      const std::optional<Gait>& gait = cues.front().gait;
      if (const auto set = gait ? walker.set_gait(*gait) : Result<void>{}; !set)
        return failure(set.error());
      if (const auto possible = walker.check(command); !possible) return failure(possible.error());
    }
    keep_frame(walker.tick(command, 1 / rate), (tick + 1) / rate, recording);
  }
  return recording;
}

WalkMeasures measure_walk(const Robot& robot, std::span<const RobotFrame> frames) {
  WalkMeasures measures{.min_margin = std::numeric_limits<double>::infinity()};
  std::vector<Transformd> placed(robot.links().size());
  std::vector<Vec3d> landed(robot.legs().size());
  std::vector<Quatd> turned(landed.size());
  std::vector<Vec3d> contacts;
  const RobotFrame* previous = nullptr;
  for (const RobotFrame& frame : frames) {
    robot.place_links(frame.angles, placed);
    contacts.clear();
    for (std::size_t i = 0; i < landed.size(); ++i) {
      if (!frame.planted[i]) continue;
      const Leg& leg = robot.legs()[i];
      const Transformd foot = frame.body * placed[leg.tip];
      contacts.push_back(foot.translation);
      if (previous == nullptr || !previous->planted[i]) {
        landed[i] = foot.translation;
      } else if (leg.rolls || (frame.is_trotting && !leg.travel)) {
        landed[i] += detail::rolled(leg.foot_radius, turned[i], foot.rotation, detail::kZUp);
      }
      turned[i] = foot.rotation;
      measures.max_foot_slip =
          std::max(measures.max_foot_slip, length(contacts.back() - landed[i]));
    }
    const Vec3d centre = transform_point(frame.body, robot.centre_of_mass(placed));
    measures.min_margin =
        std::min(measures.min_margin, stability_margin(support_polygon(contacts), centre));
    for (std::size_t i = 0; i < frame.angles.size() && previous != nullptr; ++i) {
      const double speed =
          std::abs(frame.angles[i] - previous->angles[i]) / (frame.time - previous->time);
      measures.max_joint_speed_share =
          std::max(measures.max_joint_speed_share, speed / robot.joints()[i].max_speed);
    }
    previous = &frame;
  }
  return measures;
}

}  // namespace tarsus
