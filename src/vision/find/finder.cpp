#include "vision/find/finder.hpp"

namespace tarsus::detail::vision {

void Finder::describe_level(const Pyramid& frame, std::size_t level) {
  constexpr std::array<int, 3> kSpacings{16, 12, 8};
  detector_.detect(frame[level]);
  detector_.describe(kSpacings[std::min(level, kSpacings.size() - 1)],
                     Homography::scaling(level_scale(level)), features_);
}

void Finder::look_coarsely(const Pyramid& frame) {
  constexpr int kShortestLevel = 48;
  features_.descriptors.clear();
  features_.placings.clear();
  for (std::size_t level = 1; level < frame.size(); ++level) {
    if (std::min(frame[level].width(), frame[level].height()) < kShortestLevel) break;
    describe_level(frame, level);
  }
}

void Finder::look_closely(const Pyramid& frame) { describe_level(frame, 0); }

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
