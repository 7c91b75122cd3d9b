#include "tarsus/vision/tracker.hpp"

#include "vision/find/finder.hpp"
#include "vision/frame.hpp"
#include "vision/identity.hpp"
#include "vision/track.hpp"

namespace tarsus {

using detail::vision::Alignment;
using detail::vision::Identifier;
using detail::vision::ImageTarget;
using detail::vision::Match;
using detail::vision::Reading;
using detail::vision::Track;

struct PictureTracker::State {
  enum class Arrival : std::uint8_t { kFound, kRecovered, kFollowed };

  TrackerOptions options;
  std::vector<std::shared_ptr<const ImageTarget>> targets;
  std::vector<std::string> warnings;
  detail::vision::FeatureIndex index;
  detail::vision::LookAlikes look_alikes;

  /// The prints that are in view or just were, the oldest first.
  std::vector<Track> tracks;
  std::size_t prints_seen = 0;
  std::size_t frames_seen = 0;
  detail::vision::FocalEstimate focal;
  Lens lens;

  detail::vision::PinholeFrame frame;
  detail::vision::Aligner aligner;
  detail::vision::TargetDetector detector;

  std::vector<Sighting> sightings;
  std::vector<Sighting> prints;
  /// What the sightings' spans are of.
  std::vector<ImagePoint> patches;
  std::vector<std::size_t> candidates;

  [[nodiscard]] std::size_t count_in_view() const {
    return static_cast<std::size_t>(std::ranges::count_if(tracks, &Track::in_view));
  }

  /// A further print of a picture gives way to the first of another, and an unsure one to any.
  [[nodiscard]] bool has_room() const {
    detail::vision::PictureSet shown;
    std::size_t named = 0;
    for (const Track& track : tracks) {
      if (!track.in_view() || is_unsure(track)) continue;
      shown[track.picture()] = true;
      ++named;
    }
    return !targets.empty() && (named < options.max_followed ||
                                shown.count() < std::min(options.max_followed, targets.size()));
  }

  void take_frame(const ImageView& image) {
    if (options.lens) {
      lens = *options.lens;
    } else if (options.field_of_view) {
      lens = Lens::from_field_of_view(*options.field_of_view, image.width, image.height);
    } else {
      lens = focal.lens(image.width, image.height);
    }
    lens.mirrored = lens.mirrored || options.mirrored;
    if (!frame.take(image, lens)) tracks.clear();
    ++frames_seen;
  }

  [[nodiscard]] Identifier identifier(const Track& track) const {
    return {look_alikes,
            frame.levels(),
            {track.picture(), track.alignment().fit.view},
            track.inliers()};
  }

  void read_as(Track& track, const Reading& reading, double seconds) {
    const auto aligned = aligner.follow(*targets[reading.picture], frame.levels(), reading.view);
    if (!aligned) return track.forget();
    track.rename(*targets[reading.picture], reading.picture);
    track.see(*aligned, aligner.inliers(), seconds, false);
  }

  void choose_among_kin(Track& track, double seconds) {
    if (!track.in_view() || !look_alikes.has_kin(track.picture())) return;
    const Reading best = identifier(track).best_of_kin(frames_seen, track.ruled_out());
    if (best.picture != track.picture()) read_as(track, best, seconds);
  }

  [[nodiscard]] bool is_unsure(const Track& track) const {
    for (std::size_t other = 0; other < targets.size(); ++other) {
      if (other != track.picture() && look_alikes.are_kin(other, track.picture()) &&
          !track.ruled_out()[other])
        return true;
    }
    return false;
  }

  /// A print that matches only in part is covered, or else is misread.
  [[nodiscard]] static bool is_in_doubt(const Track& track) {
    return track.in_view() && track.alignment().agreement() < 0.92;
  }

