#include "vision/sequences.hpp"

#include <algorithm>
#include <cmath>

#include "tarsus/core/units.hpp"

namespace tarsus::test {
namespace {

using Corners = std::array<ImagePoint, 4>;

double wave(double phase, double cycles) { return std::sin(2 * kPi * cycles * phase); }
/// From 0 up to 1 and back.
double swell(double phase) { return (1 - std::cos(2 * kPi * phase)) / 2; }
/// From 0.47 up to 1.5, down to 0.15, and back.
double every_size(double phase) { return std::sqrt(0.15 * 1.5) * std::pow(10, wave(phase, 1) / 2); }

Stance in_hand(double t) {
  return {0.5, {30 * wave(t, 1), 20 * wave(t, 2)}, 25 * kDegree, 1 + t, 0.3 * wave(t, 1)};
}

double dot(ImagePoint a, ImagePoint b) { return a.x * b.x + a.y * b.y; }

double jitter_of(std::span<const Corners> frames) {
  const auto count = static_cast<double>(frames.size());
  double sum = 0;
  for (std::size_t i = 0; i < 4; ++i) {
    ImagePoint mean;
    for (const Corners& corners : frames) mean = mean + corners[i] * (1 / count);
    for (const Corners& corners : frames) sum += dot(corners[i] - mean, corners[i] - mean);
  }
  return std::sqrt(sum / (4 * count));
}

}  // namespace

std::vector<Sequence> moving_sequences() {
  const auto varying = [](const char* name, void (*change)(Moment&, double)) {
    return Sequence{name, [change](double t) {
                      Moment moment{in_hand(t)};
                      change(moment, t);
                      return moment;
                    }};
  };
  return {
      varying("tilt",
              [](Moment& m, double t) { m.stance.tilt = std::min(80 * swell(t), 65.0) * kDegree; }),
      varying("size", [](Moment& m, double t) { m.stance.size = every_size(t); }),
      varying("blur",
              [](Moment& m, double t) { m.stance.offset = {130 * wave(t, 3), 70 * wave(t, 4)}; }),
      varying("light", [](Moment& m, double t) { m.light = std::pow(2, wave(t, 2)); }),
      varying("cover", [](Moment& m, double t) { m.cover = std::min(t, 0.3); }),
      varying("all",
              [](Moment& m, double t) {
                m.stance = {every_size(t),
                            {90 * wave(t, 2), 50 * wave(t, 3)},
                            65 * kDegree * swell(1.5 * t),
                            3 * t,
                            2 * t};
                m.light = std::pow(2, wave(t, 2.5));
                m.cover = std::min(t, 0.3);
              }),
  };
}

std::vector<Sequence> resting_sequences() {
  const auto still = [](const char* name, double size, double degrees) {
    return Sequence{
        name, [=](double) { return Moment{{size, {12.3, -7.6}, degrees * kDegree, 0.4, 0.2}}; }};
  };
  return {still("rest-15", 0.15, 20),       still("rest-30", 0.3, 30), still("rest-50", 0.5, 0),
          still("rest-50-tilted", 0.5, 65), still("rest-80", 0.8, 35), still("rest-150", 1.5, 20)};
}

Sequence trembling_sequence() {
  return {"tremor", [](double t) {
            const ImagePoint offset{wave(t, 2) + 0.2 * wave(t, 23),
                                    0.7 * wave(t, 3) + 0.2 * wave(t, 19)};
            return Moment{{0.5, offset, 30 * kDegree, 0.4, 0.2 + 0.002 * wave(t, 1)}};
          }};
}

Footage film(const Sequence& sequence, const Grey& picture, const Grey& background, int count) {
  constexpr double kLongestStreak = 8;
  Footage footage;
  std::vector<float> light;
  for (int frame = 0; frame < count; ++frame) {
    const auto at = [&](double frames_on) {
      return sequence.at((frame + frames_on) / kSequenceFrames);
    };
    const Moment moment = at(0);
    ImagePoint blur = at(0.25).stance.offset - at(-0.25).stance.offset;
    blur = blur * (kLongestStreak / std::max(std::hypot(blur.x, blur.y), kLongestStreak));
    const Print print{&picture, moment.stance.camera_from_picture(), moment.cover};
    if (frame == 0 || print.camera_from_picture != footage.truth.back().camera_from_picture) {
      light = illuminate(background, {&print, 1}, {moment.light, blur});
    }
    footage.frames.push_back(develop(light, Exposure().noise, frame));
    footage.truth.push_back(print);
  }
  return footage;
}

Score score(const Footage& footage, const Picture& picture, const TrackerOptions& options) {
  PictureTracker tracker(options);
  static_cast<void>(tracker.add(picture));
  Score result{footage.frames.size()};
  std::vector<Corners> reported;
  std::vector<Corners> drawn;
  double trailing = 0;
  double squared_speed = 0;
  for (std::size_t i = 0; i < footage.frames.size(); ++i) {
    const double seconds = static_cast<double>(i) / kFrameRate;
    const Sighting& seen = tracker.sightings()[0];
    if (!tracker.track(footage.frames[i].view(), seconds) || !seen.found) continue;
    const Corners truth = footage.truth[i].corners();
    const Corners posed =
        project_corners(*footage.truth[i].picture, seen.camera_from_picture, tracker.lens());
    result.corner_errors.push_back(corner_error(seen.corners, truth));
    result.drawn_errors.push_back(corner_error(posed, truth));
    if (seconds >= 1) {
      reported.push_back(seen.corners);
      drawn.push_back(posed);
    }
    for (std::size_t corner = 0; i > 0 && corner < 4; ++corner) {
      const ImagePoint velocity = truth[corner] - footage.truth[i - 1].corners()[corner];
      trailing += dot(truth[corner] - posed[corner], velocity);
      squared_speed += dot(velocity, velocity);
    }
  }
  result.corner_jitter = jitter_of(reported);
  result.drawn_jitter = jitter_of(drawn);
  result.lag = trailing / squared_speed;
  return result;
}

double quantile(std::vector<double> values, double share) {
  std::ranges::sort(values);
  return values[std::min(static_cast<std::size_t>(share * static_cast<double>(values.size())),
                         values.size() - 1)];
}

}  // namespace tarsus::test
