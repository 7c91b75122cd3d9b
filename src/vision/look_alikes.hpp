#pragma once

#include <bitset>
#include <optional>
#include <vector>

#include "tarsus/vision/tracker.hpp"
#include "vision/follow/aligner.hpp"

namespace tarsus::detail::vision {

using PictureSet = std::bitset<kMaxPictures>;

/// The tiles by which one picture must lead another in a frame.
inline constexpr int kLeastLead = 2;

inline constexpr int kSketchSide = 32;
/// A target stretched to a small square, with NaN where there is none of it.
using Sketch = std::array<float, kSketchSide * kSketchSide + kSpareLanes>;

/// Of a target of `size`, as an image shows it.
[[nodiscard]] Sketch sketch_of(const Pyramid& image, const Homography& image_from_target,
                               Point size);

/// Which targets share a design, and where they differ.
class LookAlikes {
 public:
  using Cells = std::vector<std::uint16_t>;

  /// The next picture, which must outlive this. It becomes kin of each that it is like.
  void add(const ImageTarget& target, Aligner& aligner);

  /// Makes kin of two pictures, and of the kin of each.
  void relate(std::size_t one, std::size_t other, const Homography& other_from_one);

  [[nodiscard]] std::size_t size() const { return all_.size(); }
  [[nodiscard]] const ImageTarget& target(std::size_t picture) const {
    return *all_[picture].target;
  }
  [[nodiscard]] const Sketch& sketch(std::size_t picture) const { return all_[picture].sketch; }

  [[nodiscard]] bool has_kin(std::size_t picture) const { return !all_[picture].pixels.empty(); }
  [[nodiscard]] bool are_kin(std::size_t one, std::size_t other) const {
    return all_[one].head == all_[other].head;
  }

  /// The first of its kin, and a feature's place in that one.
  [[nodiscard]] std::size_t head_of(std::size_t picture) const { return all_[picture].head; }
  [[nodiscard]] Keypoint in_head(std::size_t picture, const Keypoint& keypoint) const;

  /// Whether it or one of its kin has a warning about its texture.
  [[nodiscard]] bool is_poor(std::size_t picture) const;

  /// An earlier picture that this one cannot be told from.
  [[nodiscard]] std::optional<std::size_t> twin_of(std::size_t picture) const;

  /// Whether a point of the picture is in a part that is most of it, and that its first kin has
  /// too.
  [[nodiscard]] bool is_common(std::size_t picture, Point at) const;

  /// The view of `other` that lies as this one of `picture` does.
  [[nodiscard]] View view_of_kin(std::size_t picture, const View& view, std::size_t other) const;

  /// From the points of a picture to those of one of its kin.
  [[nodiscard]] Homography between(std::size_t from, std::size_t to) const {
    return all_[to].own_from_head * all_[from].own_from_head.inverse();
  }

  /// The cells in which two kin differ, and where those are in either.
  [[nodiscard]] const Cells& differences(std::size_t one, std::size_t other) const {
    return all_[std::max(one, other)].differences[std::min(one, other)];
  }
  [[nodiscard]] Point centre_of(std::size_t picture, std::uint16_t cell) const;
  [[nodiscard]] double cell_width(std::size_t picture) const;

 private:
  struct Member {
    const ImageTarget* target = nullptr;
    Sketch sketch;
    /// The first of its kin, in whose space they are all compared, on a grid of cells.
    std::size_t head = 0;
    Homography own_from_head;
    /// Cell by cell. Empty until it has kin.
    std::vector<std::uint8_t> pixels;
    /// For each earlier picture of its kin, the cells in which they differ.
    std::vector<Cells> differences;
  };

  void join(std::size_t picture, std::size_t head, const Homography& own_from_head);

  std::vector<Member> all_;
};

}  // namespace tarsus::detail::vision