  /// Takes an alignment, and finds out which picture the print is of, if any, and which way up.
  void see(Track& track, const Alignment& aligned, double seconds, Arrival arrival) {
    constexpr std::size_t kFramesBetweenDoubts = 8;
    const bool was_named = arrival == Arrival::kFollowed && !is_unsure(track);
    const std::size_t name = track.picture();
    const bool is_due = !was_named || aligned.agreement() < 0.75 * track.alignment().agreement() ||
                        frames_seen % kFramesBetweenDoubts == 0;
    track.see(aligned, aligner.inliers(), seconds, arrival != Arrival::kFound);
    choose_among_kin(track, seconds);
    if (!is_due && track.continues()) return;
    if (is_in_doubt(track)) {
      if (const std::optional<Reading> better = identifier(track).better_reading(aligner)) {
        track.ruled_out().reset();
        read_as(track, *better, seconds);
        choose_among_kin(track, seconds);
      }
    }
    if (track.in_view() && is_belied(track, was_named && name == track.picture())) track.forget();
  }

  [[nodiscard]] bool is_belied(const Track& track, bool keeps_name) const {
    // The end of a label, at the side of its body, says little of where that is.
    constexpr std::size_t kLeastOfALabel = 30;
    if (!track.continues() && track.target().wrapping && track.inliers().size() < kLeastOfALabel)
      return true;
    if (keeps_name || !look_alikes.is_poor(track.picture()))
      return is_in_doubt(track) && identifier(track).survey().shows_other_art();
    // A part of a poor picture may as well be another part of it, or of something else.
    return track.alignment().agreement() < 0.8 || identifier(track).survey().differs_within();
  }

  void follow(Track& track, double seconds) {
    std::optional<Alignment> aligned;
    if (track.in_view())
      aligned = aligner.follow(track.target(), frame.levels(),
                               track.predict(seconds, frame.pinhole(lens)));
    // A sudden fall in agreement may be a slip on to a part that only looks alike.
    if (aligned && aligned->agreement() < 0.6 * track.alignment().agreement()) {
      aligned = aligner.confirm(track.target(), frame.levels(), aligned->fit.view);
    }
    if (aligned) return see(track, *aligned, seconds, Arrival::kFollowed);
    aligned = aligner.recover(track.target(), frame.levels(), track.alignment().fit.view);
    // What is found near by may be the next card.
    track.ruled_out().reset();
    if (!aligned) return track.lose();
    see(track, *aligned, seconds, Arrival::kRecovered);
  }

  void set_aside_matches_of(const Track& track) {
    detector.set_aside([&](const Match& match) {
      return track.in_view() && look_alikes.are_kin(match.picture, track.picture()) &&
             track.covers(match.frame.at());
    });
  }

  /// It may prove to be of another picture than `place` says, which is then changed.
  [[nodiscard]] std::optional<Alignment> confirm(detail::vision::TargetDetector::Place& place,
                                                 const detail::vision::Pyramid& levels) {
    const auto view = look_alikes.view_of_kin(
        place.head, detector.take(place, targets[place.head]->cone(), frame.pinhole(lens)),
        place.picture);
    const auto aligned = aligner.confirm(*targets[place.picture], levels, view);
    if (aligned || !look_alikes.is_poor(place.picture)) return aligned;
    // A few pips say where a card is, but not which.
    const std::optional<Reading> other =
        likeliest_other(look_alikes, {place.picture, view}, levels);
    if (!other) return std::nullopt;
    place.picture = other->picture;
    return aligner.confirm(*targets[place.picture], levels, other->view);
  }

  /// Tries the places that the detector has, best first.
  void search(double seconds) {
    for (const Track& track : tracks) set_aside_matches_of(track);
    // One picture gets three tries, and a plain one more.
    std::size_t tries = (index.has_plain() ? 5 : 2) + std::min(options.max_sought, targets.size());
    std::size_t last_support = 0;
    while (tries > 0) {
      auto place = detector.best_place();
      // With no room left, one that is nearly as well supported may still be the truer.
      if (!place || (!has_room() && 3 * place->support < last_support)) return;
      const auto aligned = confirm(*place, frame.levels());
      const std::size_t before = count_in_view();
      if (aligned) {
        see(tracks.emplace_back(*targets[place->picture], place->picture, prints_seen++,
                                options.smoothing),
            *aligned, seconds, Arrival::kFound);
        if (targets.size() == 1 && !has_room()) return drop_doubles(seconds);
        set_aside_matches_of(tracks.back());
        drop_doubles(seconds);
        last_support = std::max(last_support, place->support);
      }
      if (count_in_view() <= before || count_in_view() > options.max_followed) --tries;
    }
  }

