#pragma once

#include <optional>
#include <span>

#include "vision/look_alikes.hpp"
#include "vision/survey.hpp"

namespace tarsus::detail::vision {

/// A picture and a view of it, as an account of a print.
struct Reading {
  std::size_t picture = 0;
  View view;
};

/// The picture, any way up, that looks from afar most like what `reading` covers, but for itself.
[[nodiscard]] std::optional<Reading> likeliest_other(const LookAlikes& look_alikes,
                                                     const Reading& reading, const Pyramid& frame);

/// Decides which picture a print in one frame is of.
class Identifier {
 public:
  /// Of the print that was aligned as `reading`. Its arguments must outlive it.
  Identifier(const LookAlikes& look_alikes, const Pyramid& frame, const Reading& reading,
             std::span<const Observation> inliers);

  /// Compares the frame with the picture and its kin where they differ. Returns the one that fits
  /// best, and adds to `ruled_out`, which is emptied first if that is another. `turn` varies the
  /// places.
  [[nodiscard]] Reading best_of_kin(std::size_t turn, PictureSet& ruled_out) const;

  /// Aligns by itself each picture, any way up, that looks like the print from afar. Returns the
  /// best if it is clearly better. A fit bends to suit its own picture, so this finds the truth
  /// where best_of_kin() is misled, but it takes longer.
  [[nodiscard]] std::optional<Reading> better_reading(Aligner& aligner) const;

  [[nodiscard]] Survey survey() const;

 private:
  [[nodiscard]] int lead_over_kin(const Reading& own, std::size_t rival, std::size_t tiles,
                                  std::size_t turn) const;
  [[nodiscard]] int tiles_won(const Reading& own, std::span<const Observation> inliers,
                              const Reading& rival) const;

  const LookAlikes& look_alikes_;
  const Pyramid& frame_;
  Reading reading_;
  std::span<const Observation> inliers_;
  /// The print's grey levels over the target's.
  double light_ = 1;
};

}  // namespace tarsus::detail::vision
