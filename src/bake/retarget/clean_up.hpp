#pragma once

#include <span>
#include <utility>
#include <vector>

#include "bake/locomotion/steps.hpp"
#include "bake/retarget/pose_transfer.hpp"

// What is done to a clip's poses after they are transferred, so that they suit the rig's own
// proportions.

namespace tarsus::retargeting {

struct CleanUpOptions {
  bool plant_feet = true;
  bool fit_arms = true;
};

/// Runs the passes below on one clip. Requires rigs with legs.
void clean_up(const PoseTransfer& transfer, const CleanUpOptions& options, std::string_view name,
              std::span<const double> times, std::span<NeutralPose> poses);

/// The frames that a pass works on.
struct Take {
  const PoseTransfer& transfer;
  std::span<const double> times;
  std::span<NeutralPose> poses;
  /// The speed at which a walk on the spot would travel.
  Vec3d velocity;
};

/// Raises a wider trunk or a larger head out of the floor.
void clear_floor(const Take& take);
/// Keeps a humanoid's feet down whenever the source's are.
void plant_feet(const Take& take);
/// Bends an animal's legs so that its paws move as the source's do.
void place_paws(const Take& take, bool plants);
/// Keeps a humanoid's hands on the floor and on each other, and its arms out of its body.
void fit_arms(const Take& take);

/// One foot at one frame.
struct FootSample {
  Vec3d ankle;
  Quatd foot;
  Quatd toe;
  /// Whether the source rests on each.
  bool ankle_down = false;
  bool ball_down = false;
  /// How far the source's is well under its floor, as on stairs that lead down.
  double depth = 0;

  [[nodiscard]] bool is_down() const { return ankle_down || ball_down; }
};

/// How far the heel, the ball or the tip is under the floor.
[[nodiscard]] double depth_of_sole(const Sole& sole, const FootSample& at);

/// Moves the foot of one of kLimbs so that it stays still, at its standing height, whenever the
/// source's does, and so that nothing sinks.
void lock_foot(const Take& take, std::size_t limb, std::span<FootSample> track);

/// The source's ankle and ball through the poses.
[[nodiscard]] detail::LegTrace trace_foot(const PoseTransfer& transfer, std::size_t limb,
                                          std::span<const NeutralPose> poses);

/// The height of a character's legs, which contacts are judged by, for each length of its leg
/// bones.
inline constexpr double kSizeOverLeg = 1.1;
/// A limb that straightens fully snaps at the knee.
inline constexpr double kMostExtension = 0.997;
/// How long a correction takes to come and to go.
inline constexpr double kFadeSeconds = 0.2;

/// How far a hip or a shoulder must come down to reach, as far as coming down helps.
[[nodiscard]] double drop_to_reach(Vec3d to_hip, double reach);

/// A smooth curve that is nowhere below the values, and falls away from each within kFadeSeconds.
[[nodiscard]] std::vector<double> smooth_envelope(std::span<const double> times,
                                                  std::span<const double> values);

/// Gives each frame without a change one that fades from those of its neighbours in time.
[[nodiscard]] std::vector<Transformd> faded(std::span<const double> times,
                                            std::span<const std::optional<Transformd>> changes);

using FrameRange = std::pair<std::size_t, std::size_t>;

/// The first and the last frame of each longest run that passes the test.
template <class Track, class Test>
[[nodiscard]] std::vector<FrameRange> runs_of(const Track& track, Test test) {
  std::vector<FrameRange> runs;
  for (std::size_t i = 0; i < track.size(); ++i) {
    if (!test(track[i])) continue;
    if (runs.empty() || runs.back().second + 1 != i) runs.emplace_back(i, i);
    runs.back().second = i;
  }
  return runs;
}

}  // namespace tarsus::retargeting
