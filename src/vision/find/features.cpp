#include "vision/find/features.hpp"

#include <cstring>
#include <numeric>

// Oriented binary features, in the manner of ORB (Rublee and others, 2011), but on Noble's corners
// and with a spiral of samples. They are matched by multi-index hashing (Norouzi, Punjani and
// Fleet, 2012), here approximate: only exact buckets are probed, and crowded ones are skipped.

namespace tarsus::detail::vision {
namespace {

constexpr std::size_t kKeyBits = 12;
constexpr std::size_t kKeys = 1U << kKeyBits;
constexpr std::size_t kSlicesInWord = 64 / kKeyBits;
constexpr std::size_t kSlices = 4 * kSlicesInWord;
/// A key that more features share says little, and would take most of the time.
constexpr std::size_t kLargestBucket = 16;
constexpr int kFurthestMatch = 56;

std::size_t key_of(const Descriptor& bits, std::size_t slice) {
  return (bits[slice / kSlicesInWord] >> (slice % kSlicesInWord * kKeyBits)) & (kKeys - 1);
}

}  // namespace

std::vector<Corner>& FeatureDetector::detect(const GreyImage& image) {
  // About the strength of the corners in noise of three grey levels.
  constexpr float kLeastStrength = 30;
  smoothed_.resize(image.width(), image.height());
  kernels().smooth(image, smoothed_);
  smoothed_.fill_margin();
  corners_.clear();
  kernels().find_corners(smoothed_, kLeastStrength, scratch_, corners_);
  return corners_;
}

void FeatureDetector::describe(int spacing, const Homography& placed_from_image,
                               Features& features) {
  const int columns = smoothed_.width() / spacing + 1;
  const int rows = smoothed_.height() / spacing + 1;
  strongest_.assign(static_cast<std::size_t>(columns) * rows, {});
  for (const Corner& corner : corners_) {
    Corner& best = strongest_[corner.y / spacing * columns + corner.x / spacing];
    if (corner.strength > best.strength) best = corner;
  }

  const Linear axes = placed_from_image.derivative({});
  for (const Corner& corner : strongest_) {
    if (corner.strength == 0) continue;
    const auto [bits, cos, sin] = kernels().describe(smoothed_, corner.x, corner.y);
    features.descriptors.push_back(bits);
    features.keypoints.emplace_back(placed_from_image({corner.x + 0.5, corner.y + 0.5}),
                                    axes * Linear{{cos, sin}, {-sin, cos}});
  }
}

FeatureIndex::FeatureIndex(Features features) : features_(std::move(features)) {
  const std::size_t count = std::min<std::size_t>(size(), UINT16_MAX);
  features_.descriptors.shrink_to_fit();
  features_.keypoints.shrink_to_fit();
  members_.resize(kSlices * size() + kLargestBucket);
  starts_.resize(kSlices * (kKeys + 1));
  for (std::size_t slice = 0; slice < kSlices; ++slice) {
    std::uint16_t* const starts = &starts_[slice * (kKeys + 1)];
    for (std::size_t i = 0; i < count; ++i) ++starts[key_of(features_.descriptors[i], slice)];
    std::partial_sum(starts, starts + kKeys + 1, starts);
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t place = --starts[key_of(features_.descriptors[i], slice)];
      members_[slice * size() + place] = static_cast<std::uint16_t>(i);
    }
  }
}

std::optional<FeatureIndex::Nearest> FeatureIndex::nearest(const Descriptor& bits) const {
  std::array<std::uint16_t, kSlices * kLargestBucket> chosen;
  std::size_t count = 0;
  for (std::size_t slice = 0; slice < kSlices; ++slice) {
    const std::uint16_t* const start = &starts_[slice * (kKeys + 1) + key_of(bits, slice)];
    // Copying a whole bucket's worth and keeping some takes no branch.
    std::memcpy(&chosen[count], &members_[slice * size() + start[0]], 2 * kLargestBucket);
    const std::size_t members = start[1] - start[0];
    count += members <= kLargestBucket ? members : 0;
  }
  std::array<std::uint16_t, chosen.size()> distances;
  kernels().distances(bits, features_.descriptors.data(), {chosen.data(), count}, distances.data());

  std::uint32_t least = UINT32_MAX;
  for (std::size_t i = 0; i < count; ++i) {
    least = std::min(least, std::uint32_t{distances[i]} << 16 | chosen[i]);
  }
  const int distance = static_cast<int>(least >> 16);
  if (distance > kFurthestMatch) return std::nullopt;

  // The same corner is in the index once for each view that shows it, and is no rival to itself.
  const Keypoint& best = features_.keypoints[least & UINT16_MAX];
  const double same_place = square(5) * std::abs(best.axes().determinant());
  int rival = kFurthestMatch + 8;
  for (std::size_t i = 0; i < count; ++i) {
    if (distances[i] < rival &&
        squared_length(features_.keypoints[chosen[i]].at() - best.at()) > same_place) {
      rival = distances[i];
    }
  }
  return Nearest{best, distance, rival - distance};
}

}  // namespace tarsus::detail::vision
