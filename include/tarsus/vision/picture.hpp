#pragma once

#include <memory>
#include <string>

#include "tarsus/core/result.hpp"
#include "tarsus/vision/image_view.hpp"

namespace tarsus {

namespace detail::vision {
struct ImageTarget;
}

/// An image target: a flat picture, learnt so that it can be tracked. Immutable; copies share their
/// data.
///
/// Its space is a floor for Y-up characters: the origin is its centre, x runs to its right, z to
/// its bottom edge, and y out of it.
class Picture {
 public:
  /// Learns `image`, of any proportions. Transparent pixels are not part of it, so it may have any
  /// outline; but if the rest would get a warning(), they are taken to be white paper.
  /// Poses have the unit of `width`, the width of the print: metres, if that is known.
  /// Fails with kBadInput if the image is under 32 pixels on a side or has nothing to track.
  [[nodiscard]] static Result<Picture> learn(const ImageView& image, double width = 1);

  /// Of the print, in the unit of its poses.
  [[nodiscard]] double width() const noexcept;
  [[nodiscard]] double height() const noexcept;

  /// Why the picture will track poorly and what to change; empty if nothing is wrong with it.
  [[nodiscard]] const std::string& warning() const noexcept;

 private:
  friend class PictureTracker;
  explicit Picture(std::shared_ptr<const detail::vision::ImageTarget> target) noexcept
      : target_(std::move(target)) {}

  std::shared_ptr<const detail::vision::ImageTarget> target_;
};

}  // namespace tarsus
