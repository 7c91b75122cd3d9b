#pragma once

#include <vector>

#include "tarsus/play/character.hpp"
#include "tarsus/scene/scene.hpp"

namespace tarsus::detail {

/// A character's run as one clip, with a key for each update and the root's movement in its poses.
class RunRecording {
 public:
  /// Fails if so many updates would take too much memory.
  [[nodiscard]] static Result<RunRecording> create(const Graph& graph, std::uint64_t updates,
                                                   double rate);

  void add(Character& character);

  /// The body's rig and meshes, and the clip "run". A key's time is that at which its update ended.
  [[nodiscard]] Result<Scene> to_scene() const;

 private:
  RunRecording(Graph graph, double rate) : graph_(std::move(graph)), rate_(rate) {}

  Graph graph_;
  double rate_;
  /// Update by update.
  std::vector<Transform> locals_;
  std::vector<float> tracks_;
};

}  // namespace tarsus::detail
