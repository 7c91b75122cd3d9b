#include "play/stages/inertialization.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "play/easing.hpp"
#include "play/stages/run.hpp"

// Inertialization (Bollo, "Inertialization: High-Performance Animation Transitions in Gears of
// War", GDC 2018): each joint has an offset from its source, with a velocity, which dies away along
// a cubic. Bollo measures it from the last poses shown, so each trigger also cancels a frame of the
// source's own motion. Here the new source is sampled at the time of the last pose too, and only
// the jump between the two sources is added. A trigger in every frame then does no harm.

namespace tarsus {
namespace detail {
namespace {

struct Header {
  /// The seconds that a trigger asks for, and those left until the offsets are gone.
  double asked = 0;
  double left = 0;
  /// Between the two poses that it keeps; 0 if it has only the later one.
  double interval = 0;
  Eased<double> given_weight;
  std::uint64_t has_pose = 0;
};

/// A rotation vector in the parent's frame, a translation and a scale.
using Change = std::array<Vec3, 3>;

struct Offset {
  Change value;
  Change rate;
};

/// The header, the source's last two poses, and an offset for each joint.
struct Part {
  Part(std::span<std::byte> bytes, const Pose& pose)
      : header(&plain_at<Header>(bytes)),
        last(bytes.subspan(sizeof(Header), pose.bytes().size())),
        earlier(bytes.subspan(sizeof(Header) + last.size(), last.size())),
        offsets(&plain_at<Offset>(bytes.subspan(sizeof(Header) + 2 * last.size())),
                pose.joint_count()) {}

