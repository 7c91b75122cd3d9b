#include "vision/find/finder.hpp"

#include "vision/planar_pose.hpp"

// Target detection: matches features from coarse levels to fine, and finds views by RANSAC with
// local optimisation. Its samples are single matches, best first and not random.

namespace tarsus::detail::vision {
namespace {

constexpr std::size_t kSeeds = 48;
constexpr std::size_t kLeastGroup = 4;
/// A corner of ink on paper is stronger than this, and the grain of a table is not.
constexpr float kBold = 800;

/// A view that is known best round one point of the frame.
struct Hypothesis {
  View view;
  Point origin;
  /// Its error grows by this much with each pixel from there.
  double spread = 0;

  [[nodiscard]] bool explains(const Match& match) const {
    const Point from = match.target.at();
    const Point axis = match.frame.axes().x;
    const double allowed = square(4) * squared_length(axis) +
                           square(spread) * squared_length(match.frame.at() - origin);
    if (!(squared_length(view(from) - match.frame.at()) < allowed)) return false;
    const Point mapped_axis = view.derivative(from) * match.target.axes().x;
    return squared_length(mapped_axis - axis) < square(0.5) * squared_length(axis) &&
           view.shows(from);
  }

  [[nodiscard]] std::size_t support(std::span<const Match> matches) const {
    return static_cast<std::size_t>(
        std::ranges::count_if(matches, [&](const Match& match) { return explains(match); }));
  }
};

Hypothesis hypothesis_from(const Match& seed) {
  const Linear linear = seed.frame.axes() * seed.target.axes().inverse();
  return {Homography::affine(linear, seed.target.at(), seed.frame.at()), seed.frame.at(), 0.3};
}

/// Fits it to the matches that it explains, again and again, asking more of them each time.
Hypothesis grown(Hypothesis guess, std::span<const Match> matches,
                 std::vector<Observation>& members) {
  for (const double spread : {0.15, 0.07, 0.03, 0.0}) {
    members.clear();
    Bounds area;
    for (const Match& match : matches) {
      if (!guess.explains(match)) continue;
      const double information = 1 / squared_length(match.frame.axes().x);
      members.push_back({match.target.at(), match.frame.at(), {information, 0, information}});
      area.add(match.frame.at());
    }
    const double slack = 1 + std::sqrt(squared_length(area.high - area.low)) / 16;
    const auto fit = fit_view(guess.view, members, {slack, 3, 3});
    if (!fit) break;
    guess = {fit->view, area.centre(), spread};
  }
  return guess;
}

}  // namespace

void TargetDetector::begin(const Pyramid& frame) {
  matches_.clear();
  level_ = frame.size();
}

bool TargetDetector::match_next_level(const Pyramid& frame, const FeatureIndex& index,
                                      const LookAlikes& look_alikes) {
  constexpr int kShortestLevel = 48;
  constexpr int kSmallLevel = 400 * 400;
  const auto pixels = [&](std::size_t level) {
    return frame[level].width() * frame[level].height();
  };
  if (level_ == 0) return false;
  do {
    const GreyImage& plane = frame[--level_];
    if (std::min(plane.width(), plane.height()) < kShortestLevel) continue;
    // A small level has few corners and needs them all.
    const int area = pixels(level_);
    const int spacing = area > kSmallLevel ? 16 : (area > kSmallLevel / 4 ? 12 : 8);
    detector_.detect(plane);
    features_.descriptors.clear();
    features_.keypoints.clear();
    const std::span<const Corner> corners =
        detector_.describe(spacing, Homography::scaling(level_scale(level_)), features_);
    for (std::size_t i = 0; i < corners.size(); ++i)
      index.match(features_.descriptors[i], features_.keypoints[i], corners[i].strength > kBold,
                  matches_);
  } while (level_ > 0 && pixels(level_ - 1) <= kSmallLevel / 4);

  for (Group& group : groups_) {
    group.matches.clear();
    group.support.reset();
  }
  for (const Match& match : matches_) {
    // Kin would otherwise split the votes for what they share.
    const std::size_t head = look_alikes.head_of(match.picture);
    if (head >= groups_.size()) groups_.resize(head + 1);
    groups_[head].is_plain = groups_[head].is_plain || index.is_plain(match.picture);
    Keypoint& own = groups_[head].matches.emplace_back(match).target;
    if (head != match.picture) own = look_alikes.in_head(match.picture, own);
  }
  return true;
}

void TargetDetector::set_aside(FunctionRef<bool(const Match&)> is_taken) {
  for (Group& group : groups_) {
    if (std::erase_if(group.matches, is_taken) > 0) group.support.reset();
  }
}

std::optional<TargetDetector::Place> TargetDetector::best_place() {
  Place best;
  for (std::size_t picture = 0; picture < groups_.size(); ++picture) {
    auto& [matches, seed, support, is_plain] = groups_[picture];
    if (!support) {
      const std::size_t seeds = std::min(is_plain ? 3 * kSeeds : kSeeds, matches.size());
      std::ranges::partial_sort(matches, matches.begin() + static_cast<std::ptrdiff_t>(seeds),
                                std::greater{}, &Match::score);
      std::optional<Hypothesis> leader;
      support = kLeastGroup - 1;
      for (std::size_t i = 0; i < seeds; ++i) {
        if (leader && leader->explains(matches[i])) continue;
        const Hypothesis guess = hypothesis_from(matches[i]);
        if (const std::size_t count = guess.support(matches); count > *support) {
          support = count;
          seed = i;
          leader = guess;
        }
      }
    }
    if (*support > best.support) best = {picture, picture, *support};
  }
  if (best.support < kLeastGroup) return std::nullopt;
  const Group& group = groups_[best.head];
  const Hypothesis guess = hypothesis_from(group.matches[group.seed]);
  std::array<int, kMaxPictures> votes{};
  for (const Match& match : group.matches) votes[match.picture] += guess.explains(match) ? 1 : 0;
  best.picture = static_cast<std::size_t>(std::ranges::max_element(votes) - votes.begin());
  return best;
}

View TargetDetector::take(const Place& place, const Cone* cone, const Lens& lens) {
  Group& group = groups_[place.head];
  const Hypothesis seed = hypothesis_from(group.matches[group.seed]);
  Hypothesis guess = seed;
  if (cone) {
    // The curve touches the seed's plane, which may lean either way.
    const Point anchor = group.matches[group.seed].target.at();
    std::size_t most = 0;
    for (const Transformd& plane : poses_from(seed.view, anchor, lens)) {
      const View view(plane * cone->plane_from_cone(anchor), lens, cone);
      const Hypothesis curved = grown({view, seed.origin, seed.spread}, group.matches, members_);
      if (const std::size_t count = curved.support(group.matches); count >= most) {
        most = count;
        guess = curved;
      }
    }
  } else {
    guess = grown(seed, group.matches, members_);
  }
  // In a plain picture, what a wrong seed roughly explains may be much of the truth.
  const Hypothesis spent{seed.view, seed.origin, group.is_plain ? 0 : seed.spread};
  std::erase_if(group.matches,
                [&](const Match& match) { return spent.explains(match) || guess.explains(match); });
  group.support.reset();
  return guess.view;
}

}  // namespace tarsus::detail::vision
