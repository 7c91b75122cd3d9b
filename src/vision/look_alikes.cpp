#include "vision/look_alikes.hpp"

namespace tarsus::detail::vision {
namespace {

constexpr int kSketchSide = 32;
/// Kin are compared in about this many cells each way, of this many pixels.
constexpr double kCellsAcross = 24;
constexpr int kCellSide = 8;
constexpr std::size_t kCellPixels = std::size_t{kCellSide} * kCellSide;
/// The tiles by which one picture must lead another in a frame.
constexpr int kLeastLead = 2;

struct Grid {
  int columns;
  int rows;
  Point cell;

  explicit Grid(const ImageTarget& head)
      : columns(static_cast<int>(kCellsAcross * std::sqrt(head.size.x / head.size.y)) + 1),
        rows(static_cast<int>(kCellsAcross * std::sqrt(head.size.y / head.size.x)) + 1),
        cell{head.size.x / columns, head.size.y / rows} {}

  [[nodiscard]] Point centre(int index) const {
    const int row = index / columns;
    return {(index % columns + 0.5) * cell.x, (row + 0.5) * cell.y};
  }
};

Homography stretch(Point from, Point to) {
  return Homography::affine({{to.x / from.x, 0}, {0, to.y / from.y}}, {}, {});
}

/// Of the 16 blocks of two sketches: those with a like pattern, and those that are plain in both.
struct SharedBlocks {
  int patterned = 0;
  int plain = 0;
};

SharedBlocks shared_blocks(std::span<const float> one, std::span<const float> other) {
  constexpr int kBlock = 8;
  SharedBlocks shared;
  for (int block = 0; block < 16; ++block) {
    float a = 0, b = 0, aa = 0, bb = 0, ab = 0;  // NOLINT(readability-isolate-declaration)
    for (int i = 0; i < kBlock * kBlock; ++i) {
      const int at =
          (block / 4 * kBlock + i / kBlock) * kSketchSide + block % 4 * kBlock + i % kBlock;
      a += one[at];
      b += other[at];
      aa += one[at] * one[at];
      bb += other[at] * other[at];
      ab += one[at] * other[at];
    }
    constexpr float kMean = 1.0F / (kBlock * kBlock);
    constexpr float kPlain = 16 * kBlock * kBlock;
    aa -= a * a * kMean;
    bb -= b * b * kMean;
    if (aa < kPlain && bb < kPlain) {
      ++shared.plain;
    } else if (ab - a * b * kMean > 0.8F * std::sqrt((aa + 64) * (bb + 64))) {
      ++shared.patterned;
    }
  }
  return shared;
}

bool are_shaped_alike(const ImageTarget& one, const ImageTarget& other) {
  const auto is_near = [](double a, double b, double fraction) {
    return std::abs(a - b) < fraction * a;
  };
  if (!is_near(one.size.x / one.size.y, other.size.x / other.size.y, 0.15)) return false;
  if (!one.wrapping || !other.wrapping) return !one.wrapping && !other.wrapping;
  return is_near(one.wrapping->radius / one.size.x, other.wrapping->radius / other.size.x, 0.1) &&
         std::abs(one.wrapping->flare - other.wrapping->flare) < 0.05;
}

/// Whether more than light, noise and resampling part two cells.
bool cells_differ(const std::uint8_t* one, const std::uint8_t* other) {
  int a = 0, b = 0, aa = 0, bb = 0, ab = 0;  // NOLINT(readability-isolate-declaration)
  std::uint8_t darkest = 255;
  for (std::size_t i = 0; i < kCellPixels; ++i) {
    a += one[i];
    b += other[i];
    aa += one[i] * one[i];
    bb += other[i] * other[i];
    ab += one[i] * other[i];
    darkest = std::min(darkest, std::min(one[i], other[i]));
  }
  constexpr double kMean = 1.0 / kCellPixels;
  const double own = (aa + bb - (square(a) + square(b)) * kMean) * kMean;
  const double apart = own - 2 * (ab - 1.0 * a * b * kMean) * kMean;
  return darkest != kAbsent && apart > 0.2 * own + square(10);
}

/// How badly a tile fits, if the print has `light` times the target's grey levels.
double misfit(const PatchLikeness& tile, double light) {
  // Blur may take much of the contrast, but not all.
  const double missing =
      0.4 * light * std::sqrt(tile.expected_variance) - std::sqrt(tile.seen_variance);
  return tile.unexplained + square(std::max(missing, 0.0));
}

/// Whether the tile shows the target, and not something in front of it.
bool is_shown(const PatchLikeness& tile, double light) {
  constexpr double kPlain = 36;
  if (tile.expected_variance > kPlain) return tile.unexplained < 0.25 * tile.seen_variance;
  return tile.seen_variance < 2 * kPlain && std::abs(std::min(light * tile.expected_mean, 255.0) -
                                                     tile.seen_mean) < 0.1 * tile.seen_mean;
}

/// A tile round a point of the target that spans about `span` of its pixels, and its level.
struct PlacedTile {
  Tile tile;
  std::size_t level = 0;
  Homography target_from_level;
};

std::optional<PlacedTile> tile_at(const View& view, Point at, double span, const Pyramid& frame) {
  if (!view.shows(at)) return std::nullopt;
  const double pixels = span * std::sqrt(view.derivative(at).determinant());
  std::size_t level = 0;
  while (level + 1 < frame.size() && pixels > 1.5 * kLargePatch * level_scale(level)) ++level;
  const int size = pixels < kSmallPatch ? kSmallPatch : kLargePatch;
  const Point corner = view(at) * (1 / level_scale(level)) - Point{size / 2.0, size / 2.0};
  if (!(corner.x >= 0 && corner.y >= 0 && corner.x + size < frame[level].width() &&
        corner.y + size < frame[level].height()))
    return std::nullopt;
  const Tile tile{static_cast<int>(corner.x), static_cast<int>(corner.y), size};
  const std::optional<Homography> map =
      BackProjection(view, level_scale(level)).around(tile.centre(), size);
  return map ? std::optional(PlacedTile{tile, level, *map}) : std::nullopt;
}

}  // namespace

void LookAlikes::add(const ImageTarget& target, Aligner& aligner) {
  const std::size_t picture = all_.size();
  Member& added = all_.emplace_back(
      Member{&target, std::vector<float>(kSketchSide * kSketchSide + kSpareLanes), picture});
  render(target.levels, stretch({kSketchSide, kSketchSide}, target.size), kSketchSide, kSketchSide,
         added.sketch.data());
  for (float& grey : added.sketch) grey = std::isnan(grey) ? 0 : grey - 128;
  // The latest first, since a deck is added in order and neighbours are most alike.
  PictureSet tried;
  for (std::size_t other = picture; other-- > 0;) {
    const ImageTarget& earlier = *all_[other].target;
    if (are_kin(picture, other) || !are_shaped_alike(earlier, target)) continue;
    const auto [patterned, plain] = shared_blocks(all_[other].sketch, added.sketch);
    const bool is_much_alike = patterned + plain >= 8;
    if (!is_much_alike && (patterned < 3 || tried[all_[other].head])) continue;
    tried[all_[other].head] = true;
    // Scans and photographs of two cards are never quite in register. Playing cards have too little
    // to align.
    const Homography guess = stretch(earlier.size, target.size);
    const auto aligned = aligner.follow(earlier, target.levels, guess);
    if (aligned && (aligned->agreement() > 0.6 || !is_much_alike)) {
      relate(other, picture, aligned->fit.view.flat());
    } else if (is_much_alike) {
      relate(other, picture, guess);
    }
  }
}

void LookAlikes::draw(Member& member) const {
  const Grid grid(*all_[member.head].target);
  std::array<float, kCellPixels + kSpareLanes> drawn;
  member.pixels.clear();
  for (int cell = 0; cell < grid.columns * grid.rows; ++cell) {
    const Homography head_from_cell = Homography::scaling(1, grid.centre(cell) - grid.cell * 0.5) *
                                      stretch({kCellSide, kCellSide}, grid.cell);
    render(member.target->levels, member.own_from_head * head_from_cell, kCellSide, kCellSide,
           drawn.data());
    for (const float grey : std::span(drawn).first(kCellPixels))
      member.pixels.push_back(std::isnan(grey) ? kAbsent
                                               : static_cast<std::uint8_t>(std::rint(grey)));
  }
}

void LookAlikes::join(std::size_t picture, std::size_t head, const Homography& own_from_head) {
  Member& joined = all_[picture];
  joined.head = head;
  joined.own_from_head = own_from_head;
  draw(joined);
  if (all_[head].pixels.empty()) draw(all_[head]);
  for (std::size_t other = 0; other < all_.size(); ++other) {
    if (other == picture || all_[other].head != head) continue;
    std::vector<Cells>& of_later = all_[std::max(picture, other)].differences;
    of_later.resize(std::max(picture, other));
    Cells& cells = of_later[std::min(picture, other)];
    cells.clear();
    for (std::size_t at = 0; at < joined.pixels.size(); at += kCellPixels) {
      if (cells_differ(&joined.pixels[at], &all_[other].pixels[at]))
        cells.push_back(static_cast<std::uint16_t>(at / kCellPixels));
    }
  }
}

void LookAlikes::relate(std::size_t one, std::size_t other, const Homography& other_from_one) {
  if (are_kin(one, other)) return;
  // The earlier head stays, since its features are all in the index.
  Homography later_from_earlier =
      all_[other].own_from_head.inverse() * other_from_one * all_[one].own_from_head;
  if (all_[other].head < all_[one].head) later_from_earlier = later_from_earlier.inverse();
  const std::size_t earlier = std::min(all_[one].head, all_[other].head);
  const std::size_t later = std::max(all_[one].head, all_[other].head);
  for (std::size_t picture = later; picture < all_.size(); ++picture) {
    if (all_[picture].head == later)
      join(picture, earlier, all_[picture].own_from_head * later_from_earlier);
  }
}

std::optional<std::size_t> LookAlikes::twin_of(std::size_t picture) const {
  for (std::size_t other = 0; other < picture; ++other) {
    if (are_kin(picture, other) && differences(picture, other).size() < kLeastLead) return other;
  }
  return std::nullopt;
}

Keypoint LookAlikes::in_head(std::size_t picture, const Keypoint& keypoint) const {
  const Homography head_from_own = all_[picture].own_from_head.inverse();
  return {head_from_own(keypoint.at()), head_from_own.derivative(keypoint.at()) * keypoint.axes()};
}

bool LookAlikes::is_common(std::size_t picture, Point at) const {
  const Member& member = all_[picture];
  if (member.head == picture) return false;
  const Cells& own = differences(picture, member.head);
  if (static_cast<double>(own.size()) > 0.3 * square(kCellsAcross)) return false;
  const ImageTarget& head = *all_[member.head].target;
  const Grid grid(head);
  const Point there = member.own_from_head.inverse()(at);
  return head.contains(there) &&
         !std::ranges::binary_search(own, static_cast<int>(there.y / grid.cell.y) * grid.columns +
                                              static_cast<int>(there.x / grid.cell.x));
}

View LookAlikes::view_of_kin(std::size_t picture, const View& view, std::size_t other) const {
  if (other == picture) return view;
  const ImageTarget& to = *all_[other].target;
  const Homography own_from_other =
      all_[picture].own_from_head * all_[other].own_from_head.inverse();
  if (!view.cone()) return view.flat() * own_from_other;
  // The two touch the same plane at the same point of the design.
  const Point there = to.size * 0.5;
  const Point here = own_from_other(there);
  const double scale = to.cone()->radius / view.cone()->radius;
  const Transformd own = view.cone()->plane_from_cone(here);
  const Transformd kin = to.cone()->plane_from_cone(there);
  const Quatd rotation = view.pose().rotation * conjugate(own.rotation) * kin.rotation;
  const Vec3d touching = to.cone()->point_at(to.cone()->polar(there));
  return {{view.in_camera(here) * scale - rotate(rotation, touching), rotation},
          view.lens(),
          to.cone()};
}

/// The tiles that speak for `picture`, less those for `rival`, of at most `tiles` that show.
int LookAlikes::lead(std::size_t picture, std::size_t rival, const View& view, const Pyramid& frame,
                     double light, std::size_t tiles, std::size_t turn) const {
  const Member& own = all_[picture];
  const Grid grid(*all_[own.head].target);
  const Cells& cells = differences(picture, rival);
  const Homography rival_from_own = all_[rival].own_from_head * own.own_from_head.inverse();
  const double span = 1.5 * grid.cell.x * own.target->size.x / all_[own.head].target->size.x;
  // A prime step visits every cell, and spreads the first few.
  constexpr std::size_t kStep = 1009;
  int lead = 0;
  int covered = 0;
  // What covers a part fits one of the two here and there by chance, most of all at its edge.
  const auto margin = [&] {
    return lead - std::clamp(lead, -(covered + 1) / 3, (covered + 1) / 3);
  };
  for (std::size_t i = 0, tried = 0;
       i < cells.size() && tried < tiles && (2 * tried < tiles || std::abs(margin()) <= kLeastLead);
       ++i) {
    const Point at = own.own_from_head(
        grid.centre(cells[(i + turn * tiles) % cells.size() * kStep % cells.size()]));
    const std::optional<PlacedTile> placed = tile_at(view, at, span, frame);
    if (!placed) continue;
    ++tried;
    const auto& [tile, level, own_from_level] = *placed;
    const auto one = compare_patch(*own.target, own_from_level, frame[level], tile);
    const auto other =
        compare_patch(*all_[rival].target, rival_from_own * own_from_level, frame[level], tile);
    if (!one || !other) continue;
    const auto beats = [&](const PatchLikeness& a, const PatchLikeness& b) {
      return is_shown(a, light) && misfit(b, light) > 2.5 * misfit(a, light) + 10;
    };
    lead += static_cast<int>(beats(*one, *other)) - static_cast<int>(beats(*other, *one));
    covered += static_cast<int>(!is_shown(*one, light) && !is_shown(*other, light));
  }
  return margin();
}

std::size_t LookAlikes::identify(std::size_t picture, const View& view,
                                 std::span<const Observation> inliers, const Pyramid& frame,
                                 std::size_t turn, PictureSet& ruled_out) const {
  if (all_[picture].pixels.empty()) return picture;
  double seen = 1;
  double expected = 1;
  for (std::size_t i = 0; i < inliers.size(); i += inliers.size() / 8 + 1) {
    const std::optional<PlacedTile> placed = tile_at(view, inliers[i].target, 1, frame);
    if (!placed) continue;
    if (const auto tile = compare_patch(*all_[picture].target, placed->target_from_level, frame[0],
                                        placed->tile)) {
      seen += tile->seen_mean;
      expected += tile->expected_mean;
    }
  }

  // Each that wins meets all the others, but none that has lost in this frame can win again.
  std::size_t best = picture;
  View best_view = view;
  PictureSet losers;
  for (std::size_t rival = 0, met = 0; met < all_.size();
       ++met, rival = (rival + 1) % all_.size()) {
    if (rival == best || !are_kin(best, rival)) continue;
    int margin = rival < best ? -kLeastLead : kLeastLead;
    // One that is ruled out is still watched for, since a card may be swapped.
    if (differences(best, rival).size() >= kLeastLead)
      margin =
          lead(best, rival, best_view, frame, seen / expected, ruled_out[rival] ? 4 : 16, turn);
    if (margin >= kLeastLead) ruled_out[rival] = true;
    if (margin > -kLeastLead) continue;
    ruled_out[rival] = false;
    if (losers[rival]) continue;
    losers[best] = true;
    best = rival;
    best_view = view_of_kin(picture, view, best);
    ruled_out.reset();
    met = 0;
  }
  return best;
}

}  // namespace tarsus::detail::vision
