#include "vision/survey.hpp"

namespace tarsus::detail::vision {

Survey::Cell Survey::classify(const PatchLikeness& tile, double light) {
  constexpr double kGlare = 250;
  const bool is_marked = tile.expected_variance > square(10);
  if (is_shown(tile, light)) return is_marked ? Cell::kHasMarks : Cell::kPlain;
  if (misfit(tile, light) < 0.3 * tile.seen_variance + 60 || tile.seen_mean > kGlare)
    return Cell::kUnclear;
  if (!is_marked) return Cell::kHasMore;
  return tile.seen_variance > square(8 * light) ? Cell::kHasOther : Cell::kLacksMarks;
}

Survey::Survey(const ImageTarget& target, const View& view, const Pyramid& frame, double light) {
  // Tiles overlap by up to half, so that a print has about as many at any distance.
  const Bounds area = covered_area(target, view, frame[0], 1);
  const Point size = area.high - area.low;
  const double step = std::max(
      {std::sqrt(size.x * size.y) / 22, std::max(size.x, size.y) / kSide, kSmallPatch / 2.0});
  std::size_t level = 0;
  while (level + 1 < frame.size() && step > kSmallPatch * level_scale(level)) ++level;
  const BackProjection back(view, level_scale(level));
  for (int y = 0; (y + 1) * step <= size.y; ++y) {
    for (int x = 0; (x + 1) * step <= size.x; ++x) {
      const Point centre = (area.low + Point{x + 0.5, y + 0.5} * step) * (1 / level_scale(level));
      const Tile tile{static_cast<int>(centre.x) - kSmallPatch / 2,
                      static_cast<int>(centre.y) - kSmallPatch / 2, kSmallPatch};
      const std::optional<Point> at = back(centre);
      const auto map =
          at && target.contains(*at) ? back.around(tile.centre(), tile.size) : std::nullopt;
      if (!map) continue;
      if (const auto likeness = compare_patch(target, *map, frame[level], tile))
        cells_[(y + 1) * kRow + x + 1] = classify(*likeness, light);
    }
  }
  marked_ = static_cast<int>(std::ranges::count(cells_, Cell::kHasMarks));
}

bool Survey::shows_other_art() const {
  const auto meets_match = [&](int at, int step) {
    while (cells_[at] != Cell::kUnseen && cells_[at] != Cell::kHasMarks) at += step;
    return cells_[at] == Cell::kHasMarks;
  };
  // Other marks count between cells that match: a hand is plain, and most else covers one side.
  int count = 0;
  for (int at = 0; at < kRow * kRow; ++at) {
    if (cells_[at] != Cell::kHasOther) continue;
    count += static_cast<int>(std::ranges::any_of(
        std::array{1, kRow - 1, kRow, kRow + 1},
        [&](int step) { return meets_match(at, step) && meets_match(at, -step); }));
  }
  return count >= 2 + marked_ / 5;
}

bool Survey::differs_within() const {
  auto cells = cells_;
  for (bool grew = true; grew;) {
    grew = false;
    for (int i = kRow; i < kRow * (kRow - 1); ++i) {
      for (const int next : {i - 1, i + 1, i - kRow, i + kRow}) {
        if (cells[i] < Cell::kUnclear || cells[next] != Cell::kUnseen) continue;
        cells[i] = Cell::kUnseen;
        grew = true;
      }
    }
  }
  return std::ranges::count_if(cells, [](Cell cell) { return cell > Cell::kUnclear; }) >
         2 + marked_ / 25;
}

}  // namespace tarsus::detail::vision
