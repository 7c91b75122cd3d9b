// The other side of src/ar/tracker.ts.

#include "../bridge.hpp"
#include "tarsus/vision/tracker.hpp"

namespace tarsus::web {
namespace {

using HeldTracker = Held<PictureTracker>;

/// Kept between frames, unlike a request.
std::vector<std::uint8_t> pixel_bytes;

ImageView sent_image(int width, int height, int channels) {
  return {pixel_bytes, width, height, static_cast<PixelFormat>(channels)};
}

void reply_points(const Reply& reply, std::span<const ImagePoint> points) {
  reply.count(points.size());
  for (const auto [x, y] : points) {
    reply.number(x);
    reply.number(y);
  }
}

void reply_sighting(const Reply& reply, const Sighting& sighting) {
  for (const double value : to_matrix(sighting.camera_from_picture).m) reply.number(value);
  reply_points(reply, sighting.corners);
  reply_points(reply, sighting.patches);
  reply.number(sighting.agreement);
}

}  // namespace

/// A field of view or a focal length of 0 is unknown.
TARSUS_EXPORT(tracker_new)
(std::size_t max_followed, double smoothing, double field_of_view, double focal_x, double focal_y,
 double centre_x, double centre_y)
    ->HeldTracker* {
  TrackerOptions options{.max_followed = max_followed, .smoothing = smoothing};
  if (field_of_view > 0) options.field_of_view = field_of_view;
  if (focal_x > 0) options.lens = Lens{focal_x, focal_y, {centre_x, centre_y}};
  return new HeldTracker(PictureTracker(options));
}

TARSUS_EXPORT(pixels)(std::size_t size)->std::uint8_t* {
  pixel_bytes.resize(size);
  return pixel_bytes.data();
}

TARSUS_EXPORT(tracker_add)
(HeldTracker* tracker, int width, int height, int channels, double print_width)->bool {
  const auto picture = Picture::learn(sent_image(width, height, channels), print_width);
  const auto index =
      picture.and_then([&](const Picture& learnt) { return tracker->value.add(learnt); });
  if (!index) {
    reply_with(index.error());
    return false;
  }
  const Reply reply;
  reply.count(*index);
  reply.number(picture->height());
  reply.text(picture->warning());
  return true;
}

TARSUS_EXPORT(tracker_track)
(HeldTracker* tracker, int width, int height, int channels, double seconds)->bool {
  if (const auto done = tracker->value.track(sent_image(width, height, channels), seconds); !done) {
    reply_with(done.error());
    return false;
  }
  const Reply reply;
  const Lens& lens = tracker->value.lens();
  for (const double value : {lens.focal_x, lens.focal_y, lens.centre.x, lens.centre.y})
    reply.number(value);
  reply.count(tracker->value.sightings().size());
  for (const Sighting& sighting : tracker->value.sightings()) {
    reply.count(sighting.found ? 1 : 0);
    if (sighting.found) reply_sighting(reply, sighting);
  }
  return true;
}

TARSUS_EXPORT(tracker_reset)(HeldTracker* tracker)->void { tracker->value.reset(); }

}  // namespace tarsus::web
