#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "tarsus/play/foot_planting.hpp"
#include "tarsus/play/playback.hpp"
#include "tarsus/play/springs.hpp"

// A graph as a person writes it, in code or in TOML, with everything by name. docs/graphs.md says
// what each field does. An error starts with the `place` of the part at fault, if it has one.

namespace tarsus {

/// An input of an animation graph: a float, a flag or a trigger.
struct GraphParameter {
  std::string name;
  float value = 0;
  /// Seconds in which it covers half the way to a new value.
  float smoothing = 0;
  /// A trigger goes back to 0 after an update.
  bool is_trigger = false;
  /// Input buffering: the seconds for which a trigger stays set, unless a transition uses it.
  float wait = 0;
  std::string place;
};

/// A label on a range of a clip's time, by which motion matching is restricted or favoured.
struct ClipTag {
  std::string name;
  double from = 0;
  double to = std::numeric_limits<double>::infinity();
};

/// A clip as a state plays it, alone or as a sample of a blend space; or a nested blend space.
struct GraphClip {
  /// "2:Idle" is the second archive's, where several have the name.
  std::string name;
  /// Where it lies in a blend space. By default at its own speed over the ground or, in two
  /// dimensions, at its velocity along x and z.
  std::vector<float> at;
  /// The part of the clip to play, in its own seconds.
  std::optional<double> from;
  std::optional<double> to;
  /// Negative plays it backwards.
  double speed = 1;
  bool mirror = false;
  /// Whether to spread the difference between a loop's ends over its length. By default, if it was
  /// cut with `from` or `to`, or stops short of its first pose by up to a frame.
  std::optional<bool> close;
  /// More events, at the clip's own times. A pair such as "hit_on" and "hit_off" is a window.
  std::vector<Event> events;
  /// In place of a name, the clips and the parameters of a blend space of its own.
  std::vector<GraphClip> clips;
  std::vector<std::string> blend;
  std::string place;
  /// Only for motion matching.
  std::vector<ClipTag> tags;
};

/// How much each kind of feature counts in motion matching, after it is normalised.
struct MatchWeights {
  double position = 0.75;
  double velocity = 1;
  double hips = 1;
  double path = 1;
  double facing = 1.5;
};

/// Motion matching: a state that keeps searching a library of clips for the frame that best
/// continues its pose along the wanted path. docs/motion-matching.md has the method.
struct GraphMatch {
  /// A '*' in a name stands for any text. A later entry for a clip replaces a pattern's, and one
  /// that starts with '!' leaves out those before it that fit.
  std::vector<GraphClip> clips;
  /// The parameters with the wanted velocity along the world's x and z. Any parameter that is named
  /// here and not declared is added to the graph.
  std::vector<std::string> velocity;
  /// The same for the wanted facing. While it is zero, facing follows the velocity.
  std::vector<std::string> facing;
  /// In place of `velocity`: x and z of where the root should be after a third of a second, two
  /// thirds and one, from where it is.
  std::vector<std::string> path;
  /// Tags, each with a parameter of its name. While that is set only frames with the tag are
  /// searched, and otherwise only those without.
  std::vector<std::string> only;
  /// The same, but the parameter is a cost of the frames without the tag.
  std::vector<std::string> favour;
  /// Those whose positions and velocities are matched. By default the ankles.
  std::vector<std::string> joints;
  /// By default the joint that carries them all.
  std::string hips;
  MatchWeights weights;
  /// Whether mirror images are matched too. By default, if the rig is symmetric.
  std::optional<bool> mirror;
  /// Seconds in which the predicted velocity and facing cover half the way to the wanted ones.
  double response = 0.25;
  /// Seconds between searches, and those of the inertialization after a jump.
  double interval = 0.1;
  double seconds = 0.3;
  /// Frames a second in the index.
  double rate = 30;
  /// Keys, each with where it was written.
  std::vector<std::pair<std::string, std::string>> places;
};

/// The shape of a cross-fade.
enum class FadeCurve : std::uint8_t { kSmooth, kLinear, kEaseIn, kEaseOut };

/// A transition between states: a cross-fade, or inertialization.
struct GraphTransition {
  /// Empty is any state but `to`.
  std::vector<std::string> from;
  std::string to;
  /// As in "speed > 0.1 and (not crouch or remaining < 0.2)". Empty is always.
  std::string when;
  double seconds = 0.2;
  /// Inertialization instead of a cross-fade: the new state shows at once, and what is left of the
  /// old pose and its velocity dies away on top of it.
  bool inertial = false;
  /// Whether the new state starts at the same phase, by sync markers.
  bool sync = false;
  /// Whether another transition may begin before this one ends.
  bool interruptible = true;
  /// Seconds into the new state at which it starts.
  double offset = 0;
  FadeCurve curve = FadeCurve::kSmooth;
  std::string place;
};

/// A state of a state machine, or a sub-state machine.
struct GraphNode {
  std::string name;
  /// One clip; several for a blend space; or none, which lets the layers below show.
  std::vector<GraphClip> clips;
  /// The one or two parameters that are the axes of a blend space.
  std::vector<std::string> blend;
  Wrap wrap = Wrap::kLoop;
  /// A parameter that multiplies the speed.
  std::string speed_by;
  /// If not, the poses keep their travel and the root stays.
  bool root_motion = true;
  /// In place of clips, a machine of its own, which starts in its first state.
  std::vector<GraphNode> states;
  std::vector<GraphTransition> transitions;
  std::string place;
  /// In place of clips, motion matching. Only in the first layer.
  std::optional<GraphMatch> match;
};

/// A state machine. It starts in its first state and takes the first transition that holds.
struct GraphLayer {
  std::string name;
  std::vector<GraphNode> states;
  std::vector<GraphTransition> transitions;
  /// It moves these joints and all below them, but for `except` and all below those. Empty is all.
  std::vector<std::string> joints;
  std::vector<std::string> except;
  float weight = 1;
  /// A parameter that multiplies the weight.
  std::string weight_by;
  bool additive = false;
  /// Whether its joints face as they do in its clips, however the joints above them are turned.
  bool model_space = false;
  std::string place;
};

/// A look-at: aim IK that points the head at a target.
struct GraphLook {
  /// Those that share the rotation, from the spine up to the head.
  std::vector<std::string> joints;
  /// The way that the character looks in its rest pose, in model space. Zero is the way that the
  /// rig faces.
  Vec3 forward{};
  /// The most radians that the joints rotate together.
  float limit = static_cast<float>(80 * kPi / 180);
  /// Seconds in which the gaze covers half the way to a new target.
  float smoothing = 0.1F;
  std::string place;
};

/// An animation graph before it is compiled.
struct GraphDescription {
  std::vector<GraphParameter> parameters;
  /// From the bottom up. The first gives the root motion and the foot contacts.
  std::vector<GraphLayer> layers;
  /// A parameter that is the root's yaw rate, in radians a second.
  std::string turn;
  /// What a Character adds to the graph's pose.
  std::optional<GraphLook> look;
  std::optional<PlantingOptions> feet;
  std::string place;
  std::string feet_place;
  std::optional<SpringOptions> springs;
};

}  // namespace tarsus