  /// Of two that match one print, the one that matches better is it, or else the older.
  void drop_doubles(double seconds) {
    for (std::size_t later = 1; later < tracks.size(); ++later) {
      for (std::size_t earlier = 0; earlier < later && tracks[later].in_view(); ++earlier) {
        Track& one = tracks[earlier];
        Track& other = tracks[later];
        if (!one.in_view()) continue;
        const bool is_within = one.lies_within(other);
        const bool is_around = other.lies_within(one);
        const double lead = other.alignment().agreement() - one.alignment().agreement();
        const bool are_kin = look_alikes.are_kin(one.picture(), other.picture());
        // A picture may also be a true part of another.
        constexpr double kClearLead = 0.15;
        if (is_within && lead > kClearLead) {
          keep(other, one, seconds);
        } else if ((is_around && lead < -kClearLead) || (is_within && is_around) ||
                   (are_kin && (is_within || is_around))) {
          keep(one, other, seconds);
        }
      }
    }
  }

  /// Two pictures that match one print are look-alikes, even if they did not seem so when added.
  void keep(Track& kept, Track& dropped, double seconds) {
    dropped.forget();
    if (kept.target().wrapping || dropped.target().wrapping ||
        look_alikes.are_kin(kept.picture(), dropped.picture()))
      return;
    look_alikes.relate(
        kept.picture(), dropped.picture(),
        dropped.alignment().fit.view.flat().inverse() * kept.alignment().fit.view.flat());
    if (const auto aligned =
            aligner.follow(kept.target(), frame.levels(), kept.alignment().fit.view))
      see(kept, *aligned, seconds, Arrival::kFound);
  }

  /// A search may find more than there is room for. Those already followed stay.
  void drop_excess() {
    const auto score = [&](const Track& track) {
      if (!track.in_view()) return 5.0;
      const bool is_first = &track == &*std::ranges::find_if(tracks, [&](const Track& other) {
        return other.in_view() && other.picture() == track.picture();
      });
      return track.alignment().agreement() + (track.continues() ? 1 : 0) + (is_first ? 2 : 0) -
             (is_unsure(track) ? 4 : 0);
    };
    while (count_in_view() > options.max_followed)
      std::ranges::min_element(tracks, {}, score)->forget();
  }

  [[nodiscard]] Sighting sighting_of(Track& track) {
    Sighting seen = track.report(frame.pinhole(lens));
    for (ImagePoint& corner : seen.corners) corner = frame.as_given(corner, lens);
    for (const auto& inlier : track.inliers())
      patches.push_back(frame.as_given(inlier.frame, lens));
    seen.patches = std::span(patches).last(track.inliers().size());
    const std::size_t before = candidates.size();
    for (std::size_t other = 0; other < targets.size(); ++other) {
      if (look_alikes.are_kin(other, track.picture()) && !track.ruled_out()[other])
        candidates.push_back(other);
    }
    seen.unsure = candidates.size() - before > 1;
    seen.found = !seen.unsure;
    if (seen.unsure) seen.candidates = std::span(candidates).subspan(before);
    return seen;
  }

