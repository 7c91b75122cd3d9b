#include "vision/reference.hpp"

#include <bit>

#include "tarsus/core/math.hpp"
#include "vision/plane.hpp"

// Affine view simulation, as in ASIFT (Morel and Yu, 2009), but of the target alone and with binary
// descriptors, so that a frame costs no more than one view.

namespace tarsus::detail::vision {
namespace {

/// A view's size is the root of the target's area in it, before any slant. A target that is
/// larger than the largest is found in a smaller level of the frame.
constexpr double kLargestView = 340;
constexpr double kSmallestView = 56;
constexpr double kSizeStep = 1.26;

/// Views that squeeze the target by one factor, in directions spread over a half turn.
struct Tilt {
  double squeeze;
  int directions;
};
/// Head on, and at 52 and 67 degrees.
constexpr std::array<Tilt, 3> kTilts{{{1, 1}, {1.62, 5}, {2.6, 8}}};

/// Rounds by an addition, which unlike a conversion is quick in WebAssembly.
std::uint8_t nearest_byte(float grey) {
  return static_cast<std::uint8_t>(std::bit_cast<std::uint32_t>(grey + 0x1p23F));
}

/// In the target's pixels. A label must be found from the part that faces the camera.
double area_in_view(const ImageTarget& target) {
  const double widest = target.wrapping ? 2 * target.wrapping->radius : target.size.x;
  return std::min(target.size.x, widest) * target.size.y;
}

class ViewDescriber {
 public:
  explicit ViewDescriber(const ImageTarget& target) : target_(target) {}

  void describe(const Linear& view_from_target, Features& features) {
    Bounds area;
    for (const Point corner : rectangle({}, target_.size)) area.add(view_from_target * corner);
    const Point size = area.high - area.low;
    if (std::min(size.x, size.y) < 1.5 * kDescriptorRadius) return;
    const Homography target_from_view =
        Homography::affine(view_from_target.inverse(), area.low * -1, {});
    draw(target_from_view, static_cast<int>(size.x) + 1, static_cast<int>(size.y) + 1);
    std::erase_if(detector_.detect(view_), [&](const Corner& corner) { return near_edge(corner); });

    // Small views have few corners and need them all.
    const double pixels = view_from_target.determinant() * area_in_view(target_);
    const int spacing = 4 + static_cast<int>(std::sqrt(pixels) / 18);
    detector_.describe(spacing, target_from_view, features);
  }

 private:
  void draw(const Homography& target_from_view, int width, int height) {
    drawing_.resize(static_cast<std::size_t>(width) * height + kSpareLanes);
    render(target_.levels, target_from_view, width, height, drawing_.data());
    view_.resize(width, height);
    for (int y = 0; y < height; ++y) {
      const float* const from = &drawing_[static_cast<std::size_t>(y) * width];
      std::uint8_t* const to = view_.row(y);
      // Whatever will surround the target, mid-grey is not far from it.
      for (int x = 0; x < width; ++x) {
        to[x] = nearest_byte(std::isnan(from[x]) ? 128.0F : from[x]);
      }
    }
    view_.fill_margin();
  }

  /// Such a corner may be made by the edge, and would look like its surroundings.
  [[nodiscard]] bool near_edge(const Corner& corner) const {
    constexpr int kClearance = 4;
    for (const int y : {corner.y - kClearance, corner.y + kClearance}) {
      for (const int x : {corner.x - kClearance, corner.x + kClearance}) {
        if (x < 0 || y < 0 || x >= view_.width() || y >= view_.height()) return true;
        if (std::isnan(drawing_[static_cast<std::size_t>(y) * view_.width() + x])) return true;
      }
    }
    return false;
  }

  const ImageTarget& target_;
  std::vector<float> drawing_;
  GreyImage view_;
  FeatureDetector detector_;
};

}  // namespace

Features describe_views(const ImageTarget& target) {
  ViewDescriber describer(target);
  Features features;
  const double own_size = std::sqrt(area_in_view(target));
  for (const auto [squeeze, directions] : kTilts) {
    for (int direction = 0; direction < directions; ++direction) {
      const auto [sin, cos] = sin_cos(kPi * direction / directions);
      for (double size = kLargestView; size >= kSmallestView; size /= kSizeStep) {
        const double scale = size / own_size;
        const Linear squeezed{{scale, 0}, {0, scale / squeeze}};
        describer.describe(squeezed * Linear{{cos, sin}, {-sin, cos}}, features);
      }
    }
  }
  if (features.keypoints.size() > UINT16_MAX) {
    features.keypoints.erase(features.keypoints.begin() + UINT16_MAX, features.keypoints.end());
    features.descriptors.resize(UINT16_MAX);
  }
  features.descriptors.shrink_to_fit();
  features.keypoints.shrink_to_fit();
  return features;
}

}  // namespace tarsus::detail::vision
