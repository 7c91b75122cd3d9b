#include "vision/find/finder.hpp"

// Target detection: matches features from coarse levels to fine, and finds homographies by RANSAC
// with local optimisation. Its samples are single matches, best first and not random, and image
// alignment verifies each result.

namespace tarsus::detail::vision {
namespace {

constexpr std::size_t kSeeds = 48;
constexpr std::size_t kLeastGroup = 4;

/// A map that is known best round one point of the frame.
struct Hypothesis {
  Homography frame_from_target;
  Point origin;
  /// Its error grows by this much with each pixel from there.
  double spread;

  [[nodiscard]] bool explains(const Match& match) const {
    const Point from = match.target.at();
    const Point axis = match.frame.axes().x;
    const double allowed = square(4) * squared_length(axis) +
                           square(spread) * squared_length(match.frame.at() - origin);
    if (!(squared_length(frame_from_target(from) - match.frame.at()) < allowed)) return false;
    const Point mapped_axis = frame_from_target.derivative(from) * match.target.axes().x;
    return squared_length(mapped_axis - axis) < square(0.5) * squared_length(axis) &&
           frame_from_target.depth(from) > 0;
  }
};

Hypothesis hypothesis_from(const Match& seed) {
  const Linear linear = seed.frame.axes() * seed.target.axes().inverse();
  return {Homography::affine(linear, seed.target.at(), seed.frame.at()), seed.frame.at(), 0.3};
}

/// Of the likeliest matches, the guess that most others agree with.
std::optional<Hypothesis> best_hypothesis(std::vector<Match>& matches) {
  const auto seeds_end =
      matches.begin() + static_cast<std::ptrdiff_t>(std::min(kSeeds, matches.size()));
  std::ranges::partial_sort(matches, seeds_end, std::greater{}, &Match::score);
  std::optional<Hypothesis> best;
  std::ptrdiff_t most = kLeastGroup - 1;
  for (auto seed = matches.begin(); seed != seeds_end; ++seed) {
    if (best && best->explains(*seed)) continue;
    const Hypothesis guess = hypothesis_from(*seed);
    const std::ptrdiff_t support =
        std::ranges::count_if(matches, [&](const Match& match) { return guess.explains(match); });
    if (support > most) {
      most = support;
      best = guess;
    }
  }
  return best;
}

}  // namespace

std::optional<Homography> Ransac::take_best(std::vector<Match>& matches) {
  const std::optional<Hypothesis> seed = best_hypothesis(matches);
  if (!seed) return std::nullopt;

  Hypothesis guess = *seed;
  for (const double spread : {0.15, 0.07, 0.03, 0.0}) {
    members_.clear();
    Bounds area;
    for (const Match& match : matches) {
      if (!guess.explains(match)) continue;
      const double information = 1 / squared_length(match.frame.axes().x);
      members_.push_back({match.target.at(), match.frame.at(), {information, 0, information}});
      area.add(match.frame.at());
    }
    const double slack = 1 + std::sqrt(squared_length(area.high - area.low)) / 16;
    const auto fit = fit_homography(guess.frame_from_target, members_, {slack, 3, 3});
    if (!fit) break;
    guess = {fit->frame_from_target, area.centre(), spread};
  }
  std::erase_if(matches,
                [&](const Match& match) { return seed->explains(match) || guess.explains(match); });
  return guess.frame_from_target;
}

void TargetDetector::begin(const Pyramid& frame) {
  features_.descriptors.clear();
  features_.keypoints.clear();
  level_ = frame.size();
}

bool TargetDetector::describe_next_level(const Pyramid& frame) {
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
    detector_.describe(spacing, Homography::scaling(level_scale(level_)), features_);
  } while (level_ > 0 && pixels(level_ - 1) <= kSmallLevel);
  return true;
}

std::optional<Alignment> TargetDetector::find(const ImageTarget& target, const Pyramid& frame,
                                              Aligner& aligner) {
  matches_.clear();
  for (std::size_t i = 0; i < features_.descriptors.size(); ++i) {
    if (const auto nearest = target.index.nearest(features_.descriptors[i])) {
      matches_.push_back(
          {nearest->keypoint, features_.keypoints[i], 2 * nearest->lead - nearest->distance});
    }
  }
  constexpr int kPlacesTried = 3;
  for (int place = 0; place < kPlacesTried; ++place) {
    const std::optional<Homography> guess = ransac_.take_best(matches_);
    if (!guess) break;
    if (auto confirmed = aligner.confirm(target, frame, *guess)) return confirmed;
  }
  return std::nullopt;
}

}  // namespace tarsus::detail::vision
