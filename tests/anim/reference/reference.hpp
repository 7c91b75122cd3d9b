#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "tarsus/anim/skin.hpp"
#include "tarsus/core/box.hpp"
#include "tarsus/core/bytes.hpp"

// A second decoder, plain and slow, written from docs/format.md and not from the runtime. Keep it
// so: it tests the document as much as the kernels. It aborts on a file that is not well formed.

namespace tarsus::test::reference {

struct Run {
  double end_time;
  std::uint32_t intervals;
  std::uint32_t end_row;
};

struct Rotation {
  std::array<std::int16_t, 4> origin{};
  std::uint32_t axes = 0;
  bool is_still = false;
  /// For x, y, z and w, the index of its channel in the page.
  std::array<std::optional<std::size_t>, 4> channels;
};

struct Page {
  /// By slot within the page.
  std::map<std::size_t, Rotation> rotations;
  /// These two by place.
  std::map<std::size_t, float> constants;
  std::map<std::size_t, std::size_t> scalar_channels;
  std::vector<int> units;
};

/// One channel in one segment.
struct Piece {
  int width = 0;
  int range = 0;
  /// In codec 2 the first is the level.
  std::array<int, 5> c{};
  std::vector<int> residuals;
};

struct Segment {
  std::size_t first_row = 0;
  std::size_t rows = 0;
  /// By page, then by channel.
  std::vector<std::vector<Piece>> pieces;
};

struct StoredClip {
  std::string name;
  int codec = 0;
  bool holds = false;
  bool is_additive = false;
  Box bounds;
  /// Of the list of what is keyed, which ends the payload.
  std::size_t keyed_bytes = 0;
  std::vector<std::string> track_names;
  std::size_t row_count = 0;
  std::vector<Run> runs;
  /// As end times and intervals.
  std::vector<std::pair<double, std::uint32_t>> frames;
  std::vector<Page> pages;
  std::vector<Segment> segments;
};

struct File {
  std::vector<Joint> joints;
  std::vector<std::size_t> joint_of_slot;
  std::vector<Skin> skins;
  std::vector<StoredClip> clips;
};

struct Decoded {
  std::vector<Transform> pose;
  std::vector<float> tracks;
};

File parse(Bytes bytes);
Decoded decode(const File& file, const StoredClip& clip, double time);

/// Where the runtime first reads the bytes differently, at or between frames; else empty.
std::string first_disagreement(Bytes bytes);

}  // namespace tarsus::test::reference
