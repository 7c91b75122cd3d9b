#include "vision/identity.hpp"

namespace tarsus::detail::vision {
namespace {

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

bool beats(const PatchLikeness& one, const PatchLikeness& other, double light) {
  return is_shown(one, light) && misfit(other, light) > 2.5 * misfit(one, light) + 10;
}

/// Of a print's sketch with a target's that is given some quarter turns.
double correlation(const Sketch& print, const Sketch& target, int turns) {
  double n = 0, a = 0, b = 0, aa = 1, bb = 1, ab = 0;  // NOLINT(readability-isolate-declaration)
  // The rim has some of what is round the print.
  for (int y = 1; y + 1 < kSketchSide; ++y) {
    for (int x = 1; x + 1 < kSketchSide; ++x) {
      std::pair at{x, y};
      for (int turn = 0; turn < turns; ++turn) at = {kSketchSide - 1 - at.second, at.first};
      const double one = print[at.second * kSketchSide + at.first];
      const double other = target[y * kSketchSide + x];
      if (std::isnan(one + other)) continue;
      n += 1;
      a += one;
      b += other;
      aa += one * one;
      bb += other * other;
      ab += one * other;
    }
  }
  return (n * ab - a * b) / (std::sqrt((n * aa - a * a) * (n * bb - b * b)) + 1);
}

/// The pictures, as they would lie, whose sketches are most like the print's.
struct Shortlist {
  static constexpr std::size_t kLength = 4;
  std::array<double, kLength> likeness{};
  std::array<Reading, kLength> readings;
};

/// `own_bonus` is added for the reading's own picture, turned.
Shortlist shortlist(const LookAlikes& look_alikes, const Reading& reading, const Pyramid& frame,
                    double own_bonus) {
  if (reading.view.cone()) return {};
  const Point size = look_alikes.target(reading.picture).size;
  const Sketch print = sketch_of(frame, reading.view.flat(), size);
  const double least =
      std::max(correlation(print, look_alikes.sketch(reading.picture), 0) - 0.15, 0.4);
  Shortlist list;
  for (std::size_t picture = 0; picture < look_alikes.size(); ++picture) {
    const ImageTarget& target = look_alikes.target(picture);
    Homography turned = stretch(target.size, {1, 1});
    for (int turns = 0; turns < 4 && !target.wrapping; ++turns) {
      const double aspect = target.size.x / target.size.y;
      const double squash = (turns % 2 == 0 ? aspect : 1 / aspect) * size.y / size.x;
      if (std::abs(squash - 1) < 0.15 && (turns > 0 || picture != reading.picture)) {
        const double likeness = correlation(print, look_alikes.sketch(picture), turns) +
                                (picture == reading.picture ? own_bonus : 0);
        const auto worst = std::ranges::min_element(list.likeness) - list.likeness.begin();
        if (likeness > std::max(least, list.likeness[worst])) {
          list.likeness[worst] = likeness;
          list.readings[worst] = {picture, reading.view.flat() * stretch({1, 1}, size) * turned};
        }
      }
      turned = Homography::affine({{0, 1}, {-1, 0}}, {}, {1, 0}) * turned;
    }
  }
  return list;
}

}  // namespace

std::optional<Reading> likeliest_other(const LookAlikes& look_alikes, const Reading& reading,
                                       const Pyramid& frame) {
  const auto [likeness, readings] = shortlist(look_alikes, reading, frame, 0);
  const auto best = std::ranges::max_element(likeness) - likeness.begin();
  return likeness[best] > 0 ? std::optional(readings[best]) : std::nullopt;
}

Identifier::Identifier(const LookAlikes& look_alikes, const Pyramid& frame, const Reading& reading,
                       std::span<const Observation> inliers)
    : look_alikes_(look_alikes), frame_(frame), reading_(reading), inliers_(inliers) {
  double seen = 1;
  double expected = 1;
  for (std::size_t i = 0; i < inliers.size(); i += inliers.size() / 8 + 1) {
    const std::optional<PlacedTile> placed = tile_at(reading.view, inliers[i].target, 1, frame);
    if (!placed) continue;
    if (const auto tile = compare_patch(look_alikes.target(reading.picture),
                                        placed->target_from_level, frame[0], placed->tile)) {
      seen += tile->seen_mean;
      expected += tile->expected_mean;
    }
  }
  light_ = seen / expected;
}

/// The tiles that speak for `own`, less those for `rival`, of at most `tiles` that show.
int Identifier::lead_over_kin(const Reading& own, std::size_t rival, std::size_t tiles,
                              std::size_t turn) const {
  const LookAlikes::Cells& cells = look_alikes_.differences(own.picture, rival);
  const Homography rival_from_own = look_alikes_.between(own.picture, rival);
  const double span = 1.5 * look_alikes_.cell_width(own.picture);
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
    const Point at = look_alikes_.centre_of(
        own.picture, cells[(i + turn * tiles) % cells.size() * kStep % cells.size()]);
    const std::optional<PlacedTile> placed = tile_at(own.view, at, span, frame_);
    if (!placed) continue;
    ++tried;
    const auto& [tile, level, own_from_level] = *placed;
    const auto one =
        compare_patch(look_alikes_.target(own.picture), own_from_level, frame_[level], tile);
    const auto other = compare_patch(look_alikes_.target(rival), rival_from_own * own_from_level,
                                     frame_[level], tile);
    if (!one || !other) continue;
    lead += static_cast<int>(beats(*one, *other, light_)) -
            static_cast<int>(beats(*other, *one, light_));
    covered += static_cast<int>(!is_shown(*one, light_) && !is_shown(*other, light_));
  }
  return margin();
}

