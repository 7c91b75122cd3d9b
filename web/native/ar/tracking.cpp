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

}  // namespace

/// A call answers in plain numbers and a text. Tables of fields would make the download a seventh
/// larger.
struct Tracking {
  PictureTracker tracker;
  std::vector<Picture> pictures;
  /// The first is -1, or else the ErrorCode of a failure, whose message is the text.
  std::vector<double> numbers;
  std::string text;

  void put(std::initializer_list<double> more) {
    for (const double number : more) numbers.push_back(number);
  }
  void put_count(std::size_t count) { numbers.push_back(static_cast<double>(count)); }

  double* fail(const Error& error) {
    numbers = {static_cast<double>(error.code())};
    text = error.message();
    return numbers.data();
  }

  double* add(const Result<Picture>& picture) {
    if (!picture) return fail(picture.error());
    const Result<std::size_t> index = tracker.add(*picture);
    if (!index) return fail(index.error());
    pictures.push_back(*picture);
    text = tracker.warning(*index);
    const Wrapping wrapping = picture->wrapping().value_or(Wrapping{});
    numbers.clear();
    put({-1, picture->width(), picture->height(), wrapping.diameter,
         wrapping.bottom_diameter.value_or(0)});
    const PictureMesh mesh = picture->mesh();
    put_count(3 * mesh.positions.size());
    for (const Vec3d point : mesh.positions) put({point.x, point.y, point.z});
    put_count(mesh.indices.size());
    for (const std::size_t corner : mesh.indices) put_count(corner);
    return numbers.data();
  }

  void put_print(const Sighting& print) {
    for (const double number : to_matrix(print.camera_from_picture).m) put({number});
    for (const std::span<const ImagePoint> points :
         {std::span<const ImagePoint>(print.corners), print.patches}) {
      put_count(points.size());
      for (const auto [x, y] : points) put({x, y});
    }
    put({print.agreement});
    for (const std::size_t number : {print.picture, print.print, print.candidates.size()})
      put_count(number);
    for (const std::size_t candidate : print.candidates) put_count(candidate);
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
TARSUS_EXPORT(double*, tracker_add,
              (Held<Tracking> * held, int width, int height, int channels, double print_width,
               double diameter, double bottom_diameter)) {
  const auto wrapping =
      diameter == 0 ? std::nullopt : std::optional(Wrapping{diameter, bottom_diameter});
  return held->value.add(
      Picture::learn(sent_image(width, height, channels), print_width, wrapping));
}

/// These two have the saved bytes in the pixels' room.
TARSUS_EXPORT(double*, tracker_load, (Held<Tracking> * held)) {
  return held->value.add(Picture::load(std::as_bytes(std::span(pixel_bytes()))));
}

TARSUS_EXPORT(std::size_t, tracker_save, (Held<Tracking> * held, std::size_t index)) {
  const std::vector<std::byte> bytes = held->value.pictures[index].save();
  std::memcpy(pixels_room(bytes.size()), bytes.data(), bytes.size());
  return bytes.size();
}

TARSUS_EXPORT(double*, tracker_track,
              (Held<Tracking> * held, int width, int height, int channels, double seconds)) {
  Tracking& tracking = held->value;
  if (const auto done = tracking.tracker.track(sent_image(width, height, channels), seconds); !done)
    return tracking.fail(done.error());
  const Lens& lens = tracking.tracker.lens();
  tracking.numbers.clear();
  tracking.put({-1, lens.focal_x, lens.focal_y, lens.centre.x, lens.centre.y});
  tracking.put_count(tracking.tracker.prints().size());
  for (const Sighting& print : tracking.tracker.prints()) tracking.put_print(print);
  return tracking.numbers.data();
}

/// Of the last answer. It ends in a zero.
TARSUS_EXPORT(const char*, tracker_text, (const Held<Tracking>* held)) {
  return held->value.text.c_str();
}

TARSUS_EXPORT(bool, tracker_sees_mirror_image, (Held<Tracking> * held)) {
  return held->value.tracker.sees_mirror_image();
}

TARSUS_EXPORT(void, tracker_reset, (Held<Tracking> * held)) { held->value.tracker.reset(); }

}  // namespace tarsus::web
