#include "vision/find/consensus.hpp"

namespace tarsus::detail::vision {
namespace {

constexpr std::size_t kSeeds = 48;
constexpr std::size_t kLeastGroup = 4;

/// A map that is known best round one point of the frame.
struct Guess {
  Homography frame_from_picture;
  Point origin;
  /// Its error grows by this much with each pixel from there.
  double spread;

  [[nodiscard]] bool explains(const Match& match) const {
    const Point from = match.picture.at();
    const Point axis = match.frame.axes().x;
    const double allowed = square(4) * squared_length(axis) +
                           square(spread) * squared_length(match.frame.at() - origin);
    if (!(squared_length(frame_from_picture(from) - match.frame.at()) < allowed)) return false;
    const Point mapped_axis = frame_from_picture.derivative(from) * match.picture.axes().x;
    return squared_length(mapped_axis - axis) < square(0.5) * squared_length(axis) &&
           frame_from_picture.depth(from) > 0;
  }
};

Guess guess_from(const Match& seed) {
  const Linear linear = seed.frame.axes() * seed.picture.axes().inverse();
  return {Homography::affine(linear, seed.picture.at(), seed.frame.at()), seed.frame.at(), 0.3};
}

/// Of the likeliest matches, the guess that most others agree with.
std::optional<Guess> best_guess(std::vector<Match>& matches) {
  const auto seeds_end =
      matches.begin() + static_cast<std::ptrdiff_t>(std::min(kSeeds, matches.size()));
  std::ranges::partial_sort(matches, seeds_end, std::greater{}, &Match::merit);
  std::optional<Guess> best;
  std::ptrdiff_t most = kLeastGroup - 1;
  for (auto seed = matches.begin(); seed != seeds_end; ++seed) {
    if (best && best->explains(*seed)) continue;
    const Guess guess = guess_from(*seed);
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

std::optional<Homography> Consensus::take_best(std::vector<Match>& matches) {
  const std::optional<Guess> seed = best_guess(matches);
  if (!seed) return std::nullopt;

  Guess guess = *seed;
  for (const double spread : {0.15, 0.07, 0.03, 0.0}) {
    members_.clear();
    Bounds area;
    for (const Match& match : matches) {
      if (!guess.explains(match)) continue;
      const double information = 1 / squared_length(match.frame.axes().x);
      members_.push_back({match.picture.at(), match.frame.at(), {information, 0, information}});
      area.add(match.frame.at());
    }
    const double slack = 1 + std::sqrt(squared_length(area.high - area.low)) / 16;
    const auto fit = fit_homography(guess.frame_from_picture, members_, {slack, 3, 3});
    if (!fit) break;
    guess = {fit->frame_from_picture, area.centre(), spread};
  }
  std::erase_if(matches,
                [&](const Match& match) { return seed->explains(match) || guess.explains(match); });
  return guess.frame_from_picture;
}

}  // namespace tarsus::detail::vision
