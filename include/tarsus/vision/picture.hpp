#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tarsus/core/bytes.hpp"
#include "tarsus/core/result.hpp"
#include "tarsus/core/vec3.hpp"
#include "tarsus/vision/image_view.hpp"

namespace tarsus {

namespace detail::vision {
struct ImageTarget;
}

/// The cylinder or cone that a label is wrapped round, in the unit of the label's width.
struct Wrapping {
  /// At the label's top edge.
  double diameter = 0;
  /// At its bottom edge, if that differs.
  std::optional<double> bottom_diameter;
};

/// Triangles, anticlockwise from outside.
struct PictureMesh {
  std::vector<Vec3d> positions;
  std::vector<std::uint16_t> indices;
};

/// An image target: a flat picture or a label, learnt so that it can be tracked. Immutable; copies
/// share their data.
///
/// A flat one's space is a floor for Y-up characters: the origin is its centre, x runs to its
/// right, z to its bottom edge, and y out of it. A label's origin is on the axis, half way up it;
/// y runs up the axis, and z out through the label's centre.
class Picture {
 public:
  /// Learns `image`, of any proportions. Transparent pixels are not part of it, so it may have any
  /// outline; but if the rest would get a warning(), they are taken to be white paper.
  /// Poses have the unit of `width`, the width of the print: metres, if that is known.
  /// Fails with kBadInput if the image is under 32 pixels on a side or has nothing to track.
  /// A label's image is the paper as it lies flat. One that goes round more than once is refused.
  [[nodiscard]] static Result<Picture> learn(const ImageView& image, double width = 1,
                                             const std::optional<Wrapping>& wrapping = {});

  /// All that was learnt, for load(), which is many times quicker than learn().
  [[nodiscard]] std::vector<std::byte> save() const;
  /// Whether they begin as save()'s do.
  [[nodiscard]] static bool is_saved(Bytes bytes) noexcept;
  /// Fails with kBadInput if the bytes are damaged, or of a later version.
  [[nodiscard]] static Result<Picture> load(Bytes bytes);

  /// Of the print, in the unit of its poses.
  [[nodiscard]] double width() const noexcept;
  [[nodiscard]] double height() const noexcept;

  /// Empty if it is flat.
  [[nodiscard]] std::optional<Wrapping> wrapping() const noexcept;

  /// What hides things behind it: the print, or the closed body that a label is on.
  [[nodiscard]] PictureMesh mesh() const;

  /// Why the picture will track poorly and what to change; empty if nothing is wrong with it.
  [[nodiscard]] const std::string& warning() const noexcept;

 private:
  friend class PictureTracker;
  explicit Picture(std::shared_ptr<const detail::vision::ImageTarget> target) noexcept
      : target_(std::move(target)) {}

  std::shared_ptr<const detail::vision::ImageTarget> target_;
};

}  // namespace tarsus
