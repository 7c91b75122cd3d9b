#include "vision/find/finder.hpp"

namespace tarsus::detail::vision {

void Finder::begin(const Pyramid& frame) {
  features_.descriptors.clear();
  features_.placings.clear();
  level_ = frame.size();
}

bool Finder::look_closer(const Pyramid& frame) {
  constexpr int kShortestLevel = 48;
  constexpr int kSmallLevel = 400 * 400;
  const auto pixels = [&](std::size_t level) {
    return frame[level].width() * frame[level].height();
  };
  if (level_ == 0) return false;
  do {
    const Plane& plane = frame[--level_];
    if (std::min(plane.width(), plane.height()) < kShortestLevel) continue;
    // A small level has few corners and needs them all.
    const int area = pixels(level_);
    const int spacing = area > kSmallLevel ? 16 : (area > kSmallLevel / 4 ? 12 : 8);
    detector_.detect(plane);
    detector_.describe(spacing, Homography::scaling(level_scale(level_)), features_);
  } while (level_ > 0 && pixels(level_ - 1) <= kSmallLevel);
  return true;
}

std::optional<Alignment> Finder::find(const Reference& picture, const Pyramid& frame,
                                      Aligner& aligner) {
  matches_.clear();
  for (std::size_t i = 0; i < features_.descriptors.size(); ++i) {
    if (const auto nearest = picture.index.nearest(features_.descriptors[i])) {
      matches_.push_back(
          {nearest->placing, features_.placings[i], 2 * nearest->lead - nearest->distance});
    }
  }
  constexpr int kPlacesTried = 3;
  for (int place = 0; place < kPlacesTried; ++place) {
    const std::optional<Homography> guess = consensus_.take_best(matches_);
    if (!guess) break;
    if (auto confirmed = aligner.confirm(picture, frame, *guess)) return confirmed;
  }
  return std::nullopt;
}

}  // namespace tarsus::detail::vision
