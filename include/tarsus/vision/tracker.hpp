#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>

#include "tarsus/core/transform.hpp"
#include "tarsus/vision/lens.hpp"
#include "tarsus/vision/picture.hpp"

namespace tarsus {

inline constexpr std::size_t kMaxPictures = 100;

/// The settings of an image tracker.
struct TrackerOptions {
  /// How many pictures are followed at once. While fewer are in view, the others are searched for.
  std::size_t max_followed = 1;
  /// How many are searched for in one frame, which bounds its time. The others wait their turn.
  std::size_t max_sought = 4;
  /// The camera's calibration, for frames of the size that will be given.
  std::optional<Lens> lens;
  /// Failing that, the radians that it sees across the longer side of a frame. With neither, the
  /// tracker starts from 65 degrees and refines that from each new slanted view.
  std::optional<double> field_of_view;
  /// The seconds over which a pose at rest is averaged. With 0, poses are as measured.
  double smoothing = 0.6;
};

/// The tracking result for one image target.
struct Sighting {
  /// Whether it is in the latest frame. If not, the rest is stale: as it was at `seconds`.
  bool found = false;
  /// When it was last seen, if ever.
  std::optional<double> seconds;
  /// From the picture's space to the camera's.
  Transformd camera_from_picture;
  /// Top-left, top-right, bottom-right and bottom-left, in the frame or beyond it. They do not
  /// depend on the lens.
  std::array<ImagePoint, 4> corners{};
  /// The inlier ratio: the fraction of the patches compared that matched. Cover, glare and blur
  /// lower it.
  double agreement = 0;
  /// The centres of those that matched, for drawing. Valid until the next frame.
  std::span<const ImagePoint> patches;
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

  /// Updates the sightings from a frame taken at `seconds`. Frames may change size. Its buffers are
  /// kept from frame to frame. Fails with kInvalidArgument, and changes nothing, if the frame has
  /// fewer bytes than its size needs or the time is not finite.
  Result<void> track(const ImageView& frame, double seconds);

  /// Loses every picture and forgets what was learnt of the lens, as for another camera.
  void reset() noexcept;

  /// One for each picture, in the order of adding.
  [[nodiscard]] std::span<const Sighting> sightings() const noexcept;

  /// The lens that the latest poses are for.
  [[nodiscard]] const Lens& lens() const noexcept;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tarsus
