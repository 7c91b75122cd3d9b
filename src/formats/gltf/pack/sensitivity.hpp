#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "tarsus/core/box.hpp"
#include "tarsus/scene/scene.hpp"

// How far a change to a mesh moves its vertices, in the rest pose and at any time of any clip.
//
// Moving weight from joint a to joint b moves a vertex p by that much of (Mb - Ma) p. The greatest
// length of that over time is convex in p, so it is found at the nodes of a lattice around the
// vertices, and interpolating between them can only overstate it.

namespace tarsus::gltf::pack {

/// At least the matrix's spectral norm, by Gershgorin's circles; just that, unless it shears.
[[nodiscard]] double stretch_of(const Mat4d& matrix);

class Sensitivity {
 public:
  /// Fails on a clip of too many frames. The scene must outlive the result.
  [[nodiscard]] static Result<Sensitivity> measure(const Scene& scene);

  /// The most metres that one unit of a mesh becomes; for a skinned one, of any mesh of its skin.
  [[nodiscard]] double stretch(std::size_t mesh) const;
  /// The same at one vertex.
  [[nodiscard]] double stretch(std::size_t mesh, std::size_t vertex) const;
  /// The same for one unit of a joint.
  [[nodiscard]] double joint_stretch(std::size_t joint) const { return joint_stretches_[joint]; }
  /// How far morph targets can move a vertex, in the units of its mesh.
  [[nodiscard]] double morph_reach(std::size_t mesh, std::size_t vertex) const {
    return morph_reaches_[mesh].empty() ? 0 : morph_reaches_[mesh][vertex];
  }
  /// The most that the sizes of its morph weights add up to, and at least 1.
  [[nodiscard]] double morph_load(std::size_t mesh) const { return morph_loads_[mesh]; }
  /// The most metres that a vertex moves with these influences, which are among its own.
  [[nodiscard]] double reweighted(std::size_t mesh, std::size_t vertex,
                                  std::span<const std::uint16_t> joints,
                                  std::span<const float> weights) const;

 private:
  static constexpr std::size_t kNodes = 27;

  /// Two entries of a skin that share vertices.
  struct Pair {
    Box box;
    std::array<double, kNodes> separations{};
    /// In the pose that was added last.
    std::array<Vec3d, kNodes> last{};
  };
  struct SkinBounds {
    /// For each entry; negative for one that no vertex follows.
    std::vector<double> stretches;
    std::map<std::pair<std::uint16_t, std::uint16_t>, Pair> pairs;
  };

  explicit Sensitivity(const Scene& scene);
  void add_pairs(const SourceMesh& mesh);
  void add_pose(std::span<const Mat4d> model, bool follows_last);
  [[nodiscard]] double separation(std::size_t mesh, std::size_t vertex, std::uint16_t a,
                                  std::uint16_t b) const;

  const Scene* scene_;
  std::vector<SkinBounds> skins_;
  std::vector<double> joint_stretches_;
  std::vector<double> morph_loads_;
  /// For each mesh with morph targets, how far they can move each vertex.
  std::vector<std::vector<double>> morph_reaches_;
};

}  // namespace tarsus::gltf::pack
