#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hierarchy.hpp"
#include "scanner.hpp"
#include "tarsus/core/euler.hpp"
#include "tarsus/scene/scene.hpp"

// The steps of reading and writing BVH.

namespace tarsus::bvh {

/// The value of a whole word, if it is a finite number with this decimal mark.
[[nodiscard]] std::optional<double> number_in(std::string_view word, char mark) noexcept;

/// Takes such numbers from the start of `text` while blanks part them, and returns how many. It may
/// stop before any of them, and does at the end of the line. Requires 8 bytes before the text.
std::size_t take_numbers(std::string_view& text, char mark, std::span<double> out) noexcept;

/// Reads what follows the word MOTION into an unnamed clip; a file of no frames has none.
[[nodiscard]] Result<std::optional<SourceClip>> read_motion(Scanner& scanner,
                                                            const Hierarchy& hierarchy,
                                                            std::vector<std::string>& notes);

struct Unit {
  std::string_view name;
  double metres = 1;
};

/// The usual unit that brings the rig nearest to a person's size. It depends on the lengths of the
/// bones and not on the pose, so that every take of one rig gets the same.
[[nodiscard]] Unit guess_unit(const Scene& scene);

/// The rig's extent along Y in its first frame, in the scene's unit.
[[nodiscard]] double height_of(const Scene& scene);

/// The axes of an order that has three different ones, as indices.
[[nodiscard]] std::array<std::size_t, 3> axes_of(EulerOrder order) noexcept;

/// Of all the Euler angles that make `rotation`, those nearest to `before`, in radians. So a curve
/// of them neither wraps at half a turn, nor flips where the middle angle passes a quarter.
[[nodiscard]] std::array<double, 3> nearest_angles(EulerOrder order, Quatd rotation,
                                                   const std::array<double, 3>& before) noexcept;

struct EvenFrames {
  std::size_t count = 1;
  double interval = 1.0 / 30;
  /// The clip's end, which the last frame shows even if that comes a little later.
  double end = 0;

  [[nodiscard]] double time(std::size_t frame) const {
    return frame + 1 == count ? end : static_cast<double>(frame) * interval;
  }
};

/// The clip's frames if they are evenly spaced, or all but the last; or else the widest spacing
/// that its keys all lie on; or else about 60 a second, with a note.
[[nodiscard]] Result<EvenFrames> even_frames_of(const SourceClip& clip,
                                                std::vector<std::string>& notes);

}  // namespace tarsus::bvh
