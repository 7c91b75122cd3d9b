#include "tarsus/vision/tracker.hpp"

#include "vision/find/finder.hpp"
#include "vision/track.hpp"

namespace tarsus {

using detail::vision::Track;

struct PictureTracker::State {
  TrackerOptions options;
  std::vector<Track> tracks;
  std::vector<Sighting> sightings;
  detail::vision::FocalEstimate focal;
  Lens lens;

  detail::vision::Pyramid frame = detail::vision::Pyramid(1);
  detail::vision::Aligner aligner;
  detail::vision::TargetDetector detector;
  /// The targets to search this frame for, and where the next frame's list starts.
  std::vector<Track*> sought;
  std::size_t next_sought = 0;

  [[nodiscard]] std::size_t count_in_view() const {
    return static_cast<std::size_t>(std::ranges::count_if(tracks, &Track::in_view));
  }

  [[nodiscard]] bool has_room() const {
    return count_in_view() < std::min(options.max_followed, tracks.size());
  }

  void take_frame(const ImageView& image) {
    if (image.width != frame[0].width() || image.height != frame[0].height()) {
      for (Track& track : tracks) track.forget();
    }
    copy_as_grey(image, frame[0]);
    build_levels(frame);
    if (options.lens) {
      lens = *options.lens;
    } else if (options.field_of_view) {
      lens = Lens::from_field_of_view(*options.field_of_view, image.width, image.height);
    } else {
      lens = focal.lens(image.width, image.height);
    }
  }

  void follow(Track& track, double seconds) {
    std::optional<detail::vision::Alignment> aligned;
    if (track.in_view()) aligned = aligner.follow(track.target(), frame, track.predict(seconds));
    // A sudden fall in agreement may be a slip on to a part that only looks alike.
    if (aligned && aligned->agreement() < 0.6 * track.alignment().agreement()) {
      aligned = aligner.confirm(track.target(), frame, aligned->fit.frame_from_target);
    }
    if (!aligned)
      aligned = aligner.recover(track.target(), frame, track.alignment().fit.frame_from_target);
    if (aligned) {
      track.see(*aligned, aligner.inliers(), seconds, true);
    } else {
      track.lose();
    }
  }

  /// The next few of those that are lost.
  void list_sought() {
    sought.clear();
    for (std::size_t tried = 0; tried < tracks.size() && sought.size() < options.max_sought;
         ++tried) {
      Track& track = tracks[next_sought++ % tracks.size()];
      if (!track.in_view()) sought.push_back(&track);
    }
  }

  void search(double seconds) {
    for (Track* const track : sought) {
      if (track->in_view()) continue;
      if (const auto found = detector.find(track->target(), frame, aligner)) {
        track->see(*found, aligner.inliers(), seconds, false);
        try_others_in_place_of(*track, seconds);
      }
    }
    drop_look_alikes();
  }

  /// Targets that share a design may all match one print, and their turn to be sought may not
  /// come.
  void try_others_in_place_of(const Track& found, double seconds) {
    const ImagePoint size = found.target().size;
    for (Track& other : tracks) {
      const double scale = size.x / other.target().size.x;
      if (other.in_view() || std::abs(scale * other.target().size.y / size.y - 1) > 0.02) continue;
      const auto guess =
          found.alignment().fit.frame_from_target * detail::vision::Homography::scaling(scale);
      if (const auto aligned = aligner.confirm(other.target(), frame, guess)) {
        other.see(*aligned, aligner.inliers(), seconds, false);
      }
    }
  }

  /// Of those that match one print, the one that matches best is it.
  void drop_look_alikes() {
    for (Track& track : tracks) {
      for (const Track& rival : tracks) {
        if (&rival != &track && track.in_view() && rival.in_view() && track.coincides_with(rival) &&
            rival.alignment().agreement() >= track.alignment().agreement()) {
          track.forget();
        }
      }
    }
  }

  /// A search may find more than there is room for. Those already followed stay.
  void drop_excess() {
    const auto score = [](const Track& track) {
      if (!track.in_view()) return 3.0;
      return track.alignment().agreement() + (track.continues() ? 1 : 0);
    };
    while (count_in_view() > options.max_followed)
      std::ranges::min_element(tracks, {}, score)->forget();
  }

  void report() {
    for (Track& track : tracks) {
      if (track.in_view() && !options.lens && !options.field_of_view)
        track.refine_focal_length(focal, lens);
    }
    for (std::size_t i = 0; i < tracks.size(); ++i) {
      if (tracks[i].in_view()) {
        sightings[i] = tracks[i].report(lens);
      } else {
        sightings[i].found = false;
        sightings[i].patches = {};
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
  if (state_->tracks.size() == kMaxPictures) {
    return failure(ErrorCode::kLimit,
                   "a tracker holds at most " + std::to_string(kMaxPictures) + " pictures");
  }
  state_->tracks.emplace_back(picture.target_, state_->options.smoothing);
  state_->sightings.emplace_back();
  return state_->tracks.size() - 1;
}

Result<void> PictureTracker::track(const ImageView& frame, double seconds) {
  if (auto checked = detail::vision::check_view(frame); !checked) return checked;
  if (!std::isfinite(seconds)) {
    return failure(ErrorCode::kInvalidArgument, "the frame's time is not a finite number");
  }
  State& state = *state_;
  state.take_frame(frame);
  for (Track& track : state.tracks) {
    if (track.in_view() || (track.is_recent(seconds) && state.has_room()))
      state.follow(track, seconds);
  }
  state.drop_look_alikes();
  if (state.has_room()) state.list_sought();
  state.detector.begin(state.frame);
  while (state.has_room() && state.detector.describe_next_level(state.frame)) state.search(seconds);
  state.drop_excess();
  state.report();
  return {};
}

void PictureTracker::reset() noexcept {
  for (Track& track : state_->tracks) track.forget();
  state_->focal = {};
  state_->report();
}

std::span<const Sighting> PictureTracker::sightings() const noexcept { return state_->sightings; }

const Lens& PictureTracker::lens() const noexcept { return state_->lens; }

}  // namespace tarsus
