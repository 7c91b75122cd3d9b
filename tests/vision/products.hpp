#pragma once

#include "vision/sequences.hpp"

// Decks of cards and labels on cans, and how the tracker does with them.

namespace tarsus::test {

/// 52 cards of one design. Each has, in 12 % of it along its left edge, one of 13 marks and one
/// of 4.
[[nodiscard]] std::vector<Grey> deck(const Grey& design);

/// A white card with from 2 to 10 pips of one of four suits, and its rank in two corners. All but a
/// seven look nearly the same upside down.
[[nodiscard]] Grey playing_card(int rank, int suit);

struct DeckScore {
  int frames = 0;
  /// Frames that named a card that was not there.
  int wrong = 0;
  /// Of the frames in which the marks had been in view for three, how many, and those that named
  /// the card.
  int due = 0;
  int named = 0;
};

/// Shows each card for 12 frames of a sequence. Every other one has its marks covered for the
/// first 4.
[[nodiscard]] DeckScore deal(std::span<const Grey> cards, const Grey& background,
                             const Sequence& sequence, std::size_t step = 1);

/// A label of width 1 on a body whose axis is y, with its middle towards +z.
struct Can {
  const Grey* label = nullptr;
  double top_radius = 0;
  double bottom_radius = 0;

  /// Where a point of the label is, from fractions of its width and height.
  [[nodiscard]] Vec3d point(double across, double down) const;
  /// The light from it, in front of a background.
  [[nodiscard]] std::vector<float> illuminate(const Grey& background,
                                              const Transformd& camera_from_can) const;
};

struct CanScore {
  /// Frames in which at least 30 degrees of the label were within 60 of facing the camera.
  int frames = 0;
  /// For each of those in which it was found: the mean distance, over such points of the label,
  /// from where they are to where the pose and the lens draw them.
  std::vector<double> errors;
  /// Frames in which it was found more than 5 pixels off.
  int wrong = 0;
};

/// Turns it a full circle in 90 frames, in a hand, in light from half to double.
[[nodiscard]] CanScore turn_round(const Can& can, const Grey& background,
                                  const TrackerOptions& options = {}, int step = 1);

}  // namespace tarsus::test
