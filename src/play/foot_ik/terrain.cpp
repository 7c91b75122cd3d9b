#include "play/foot_ik/terrain.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

// A ray cast says nothing of edges, so they are found by bisection: between two probes whose planes
// do not meet, there is one.

namespace tarsus::detail {
namespace {

// Fractions of a leg.
/// Ground farther above or below is a wall or a hole.
constexpr double kHighestStep = 0.9;
/// A lower edge is roughness, and a lower one than the second no stair.
constexpr double kLowestEdge = 0.025;
constexpr double kLowestStair = 0.07;
constexpr double kDeepestTread = 1.2;
constexpr double kProbeSpacing = 0.25;
/// A heel is less far behind the ball.
constexpr double kScannedBehind = 0.7;

constexpr int kMostProbes = 31;
constexpr int kBisections = 6;
constexpr double kFarAway = std::numeric_limits<double>::max();

std::span<const GroundProfile::Edge> edges_of(const GroundProfile& profile) {
  const auto most = static_cast<double>(profile.edges.size());
  return std::span(profile.edges)
      .first(static_cast<std::size_t>(std::clamp(profile.edge_count, 0.0, most)));
}

std::size_t nearest_height(const GroundProfile& profile, double at) {
  const auto last = static_cast<double>(profile.heights.size() - 1);
  return at > 0 && profile.length > 0
             ? static_cast<std::size_t>(std::min(at / profile.length * last + 0.5, last))
             : 0;
}

struct Probe {
  double at = 0;
  double height = 0;
  double slope = 0;

  /// How far another is above this one's plane.
  [[nodiscard]] double gap_to(const Probe& other) const {
    return other.height - height - slope * (other.at - at);
  }
};

}  // namespace

std::optional<Surface> Terrain::find(Vec3d point) const {
  const std::optional<Ground> hit = query ? query({point.x, root_height, point.z}) : std::nullopt;
  if (!hit || !(std::abs(hit->height - point.y) <= kHighestStep * size)) return std::nullopt;
  // No sole lies on a wall.
  const Vec3d normal = normalized(hit->normal);
  return Surface{hit->height, normal.y > 0.5 ? level_part(normal) / -normal.y : Vec3d{}};
}

GroundProfile scan_ground(const Terrain& terrain, Vec3d start, Vec3d direction, double length) {
  GroundProfile profile{start, direction, length};
  profile.heights.fill(start.y);
  if (!terrain.query) return profile;
  const auto probe = [&](double at, double near) {
    const Surface found = terrain.probe(level_part(start) + direction * at + Vec3d{0, near, 0});
    return Probe{at, found.height, dot(found.slope, direction)};
  };
  const double lowest = kLowestEdge * terrain.size;
  const double spacing = std::max(kProbeSpacing * terrain.size, length / (kMostProbes - 4));
  // In two steps, since short legs would take a tread that is two down for a hole.
  const double behind = -kScannedBehind * terrain.size;
  Probe last = probe(behind, probe(behind / 2, start.y).height);
  std::size_t count = 0;
  for (int i = 0; i < kMostProbes - 1 && last.at < length && count < profile.edges.size(); ++i) {
    Probe low = last;
    last = probe(low.at + spacing, low.height);
    std::ranges::fill(
        std::span(profile.heights).subspan(nearest_height(profile, last.at + length / 16)),
        last.height);
    if (std::abs(low.gap_to(last)) < lowest) continue;
    Probe high = last;
    for (int halving = 0; halving < kBisections && std::abs(low.gap_to(high)) >= lowest;
         ++halving) {
      const Probe middle = probe((low.at + high.at) / 2, low.height);
      (std::abs(low.gap_to(middle)) < std::abs(low.gap_to(high)) / 3 ? low : high) = middle;
    }
    if (std::abs(low.gap_to(high)) < lowest) continue;
    profile.edges[count++] = {(low.at + high.at) / 2, low.height, high.height};
    last = high;
  }
  profile.edge_count = static_cast<double>(count);
  return profile;
}

TreadFit fit_to_tread(const GroundProfile& profile, const FootSpan& foot, double wanted,
                      double chosen) noexcept {
  const std::span<const GroundProfile::Edge> edges = edges_of(profile);
  const double middle = (foot.borne_front - foot.borne_back) / 2;
  const auto ahead =
      std::ranges::find_if(edges, [&](const auto& edge) { return edge.at > chosen + middle; });
  double begin = -kFarAway;
  double end = kFarAway;
  double least = -kFarAway;
  double most = kFarAway;
  TreadFit fit{wanted};
  if (ahead != edges.end()) {
    end = ahead->at;

    if (ahead->after > ahead->before) {
      most = end - foot.front;
    } else {
      fit.ball = std::min(wanted, end - foot.borne_front);
    }
  }
  if (ahead != edges.begin()) {
    begin = ahead[-1].at;

    if (ahead[-1].before > ahead[-1].after) {
      least = begin + foot.back;
    } else {
      fit.ball = std::max(fit.ball, begin + foot.borne_back);
    }
  }
  // A foot that is longer than the tread overhangs it.
  fit.ball = least <= most ? std::clamp(fit.ball, least, most) : (least + most) / 2;
  const double inset = std::min(end / 2 - begin / 2, foot.front);
  fit.support = std::min(std::max(fit.ball, begin + inset), end - inset);
  const bool is_tread = ahead != edges.begin() && ahead != edges.end();
  fit.height = is_tread ? (ahead[-1].after + ahead->before) / 2
                        : profile.heights[nearest_height(profile, fit.support)];
  return fit;
}

double height_to_clear(const GroundProfile& profile, double from, double to, double at,
                       double slope) noexcept {
  const std::span<const GroundProfile::Edge> edges = edges_of(profile);
  double height = -kFarAway;
  for (std::size_t i = 0; i < edges.size(); ++i) {
    const auto& [place, before, after] = edges[i];
    if (place < std::min(from, to) || place > std::max(from, to)) continue;
    // The tread on the high side of the edge.
    const double begin = after > before ? place : (i > 0 ? edges[i - 1].at : -kFarAway);
    const double end = after < before ? place : (i + 1 < edges.size() ? edges[i + 1].at : kFarAway);
    height =
        std::max(height, std::max(before, after) - slope * std::max({begin - at, at - end, 0.0}));
  }
  return height;
}

double tread_depth(const GroundProfile& profile, double end, double size) noexcept {
  const std::span<const GroundProfile::Edge> edges = edges_of(profile);
  double depth = 0;
  for (std::size_t i = 1; i < edges.size() && edges[i - 1].at < end; ++i) {
    const double rise = edges[i].after - edges[i].before;
    const double earlier = edges[i - 1].after - edges[i - 1].before;
    const double run = edges[i].at - edges[i - 1].at;
    if (edges[i].at > 0 && std::abs(rise) > kLowestStair * size &&
        std::abs(rise - earlier) < std::abs(rise) / 3 && run < kDeepestTread * size)
      depth = run;
  }
  return depth;
}

}  // namespace tarsus::detail
