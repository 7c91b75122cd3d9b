#include "vision/follow/aligner.hpp"

#include "vision/follow/patch.hpp"

// Template tracking, coarse to fine: measures the shifts of patches against the target itself, and
// fits a view to them.

namespace tarsus::detail::vision {
namespace {

constexpr int kCoarseTiles = 48;
constexpr int kFineTiles = 160;
/// In pixels of a level.
constexpr double kInlierThreshold = 0.75;

/// The smallest level at which enough of the target shows to be aligned.
std::size_t coarsest_level(const ImageTarget& target, const Pyramid& frame, const View& guess) {
  constexpr double kLeastArea = 900;
  const Bounds box = covered_area(target, guess, frame[0], 1);
  const double whole =
      guess.derivative(guess.middle(target.size)).determinant() * target.size.x * target.size.y;
  const double area =
      std::min((box.high.x - box.low.x) * (box.high.y - box.low.y), std::abs(whole));
  std::size_t level = 0;
  while (level + 1 < frame.size() && area >= kLeastArea * square(level_scale(level + 1))) ++level;
  return level;
}

/// From so many levels below the coarsest, a print's curl or a lens's distortion may pass a pixel.
constexpr std::size_t kDeepestDescent = 4;

/// The largest level worth aligning: larger ones show detail that the target lacks, or those
/// flaws.
std::size_t finest_level(const ImageTarget& target, const View& guess, std::size_t coarsest) {
  constexpr double kLeastMagnification = 1.25;
  const double area = guess.derivative(guess.middle(target.size)).determinant();
  std::size_t level = coarsest - std::min(coarsest, kDeepestDescent);
  while (level + 2 < coarsest && area > square(kLeastMagnification * level_scale(level + 1)))
    ++level;
  return level;
}

/// Whether more patches agree than `fraction` of them, and the four that any homography fits.
bool has_enough_inliers(const Alignment& alignment, double fraction) {
  return alignment.inlier_count >= 4 + fraction * alignment.compared;
}

/// Whether a result holds even if finer levels fail. Many things look alike from afar, so each
/// level above the finest has to show more.
bool stands_alone(const Alignment& alignment, std::size_t above_finest, int least_patches) {
  if (above_finest == 0) return true;
  if (above_finest == 1) return alignment.inlier_count >= least_patches + 0.25 * alignment.compared;
  return alignment.inlier_count >= 24 && alignment.agreement() > 0.85;
}

/// Under heavy blur, or where the print's flaws show, a finer level is the worse one.
bool is_worse(const Alignment& finer, const Alignment& coarser, std::size_t below_coarsest) {
  const double kept = finer.agreement() / coarser.agreement();
  return finer.fit.uncertainty > 1.5 * coarser.fit.uncertainty || (finer.settled && kept < 0.5) ||
         (below_coarsest == kDeepestDescent && kept < 0.7);
}

}  // namespace

std::optional<Alignment> Aligner::align_once(const ImageTarget& target, const Pyramid& frame,
                                             std::size_t level, const View& guess, int budget,
                                             double slack) {
  const double scale = level_scale(level);
  const BackProjection back(guess, scale);
  // No patch is surer than the model of it, however clean its pixels.
  constexpr double kModelError = 0.02;
  Alignment alignment;
  observations_.clear();
  for (const Tile& tile : tiling_.choose(target, guess, frame[level], scale, budget)) {
    const std::optional<Homography> target_from_level = back.around(tile.centre(), tile.size);
    const std::optional<Point> at = back(tile.centre());
    if (!target_from_level || !at) continue;
    const PatchShift patch = measure_patch(target, *target_from_level, frame[level], tile);
    if (patch.verdict != PatchShift::Verdict::kTextureless) ++alignment.compared;
    if (patch.verdict != PatchShift::Verdict::kAligned) continue;
    const double error = kModelError + 0.1 * std::sqrt(squared_length(patch.shift));
    const Symmetric covariance = patch.covariance.plus_identity(square(error)) * square(scale);
    observations_.push_back({*at, (tile.centre() + patch.shift) * scale, covariance.inverse()});
  }
  const auto fit = fit_view(guess, observations_, {slack * scale, kInlierThreshold * scale, 3});
  if (!fit) return std::nullopt;
  std::erase_if(observations_,
                [&](const Observation& seen) { return seen.residual > kInlierThreshold * scale; });
  alignment.fit = *fit;
  alignment.inlier_count = static_cast<int>(observations_.size());
  return alignment;
}

std::optional<Alignment> Aligner::settle(const ImageTarget& target, const Pyramid& frame,
                                         std::size_t level, bool last, const View& guess,
                                         Effort effort) {
  const double settled = (last ? 0.15 : 0.4) * level_scale(level);
  View estimate = guess;
  for (int pass = 1;; ++pass) {
    auto aligned =
        align_once(target, frame, level, estimate, last ? kFineTiles : kCoarseTiles, effort.slack);
    if (!aligned || aligned->agreement() < 0.15) return std::nullopt;
    Bounds area;
    for (const Observation& seen : observations_) area.add(seen.target);
    const View& refined = aligned->fit.view;
    aligned->settled = separation(estimate, refined, area.corners()) < settled;
    if (aligned->settled || pass == effort.passes) {
      return has_enough_inliers(*aligned, 0.2) ? aligned : std::nullopt;
    }
    estimate = refined;
  }
}

std::optional<Alignment> Aligner::descend(const ImageTarget& target, const Pyramid& frame,
                                          const View& guess, Effort effort) {
  std::optional<Alignment> best;
  View estimate = guess;
  int failures = 0;
  const std::size_t coarsest = coarsest_level(target, frame, guess);
  const std::size_t finest = finest_level(target, guess, coarsest);
  for (std::size_t level = coarsest + 1; level-- > finest;) {
    const std::optional<Alignment> aligned =
        settle(target, frame, level, level == finest, estimate, effort);
    if (!aligned) {
      if (++failures == 2) break;
      continue;
    }
    if (best && is_worse(*aligned, *best, coarsest - level)) break;
    estimate = aligned->fit.view;
    if (stands_alone(*aligned, level - finest, effort.least_patches)) {
      best = aligned;
      std::swap(inliers_, observations_);
    }
  }
  return best;
}

std::optional<Alignment> Aligner::follow(const ImageTarget& target, const Pyramid& frame,
                                         const View& guess) {
  const std::optional<Alignment> aligned = descend(target, frame, guess, kFromNear);
  if (!aligned || aligned->settled) return aligned;
  const auto further = descend(target, frame, aligned->fit.view, kFromAfar);
  return further ? further : aligned;
}

std::optional<Alignment> Aligner::recover(const ImageTarget& target, const Pyramid& frame,
                                          const View& guess) {
  constexpr int kRings = 2;
  constexpr double kPixelsApart = 3;
  constexpr int kFewTiles = 20;
  const std::size_t level = coarsest_level(target, frame, guess);
  std::optional<Alignment> best;
  for (int y = -kRings; y <= kRings; ++y) {
    for (int x = -kRings; x <= kRings; ++x) {
      const Point shift = Point{1.0 * x, 1.0 * y} * (kPixelsApart * level_scale(level));
      const auto aligned = align_once(target, frame, level, guess.shifted(shift), kFewTiles, 1);
      if (aligned && (!best || aligned->inlier_count > best->inlier_count)) best = aligned;
    }
  }
  return best ? confirm(target, frame, best->fit.view) : std::nullopt;
}

std::optional<Alignment> Aligner::confirm(const ImageTarget& target, const Pyramid& frame,
                                          const View& guess) {
  constexpr int kMostRounds = 3;
  std::optional<Alignment> aligned = descend(target, frame, guess, kFromAfar);
  // A fit that holds in one part reaches further with each round.
  for (int round = 1; round < kMostRounds && aligned && aligned->agreement() < 0.8; ++round) {
    const double before = aligned->agreement();
    aligned = descend(target, frame, aligned->fit.view, kFromAfar);
    if (aligned && aligned->agreement() < before + 0.03) break;
  }
  return aligned && has_enough_inliers(*aligned, 0.4) ? aligned : std::nullopt;
}

}  // namespace tarsus::detail::vision
