#pragma once

#include <string>
#include <vector>

#include "tarsus/formats/source.hpp"

namespace tarsus::dcc {

/// A file's whole hierarchy, in its own unit and axes: a scene with a joint for each node, parents
/// first. The parts of one object follow each other among its meshes.
struct Tree {
  Scene scene;
  /// For each node, whether it is a mesh, a camera or a light.
  std::vector<bool> is_object;
  /// From the file's axes to y up.
  Transformd turn;
};

/// The file's unit, unless the user gives one. Fails if that is not a positive number.
[[nodiscard]] Result<double> unit_for(double own, const ReadOptions& options);

/// Appends the parts of one node's mesh, with their names and their weights mended.
void add_object(const std::string& name, std::vector<SourceMesh> parts, Scene& scene,
                std::vector<std::string>& notes);

/// Keeps the nodes that are a skeleton's as joints, in metres with y up, and validates the result.
/// `path` names a clip that has no name of its own, and starts each note.
[[nodiscard]] Result<Source> source_of(Tree tree, double unit, const std::string& path,
                                       std::vector<std::string> notes);

}  // namespace tarsus::dcc
