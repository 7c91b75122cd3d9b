#include <algorithm>
#include <cmath>
#include <functional>

#include "anim/reference/reference.hpp"

namespace tarsus::test::reference {
namespace {

const Segment& segment_of(const StoredClip& clip, std::size_t row) {
  return *std::ranges::find_if(clip.segments, [&](const Segment& segment) {
    return row < segment.first_row + segment.rows;
  });
}

/// The run that a time lies in, if any, and the one before it or else the last.
std::pair<const Run*, Run> run_at(const StoredClip& clip, double time) {
  Run before{0, 0, 0};
  if (!(time > 0)) return {nullptr, before};
  for (const Run& run : clip.runs) {
    if (run.end_time > time) return {&run, before};
    before = run;
  }
  return {nullptr, before};
}

/// A page's channels, and the turns that they give.
struct Channels {
  std::vector<float> values;
  std::function<Quat(const Rotation&)> turn_of;
  /// What normalising adds to the square.
  float tiny;
};

float channel_of(const Rotation& stored, const std::vector<float>& values, std::size_t component) {
  return stored.channels[component] ? values[*stored.channels[component]] : 0;
}

float dot_of(Quat p, Quat q) { return (p.x * q.x + p.y * q.y) + (p.z * q.z + p.w * q.w); }

namespace codec2 {

float size(int code) {
  return std::ldexp(1 + static_cast<float>(code % 128) / 128, code / 128 - 44);
}

float value_at(const Piece& piece, int unit, std::size_t i) {
  const std::size_t n = piece.residuals.size();
  const int place = n == 1 ? 0 : static_cast<int>(1440 * i / (n - 1));
  const int step = (place + 4) / 8;
  const double x = step / 90.0 - 1;
  const auto round = [](double value) { return static_cast<int>(std::floor(value + 0.5 + 1e-10)); };
  const int detail = piece.residuals[i] * (1 << (16 - piece.width)) +
                     32 * (piece.c[1] * (place - 720) + piece.c[2] * round(720 * (2 * x * x - 1)) +
                           piece.c[3] * round(512 * (4 * x * x - 3) * x) +
                           piece.c[4] * round(368 * (8 * x * x * (x * x - 1) + 1)));
  return static_cast<float>(detail) * (size(32 * unit + 69 * piece.range) * 0x1p-16F) +
         static_cast<float>(piece.c[0]) * size(32 * unit);
}

std::vector<float> values_at(const StoredClip& clip, std::size_t page, std::size_t row) {
  const Segment& segment = segment_of(clip, row);
  std::vector<float> values;
  for (const int unit : clip.pages[page].units) {
    values.push_back(value_at(segment.pieces[page][values.size()], unit, row - segment.first_row));
  }
  return values;
}

std::pair<Quat, float> projected(const Rotation& stored, const std::vector<float>& values) {
  const Vec3 v{channel_of(stored, values, 0), channel_of(stored, values, 1),
               channel_of(stored, values, 2)};
  const float square = (v.x * v.x + v.y * v.y) + v.z * v.z;
  return {Quat::from_parts(v, 0.25F - square), square + 0.25F};
}

Channels channels_of(const StoredClip& clip, std::size_t page, double time) {
  const auto [run, before] = run_at(clip, time);
  std::size_t row = before.end_row;
  float t = 0;
  if (run != nullptr) {
    const double rate = run->intervals / (run->end_time - before.end_time);
    const double passed = (time - before.end_time) * rate;
    const double early = clip.holds ? std::min(1e-9 * rate, 0.25) : 0;
    const double whole = std::min<double>(std::floor(passed + early), run->intervals - 1);
    row += static_cast<std::size_t>(whole);
    t = clip.holds ? 0 : static_cast<float>(passed - whole);
  }
  const Segment& segment = segment_of(clip, row);
  const bool stands_in = t == 0 && row + 1 == segment.first_row + segment.rows;
  const std::vector<float> from = values_at(clip, page, row);
  const std::vector<float> to = values_at(clip, page, stands_in ? row : (row + 1) % clip.row_count);

  const auto turn_of = [=](const Rotation& stored) {
    const auto [p, l] = projected(stored, from);
    const auto [q, m] = projected(stored, to);
    const float u = 1 - t;
    const float f = t * u * (u + 2.5F);
    const float g = t * u * (t + 2.5F);
    const float d = dot_of(p, q);
    const float a = ((u * 4.5F + f) * (l * m) + (u * 3 - f) * std::abs(d)) * m;
    const float b = ((t * 4.5F + g) * (l * m) + (t * 3 - g) * std::abs(d)) * std::copysign(l, d);
    return p * a + q * b;
  };
  Channels channels{from, turn_of, 0x1p-120F};
  for (std::size_t i = 0; i < from.size(); ++i) channels.values[i] += (to[i] - from[i]) * t;
  return channels;
}

}  // namespace codec2

namespace codec1 {

struct Position {
  std::size_t row = 0;
  int weight = 0;
};

Position locate(const StoredClip& clip, double time) {
  const auto [run, before] = run_at(clip, time);
  if (run == nullptr) return {before.end_row, 0};
  const double rate = run->intervals / (run->end_time - before.end_time);
  const double frames = (time - before.end_time) * rate;
  const double tolerance = std::min(0.00001 * rate, 0.25);
  const double whole = std::floor(frames + tolerance);
  const double part = frames - whole;
  if (whole >= run->intervals) return {run->end_row, 0};
  const double weight = part <= tolerance || clip.holds ? 0 : std::floor(part * 4096 + 0.5);
  return {before.end_row + static_cast<std::size_t>(whole), static_cast<int>(weight)};
}

std::array<std::int64_t, 4> chebyshev(std::int64_t i, std::int64_t n) {
  const std::int64_t t1 = n == 1 ? -16384 : 32768 * i / (n - 1) - 16384;
  const std::int64_t t2 = (t1 * t1 >> 13) - 16384;
  return {16384, t1, t2, (t1 * t2 >> 13) - t1};
}

float size(int code, int power) {
  return std::ldexp(1 + static_cast<float>(code % 4) / 4, code / 4 - 44 + power);
}

float tap(const Piece& piece, int unit, std::size_t i, std::int64_t a, std::int64_t b) {
  const std::size_t next = b == 0 ? i : i + 1;
  const auto here = chebyshev(static_cast<std::int64_t>(i), std::ssize(piece.residuals));
  const auto there = chebyshev(static_cast<std::int64_t>(next), std::ssize(piece.residuals));
  const auto term = [&](int j) { return piece.c[j] * ((here[j] * a + there[j] * b + 2048) >> 12); };
  const std::int64_t line = term(0) + term(1);
  const std::int64_t detail =
      (piece.residuals[i] * a + piece.residuals[next] * b) * (1 << (16 - piece.width)) +
      (term(2) + term(3)) * 4096;
  return static_cast<float>(line) * size(unit, -14) +
         static_cast<float>(detail) * size(unit + 2 * piece.range + 2, -28);
}

Channels channels_of(const StoredClip& clip, std::size_t page, double time) {
  const Position at = locate(clip, time);
  const std::size_t next_row = (at.row + 1) % clip.row_count;
  const Segment& here = segment_of(clip, at.row);
  const Segment& there = segment_of(clip, next_row);
  const std::size_t i = at.row - here.first_row;
  std::vector<float> values;
  for (const int unit : clip.pages[page].units) {
    const Piece& piece = here.pieces[page][values.size()];
    const Piece& next = there.pieces[page][values.size()];
    const bool is_split = i + 1 == here.rows && at.weight != 0;
    values.push_back(is_split ? tap(piece, unit, i, 4096 - at.weight, 0) +
                                    tap(next, unit, next_row - there.first_row, at.weight, 0)
                              : tap(piece, unit, i, 4096 - at.weight, at.weight));
  }
  const auto turn_of = [=](const Rotation& stored) {
    return Quat{channel_of(stored, values, 0), channel_of(stored, values, 1),
                channel_of(stored, values, 2), 1 + channel_of(stored, values, 3)};
  };
  return {values, turn_of, 1};
}

}  // namespace codec1

Transform without_dust(Transform rest) {
  auto& [t, q, scale] = rest;
  for (float* value : {&t.x, &t.y, &t.z, &q.x, &q.y, &q.z, &q.w}) {
    if (std::abs(*value) < 1e-12F) *value = 0;
  }
  return rest;
}

float scalar(const Page& page, const std::vector<float>& channels, std::size_t place, float rest) {
  const float base = page.constants.contains(place) ? page.constants.at(place) : rest;
  if (!page.scalar_channels.contains(place)) return base;
  return base + channels[page.scalar_channels.at(place)];
}

Quat product(Quat p, Quat q) {
  return {(p.w * q.x + p.x * q.w) + (p.y * q.z - p.z * q.y),
          (p.w * q.y + p.y * q.w) + (p.z * q.x - p.x * q.z),
          (p.w * q.z + p.z * q.w) + (p.x * q.y - p.y * q.x),
          (p.w * q.w - p.x * q.x) - (p.y * q.y + p.z * q.z)};
}

Quat rotation(const Rotation& stored, const Channels& channels) {
  const auto origin = [&](int i) { return static_cast<float>(stored.origin[i]) * 65536; };
  const auto field = [&](int top_bit, int width) {
    const int value = static_cast<std::int32_t>(stored.axes << (31 - top_bit)) >> (32 - width);
    return std::ldexp(static_cast<float>(value), -width);
  };
  Quat q{origin(0), origin(1), origin(2), origin(3)};
  if (!stored.is_still) {
    q = product(product(q, channels.turn_of(stored)),
                {field(31, 11), field(20, 11), field(9, 10), 1});
  }
  const float factor = 1 / std::sqrt(dot_of(q, q) + channels.tiny);
  return {q.x * factor, q.y * factor, q.z * factor, q.w * factor};
}

}  // namespace

Decoded decode(const File& file, const StoredClip& clip, double time) {
  std::vector<Channels> channels(clip.pages.size());
  for (std::size_t page = 0; page < clip.pages.size(); ++page) {
    channels[page] =
        (clip.codec == 1 ? codec1::channels_of : codec2::channels_of)(clip, page, time);
  }

  Decoded decoded{std::vector<Transform>(file.joints.size())};
  for (std::size_t slot = 0; slot < file.joints.size(); ++slot) {
    const Page& page = clip.pages[slot / 64];
    const std::vector<float>& values = channels[slot / 64].values;
    Transform local =
        clip.is_additive ? Transform{} : without_dust(file.joints[file.joint_of_slot[slot]].rest);
    if (page.rotations.contains(slot % 64)) {
      local.rotation = rotation(page.rotations.at(slot % 64), channels[slot / 64]);
    }
    const std::size_t place = 80 * (slot % 64 / 8) + slot % 8;
    for (std::size_t i = 0; i < 3; ++i) {
      local.translation[i] = scalar(page, values, place + 8 * (4 + i), local.translation[i]);
      local.scale[i] = scalar(page, values, place + 8 * (7 + i), local.scale[i]);
    }
    decoded.pose[file.joint_of_slot[slot]] = local;
  }
  for (std::size_t track = 0; track < clip.track_names.size(); ++track) {
    const std::size_t page = (file.joints.size() + 63) / 64 + track / 640;
    decoded.tracks.push_back(scalar(clip.pages[page], channels[page].values, track % 640, 0));
  }
  return decoded;
}

}  // namespace tarsus::test::reference
