#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <vector>

#include "tarsus/core/function_ref.hpp"
#include "tarsus/vision/tracker.hpp"
#include "vision/find/features.hpp"

namespace tarsus::detail::vision {

/// A feature of the frame, and the one of a target that looks most like it.
struct Match {
  std::size_t picture = 0;
  Keypoint target;
  Keypoint frame;
  /// The higher, the likelier to be right.
  int score = 0;
};

/// The features of all targets, hashed by several slices of their descriptors. Descriptors that are
/// close very likely agree in a whole slice, and the slices grow with the number of features, so a
/// look-up compares a few hundred however many there are.
class FeatureIndex {
 public:
  /// The next picture's features, or those of them that `keeps`. They must outlive this.
  /// A plain picture has few corners in view, and those look like many others, as pips and seeds
  /// do.
  void add(const Features& features, bool is_plain, FunctionRef<bool(const Keypoint&)> keeps);

  [[nodiscard]] bool is_plain(std::size_t picture) const { return is_plain_[picture]; }
  [[nodiscard]] bool has_plain() const { return is_plain_.any(); }

  /// Hashes what has been added since it was last called.
  void update();

  /// Appends a match for each picture that has something about as like `bits` as any has. A bold
  /// corner gets several in a plain picture, since its nearest is seldom the right one.
  void match(const Descriptor& bits, const Keypoint& seen, bool is_bold,
             std::vector<Match>& matches) const;

 private:
  /// A picture's index above, and a feature's in the low half.
  using Entry = std::uint32_t;

  struct Table {
    std::size_t key_bits = 0;
    std::size_t size = 0;
    /// For each slice: the entries in the order of their keys, and where each key starts.
    std::vector<Entry> members;
    std::vector<std::uint32_t> starts;
  };

  [[nodiscard]] const Descriptor& descriptor(Entry entry) const {
    return pictures_[entry >> 16]->descriptors[entry & UINT16_MAX];
  }
  [[nodiscard]] const Keypoint& keypoint(Entry entry) const {
    return pictures_[entry >> 16]->keypoints[entry & UINT16_MAX];
  }
  /// Writes the entries that agree with `bits` in a slice, and returns how many.
  std::size_t gather(const Table& table, const Descriptor& bits, std::span<Entry> out) const;
  void add_all_near(std::span<std::uint64_t> near, std::size_t picture, int least,
                    const Keypoint& seen, std::vector<Match>& matches) const;
  void hash(std::span<const Entry> entries, Table& table) const;

  std::vector<const Features*> pictures_;
  std::vector<Entry> entries_;
  /// The latest entries have a table of their own, so that adding one picture between frames does
  /// not hash them all again.
  std::array<Table, 2> tables_;
  std::bitset<kMaxPictures> is_plain_;
};

}  // namespace tarsus::detail::vision
