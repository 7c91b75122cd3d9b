#include "vision/find/index.hpp"

#include <hwy/cache_control.h>

#include <bit>
#include <cstring>
#include <numeric>
#include <utility>

// Multi-index hashing (Norouzi, Punjani and Fleet, 2012), here approximate: only exact buckets are
// probed, and crowded ones are skipped or sampled.

namespace tarsus::detail::vision {
namespace {

constexpr std::size_t kLeastKeyBits = 12;
/// A key that more features share says little, and would take most of the time. Common looks stay
/// common under a longer key, so more are allowed for each bit that it has.
constexpr std::size_t kSmallBucket = 16;
constexpr std::size_t kMoreForABit = 6;
constexpr std::size_t kMostCompared = 1024;
constexpr int kFurthestMatch = 56;
/// The bits by which another picture's nearest feature may be further, and how many may match.
constexpr int kCloseSecond = 8;
constexpr int kMostPictures = 3;

std::size_t key_of(const Descriptor& bits, std::size_t slice, std::size_t key_bits) {
  const std::size_t word = slice * key_bits / 64;
  const std::size_t shift = slice * key_bits % 64;
  return (bits[word] >> shift | bits[(word + 1) % bits.size()] << 1 << (63 - shift)) &
         ((1U << key_bits) - 1);
}

}  // namespace

void FeatureIndex::add(const Features& features, bool is_plain,
                       FunctionRef<bool(const Keypoint&)> keeps) {
  for (std::size_t i = 0; i < features.keypoints.size(); ++i) {
    if (keeps(features.keypoints[i]))
      entries_.push_back(static_cast<Entry>(pictures_.size() << 16 | i));
  }
  is_plain_[pictures_.size()] = is_plain;
  pictures_.push_back(&features);
}

void FeatureIndex::hash(std::span<const Entry> entries, Table& table) const {
  table = {std::max<std::size_t>(std::bit_width(entries.size() / 4), kLeastKeyBits),
           entries.size()};
  const std::size_t slices = 256 / table.key_bits;
  const std::size_t keys = 1U << table.key_bits;
  table.members.resize(slices * table.size + kSmallBucket);
  table.starts.resize(slices * (keys + 1));
  std::vector<std::uint32_t> own_keys(table.size);
  for (std::size_t slice = 0; slice < slices; ++slice) {
    std::uint32_t* const starts = &table.starts[slice * (keys + 1)];
    for (std::size_t i = 0; i < table.size; ++i) {
      own_keys[i] =
          static_cast<std::uint32_t>(key_of(descriptor(entries[i]), slice, table.key_bits));
      ++starts[own_keys[i]];
    }
    std::partial_sum(starts, starts + keys + 1, starts);
    for (std::size_t i = 0; i < table.size; ++i)
      table.members[slice * table.size + --starts[own_keys[i]]] = entries[i];
  }
}

void FeatureIndex::update() {
  auto& [settled, latest] = tables_;
  if (settled.size + latest.size == entries_.size()) return;
  if (entries_.size() - settled.size > settled.size / 4) {
    latest = {};
    hash(entries_, settled);
  } else {
    hash(std::span(entries_).subspan(settled.size), latest);
  }
}

std::size_t FeatureIndex::gather(const Table& table, const Descriptor& bits,
                                 std::span<Entry> out) const {
  const std::size_t largest = kSmallBucket + kMoreForABit * (table.key_bits - kLeastKeyBits);
  const std::size_t slices = 256 / table.key_bits;
  const std::size_t of_a_crowd = has_plain() ? largest : 0;
  // All are asked of memory before any is read, since few are in a near cache.
  std::array<const Entry*, 256 / kLeastKeyBits> buckets;
  std::array<std::size_t, buckets.size()> sizes;
  for (std::size_t slice = 0; slice < slices; ++slice) {
    const std::uint32_t* const start =
        &table.starts[slice * ((1U << table.key_bits) + 1) + key_of(bits, slice, table.key_bits)];
    buckets[slice] = &table.members[slice * table.size + start[0]];
    sizes[slice] = start[1] - start[0];
    hwy::Prefetch(buckets[slice]);
  }
  std::size_t count = 0;
  for (std::size_t slice = 0; slice < slices && count + largest <= out.size(); ++slice) {
    const Entry* bucket = buckets[slice];
    const std::size_t members = sizes[slice] > largest ? of_a_crowd : sizes[slice];
    // Noise moves the sample of a crowd from frame to frame.
    if (members == largest)
      bucket += static_cast<std::uint32_t>(bits[0] ^ bits[2]) % (sizes[slice] - largest + 1);
    // Copying a small bucket's worth and keeping some takes no branch.
    std::memcpy(&out[count], bucket, sizeof(Entry) * kSmallBucket);
    if (members > kSmallBucket) std::copy_n(bucket, members, &out[count]);
    count += members;
  }
  return count;
}

void FeatureIndex::add_all_near(std::span<std::uint64_t> near, std::size_t picture, int least,
                                const Keypoint& seen, std::vector<Match>& matches) const {
  constexpr std::size_t kMostOfOne = 6;
  // They go before all the matches of faint corners.
  constexpr int kBonus = 60;
  // A heap, since few are wanted.
  std::ranges::make_heap(near, std::greater{});
  const std::size_t first = matches.size();
  for (; !near.empty(); near = near.first(near.size() - 1)) {
    std::ranges::pop_heap(near, std::greater{});
    const std::uint64_t both = near.back();
    const auto distance = static_cast<int>(both >> 32);
    if (distance > least + 10 || matches.size() - first == kMostOfOne) return;
    if (static_cast<Entry>(both) >> 16 != picture) continue;
    const Keypoint& own = keypoint(static_cast<Entry>(both));
    const auto is_same = [&](const Match& other) {
      const double pixel = squared_length(own.axes().x);
      return squared_length(other.target.at() - own.at()) < square(3) * pixel &&
             squared_length(other.target.axes().x - own.axes().x) < square(0.35) * pixel;
    };
    if (std::ranges::none_of(std::span(matches).subspan(first), is_same))
      matches.push_back({picture, own, seen, kBonus - distance});
  }
}

void FeatureIndex::match(const Descriptor& bits, const Keypoint& seen, bool is_bold,
                         std::vector<Match>& matches) const {
  std::array<Entry, kMostCompared> chosen;
  std::size_t count = 0;
  for (const Table& table : tables_) {
    if (table.size > 0) count += gather(table, bits, std::span(chosen).subspan(count));
  }
  std::array<const Descriptor*, chosen.size()> descriptors;
  for (std::size_t i = 0; i < count; ++i) {
    descriptors[i] = &descriptor(chosen[i]);
    hwy::Prefetch(descriptors[i]);
  }
  std::array<std::uint16_t, chosen.size()> distances;
  kernels().distances(bits, {descriptors.data(), count}, distances.data());

  // What is far can be neither a match nor its rival.
  std::array<std::uint64_t, chosen.size()> near;
  std::size_t left = 0;
  for (std::size_t i = 0; i < count; ++i) {
    near[left] = std::uint64_t{distances[i]} << 32 | chosen[i];
    left += distances[i] < kFurthestMatch + 8 ? 1 : 0;
  }
  int furthest = kFurthestMatch;
  for (int pictures = 0; pictures < kMostPictures && left > 0; ++pictures) {
    const std::uint64_t least =
        *std::min_element(near.begin(), near.begin() + static_cast<std::ptrdiff_t>(left));
    const auto distance = static_cast<int>(least >> 32);
    if (distance > furthest) return;
    furthest = std::min(furthest, distance + kCloseSecond);

    // The same corner is in the index once for each view that shows it, and is no rival to itself.
    const Keypoint& best = keypoint(static_cast<Entry>(least));
    const std::size_t picture = static_cast<Entry>(least) >> 16;
    const double same_place = square(5) * std::abs(best.axes().determinant());
    const bool gets_several = is_bold && is_plain_[picture];
    if (gets_several) add_all_near({near.data(), left}, picture, distance, seen, matches);
    int rival = kFurthestMatch + 8;
    const std::size_t all = std::exchange(left, 0);
    for (std::size_t i = 0; i < all; ++i) {
      const auto entry = static_cast<Entry>(near[i]);
      const auto apart = static_cast<int>(near[i] >> 32);
      if (entry >> 16 != picture) {
        near[left++] = near[i];
      } else if (apart < rival && squared_length(keypoint(entry).at() - best.at()) > same_place) {
        rival = apart;
      }
    }
    if (!gets_several) matches.push_back({picture, best, seen, 2 * (rival - distance) - distance});
  }
}

}  // namespace tarsus::detail::vision
