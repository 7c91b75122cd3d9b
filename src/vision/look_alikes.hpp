#pragma once

#include <bitset>
#include <optional>
#include <vector>

#include "tarsus/vision/tracker.hpp"
#include "vision/follow/aligner.hpp"

namespace tarsus::detail::vision {

using PictureSet = std::bitset<kMaxPictures>;

/// Which targets share a design, where they differ, and which of them a print is.
class LookAlikes {
 public:
  /// The next picture, which must outlive this. It becomes kin of each that it is like.
  void add(const ImageTarget& target, Aligner& aligner);

  /// Makes kin of two pictures, and of the kin of each.
  void relate(std::size_t one, std::size_t other, const Homography& other_from_one);

  [[nodiscard]] bool are_kin(std::size_t one, std::size_t other) const {
    return all_[one].head == all_[other].head;
  }

  /// The first of its kin, and a feature's place in that one.
  [[nodiscard]] std::size_t head_of(std::size_t picture) const { return all_[picture].head; }
  [[nodiscard]] Keypoint in_head(std::size_t picture, const Keypoint& keypoint) const;

  /// An earlier picture that this one cannot be told from.
  [[nodiscard]] std::optional<std::size_t> twin_of(std::size_t picture) const;

  /// Whether a point of the picture is in a part that is most of it, and that its first kin has
  /// too.
  [[nodiscard]] bool is_common(std::size_t picture, Point at) const;

  /// The view of `other` that lies as this one of `picture` does.
  [[nodiscard]] View view_of_kin(std::size_t picture, const View& view, std::size_t other) const;

  /// Compares a frame with `picture` and its kin where they differ. Returns the one that fits best,
  /// and adds to `ruled_out`, which is emptied first if that is another. `turn` varies the places.
  [[nodiscard]] std::size_t identify(std::size_t picture, const View& view,
                                     std::span<const Observation> inliers, const Pyramid& frame,
                                     std::size_t turn, PictureSet& ruled_out) const;

 private:
  using Cells = std::vector<std::uint16_t>;

  struct Member {
    const ImageTarget* target = nullptr;
    /// Stretched to a small square.
    std::vector<float> sketch;
    /// The first of its kin, in whose space they are all compared, on a grid of cells.
    std::size_t head = 0;
    Homography own_from_head;
    /// Cell by cell. Empty until it has kin.
    std::vector<std::uint8_t> pixels;
    /// For each earlier picture of its kin, the cells in which they differ.
    std::vector<Cells> differences;
  };

  [[nodiscard]] const Cells& differences(std::size_t one, std::size_t other) const {
    return all_[std::max(one, other)].differences[std::min(one, other)];
  }
  void draw(Member& member) const;
  void join(std::size_t picture, std::size_t head, const Homography& own_from_head);
  [[nodiscard]] int lead(std::size_t picture, std::size_t rival, const View& view,
                         const Pyramid& frame, double light, std::size_t tiles,
                         std::size_t turn) const;

  std::vector<Member> all_;
};

}  // namespace tarsus::detail::vision
