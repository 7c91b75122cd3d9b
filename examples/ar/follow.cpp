// Follows a picture through the frames of a video, and says where a figure's head would be drawn.
//   example_follow PICTURE FRAME...

#include <cstdio>

#include "tarsus/formats/image.hpp"
#include "tarsus/vision/tracker.hpp"

namespace {

int fail(const tarsus::Error& error) {
  std::printf("%s\n", error.message().c_str());
  return 1;
}

tarsus::ImageView view_of(const tarsus::Image& image) {
  return {image.rgba, image.width, image.height, tarsus::PixelFormat::kRgba};
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 3)
    return fail({tarsus::ErrorCode::kInvalidArgument, "usage: example_follow PICTURE FRAME..."});
  const auto image = tarsus::read_image(argv[1]);
  if (!image) return fail(image.error());
  const auto picture = tarsus::Picture::learn(view_of(*image), 0.21);  // As wide as A4.
  if (!picture) return fail(picture.error());

  tarsus::PictureTracker tracker;
  const auto index = tracker.add(*picture);
  if (!index) return fail(index.error());

  for (int i = 2; i < argc; ++i) {
    const auto frame = tarsus::read_image(argv[i]);
    if (!frame) return fail(frame.error());
    if (const auto done = tracker.track(view_of(*frame), i / 30.0); !done)
      return fail(done.error());
    const tarsus::Sighting& seen = tracker.sightings()[*index];
    if (!seen.found) continue;
    const tarsus::Vec3d head = transform_point(seen.camera_from_picture, {0, 0.05, 0});
    const auto [x, y] = tracker.lens().project(head);
    std::printf("%s: the head is at %.0f, %.0f\n", argv[i], x, y);
  }
}
