// The other side of src/ar/tracker.ts.

#include <array>
#include <cstdint>
#include <cstring>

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
  std::optional<double> diameter;
  std::optional<double> bottom_diameter;
  std::vector<double> positions;
  std::vector<double> indices;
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
              field("diameter", real(), target.diameter,
                    "Of the body that a label is on, at its top edge"),
              field("bottom_diameter", real(), target.bottom_diameter, "At its bottom edge"),
              field("positions", list(real()), target.positions,
                    "x, y and z of each corner of the print, or of that body"),
              field("indices", list(real()), target.indices,
                    "Its triangles, anticlockwise from outside"),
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
              field("picture", size(), seen.picture,
                    "The target's index; if it is unsure, one of the candidates"),
              field("print", size(), seen.print,
                    "A number that stays with this print while it is followed"),
              output("candidates", list(size()),
                     std::vector(seen.candidates.begin(), seen.candidates.end()),
                     "If it is unsure, the look-alikes that it may be; else none"),
          }};
}

struct Tracked {
  Intrinsics lens;
  std::vector<Seen> prints;
};

Fields fields_of(Tracked& frame) {
  using namespace types;
  return {"Tracked",
          "What a frame showed",
          {
              field("lens", record<Intrinsics>(), frame.lens, "As it is known so far"),
              field("prints", records<Seen>(), frame.prints, "Those that are there"),
          }};
}

}  // namespace

struct Tracking {
  PictureTracker tracker;
  std::vector<Picture> pictures;

  Reply<Learnt>* add(const Result<Picture>& picture) {
    return reply(picture.and_then([&](const Picture& added) { return tracker.add(added); })
                     .map([&](std::size_t index) {
                       pictures.push_back(*picture);
                       Learnt learnt{index, picture->width(), picture->height()};
                       if (!tracker.warning(index).empty()) learnt.warning = tracker.warning(index);
                       if (const std::optional<Wrapping> wrapping = picture->wrapping()) {
                         learnt.diameter = wrapping->diameter;
                         learnt.bottom_diameter = wrapping->bottom_diameter;
                       }
                       const PictureMesh mesh = picture->mesh();
                       for (const Vec3d point : mesh.positions) {
                         for (const double value : {point.x, point.y, point.z})
                           learnt.positions.push_back(value);
                       }
                       for (const double corner : mesh.indices) learnt.indices.push_back(corner);
                       return learnt;
                     }));
  }
};

/// A field of view or a focal length of 0 is unknown.
TARSUS_EXPORT(Held<Tracking>*, tracker_new,
              (std::size_t max_followed, double smoothing, bool mirrored, double field_of_view,
               double focal_x, double focal_y, double centre_x, double centre_y, double k1,
               double k2, double p1, double p2, double k3)) {
  TrackerOptions options{
      .max_followed = max_followed, .smoothing = smoothing, .mirrored = mirrored};
  if (field_of_view > 0) options.field_of_view = field_of_view;
  if (focal_x > 0)
    options.lens = Lens{focal_x, focal_y, {centre_x, centre_y}, {k1, k2, p1, p2, k3}};
  return new Held<Tracking>({PictureTracker(options)});
}

TARSUS_EXPORT(std::uint8_t*, pixels_room, (std::size_t size)) {
  pixel_bytes().resize(size);
  return pixel_bytes().data();
}

/// A diameter of 0 is flat.
TARSUS_EXPORT(Reply<Learnt>*, tracker_add,
              (Held<Tracking> * held, int width, int height, int channels, double print_width,
               double diameter, double bottom_diameter)) {
  const auto wrapping =
      diameter == 0 ? std::nullopt : std::optional(Wrapping{diameter, bottom_diameter});
  return held->value.add(
      Picture::learn(sent_image(width, height, channels), print_width, wrapping));
}

/// These two have the saved bytes in the pixels' room.
TARSUS_EXPORT(Reply<Learnt>*, tracker_load, (Held<Tracking> * held)) {
  return held->value.add(Picture::load(std::as_bytes(std::span(pixel_bytes()))));
}

TARSUS_EXPORT(std::size_t, tracker_save, (Held<Tracking> * held, std::size_t index)) {
  const std::vector<std::byte> bytes = held->value.pictures[index].save();
  std::memcpy(pixels_room(bytes.size()), bytes.data(), bytes.size());
  return bytes.size();
}

TARSUS_EXPORT(Reply<Tracked>*, tracker_track,
              (Held<Tracking> * held, int width, int height, int channels, double seconds)) {
  PictureTracker& tracker = held->value.tracker;
  return reply(tracker.track(sent_image(width, height, channels), seconds).map([&] {
    Tracked frame{{tracker.lens()}};
    for (const Sighting& print : tracker.prints()) frame.prints.push_back({print});
    return frame;
  }));
}

TARSUS_EXPORT(bool, tracker_sees_mirror_image, (Held<Tracking> * held)) {
  return held->value.tracker.sees_mirror_image();
}

TARSUS_EXPORT(void, tracker_reset, (Held<Tracking> * held)) { held->value.tracker.reset(); }

}  // namespace tarsus::web
