#include "play/contact.hpp"

#include <algorithm>
#include <limits>

#include "tarsus/play/foot_planting.hpp"

namespace tarsus {
namespace detail {

std::span<const Contact> contacts_in(const Stretch& stretch, int joint) noexcept {
  const auto all = std::ranges::equal_range(stretch.clip.contacts(), joint, {}, &Contact::joint);
  const auto first = std::ranges::lower_bound(all, stretch.begin, {}, &Contact::end);
  return {first, std::ranges::upper_bound(first, all.end(), stretch.begin + stretch.length, {},
                                          &Contact::begin)};
}

double contact_depth(const Stretch& stretch, int joint, double time) noexcept {
  constexpr double kNever = std::numeric_limits<double>::infinity();
  // A foot that is up for less than this at a loop's seam has not left the ground.
  constexpr double kSeamGap = 0.07;
  const std::span<const Contact> contacts = contacts_in(stretch, joint);
  if (contacts.empty()) return -kNever;

  const double end = stretch.begin + stretch.length;
  double first_begin = std::max(contacts.front().begin, stretch.begin);
  double last_end = std::min(contacts.back().end, end);
  const bool loops = stretch.wrap == Wrap::kLoop;
  if (!loops) {
    if (first_begin - stretch.begin < kSeamGap / 2) first_begin = -kNever;
    if (end - last_end < kSeamGap / 2) last_end = kNever;
  } else if (stretch.length - (last_end - first_begin) < kSeamGap) {
    if (contacts.size() == 1) return kNever;
    first_begin = contacts.back().begin - stretch.length;
    last_end = contacts.front().end + stretch.length;
  }

  const auto depth_in = [&](const Contact& contact, double at) {
    return std::min(at - (&contact == &contacts.front() ? first_begin : contact.begin),
                    (&contact == &contacts.back() ? last_end : contact.end) - at);
  };
  const auto next = std::ranges::upper_bound(contacts, time, {}, &Contact::begin);
  double depth = next == contacts.end() ? -kNever : depth_in(*next, time);
  if (next != contacts.begin()) depth = std::max(depth, depth_in(next[-1], time));
  if (!loops) return depth;
  return std::max({depth, depth_in(contacts.front(), time - stretch.length),
                   depth_in(contacts.back(), time + stretch.length)});
}

std::vector<std::vector<int>> legs_in_contact(const Skeleton& skeleton,
                                              std::span<const Clip> clips) {
  std::vector<bool> touches(skeleton.joint_count());
  for (const Clip& clip : clips) {
    for (const Contact& contact : clip.contacts()) touches[contact.joint] = true;
  }
  std::vector<std::vector<int>> legs(touches.size());
  for (int joint = 0; joint < std::ssize(touches); ++joint) {
    if (!touches[joint]) continue;
    int top = joint;
    for (int above = joint; above >= 0; above = skeleton.joints()[above].parent) {
      if (touches[above]) top = above;
    }
    if (legs[top].empty()) legs[top].push_back(top);
    if (joint != top) legs[top].push_back(joint);
  }
  std::erase_if(legs, [](const std::vector<int>& leg) { return leg.empty(); });
  return legs;
}

}  // namespace detail

float contact_at(const Clip& clip, int joint, double time, bool loops) noexcept {
  const detail::Stretch whole{clip, 0, clip.duration(), loops ? Wrap::kLoop : Wrap::kClamp};
  const double depth =
      detail::contact_depth(whole, joint, time > 0 ? std::min(time, whole.length) : 0);
  return static_cast<float>(std::clamp(depth, -detail::kContactHorizon, detail::kContactHorizon));
}

}  // namespace tarsus
