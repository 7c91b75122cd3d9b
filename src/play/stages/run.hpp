#pragma once

#include <array>
#include <cstdint>
#include <new>

#include "play/graph/evaluate.hpp"
#include "play/graph/machine.hpp"
#include "play/stages/root.hpp"
#include "tarsus/play/stages.hpp"

// One update of a character, in two halves: time passes in every update, and a pose is made in
// those that are shown. Character and Crowd both run these.

namespace tarsus::detail {

/// Stages are told apart by the bits of a word.
inline constexpr std::size_t kMaxStages = 32;

/// What begins each part of a state's block. A part with no tag ends the block.
struct PartHeader {
  std::uint32_t tag = 0;
  std::uint32_t size = 0;
};

/// The last transitions, in a ring.
struct Trace {
  struct Entry {
    double time = 0;
    TakenTransition taken;
  };

  double now = 0;
  std::uint64_t count = 0;
  std::array<Entry, 8> entries;

  void add(const TakenTransition& taken) noexcept {
    entries[count++ % entries.size()] = {now, taken};
  }
};

/// The first part of the block: what belongs to no one stage.
struct CommonState {
  RootState root;
  Vec3d wind;
  /// Since the last pose, and of the last update.
  double unposed_seconds = 0;
  double last_seconds = 0;
  /// The stages that did not run for the last pose.
  std::uint64_t skipped = 0;
  Trace trace;
};

/// How one pose is made.
struct Posing {
  StageScratch* scratch = nullptr;
  /// Room for the pose's matrices.
  std::span<Mat4> model;
  const JointMask* detail = nullptr;
  /// The stages to leave out.
  std::uint64_t skips = 0;
  Shortcuts shortcuts;
  CharacterState* character = nullptr;
};

struct StagesAccess {
  static GraphScratch& graph(StageScratch& scratch) noexcept { return scratch.graph_; }
  static std::array<Pose, 3>& poses(StageScratch& scratch) noexcept { return scratch.poses_; }
  static GraphState& entered(StageScratch& scratch) noexcept { return scratch.entered_; }
  static std::size_t offset(const Stages& stages, std::size_t stage) noexcept {
    return stages.offsets_[stage];
  }
};

[[nodiscard]] inline std::span<std::byte> bytes_of(CharacterState& state) noexcept {
  return std::as_writable_bytes(std::span(state.stages));
}

[[nodiscard]] inline Bytes bytes_of(const CharacterState& state) noexcept {
  return std::as_bytes(std::span(state.stages));
}

template <class Plain>
[[nodiscard]] Plain& plain_at(std::span<std::byte> bytes) noexcept {
  return *std::launder(reinterpret_cast<Plain*>(bytes.data()));
}

/// Gives a block with nothing else to a state that has none.
void start_block(CharacterState& state);

/// Makes a state fit that was saved before a stage was added, or was made of a GraphState alone.
void fit_block(const Stages& stages, CharacterState& state);

[[nodiscard]] inline CommonState& common_of(CharacterState& state) {
  if (state.stages.empty()) start_block(state);
  return plain_at<CommonState>(bytes_of(state).subspan(sizeof(PartHeader)));
}

[[nodiscard]] inline const CommonState& common_of(const CharacterState& state) noexcept {
  static constexpr CommonState kNew{};
  if (state.stages.empty()) return kNew;
  return *std::launder(
      reinterpret_cast<const CommonState*>(bytes_of(state).data() + sizeof(PartHeader)));
}

/// Empty if there is no such stage.
[[nodiscard]] std::span<std::byte> part_of(const Stages& stages, std::string_view name,
                                           CharacterState& state) noexcept;

/// Fills each part of `state` from the one of its tag and size in a whole block, or else with
/// zeros.
void copy_parts(Bytes block, CharacterState& state) noexcept;

/// The caller's stages, after another graph.
[[nodiscard]] Stages with_graph(const Stages& stages, Graph graph);

/// Moves the graph and the root.
void advance(const Stages& stages, double seconds, GroundQuery ground, EventSink on_event,
             StageScratch& scratch, CharacterState& state);

/// Writes the pose. Requires the scratch that this character was just advanced with.
void run_stages(const Stages& stages, Posing posing, GroundQuery ground, CharacterState& state,
                Pose& pose);

}  // namespace tarsus::detail
