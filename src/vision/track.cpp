#include "vision/track.hpp"

#include <numbers>

// Resolves the two-fold ambiguity of a planar pose by evidence summed over frames, and filters the
// result.

namespace tarsus::detail::vision {
namespace {

/// From the solver's spaces (see view.hpp) to the public ones, and back.
class Spaces {
 public:
  explicit Spaces(const ImageTarget& target)
      : centre_(target.wrapping ? Vec3d{} : Vec3d{target.size.x / 2, target.size.y / 2, 0}),
        lay_(target.wrapping ? kFlip : kLay),
        length_(target.pixel_length) {}

  [[nodiscard]] Transformd to_public(const Transformd& pose) const {
    return {rotate(kFlip, transform_point(pose, centre_)) * length_, kFlip * pose.rotation * lay_};
  }

  [[nodiscard]] Transformd to_solver(const Transformd& pose) const {
    const Quatd rotation = conjugate(kFlip) * pose.rotation * conjugate(lay_);
    return {rotate(kFlip, pose.translation) / length_ - rotate(rotation, centre_), rotation};
  }

 private:
  /// A half turn about x, and a quarter turn back about it.
  static constexpr Quatd kFlip{1, 0, 0, 0};
  static constexpr Quatd kLay{-std::numbers::sqrt2 / 2, 0, 0, std::numbers::sqrt2 / 2};