  void report() {
    std::size_t inliers = 0;
    for (Track& track : tracks) {
      if (!track.in_view()) continue;
      inliers += track.inliers().size();
      if (options.lens || options.field_of_view) continue;
      Lens pinhole = frame.pinhole(lens);
      track.refine_focal_length(focal, pinhole);
      lens.focal_x = pinhole.focal_x;
      lens.focal_y = pinhole.focal_y;
    }
    // The spans must stay where they are.
    patches.clear();
    patches.reserve(inliers);
    candidates.clear();
    candidates.reserve(tracks.size() * targets.size());
    prints.clear();
    for (Sighting& stale : sightings) {
      stale.found = stale.unsure = false;
      stale.patches = {};
      stale.candidates = {};
    }
    for (Track& track : tracks) {
      if (!track.in_view()) continue;
      const Sighting& seen = prints.emplace_back(sighting_of(track));
      if (seen.found && !sightings[seen.picture].found) sightings[seen.picture] = seen;
      for (const std::size_t candidate : seen.candidates) {
        if (sightings[candidate].found) continue;
        sightings[candidate].unsure = true;
        sightings[candidate].candidates = seen.candidates;
      }
    }
  }
};

PictureTracker::PictureTracker(const TrackerOptions& options)
    : state_(std::make_unique<State>(State{options})) {}
PictureTracker::PictureTracker(PictureTracker&&) noexcept = default;
PictureTracker& PictureTracker::operator=(PictureTracker&&) noexcept = default;
PictureTracker::~PictureTracker() = default;

Result<std::size_t> PictureTracker::add(const Picture& picture) {
  State& state = *state_;
  const std::size_t added = state.targets.size();
  if (added == kMaxPictures) {
    return failure(ErrorCode::kLimit,
                   "a tracker holds at most " + std::to_string(kMaxPictures) + " pictures");
  }
  const ImageTarget& target = *state.targets.emplace_back(picture.target_);
  state.look_alikes.add(target, state.aligner);
  // What a deck has in common would crowd itself out of the index. A poor picture needs all that it
  // has.
  state.index.add(target.features, !target.warning.empty() || target.wrapping,
                  [&](const detail::vision::Keypoint& keypoint) {
                    return !target.warning.empty() ||
                           !state.look_alikes.is_common(added, keypoint.at());
                  });
  state.warnings.push_back(target.warning);
  if (const std::optional<std::size_t> twin = state.look_alikes.twin_of(added)) {
    state.warnings.back() = "the picture cannot be told from number " + std::to_string(*twin + 1) +
                            " of those added, which will be named for both. Give it a larger mark "
                            "of its own; colour is not used";
  }
  state.sightings.emplace_back().picture = added;
  return added;
}

const std::string& PictureTracker::warning(std::size_t picture) const noexcept {
  return state_->warnings[picture];
}

Result<void> PictureTracker::track(const ImageView& frame, double seconds) {
  if (auto checked = detail::vision::check_view(frame); !checked) return checked;
  if (!std::isfinite(seconds)) {
    return failure(ErrorCode::kInvalidArgument, "the frame's time is not a finite number");
  }
  State& state = *state_;
  state.take_frame(frame);
  std::erase_if(state.tracks, [&](const Track& track) { return !track.is_recent(seconds); });
  for (Track& track : state.tracks) {
    if (track.in_view() || state.has_room()) state.follow(track, seconds);
  }
  state.drop_doubles(seconds);
  state.index.update();
  state.detector.begin(state.frame.levels());
  while (state.has_room() &&
         state.detector.match_next_level(state.frame.levels(), state.index, state.look_alikes))
    state.search(seconds);
  state.drop_excess();
  state.report();
  return {};
}

bool PictureTracker::sees_mirror_image() {
  State& state = *state_;
  if (state.frames_seen == 0) return false;
  detail::vision::Pyramid flipped{state.frame.levels()[0]};
  flip(flipped[0]);
  build_levels(flipped);
  state.index.update();
  state.detector.begin(flipped);
  while (state.detector.match_next_level(flipped, state.index, state.look_alikes)) {
    auto place = state.detector.best_place();
    // A symmetric part, such as a slice of lemon, matches its own mirror image.
    constexpr double kMostOfIt = 0.75;
    const auto aligned = place ? state.confirm(*place, flipped) : std::nullopt;
    if (aligned && aligned->agreement() > kMostOfIt) return true;
  }
  return false;
}

void PictureTracker::reset() noexcept {
  state_->tracks.clear();
  state_->focal = {};
  state_->report();
}

std::span<const Sighting> PictureTracker::sightings() const noexcept { return state_->sightings; }

std::span<const Sighting> PictureTracker::prints() const noexcept { return state_->prints; }

const Lens& PictureTracker::lens() const noexcept { return state_->lens; }

}  // namespace tarsus
