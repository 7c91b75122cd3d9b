#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "tarsus/anim/mesh.hpp"
#include "tarsus/core/matrix.hpp"
#include "tarsus/core/vec3.hpp"
#include "tarsus/scene/appearance.hpp"

// Meshes before they are stored. tarsus/anim/mesh.hpp describes the fields that are not described
// here.

namespace tarsus {

/// A morph target (blend shape), as sparse offsets.
struct SourceMorphTarget {
  std::string name;
  float rest_weight = 0;
  std::vector<std::uint32_t> vertices;
  std::vector<Vec3> positions;
  std::vector<Vec3> normals;
  std::vector<Vec3> tangents;
};

/// A skinned or rigid triangle mesh.
struct SourceMesh {
  std::string name;
  std::string material;
  /// An index among the scene's skins, or -1 for a rigid mesh.
  int skin = -1;
  /// What a rigid mesh hangs on, and how; -1 is model space.
  int joint = -1;
  Mat4d joint_from_mesh;

  /// How many entries of its skin each vertex follows: 1 to 8, or 0 in a rigid mesh.
  std::size_t influences = 0;
  /// That many of each for each vertex, as normalize_weights() leaves them.
  std::vector<std::uint16_t> joints;
  std::vector<float> weights;

  std::vector<Vec3> positions;
  std::vector<Vec3> normals;
  std::vector<Vec3> tangents;
  std::vector<float> tangent_signs;
  std::vector<std::array<float, 2>> uvs;
  std::vector<std::uint32_t> indices;
  std::vector<SourceMorphTarget> targets;

  MeshAppearance appearance;

  /// Empty for linear blend skinning. Otherwise for each vertex from 0, which is that, to 1, which
  /// is dual quaternion skinning.
  std::vector<float> dual_weights;

  [[nodiscard]] Skinning skinning() const;
};

/// What normalize_weights() had to mend, in vertices.
struct WeightRepairs {
  /// Those whose weights did not add up to 1, or had a negative one; and the sum that was worst.
  std::size_t rescaled = 0;
  double worst_sum = 1;
  /// Those that lost their lightest weights, since they had more than 8.
  std::size_t trimmed = 0;
};

/// Takes any number of influences, puts each vertex's heaviest first, keeps at most 8, makes them
/// add up to 1, and lowers `influences` to the most that a vertex uses. A vertex with no weight
/// follows its first joint. Requires `influences` joints and weights for each vertex.
WeightRepairs normalize_weights(SourceMesh& mesh);

}  // namespace tarsus