  Vec3d centre_;
  Quatd lay_;
  double length_;
};

}  // namespace

bool Track::is_recent(double seconds) const {
  constexpr double kStaysNear = 0.5;
  return in_view_ || (ever_seen_ && std::abs(seconds - seconds_) < kStaysNear);
}

View Track::predict(double seconds, const Lens& lens) const {
  const View& latest = alignment_.fit.view;
  const bool moves = in_view_ && continues_ && seconds_ > earlier_seconds_;
  const double steps =
      moves ? std::clamp((seconds - seconds_) / (seconds_ - earlier_seconds_), 0.0, 2.0) : 0;
  if (latest.cone()) {
    // Its own focal length starts afresh, since that of a small label would wander.
    const Point middle = latest.middle(target_->size);
    const Transformd now = latest.through(lens, middle).pose();
    const Transformd before = moves ? earlier_.through(lens, middle).pose() : now;
    return {{now.translation + (now.translation - before.translation) * steps,
             nlerp(before.rotation, now.rotation, 1 + steps)},
            lens,
            latest.cone()};
  }
  if (!moves) return latest;
  // Only the affine part goes on: a taper is often too weakly measured, and would run away.
  const Point middle = seen_area_.centre();
  const Linear stretch = latest.derivative(middle) * earlier_.derivative(middle).inverse();
  const Homography step = Homography::affine(stretch, earlier_(middle), latest(middle));
  return mix({}, step, steps, {}) * latest.flat();
}

bool Track::covers(Point at) const {
  return std::ranges::any_of(inliers_, [&](const Observation& seen) {
    return squared_length(seen.frame - at) < spacing_;
  });
}

bool Track::lies_within(const Track& other) const {
  // If a label's size is a little off, its two ends do not fit one pose, but are on one body.
  if (const View &own = alignment_.fit.view, &theirs = other.alignment_.fit.view;
      own.cone() && theirs.cone() && target_ == other.target_) {
    const auto in_frame = [](const View& view) {
      const Vec3d centre = view.pose().translation;
      return Vec3d{centre.x, centre.y, view.cone()->radius} * (view.lens().focal_x / centre.z);
    };
    if (length(in_frame(own) - in_frame(theirs)) < in_frame(own).z / 3) return true;
  }
  const auto shared = std::ranges::count_if(
      inliers_, [&](const Observation& seen) { return other.covers(seen.frame); });
  return 2 * shared > std::ssize(inliers_);
}

void Track::see(const Alignment& alignment, std::span<const Observation> inliers, double seconds,
                bool followed) {
  continues_ = followed;
  earlier_ = alignment_.fit.view;
  earlier_seconds_ = seconds_;
  alignment_ = alignment;
  seconds_ = seconds;
  in_view_ = ever_seen_ = true;
  inliers_.assign(inliers.begin(), inliers.end());
  seen_area_ = {};
  const View& view = alignment.fit.view;
  const Point middle = view.middle(target_->size);
  for (const Observation& seen : inliers_) {
    // Both ends of a label may show at once.
    if (!view.cone() || std::abs(seen.target.x - middle.x) < 2 * view.cone()->radius)
      seen_area_.add(seen.target);
  }
  if (view.cone()) seen_area_.add(middle);
  const Point size = seen_area_.high - seen_area_.low;
  spacing_ = 0.6 * size.x * size.y * view.derivative(seen_area_.centre()).determinant() /
             alignment.compared;
  if (!followed) calibrated_view_.reset();
}

std::array<PlanarPose, 2> Track::candidate_poses(const Lens& lens) const {
  const auto [one, other] = poses_from(alignment_.fit.view, seen_area_.centre(), lens);
  const PlanarPose first = refine_pose(one, lens, target_->cone(), inliers_);
  std::array poses{first, target_->cone() ? first : refine_pose(other, lens, nullptr, inliers_)};
  if (poses[1].cost < poses[0].cost) std::swap(poses[0], poses[1]);
  return poses;
}

void Track::refine_focal_length(FocalEstimate& focal, Lens& lens) {
  // The same view has the same errors: counting it again would only make the lens wander at rest.
  const View& view = alignment_.fit.view;
  if (calibrated_view_ &&
      separation(*calibrated_view_, view, seen_area_.corners()) < 0.04 * lens.focal_x)
    return;
  calibrated_view_ = view;
  focal.learn(candidate_poses(lens)[0], target_->cone(), inliers_, lens);
}

Transformd Track::choose_pose(const Lens& lens) {
  const auto [better, worse] = candidate_poses(lens);
  const auto likeness = [&](const PlanarPose& pose) {
    return std::abs(dot(pose.camera_from_target.rotation, rotation_));
  };
  // Keep leaning the same way until frames enough have spoken for the other.
  constexpr double kEvidenceToFlip = 20;
  const double noise = std::max(better.cost / (2.0 * static_cast<double>(inliers_.size())), 1.0);
  const double lead = (worse.cost - better.cost) / noise;
  const bool disputed = continues_ && likeness(worse) > likeness(better);
  flip_evidence_ = continues_ ? std::max(flip_evidence_ + (disputed ? lead : -lead), 0.0) : 0;
  const bool stays = disputed && flip_evidence_ < kEvidenceToFlip;
  if (disputed && !stays) flip_evidence_ = 0;
  const Transformd& pose = (stays ? worse : better).camera_from_target;
  rotation_ = pose.rotation;
  return pose;
}

void Track::smooth(const Transformd& measured, const Lens& lens) {
  const Spaces spaces(*target_);
  // Speed is judged in the frame, where it shows and where the noise is known.
  constexpr double kLeastNoise = 0.03;
  const auto gap = [&](const Transformd& a, const Transformd& b) {
    return separation({spaces.to_solver(a), lens, target_->cone()},
                      {spaces.to_solver(b), lens, target_->cone()}, seen_area_.corners()) /
           std::max(alignment_.fit.uncertainty, kLeastNoise);
  };
  if (!continues_) filter_.reset();
  const Transformd pose = spaces.to_public(measured);
  filter_.update(pose, seconds_, gap(filter_.pose(), pose));

  const Homography& aligned = alignment_.fit.view.flat();
  const bool averages = filter_.gain() < 1;
  smoothed_ = averages ? mix(smoothed_, aligned, filter_.gain(), seen_area_.centre()) : aligned;
  // Any change at all makes a character's edges crawl, so one that is well within the noise waits.
  constexpr double kLeastGapShown = 0.5;
  if (!averages || !(gap(shown_, filter_.pose()) < kLeastGapShown)) shown_ = filter_.pose();
}

Sighting Track::report(const Lens& lens) {
  smooth(choose_pose(lens), lens);
  const View view =
      target_->cone() ? View(Spaces(*target_).to_solver(shown_), lens, target_->cone()) : smoothed_;
  Quad corners = rectangle({}, target_->size);
  for (Point& corner : corners) corner = view(corner);
  return {true, seconds_, shown_, corners, alignment_.agreement(), {}, picture_, number_};
}

}  // namespace tarsus::detail::vision