Reading Identifier::best_of_kin(std::size_t turn, PictureSet& ruled_out) const {
  // Each that wins meets all the others, but none that has lost in this frame can win again.
  Reading best = reading_;
  PictureSet losers;
  const std::size_t count = look_alikes_.size();
  for (std::size_t rival = 0, met = 0; met < count; ++met, rival = (rival + 1) % count) {
    if (rival == best.picture || !look_alikes_.are_kin(best.picture, rival)) continue;
    int margin = rival < best.picture ? -kLeastLead : kLeastLead;
    // One that is ruled out is still watched for, since a card may be swapped.
    if (look_alikes_.differences(best.picture, rival).size() >= kLeastLead)
      margin = lead_over_kin(best, rival, ruled_out[rival] ? 4 : 16, turn);
    if (margin >= kLeastLead) ruled_out[rival] = true;
    if (margin > -kLeastLead) continue;
    ruled_out[rival] = false;
    if (losers[rival]) continue;
    losers[best.picture] = true;
    best = {rival, look_alikes_.view_of_kin(reading_.picture, reading_.view, rival)};
    ruled_out.reset();
    met = 0;
  }
  return best;
}

/// Of the patches that matched for `own`, those where `rival` fits much worse.
int Identifier::tiles_won(const Reading& own, std::span<const Observation> inliers,
                          const Reading& rival) const {
  const Homography rival_from_own = rival.view.flat().inverse() * own.view.flat();
  int won = 0;
  for (const Observation& inlier : inliers) {
    const auto placed =
        tile_at(own.view, inlier.target, 1.5 * look_alikes_.cell_width(own.picture), frame_);
    if (!placed) continue;
    const auto& [tile, level, own_from_level] = *placed;
    const auto one =
        compare_patch(look_alikes_.target(own.picture), own_from_level, frame_[level], tile);
    const auto other = compare_patch(look_alikes_.target(rival.picture),
                                     rival_from_own * own_from_level, frame_[level], tile);
    won += static_cast<int>(one && other && beats(*one, *other, light_));
  }
  return won;
}

std::optional<Reading> Identifier::better_reading(Aligner& aligner) const {
  std::optional<Reading> best;
  std::vector<Observation> best_inliers;
  // The likeliest misreading is of the right picture upside down.
  auto [likeness, readings] = shortlist(look_alikes_, reading_, frame_, 0.2);
  for (std::size_t i = 0; i < readings.size() && likeness[i] > 0; ++i) {
    Reading& rival = readings[i];
    const auto aligned = aligner.follow(look_alikes_.target(rival.picture), frame_, rival.view);
    if (!aligned) continue;
    rival.view = aligned->fit.view;
    const Reading& held = best ? *best : reading_;
    const int won = tiles_won(rival, aligner.inliers(), held);
    if (won <= kLeastLead || won <= 2 * tiles_won(held, best ? best_inliers : inliers_, rival))
      continue;
    best = rival;
    best_inliers.assign(aligner.inliers().begin(), aligner.inliers().end());
  }
  return best;
}

Survey Identifier::survey() const {
  return {look_alikes_.target(reading_.picture), reading_.view, frame_, light_};
}

}  // namespace tarsus::detail::vision
