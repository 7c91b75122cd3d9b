#include "vision/products.hpp"

#include <algorithm>
#include <cmath>

#include "tarsus/core/units.hpp"

namespace tarsus::test {
namespace {

constexpr double kMarkWidth = 0.24;

/// Dark strokes on white, as a glyph is.
void stamp(std::uint32_t seed, int top, Grey& card) {
  const int width = static_cast<int>(kMarkWidth * card.width);
  const int height = card.height / 4;
  const Grey shapes = collage(32, 32, seed);
  const double middle = quantile({shapes.pixels.begin(), shapes.pixels.end()}, 0.35);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const double grey = grey_at(shapes, 32.0 * x / width, 32.0 * y / height);
      card.pixels[(top + y) * card.width + x] =
          static_cast<std::uint8_t>(std::clamp(128 + 20 * (grey - middle - 3), 20.0, 240.0));
    }
  }
}

/// Of a pip that reaches about 1 from its middle: a diamond, a heart, a spade or a club.
bool is_in_pip(int suit, ImagePoint at) {
  const double x = std::abs(at.x);
  const auto is_in_disc = [&](double centre_x, double centre_y) {
    return std::hypot(x - centre_x, at.y - centre_y) < 0.42;
  };
  const bool is_stem = at.y > 0 && at.y < 1 && x < 0.3 * at.y;
  if (suit == 0) return 1.3 * x + std::abs(at.y) < 1;
  if (suit == 1) return is_in_disc(0.4, -0.5) || (at.y > -0.3 && 1.7 * x + at.y < 1);
  if (suit == 2) return is_stem || is_in_disc(0.4, 0.3) || (at.y < 0.1 && 1.4 * x - at.y < 1);
  return is_stem || is_in_disc(0.5, 0.2) || is_in_disc(0, -0.5);
}

/// From the middle of a card of width 1.
std::vector<ImagePoint> pips_of(int rank) {
  std::vector<ImagePoint> pips;
  const int rows = rank < 4 ? 0 : (rank < 6 ? 2 : (rank < 9 ? 3 : 4));
  for (int row = 0; row < rows; ++row) {
    for (const double x : {-0.2, 0.2}) pips.push_back({x, row / (rows - 1.0) - 0.5});
  }
  const int left = rank - 2 * rows;
  const double reach = rank < 4 ? 0.5 : (rank == 10 ? 1.0 / 3 : 0.25);
  if (left % 2 == 1) pips.push_back({0, rank == 7 ? -reach : 0});
  if (left >= 2) pips.insert(pips.end(), {{0, -reach}, {0, reach}});
  return pips;
}

double wave(double cycles) { return std::sin(2 * kPi * cycles); }

/// A can's side, as a fan round its apex. A cylinder's apex is very far.
struct Side {
  double height;
  double radius;
  double sine;

  explicit Side(const Can& can)
      : height(1.0 * can.label->height / can.label->width),
        radius((can.top_radius + can.bottom_radius) / 2),
        sine((can.bottom_radius - can.top_radius) / height + 1e-7) {}

  [[nodiscard]] double cosine() const { return std::sqrt(1 - sine * sine); }

  /// The point of the label's plane, in its pixels, that a ray meets.
  [[nodiscard]] std::optional<ImagePoint> hit(Vec3d eye, Vec3d ray, double pixels) const {
    const double slope = -sine / cosine();
    const double at_eye = radius + slope * eye.y;
    const double a = ray.x * ray.x + ray.z * ray.z - slope * slope * ray.y * ray.y;
    const double b = 2 * (eye.x * ray.x + eye.z * ray.z - at_eye * slope * ray.y);
    const double discriminant = b * b - 4 * a * (eye.x * eye.x + eye.z * eye.z - at_eye * at_eye);
    if (discriminant < 0) return std::nullopt;
    const Vec3d point = eye + ray * ((-b - std::sqrt(discriminant)) / (2 * a));
    if (std::abs(point.y) > 0.6 * height) return std::nullopt;
    const double from_apex = (radius + slope * point.y) / sine;
    const double fan = std::atan2(point.x, point.z) * sine;
    return ImagePoint{0.5 + from_apex * std::sin(fan),
                      height / 2 + from_apex * std::cos(fan) - radius / sine} *
           pixels;
  }
};

