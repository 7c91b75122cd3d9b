#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "tarsus/core/placement.hpp"
#include "tarsus/play/gait.hpp"

namespace tarsus {

inline constexpr std::size_t kMaxGraphParameters = 32;
inline constexpr std::size_t kMaxGraphLayers = 8;

namespace detail {

/// The layers share these equally, so that none can starve another.
inline constexpr std::size_t kMaxActiveStates = 24;
inline constexpr std::size_t kMaxOneShots = 4;
inline constexpr std::size_t kMaxMachineDepth = 3;
/// Enough for two that cross-fade under a layer that has a third. Any more wait for a place.
inline constexpr std::size_t kMaxSmoothedBlends = 3;

/// How a state comes in. The first four are the curves of a cross-fade.
enum class FadeKind : std::uint8_t { kSmooth, kLinear, kEaseIn, kEaseOut, kInertial };

/// A state that is current, or fading out.
struct ActiveState {
  StateClock clock;
  /// How far the slowed clock of an inertialized transition is behind.
  float lag_phase = 0;
  float lag_seconds = 0;
  /// Seconds since it was entered.
  float age = 0;
  /// How long it takes to come in; 0 once it has.
  float fade_seconds = 0;
  FadeKind fade = FadeKind::kSmooth;
  std::uint8_t is_uninterruptible = 0;
  std::uint8_t layer = 0;
  std::uint8_t state = 0;
  /// 1 more than the index of the clip whose events it fires, or 0 before it first moves.
  std::uint8_t leader = 0;
  /// 1 more than the index of a triggered transition that waits for room, or 0.
  std::uint8_t queued = 0;
  /// In motion matching, 1 more than the index of the take that plays, or 0 before a search.
  std::uint16_t take = 0;
};

/// A clip that plays once in a slot.
struct ActiveShot {
  StateClock clock;
  /// Seconds since it began, and until it has faded out.
  float age = 0;
  float left = 0;
  float fade_in = 0;
  float fade_out = 0;
  float speed = 1;
  std::uint32_t clip = 0;
  /// 0 for the whole body; 1 more than a joint; or -1 less a layer.
  std::int32_t slot = 0;
  std::uint8_t leader = 0;
  /// Whether it was stopped or replaced, and fires no more events.
  std::uint8_t is_cancelled = 0;
  std::uint16_t unused = 0;
};

/// Motion warping under way.
struct RootWarp {
  /// The last two say why a mark was dropped.
  enum class Phase : std::uint32_t { kOff, kWaiting, kByDistance, kByTime, kNoClip, kTooLate };

  [[nodiscard]] bool is_on() const noexcept {
    return phase != Phase::kOff && phase < Phase::kNoClip;
  }

  Placement mark;
  /// The clip's time of arrival; negative for its end.
  double arrival = 0;
  Phase phase = Phase::kOff;
  /// A state of the first layer, or -1 less a one-shot's clip.
  std::int32_t owner = 0;
};

/// What motion matching keeps between updates.
struct Matching {
  /// The predicted velocity along the world's x and z, on springs.
  std::array<Sprung, 2> velocity{};
  /// The wanted one at the last search.
  std::array<float, 2> asked{};
  /// Seconds since the state was entered, and until the next search.
  float age = 0;
  float wait = 0;
  /// Metres between the ends of the take's path and the wanted one, and seconds for which that has
  /// been much and has not lessened.
  float miss = 0;
  float stall = 0;
  /// Seconds for which the take has gone much too fast, as one must that has nothing slower.
  float overrun = 0;
  /// From 0 to 1, whether it has come to rest; and how far its root has gone since: x, z and turn.
  float rest = 0;
  std::array<float, 3> strayed{};
  float unused = 0;
  /// What fits the take to the wanted path: what is added to its speed of 1, its yaw rate and the
  /// direction of its steps. Each has its value and the one that it is heading for.
  std::array<float, 2> haste{};
  std::array<float, 2> steering{};
  std::array<float, 2> veer{};
};

}  // namespace detail

/// All that changes in one instance of a graph: about 2 KB, with no pointer and no padding.
/// Copy it, or its bytes, to save it; updates from a copy are deterministic on every target.
struct GraphState {
  /// Where root motion has carried the character. Set it to place or to steer the character.
  Placement root;

  /// Not part of the interface. What every update reads comes first.
  struct {
    std::uint32_t graph = 0;
    std::uint8_t version = 0;
    std::uint8_t active_count = 0;
    std::uint8_t shot_count = 0;
    /// Whether a pose that still showed was dropped since the last update.
    std::uint8_t is_cut = 0;
    /// Whether a listener is being told events in the middle of an update.
    std::uint32_t is_busy = 0;
    /// Whether any of `blends` is in use.
    std::uint32_t is_smoothing = 0;
    /// A bit for each window that is open.
    std::uint64_t windows = 0;
    detail::RootWarp warp;
    detail::Pace pace;
    /// By layer, and in each from the oldest to the current.
    std::array<detail::ActiveState, detail::kMaxActiveStates> actives;
    /// Each parameter's value, and the value that it is heading for or a trigger's seconds left.
    std::array<std::array<float, 2>, kMaxGraphParameters> parameters{};
    /// From the oldest.
    std::array<detail::ActiveShot, detail::kMaxOneShots> shots;
    /// For each layer, the seconds in each sub-state machine around its state, outermost first.
    std::array<std::array<float, detail::kMaxMachineDepth>, kMaxGraphLayers> machine_ages{};
    std::array<detail::SmoothedBlend, detail::kMaxSmoothedBlends> blends;
    detail::Matching matching;
  } inner;
};

static_assert(std::is_trivially_copyable_v<GraphState> && sizeof(GraphState) < 2300);

}  // namespace tarsus
