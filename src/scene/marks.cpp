#include "tarsus/scene/marks.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "tarsus/core/messages.hpp"

namespace tarsus::detail {
namespace {

bool fits_a_float(Vec3d v, double w = 0) {
  return std::abs(v.x) + std::abs(v.y) + std::abs(v.z) + std::abs(w) <=
         std::numeric_limits<float>::max();
}

}  // namespace

std::vector<Contact> by_joint_and_time(std::vector<Contact> contacts) {
  std::ranges::sort(contacts, {}, [](const Contact& contact) {
    return std::tuple(contact.joint, contact.begin, contact.end);
  });
  return contacts;
}

Result<void> check_marks(const SourceClip& clip) {
  const auto inside = [&](double time) {
    return time >= 0 && time <= clip.duration + kKeyTolerance;
  };
  const auto refuse = [](const std::string& what, double time, const char* cause) {
    return failure(ErrorCode::kBadInput, what + " at " + to_text(time) + " s " + cause);
  };
  for (const auto& [time, name] : clip.events) {
    if (name.size() > kMaxNameBytes) return refuse("the event", time, "has too long a name");
    if (!inside(time)) return refuse("the event '" + name + "'", time, "is outside the clip");
  }
  for (const auto& [joint, begin, end] : clip.contacts) {
    if (joint < 0 || joint >= std::ssize(clip.joints)) {
      return refuse("the contact", begin, "is on a joint that the rig lacks");
    }
    if (!inside(begin) || !inside(end)) return refuse("the contact", begin, "is outside the clip");
    if (end < begin) return refuse("the contact", begin, "ends before it begins");
  }
  Contact before;
  for (const Contact& contact : by_joint_and_time(clip.contacts)) {
    if (contact.joint == before.joint && contact.begin < before.end) {
      return refuse("the contact", contact.begin, "overlaps another of the same joint");
    }
    before = contact;
  }
  double earliest = 0;
  for (const auto& [time, placement] : clip.root_motion.path) {
    if (!inside(time) || time < std::exchange(earliest, time)) {
      return refuse("the root key", time, "is out of order or outside the clip");
    }
    if (!fits_a_float(placement.position, placement.heading)) {
      return refuse("the root key", time, "is not finite");
    }
  }
  if (fits_a_float(clip.root_motion.implied_velocity)) return {};
  return failure(ErrorCode::kBadInput, "its implied velocity is not finite");
}

void scale_marks(SourceClip& clip, double factor) {
  for (RootKey& key : clip.root_motion.path) key.placement.position *= factor;
  clip.root_motion.implied_velocity *= factor;
}

void advance_marks(SourceClip& clip, double seconds) {
  const auto advance = [&](double& time) { time = std::max(time - seconds, 0.0); };
  for (Event& event : clip.events) advance(event.time);
  for (RootKey& key : clip.root_motion.path) advance(key.time);
  std::erase_if(clip.contacts, [&](const Contact& contact) { return contact.end < seconds; });
  for (Contact& contact : clip.contacts) {
    advance(contact.begin);
    advance(contact.end);
  }
}

}  // namespace tarsus::detail