Transformd turning(const Can& can, double t) {
  const Side side(can);
  const double pixels = std::min(240 / (2 * side.radius), 340 / side.height);
  return {
      Vec3d{40 * wave(t), 20 * wave(2 * t), -kTrueLens.focal_x} / pixels - Vec3d{0, 0, side.radius},
      Quatd::from_axis_angle({0, 0, 1}, 0.3 * wave(t + 0.2)) *
          Quatd::from_axis_angle({1, 0, 0}, 0.4 * wave(t + 0.1)) *
          Quatd::from_axis_angle({0, 1, 0}, 2 * kPi * t)};
}

}  // namespace

std::vector<Grey> deck(const Grey& design) {
  std::vector<Grey> cards(52, design);
  for (std::uint32_t card = 0; card < cards.size(); ++card) {
    stamp(100 + card % 13, design.height / 4, cards[card]);
    stamp(200 + card / 13, design.height / 2, cards[card]);
  }
  return cards;
}

Grey playing_card(int rank, int suit) {
  constexpr int kWidth = 300;
  constexpr int kHeight = 420;
  const std::vector<ImagePoint> pips = pips_of(rank);
  const Grey glyph = collage(32, 32, 300 + rank);
  const double middle = quantile({glyph.pixels.begin(), glyph.pixels.end()}, 0.45);
  const auto is_ink = [&](ImagePoint at) {
    const ImagePoint index = at * (at.y < 0 ? 1 : -1) - ImagePoint{-0.41, -0.57};
    if (std::abs(index.x) < 0.055 && std::abs(index.y) < 0.08)
      return grey_at(glyph, 16 + 90 * index.x, 16 + 90 * index.y) < middle;
    return is_in_pip(suit, (index - ImagePoint{0, 0.16}) * 18) ||
           std::ranges::any_of(pips, [&](ImagePoint pip) {
             return is_in_pip(suit, (at - pip) * (pip.y > 0 ? -9 : 9));
           });
  };
  Grey card{kWidth, kHeight, {}};
  for (int y = 0; y < kHeight; ++y) {
    for (int x = 0; x < kWidth; ++x) {
      int ink = 0;
      for (const ImagePoint part : {ImagePoint{0.25, 0.25}, {0.75, 0.75}})
        ink += is_ink((part + ImagePoint{x - kWidth / 2.0, y - kHeight / 2.0}) * (1.0 / kWidth));
      card.pixels.push_back(static_cast<std::uint8_t>(245 - ink * (suit < 2 ? 80 : 115)));
    }
  }
  return card;
}

DeckScore deal(std::span<const Grey> cards, const Grey& background, const Sequence& sequence,
               std::size_t step) {
  constexpr int kShown = 12;
  PictureTracker tracker;
  for (const Grey& card : cards) tracker.add(Picture::learn(card.view()).value()).value();
  DeckScore result;
  for (std::size_t card = 0; card < cards.size(); card += step) {
    const int covered = card % 2 == 0 ? 4 : 0;
    const int first = result.frames % (kSequenceFrames - kShown);
    const Sequence part{"", [&](double phase) {
                          Moment moment = sequence.at(phase + 1.0 * first / kSequenceFrames);
                          moment.cover =
                              phase * kSequenceFrames < covered - 0.5 ? 1.1 * kMarkWidth : 0;
                          return moment;
                        }};
    tracker.reset();
    int in_view = 0;
    const Footage footage = film(part, cards[card], background, kShown);
    for (int frame = 0; frame < kShown; ++frame) {
      static_cast<void>(tracker.track(footage.frames[frame].view(), result.frames++ / kFrameRate));
      const auto [top, ignored, also_ignored, bottom] = footage.truth[frame].corners();
      const auto is_in_frame = [](ImagePoint at) {
        return at.x > 0 && at.y > 0 && at.x < kFrameWidth && at.y < kFrameHeight;
      };
      in_view = frame >= covered && is_in_frame(top * 0.7 + bottom * 0.3) &&
                        is_in_frame(top * 0.3 + bottom * 0.7)
                    ? in_view + 1
                    : 0;
      for (const Sighting& seen : tracker.sightings())
        result.wrong += seen.found && seen.picture != card ? 1 : 0;
      result.due += in_view >= 3 ? 1 : 0;
      result.named += in_view >= 3 && tracker.sightings()[card].found ? 1 : 0;
    }
  }
  return result;
}

