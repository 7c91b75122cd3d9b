#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tarsus/anim/decoded_clip.hpp"
#include "tarsus/anim/palette_batch.hpp"
#include "tarsus/anim/skin.hpp"
#include "tarsus/core/parallel.hpp"
#include "tarsus/play/stages.hpp"

namespace tarsus {

/// A level of detail (LOD): how characters are posed from some distance on.
struct CrowdLevel {
  /// Metres from the viewer.
  double distance = 0;
  /// Updates from one new pose to the next.
  std::uint32_t interval = 1;
  /// Joints that stay at rest with all below them, such as fingers.
  std::vector<std::string> resting;
  /// Stages that do not run, such as "feet" or "springs".
  std::vector<std::string> skips;
};

/// The inputs of one update of a crowd.
struct CrowdFrame {
  double seconds = 0;
  Vec3d viewer;
  /// Both are called with a character's index, on any of the threads. `on_pose` may change the
  /// pose, as with IK, before it becomes matrices.
  FunctionRef<void(std::size_t, const Event&)> on_event;
  FunctionRef<void(std::size_t, Pose&)> on_pose;
  /// For CharacterStates, as a Character's. It is called on any of the threads.
  GroundQuery ground;
};

/// A crowd: one animation graph for any number of characters, with levels of detail. Holds only
/// working memory: the characters are the caller's states, to add, remove, place and steer at will.
/// It keeps up to 1 MB of the states' shortest clips decompressed.
/// GraphStates play the graph alone. CharacterStates, from stages().start(), run its stages too.
class Crowd {
 public:
  /// Levels are in order of distance; nearer than the first, characters have full detail.
  /// A character's palette serves all the meshes of the graph's archive, skinned or rigid.
  [[nodiscard]] static Result<Crowd> create(Graph graph, std::span<const CrowdLevel> levels = {});
  /// The same for a mesh of the caller's.
  [[nodiscard]] static Result<Crowd> create(Graph graph, Skin skin,
                                            std::span<const CrowdLevel> levels = {});
  /// The same with stages of the caller's.
  [[nodiscard]] static Result<Crowd> create(Stages stages, std::optional<Skin> skin = {},
                                            std::span<const CrowdLevel> levels = {});

  /// They start its CharacterStates, and take the commands for them.
  [[nodiscard]] const Stages& stages() const noexcept { return stages_; }

  /// The matrices of one character.
  [[nodiscard]] std::size_t palette_size() const noexcept { return skin_.joints.size(); }
  /// Where in those a mesh of the archive finds its own. Requires a crowd made without a skin.
  [[nodiscard]] std::size_t palette_offset(const Mesh& mesh) const noexcept;

  /// Updates every character, wherever the viewer is, and writes the palettes of those whose turn
  /// it is, in model space. Characters past the count of the last call are posed at once. Is
  /// deterministic on any threads, and does not allocate. Requires palettes.size() ==
  /// characters.size() * palette_size().
  void update(std::span<GraphState> characters, const CrowdFrame& frame, std::span<Mat3x4> palettes,
              const ParallelFor& parallel_for = {});
  void update(std::span<CharacterState> characters, const CrowdFrame& frame,
              std::span<Mat3x4> palettes, const ParallelFor& parallel_for = {});

 private:
  struct Level {
    double squared_distance = 0;
    std::uint32_t interval = 1;
    std::optional<JointMask> detail;
    std::uint64_t skips = 0;
  };
  struct Worker {
    StageScratch scratch;
    PaletteBatch batch;
    std::vector<Mat4> model;
  };

  Crowd(Stages stages, Skin skin);
  /// Null if it is not the character's turn to be posed.
  [[nodiscard]] const Level* level_to_pose(std::size_t index, Vec3d from_viewer) const noexcept;
  /// Each returns whether it wrote the worker's pose.
  bool play(std::size_t index, GraphState& character, const CrowdFrame& frame, EventSink on_event,
            Worker& worker) const;
  bool play(std::size_t index, CharacterState& character, const CrowdFrame& frame,
            EventSink on_event, Worker& worker) const;
  template <class State>
  void update_all(std::span<State> characters, const CrowdFrame& frame, std::span<Mat3x4> palettes,
                  const ParallelFor& parallel_for);

  Stages stages_;
  Skin skin_;
  /// For each of the graph's clips.
  std::vector<std::optional<DecodedClip>> decoded_;
  std::vector<Level> levels_;
  std::vector<Worker> workers_;
  std::uint64_t updates_ = 0;
  std::size_t known_characters_ = 0;
};

}  // namespace tarsus
