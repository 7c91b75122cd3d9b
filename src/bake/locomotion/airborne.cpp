#include "bake/locomotion/steps.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>

// Tells feet that dangle from feet that stand. A fall or a swim is made with the hips where they
// stand, so its feet are as low and as slow as an idle's. But they bob, where a foot that bears
// weight holds its height, and they are not all at the height of the floor.

namespace tarsus::detail {
namespace {

// Lengths are fractions of the legs' height.
constexpr double kStandingTolerance = 0.02;
constexpr double kTouchingTolerance = 0.04;
constexpr double kStandingSpeed = 0.2;
/// The most that the middle half of a planted joint's heights spans. Captures need a centimetre.
constexpr double kPlantedSpread = 0.012;
/// Anything holds its height for a moment as it turns round.
constexpr double kShortestHold = 0.25;

double distance_from_floor(const LegTrace& leg, std::size_t frame) {
  double clearance = std::numeric_limits<double>::max();
  for (const FootTrace& foot : leg) {
    clearance = std::min(clearance, foot.positions[frame].y - foot.standing_height);
  }
  return std::abs(clearance);
}

/// Whether every foot is on the floor at `frame`, and one does not slide on the way to `next`.
bool stands(std::span<const double> times, std::span<const LegTrace> legs, std::size_t frame,
            std::size_t next, double size) {
  bool is_still = false;
  for (const LegTrace& leg : legs) {
    if (distance_from_floor(leg, frame) > kStandingTolerance * size) return false;
    for (const FootTrace& foot : leg) {
      const Vec3d slide = (foot.positions[next] - foot.positions[frame]) * Vec3d{1, 0, 1};
      is_still |= length(slide) <= kStandingSpeed * size * std::abs(times[next] - times[frame]);
    }
  }
  return is_still;
}

/// Feet that tread water pass through the floor's height too, so only the ends are proof.
bool begins_or_ends_standing(std::span<const double> times, std::span<const LegTrace> legs,
                             double size) {
  const std::size_t last = times.size() - 1;
  const std::size_t one = std::min<std::size_t>(last, 1);
  return stands(times, legs, 0, one, size) || stands(times, legs, last, last - one, size);
}

struct ContactFrames {
  const LegTrace* leg = nullptr;
  const FootTrace* foot = nullptr;
  std::ptrdiff_t first = 0;
  std::ptrdiff_t end = 0;
};

ContactFrames frames_in(const Contact& contact, std::span<const double> times,
                        std::span<const LegTrace> legs) {
  ContactFrames frames{.first = std::ranges::lower_bound(times, contact.begin) - times.begin(),
                       .end = std::ranges::upper_bound(times, contact.end) - times.begin()};
  for (const LegTrace& leg : legs) {
    const auto foot = std::ranges::find(leg, contact.joint, &FootTrace::joint);
    if (foot == leg.end()) continue;
    frames.leg = &leg;
    frames.foot = &*foot;
  }
  return frames;
}

bool holds_height(const Contact& contact, std::span<const double> times,
                  std::span<const LegTrace> legs, double size) {
  if (contact.end - contact.begin < std::min(kShortestHold, times.back())) return false;
  const ContactFrames frames = frames_in(contact, times, legs);
  std::vector<double> heights;
  for (auto i = frames.first; i < frames.end; ++i) heights.push_back(frames.foot->positions[i].y);
  std::ranges::sort(heights);
  const std::size_t quarter = heights.size() / 4;
  return heights[heights.size() - 1 - quarter] - heights[quarter] < kPlantedSpread * size;
}

bool touches_floor(const Contact& contact, std::span<const double> times,
                   std::span<const LegTrace> legs, double size) {
  const ContactFrames frames = frames_in(contact, times, legs);
  for (auto i = frames.first; i < frames.end; ++i) {
    if (distance_from_floor(*frames.leg, i) < kTouchingTolerance * size) return true;
  }
  return false;
}

bool hangs_under_floor(const Contact& contact, std::span<const double> times,
                       std::span<const LegTrace> legs, double size) {
  const ContactFrames frames = frames_in(contact, times, legs);
  return std::ranges::any_of(*frames.leg, [&](const FootTrace& foot) {
    return std::all_of(foot.positions.begin() + frames.first, foot.positions.begin() + frames.end,
                       [&](Vec3d at) { return at.y < -kStandingTolerance * size; });
  });
}

/// The words of a name such as "Swim_Idle" or "flyForward2", in lower case.
std::vector<std::string> words_of(std::string_view name) {
  std::vector<std::string> words(1);
  bool follows_lower = false;
  for (const char c : name) {
    const bool is_lower = c >= 'a' && c <= 'z';
    const bool is_upper = c >= 'A' && c <= 'Z';
    if (!is_lower && (follows_lower || !is_upper)) words.emplace_back();
    if (is_lower || is_upper) words.back() += is_upper ? static_cast<char>(c - 'A' + 'a') : c;
    follows_lower = is_lower;
  }
  return words;
}

}  // namespace

bool is_named_airborne(std::string_view name, std::span<const double> times,
                       std::span<const LegTrace> legs, double size) {
  const auto is_airborne = [](std::string_view word) {
    constexpr std::string_view kWords[] = {
        "air",   "airborne", "fall",  "falling",  "float", "floating", "fly",     "flying",
        "glide", "gliding",  "hover", "hovering", "swim",  "swimming", "treading"};
    return std::ranges::count(kWords, word) > 0;
  };
  return std::ranges::any_of(words_of(name), is_airborne) &&
         !begins_or_ends_standing(times, legs, size);
}

void remove_dangling(std::span<const double> times, std::span<const LegTrace> legs, double size,
                     std::vector<Contact>& contacts) {
  const auto holds = [&](const Contact& contact) {
    return holds_height(contact, times, legs, size);
  };
  // Without a standing pose to show where the floor is, the clip is judged as a whole.
  if (!begins_or_ends_standing(times, legs, size)) {
    if (std::ranges::none_of(contacts, holds)) contacts.clear();
    return;
  }
  std::erase_if(contacts, [&](const Contact& contact) {
    return !touches_floor(contact, times, legs, size) &&
           (!holds(contact) || hangs_under_floor(contact, times, legs, size));
  });
}

}  // namespace tarsus::detail