Vec3d Can::point(double across, double down) const {
  const Side side(*this);
  const double x = across - 0.5;
  const double y = (down - 0.5) * side.height + side.radius / side.sine;
  const double out = std::hypot(x, y) * std::abs(side.sine);
  const double angle = std::atan(x / y) / side.sine;
  return {out * std::sin(angle), (side.radius - out) / side.sine * side.cosine(),
          out * std::cos(angle)};
}

std::vector<float> Can::illuminate(const Grey& background,
                                   const Transformd& camera_from_can) const {
  constexpr int kRays = 3;
  constexpr double kBare = 150;
  std::vector<float> light = test::illuminate(background, {}, {});
  const Side side(*this);
  const Mat3d turn = to_matrix(conjugate(camera_from_can.rotation));
  const Vec3d eye = turn * -camera_from_can.translation;
  const auto hit = [&](double x, double y) {
    return side.hit(
        eye, turn * Vec3d{x - kTrueLens.centre.x, kTrueLens.centre.y - y, -kTrueLens.focal_x},
        label->width);
  };
  for (int y = 0; y < kFrameHeight; ++y) {
    for (int x = 0; x < kFrameWidth; ++x) {
      if (!hit(x + 0.5, y + 0.5)) continue;
      double sum = 0;
      for (int ray = 0; ray < kRays * kRays; ++ray) {
        const int row = ray / kRays;
        const auto at = hit(x + (ray % kRays + 0.5) / kRays, y + (row + 0.5) / kRays);
        const bool is_label =
            at && at->x >= 0 && at->y >= 0 && at->x < label->width && at->y < label->height;
        sum += is_label ? grey_at(*label, at->x, at->y) : kBare;
      }
      light[y * kFrameWidth + x] = static_cast<float>(sum / (kRays * kRays));
    }
  }
  return light;
}

CanScore turn_round(const Can& can, const Grey& background, const TrackerOptions& options,
                    int step) {
  PictureTracker tracker(options);
  tracker
      .add(Picture::learn(can.label->view(), 1, Wrapping{2 * can.top_radius, 2 * can.bottom_radius})
               .value())
      .value();
  const Sighting& seen = tracker.sightings()[0];
  const Side side(can);
  CanScore result;
  for (int frame = 0; frame < kSequenceFrames; frame += step) {
    const double t = 1.0 * frame / kSequenceFrames;
    const Transformd truth = turning(can, t);
    // The shutter is open for half of the frame.
    std::vector<float> light(std::size_t{kFrameWidth} * kFrameHeight);
    for (const double frames_on : {-1.0 / 6, 0.0, 1.0 / 6}) {
      const std::vector<float> moment =
          can.illuminate(background, turning(can, t + frames_on / kSequenceFrames));
      const auto share = static_cast<float>(std::pow(2, wave(2 * t)) / 3);
      for (std::size_t i = 0; i < light.size(); ++i) light[i] += moment[i] * share;
    }
    static_cast<void>(
        tracker.track(develop(light, Exposure().noise, frame).view(), frame / kFrameRate));

    constexpr int kColumns = 120;
    double error = 0;
    int facing = 0;
    for (int point = 0; point < 3 * kColumns; ++point) {
      const int row = point / kColumns;
      const Vec3d own = can.point((point % kColumns + 0.5) / kColumns, row / 2.0);
      const Vec3d placed = transform_point(truth, own);
      if (dot(rotate(truth.rotation, normalized(Vec3d{own.x, 0, own.z})), normalized(placed)) >
          -0.5)
        continue;
      const ImagePoint apart = kTrueLens.project(placed) - tracker.lens().project(transform_point(
                                                               seen.camera_from_picture, own));
      error += std::hypot(apart.x, apart.y);
      ++facing;
    }
    result.wrong += seen.found && error > 5 * facing ? 1 : 0;
    if (facing / (3 * kColumns * side.radius) < 30 * kDegree) continue;
    ++result.frames;
    if (seen.found) result.errors.push_back(error / facing);
  }
  return result;
}

}  // namespace tarsus::test
