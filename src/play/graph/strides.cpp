#include "play/graph/strides.hpp"

#include <algorithm>
#include <cmath>

#include "play/contact.hpp"

namespace tarsus::detail {
namespace {

/// A leg that is up for less than this has rolled from heel to toe, not stepped.
constexpr double kShortestSwing = 0.13;

/// When any joint of the leg is down, in seconds into the stretch. The last may run past its end.
std::vector<Contact> stances_of(const Stretch& stretch, std::span<const int> joints) {
  std::vector<Contact> all;
  for (const int joint : joints) {
    for (const Contact& contact : contacts_in(stretch, joint)) {
      all.push_back({0, std::max(contact.begin - stretch.begin, 0.0),
                     std::min(contact.end - stretch.begin, stretch.length)});
    }
  }
  std::ranges::stable_sort(all, {}, &Contact::begin);

  std::vector<Contact> stances;
  for (const Contact& contact : all) {
    if (stances.empty() || contact.begin - stances.back().end >= kShortestSwing)
      stances.push_back(contact);
    stances.back().end = std::max(stances.back().end, contact.end);
  }
  if (stances.empty() || stances[0].begin + stretch.length - stances.back().end >= kShortestSwing)
    return stances;
  stances.back().end = stances[0].end + stretch.length;
  stances.erase(stances.begin());
  return stances;
}

/// The distances at which the leg is half-way through a stance, in order.
std::vector<double> mid_stances(const Leaf& leaf, std::vector<int> joints, const Mirror* mirror) {
  for (int& joint : joints) {
    if (leaf.mirrored) joint = static_cast<int>(mirror->partner(joint));
  }
  const std::vector<Contact> stances = stances_of(leaf.stretch, joints);
  double longest = 0;
  for (const Contact& stance : stances) longest = std::max(longest, stance.end - stance.begin);

  std::vector<double> middles;
  for (const Contact& stance : stances) {
    if (stance.end - stance.begin < longest / 4) continue;  // A scuff.
    const double middle = leaf.position((stance.begin + stance.end) / 2);
    middles.push_back(middle - leaf.stretch.length * std::floor(middle / leaf.stretch.length));
  }
  std::ranges::sort(middles);
  return middles;
}

}  // namespace

std::vector<double> find_strides(const Leaf& leaf, std::span<const std::vector<int>> legs,
                                 const Mirror* mirror) {
  const double lap = leaf.stretch.length;
  if (legs.empty() || leaf.stretch.wrap != Wrap::kLoop || lap <= 0) return {};
  std::vector<double> first = mid_stances(leaf, legs[0], mirror);
  if (first.empty()) return {};
  first.push_back(first[0] + lap);
  const std::vector<double> second =
      legs.size() > 1 ? mid_stances(leaf, legs[1], mirror) : std::vector<double>();

  std::vector<double> markers;
  for (std::size_t i = 0; i + 1 < first.size(); ++i) {
    const double stride = first[i + 1] - first[i];
    double half = first[i] + stride / 2;
    for (const double other : second) {
      const double after = other < first[i] ? other + lap : other;
      if (after > first[i] + stride / 5 && after < first[i + 1] - stride / 5) half = after;
    }
    markers.insert(markers.end(), {first[i], half});
  }
  markers.push_back(first.back());
  return markers;
}

}  // namespace tarsus::detail
