#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "tarsus/core/transform.hpp"
#include "tarsus/vision/lens.hpp"
#include "tarsus/vision/picture.hpp"

namespace tarsus {

inline constexpr std::size_t kMaxPictures = 100;

/// The settings of an image tracker.
struct TrackerOptions {
  /// How many prints are followed at once, of one picture or of several. While fewer are in view,
  /// more are searched for. A further print of a picture gives way to the first of another, and
  /// an unsure one to any that can be named.
  std::size_t max_followed = 1;
  /// Every picture is searched for in each frame. This many that then prove absent end the search,
  /// which bounds its time.
  std::size_t max_sought = 4;
  /// The camera's calibration, for frames of the size that will be given.
  std::optional<Lens> lens;
  /// Failing that, the radians that it sees across the longer side of a frame. With neither, the
  /// tracker starts from 65 degrees and refines that from each new slanted view.
  std::optional<double> field_of_view;
  /// The seconds over which a pose at rest is averaged. With 0, poses are as measured.
  double smoothing = 0.6;
  /// Whether the frames are flipped left to right. Poses are those that the real camera has, and
  /// points are in the frames as they are given.
  bool mirrored = false;
};

/// The tracking result for one print of an image target.
struct Sighting {
  /// Whether it is in the latest frame. If not, the rest is stale: as it was at `seconds`.
  bool found = false;
  /// When it was last seen, if ever.
  std::optional<double> seconds;
  /// From the picture's space to the camera's.
  Transformd camera_from_picture;
  /// Top-left, top-right, bottom-right and bottom-left, in the frame or beyond it. A flat
  /// picture's do not depend on the focal length, and a label's may be out of sight behind it.
  std::array<ImagePoint, 4> corners{};
  /// The inlier ratio: the fraction of the patches compared that matched. Cover, glare and blur
  /// lower it.
  double agreement = 0;
  /// The centres of those that matched, for drawing. Valid until the next frame.
  std::span<const ImagePoint> patches;
  /// The picture's index, and a number that stays with this print for as long as it is followed.
  std::size_t picture = 0;
  std::size_t print = 0;
  /// Whether a print is in view that may be of this picture or of a look-alike, since no part in
  /// which they differ has been seen. It is not `found` until one has.
  bool unsure = false;
  /// While it is unsure, the pictures that it may be of. Valid until the next frame.
  std::span<const std::size_t> candidates;
};

/// An image tracker: detects targets in the frames of one camera, and tracks their poses.
///
///     PictureTracker tracker;
///     tracker.add(*Picture::learn(poster, 0.21));
///     if (tracker.track(frame, seconds) && tracker.sightings()[0].found) ...
class PictureTracker {
 public:
  /// Requires finite options, positive focal lengths, and a field of view in (0, pi).
  explicit PictureTracker(const TrackerOptions& options = {});
  PictureTracker(PictureTracker&&) noexcept;
  PictureTracker& operator=(PictureTracker&&) noexcept;
  ~PictureTracker();

  /// Returns the picture's index in sightings(). Fails with kLimit past kMaxPictures.
  Result<std::size_t> add(const Picture& picture);

  /// Why an added picture will track poorly, or cannot be told from an earlier one; or nothing.
  [[nodiscard]] const std::string& warning(std::size_t picture) const noexcept;

  /// Updates the sightings from a frame taken at `seconds`. Frames may change size. Its buffers are
  /// kept from frame to frame. Fails with kInvalidArgument, and changes nothing, if the frame has
  /// fewer bytes than its size needs or the time is not finite.
  Result<void> track(const ImageView& frame, double seconds);

  /// Loses every picture and forgets what was learnt of the lens, as for another camera.
  void reset() noexcept;

  /// One for each picture, in the order of adding: of its print that has been followed longest.
  [[nodiscard]] std::span<const Sighting> sightings() const noexcept;

  /// One for each print in the latest frame, whether found or unsure, the oldest first.
  [[nodiscard]] std::span<const Sighting> prints() const noexcept;

  /// Whether the latest frame would show a picture if `mirrored` were the other way. It takes as
  /// long as a search, so ask now and then while nothing is found.
  [[nodiscard]] bool sees_mirror_image();

  /// The lens that the latest poses are for.
  [[nodiscard]] const Lens& lens() const noexcept;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tarsus
