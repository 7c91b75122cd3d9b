#include "vision/look_alikes.hpp"

namespace tarsus::detail::vision {
namespace {

/// Kin are compared in about this many cells each way, of this many pixels.
constexpr double kCellsAcross = 24;
constexpr int kCellSide = 8;
constexpr std::size_t kCellPixels = std::size_t{kCellSide} * kCellSide;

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

/// Of the 16 blocks of two sketches: those with a like pattern, and those that are plain in both.
struct SharedBlocks {
  int patterned = 0;
  int plain = 0;
};

SharedBlocks shared_blocks(const Sketch& one, const Sketch& other) {
  constexpr int kBlock = 8;
  SharedBlocks shared;
  for (int block = 0; block < 16; ++block) {
    float a = 0, b = 0, aa = 0, bb = 0, ab = 0;  // NOLINT(readability-isolate-declaration)
    for (int i = 0; i < kBlock * kBlock; ++i) {
      const int at =
          (block / 4 * kBlock + i / kBlock) * kSketchSide + block % 4 * kBlock + i % kBlock;
      const float x = std::isnan(one[at]) ? 0 : one[at] - 128;
      const float y = std::isnan(other[at]) ? 0 : other[at] - 128;
      a += x;
      b += y;
      aa += x * x;
      bb += y * y;
      ab += x * y;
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

/// The variances of two cells added, and that of their difference. 0 if part of either is absent.
struct CellVariances {
  double both = 0;
  double apart = 0;
};

CellVariances compare_cells(const std::uint8_t* one, const std::uint8_t* other) {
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
  if (darkest == kAbsent) return {};
  constexpr double kMean = 1.0 / kCellPixels;
  const double both = (aa + bb - (square(a) + square(b)) * kMean) * kMean;
  return {both, both - 2 * (ab - 1.0 * a * b * kMean) * kMean};
}

/// A target as it lies on a grid, cell by cell.
std::vector<std::uint8_t> draw_cells(const ImageTarget& target, const Grid& grid,
                                     const Homography& target_from_grid) {
  std::array<float, kCellPixels + kSpareLanes> drawn;
  std::vector<std::uint8_t> pixels(kCellPixels * grid.columns * grid.rows);
  std::uint8_t* out = pixels.data();
  for (int cell = 0; cell < grid.columns * grid.rows; ++cell) {
    const Homography grid_from_cell = Homography::scaling(1, grid.centre(cell) - grid.cell * 0.5) *
                                      stretch({kCellSide, kCellSide}, grid.cell);
    render(target.levels, target_from_grid * grid_from_cell, kCellSide, kCellSide, drawn.data());
    for (const float grey : std::span(drawn).first(kCellPixels))
      *out++ = std::isnan(grey) ? kAbsent : static_cast<std::uint8_t>(std::rint(grey));
  }
  return pixels;
}

/// How many cells of `one` have a pattern that `other` has in just that place.
int cells_in_register(const ImageTarget& one, const ImageTarget& other,
                      const Homography& other_from_one) {
  const Grid grid(one);
  const std::vector<std::uint8_t> own = draw_cells(one, grid, {});
  const std::vector<std::uint8_t> theirs = draw_cells(other, grid, other_from_one);
  int count = 0;
  for (std::size_t at = 0; at < own.size(); at += kCellPixels) {
    const auto [both, apart] = compare_cells(&own[at], &theirs[at]);
    count += static_cast<int>(both > square(20) && apart < 0.02 * both);
  }
  return count;
}

}  // namespace

Sketch sketch_of(const Pyramid& image, const Homography& image_from_target, Point size) {
  Sketch sketch;
  render(image, image_from_target * stretch({kSketchSide, kSketchSide}, size), kSketchSide,
         kSketchSide, sketch.data());
  return sketch;
}

void LookAlikes::add(const ImageTarget& target, Aligner& aligner) {
  const std::size_t picture = all_.size();
  const Member& added =
      all_.emplace_back(Member{&target, sketch_of(target.levels, {}, target.size), picture});
  // The latest first, since a deck is added in order and neighbours are most alike.
  PictureSet tried;
  for (std::size_t other = picture; other-- > 0;) {
    const ImageTarget& earlier = *all_[other].target;
    if (are_kin(picture, other) || !are_shaped_alike(earlier, target)) continue;
    const auto [patterned, plain] = shared_blocks(all_[other].sketch, added.sketch);
    const bool is_much_alike = patterned + plain >= 8;
    if (!is_much_alike && (patterned < 3 || tried[all_[other].head])) continue;
    tried[all_[other].head] = true;
    // Scans and photographs of two cards are never quite in register. But drawings are, and to
    // align a club with a spade would only put them out.
    const Homography guess = stretch(earlier.size, target.size);
    const auto aligned = aligner.follow(earlier, target.levels, guess);
    if (aligned && (aligned->agreement() > 0.6 || !is_much_alike)) {
      const Homography& found = aligned->fit.view.flat();
      const bool was_in_register =
          3 * cells_in_register(earlier, target, guess) > cells_in_register(earlier, target, found);
      relate(other, picture, was_in_register ? guess : found);
    } else if (is_much_alike) {
      relate(other, picture, guess);
    }
  }
}

void LookAlikes::join(std::size_t picture, std::size_t head, const Homography& own_from_head) {
  Member& joined = all_[picture];
  joined.head = head;
  joined.own_from_head = own_from_head;
  const Grid grid(target(head));
  joined.pixels = draw_cells(target(picture), grid, own_from_head);
  if (!has_kin(head)) all_[head].pixels = draw_cells(target(head), grid, {});
  for (std::size_t other = 0; other < all_.size(); ++other) {
    if (other == picture || all_[other].head != head) continue;
    std::vector<Cells>& of_later = all_[std::max(picture, other)].differences;
    of_later.resize(std::max(picture, other));
    Cells& cells = of_later[std::min(picture, other)];
    cells.clear();
    for (std::size_t at = 0; at < joined.pixels.size(); at += kCellPixels) {
      // More than light, noise and resampling must part them.
      const auto [both, apart] = compare_cells(&joined.pixels[at], &all_[other].pixels[at]);
      if (apart > 0.2 * both + square(10))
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

bool LookAlikes::is_poor(std::size_t picture) const {
  return std::ranges::any_of(all_, [&](const Member& member) {
    return member.head == head_of(picture) && !member.target->warning.empty();
  });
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
  const Homography own_from_other = between(other, picture);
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

Point LookAlikes::centre_of(std::size_t picture, std::uint16_t cell) const {
  return all_[picture].own_from_head(Grid(target(head_of(picture))).centre(cell));
}

double LookAlikes::cell_width(std::size_t picture) const {
  return target(picture).size.x / Grid(target(head_of(picture))).columns;
}

}  // namespace tarsus::detail::vision
