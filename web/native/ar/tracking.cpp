// The other side of src/ar/tracker.ts.

#include <array>
#include <cstdint>

#include "bridge.hpp"
#include "tarsus/vision/tracker.hpp"

namespace tarsus::web {
namespace {

/// Kept between frames, unlike a message.
std::vector<std::uint8_t>& pixel_bytes() {
  static std::vector<std::uint8_t> bytes;
  return bytes;
}

ImageView sent_image(int width, int height, int channels) {
  return {pixel_bytes(), width, height, static_cast<PixelFormat>(channels)};
}

struct Learnt {
  std::size_t index = 0;
  double width = 0;
  double height = 0;
  std::optional<std::string> warning;
};

Fields fields_of(Learnt& target) {
  using namespace types;
  return {"LearntPicture",
          "An image target that a tracker looks for",
          {
              field("index", size(), target.index, "Its place among the sightings"),
              field("width", real(), target.width, "Of its print"),
              field("height", real(), target.height, "In the same unit"),
              field("warning", text(), target.warning,
                    "Why it will track poorly and what to change, if anything is wrong with it"),
          }};
}

struct Intrinsics : Lens {};

Fields fields_of(Intrinsics& lens) {
  const Type<double> pixels = types::real("pixels");
  return {"Lens",
          "A pinhole camera's intrinsics",
          {
              field("focal_x", pixels, lens.focal_x, "The focal length across"),
              field("focal_y", pixels, lens.focal_y, "The focal length down"),
              field("centre_x", pixels, lens.centre.x, "The principal point, from the left"),
              field("centre_y", pixels, lens.centre.y, "The principal point, from the top"),
          }};
}

struct Seen : Sighting {};

Fields fields_of(Seen& seen) {
  using namespace types;
  const auto points_of = [](std::span<const ImagePoint> points) {
    std::vector<std::vector<double>> pairs;
    for (const auto [x, y] : points) pairs.push_back({x, y});
    return pairs;
  };
  const auto points = list(several(real("pixels"), 2));
  const Mat4d pose = to_matrix(seen.camera_from_picture);
  return {"Sighting",
          "Where an image target is in a frame",
          {
              output("camera_from_picture", list(real()), std::vector(pose.m.begin(), pose.m.end()),
                     "From its space to the camera's, column-major"),
              output("corners", points, points_of(seen.corners),
                     "Top-left, top-right, bottom-right and bottom-left"),
              output("patches", points, points_of(seen.patches),
                     "The centres of the patches that matched"),
              field("agreement", real(), seen.agreement,
                    "Their fraction of those compared; cover, glare and blur lower it"),
          }};
}

struct Tracked {
  Intrinsics lens;
  /// Those that were found, since a page may hold a hundred targets.
  std::vector<Seen> seen;
  std::vector<std::size_t> indices;
  std::size_t targets = 0;
};

Fields fields_of(Tracked& frame) {
  using namespace types;
  return {"Tracked",
          "What a frame showed",
          {
              field("lens", record<Intrinsics>(), frame.lens, "As it is known so far"),
              field("seen", records<Seen>(), frame.seen, "The targets that are there"),
              field("indices", list(size()), frame.indices, "Which those are"),
              field("targets", size(), frame.targets, "How many the tracker has"),
          }};
}

}  // namespace

/// A field of view or a focal length of 0 is unknown.
TARSUS_EXPORT(Held<PictureTracker>*, tracker_new,
              (std::size_t max_followed, double smoothing, double field_of_view, double focal_x,
               double focal_y, double centre_x, double centre_y)) {
  TrackerOptions options{.max_followed = max_followed, .smoothing = smoothing};
  if (field_of_view > 0) options.field_of_view = field_of_view;
  if (focal_x > 0) options.lens = Lens{focal_x, focal_y, {centre_x, centre_y}};
  return new Held<PictureTracker>(PictureTracker(options));
}

TARSUS_EXPORT(std::uint8_t*, pixels_room, (std::size_t size)) {
  pixel_bytes().resize(size);
  return pixel_bytes().data();
}

TARSUS_EXPORT(Reply<Learnt>*, tracker_add,
              (Held<PictureTracker> * tracker, int width, int height, int channels,
               double print_width)) {
  return reply(Picture::learn(sent_image(width, height, channels), print_width)
                   .and_then([&](const Picture& picture) {
                     return tracker->value.add(picture).map([&](std::size_t index) {
                       Learnt learnt{index, print_width, picture.height()};
                       if (!picture.warning().empty()) learnt.warning = picture.warning();
                       return learnt;
                     });
                   }));
}

TARSUS_EXPORT(Reply<Tracked>*, tracker_track,
              (Held<PictureTracker> * tracker, int width, int height, int channels,
               double seconds)) {
  return reply(tracker->value.track(sent_image(width, height, channels), seconds).map([&] {
    Tracked frame{{tracker->value.lens()}};
    for (const Sighting& sighting : tracker->value.sightings()) {
      if (sighting.found) {
        frame.seen.push_back({sighting});
        frame.indices.push_back(frame.targets);
      }
      ++frame.targets;
    }
    return frame;
  }));
}

TARSUS_EXPORT(void, tracker_reset, (Held<PictureTracker> * tracker)) { tracker->value.reset(); }

}  // namespace tarsus::web