  Header* header;
  std::span<std::byte> last;
  std::span<std::byte> earlier;
  std::span<Offset> offsets;
};

Change change_between(const Transform& from, const Transform& to) {
  const Quat turn = to.rotation * conjugate(from.rotation);
  return {log(turn.w < 0 ? -turn : turn).xyz() * 2, to.translation - from.translation,
          to.scale - from.scale};
}

Transform changed(const Transform& local, const Change& change) {
  return {local.translation + change[1],
          normalized(exp(Quat::from_parts(change[0] / 2, 0)) * local.rotation),
          local.scale + change[2]};
}

bool is_sane(const Offset& offset) {
  float sum = 0;
  for (std::size_t i = 0; i < 3; ++i) sum += length(offset.value[i]) + length(offset.rate[i]);
  return sum < 1e9F;
}

/// `entered` is the new source at the time of the last pose, and `now` it is `seconds` later.
void add_jump(const Part& part, const Pose& entered, const Pose& now, double seconds,
              StageScratch& scratch) {
  auto& [unused, last, earlier] = StagesAccess::poses(scratch);
  std::ranges::copy(part.last, last.bytes().begin());
  std::ranges::copy(part.earlier, earlier.bytes().begin());
  const auto per_second = [](double time) {
    return static_cast<float>(time > 1e-6 ? 1 / time : 0);
  };
  for (std::size_t joint = 0; joint < part.offsets.size(); ++joint) {
    const Transform from = last.get(joint);
    const Transform to = entered.get(joint);
    if (from == to) continue;
    Offset& offset = part.offsets[joint];
    offset.value = change_between(to, changed(from, offset.value));
    const Change old_move =
        part.header->interval > 0 ? change_between(earlier.get(joint), from) : Change{};
    const Change new_move = change_between(to, now.get(joint));
    for (std::size_t i = 0; i < 3; ++i)
      offset.rate[i] +=
          old_move[i] * per_second(part.header->interval) - new_move[i] * per_second(seconds);
    part.header->left = part.header->asked;
  }
}

void decay(const Part& part, double seconds, Pose& pose) {
  Header& header = *part.header;
  // The cubic is linear in the value and the rate, so two of them serve every joint.
  Eased<double> by_value{1, 0};
  Eased<double> by_rate{0, 1};
  for (Eased<double>* eased : {&by_value, &by_rate, &header.given_weight})
    ease(*eased, 0.0, header.left, seconds);
  header.left -= seconds;
  const auto mixed = [](Vec3 value, double a, Vec3 rate, double b) {
    return value * static_cast<float>(a) + rate * static_cast<float>(b);
  };
  for (std::size_t joint = 0; joint < part.offsets.size(); ++joint) {
    Offset& offset = part.offsets[joint];
    if (header.left <= 0 || !is_sane(offset)) offset = {};
    if (offset.value == Change{} && offset.rate == Change{}) continue;
    for (std::size_t i = 0; i < 3; ++i) {
      const Vec3 value = offset.value[i];
      offset.value[i] = mixed(value, by_value.value, offset.rate[i], by_rate.value);
      offset.rate[i] = mixed(value, by_value.rate, offset.rate[i], by_rate.rate);
    }
    pose.set(joint, changed(pose.get(joint), offset.value));
  }
}

const Header& header_of(const StageFrame& later) {
  const std::size_t at = 2 * sizeof(PartHeader) + sizeof(CommonState);
  return plain_at<Header>(bytes_of(*later.posing->character).subspan(at));
}

double usable_fade(double seconds) { return seconds > 0 ? usable_seconds(seconds) : 0; }

}  // namespace

std::size_t inertialization_bytes(const Pose& pose) noexcept {
  return sizeof(Header) + 2 * pose.bytes().size() + pose.joint_count() * sizeof(Offset);
}

bool is_triggered(std::span<std::byte> part) noexcept {
  return !part.empty() && plain_at<Header>(part).asked > 0;
}

bool has_given_pose(std::span<std::byte> part) noexcept {
  return is_triggered(part) && plain_at<Header>(part).given_weight.value == 1;
}

void forget_poses(std::span<std::byte> part) noexcept { std::ranges::fill(part, std::byte{}); }

void run_inertialization(const StageFrame& frame, Pose& pose) {
  const Part part(frame.state, pose);
  Header& header = *part.header;
  header.asked = usable_fade(header.asked);
  header.left = usable_fade(header.left);
  if (header.asked > 0 && header.has_pose != 0) {
    StageScratch& scratch = *frame.posing->scratch;
    Pose& entered = StagesAccess::poses(scratch)[0];
    frame.graph->evaluate(StagesAccess::entered(scratch), StagesAccess::graph(scratch), entered,
                          frame.posing->detail);
    const double seconds = common_of(*frame.posing->character).last_seconds;
    add_jump(part, entered, pose, seconds, scratch);
    std::ranges::copy(entered.bytes(), part.earlier.begin());
    header.interval = seconds;
  } else if (frame.seconds > 0) {
    std::ranges::copy(part.last, part.earlier.begin());
    header.interval = header.has_pose != 0 ? frame.seconds : 0;
  }
  std::ranges::copy(pose.bytes(), part.last.begin());
  header.has_pose = 1;
  header.asked = 0;
  if (header.left > 0) decay(part, frame.seconds, pose);
  if (header.left <= 0) header.given_weight = {};
}

double given_pose_weight(const StageFrame& frame) noexcept {
  const double weight = header_of(frame).given_weight.value;
  return weight > 0 ? std::min(weight, 1.0) : 0;
}

bool is_inertializing(const StageFrame& frame) noexcept { return header_of(frame).left > 0; }

}  // namespace detail

void Stages::inertialize(CharacterState& state, double seconds) const noexcept {
  if (!stages_[0].run) return;
  auto& header = detail::plain_at<detail::Header>(detail::part_of(*this, stages_[0].name, state));
  header.asked = std::max(header.asked, detail::usable_fade(seconds));
}

void Stages::fade_from(CharacterState& state, const Pose& pose, double seconds) const noexcept {
  if (!stages_[0].run) return;
  const std::span<std::byte> bytes = detail::part_of(*this, stages_[0].name, state);
  detail::forget_poses(bytes);
  const detail::Part part(bytes, pose);
  *part.header = {.asked = detail::usable_fade(seconds), .given_weight = {1, 0}, .has_pose = 1};
  std::ranges::copy(pose.bytes(), part.last.begin());
}

}  // namespace tarsus
