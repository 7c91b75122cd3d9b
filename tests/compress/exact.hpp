#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "tarsus/scene/scene.hpp"

// What a scene means, in plain double precision. Written from the glTF 2.0 specification, with
// none of the library's arithmetic, so that it can judge the library.

namespace tarsus::test {

/// Three rows of four.
using Matrix = std::array<std::array<double, 4>, 3>;

/// Normalises the rotation first.
Matrix exact_matrix(const Transformd& local);
Matrix exact_product(const Matrix& a, const Matrix& b);
Matrix rows_of(const Mat4& matrix);

/// Model space, for joints in any order.
std::vector<Matrix> exact_model(std::span<const int> parents, std::span<const Transformd> locals);

double exact_number(const Curve& curve, double time);
std::vector<Transformd> exact_pose(const Scene& scene, const SourceClip& clip, double time);

/// How far the farthest point of the ellipsoid with these radii is moved from `a` to `b`. It is
/// found by climbing, so it may be a little less than the truth and is never more.
double ball_distance(const Matrix& a, const Matrix& b, Vec3d radii);

/// Each vertex of a mesh, morphed and skinned.
std::vector<Vec3d> exact_vertices(const Scene& scene, const SourceMesh& mesh,
                                  const SourceClip& clip, std::span<const Matrix> model,
                                  double time);

/// Radians, the short way round.
double angle_between(Quatd a, Quatd b);

}  // namespace tarsus::test
