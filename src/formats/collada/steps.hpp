#pragma once

#include <assimp/scene.h>

#include <map>
#include <pugixml.hpp>
#include <span>
#include <string>
#include <vector>

#include "formats/dcc/follow.hpp"
#include "formats/dcc/tree.hpp"

// Assimp reads COLLADA's hierarchy, meshes, skins and materials. It draws straight lines between
// keys, and its versions differ over clips and morphs, so those are read from the XML here.

namespace tarsus::collada {

/// Empty for a null array, whatever its count.
template <class T>
[[nodiscard]] std::span<const T> all(const T* first, unsigned count) {
  return {first, first == nullptr ? 0 : count};
}

[[nodiscard]] inline Mat4d matrix_of(const aiMatrix4x4& m) {
  return Mat4d::from_columns({m.a1, m.b1, m.c1}, {m.a2, m.b2, m.c2}, {m.a3, m.b3, m.c3},
                             {m.a4, m.b4, m.c4});
}

/// A file's XML, and its elements by their ids.
struct Xml {
  pugi::xml_document document;
  std::map<std::string, pugi::xml_node> by_id;

  void index();
  /// The element that an attribute of the form "#id" refers to; or a null one.
  [[nodiscard]] pugi::xml_node find(pugi::xml_attribute url) const;
};

/// The numbers in an element's text.
[[nodiscard]] std::vector<double> numbers_in(pugi::xml_node element);

/// One factor of a node's transform: a <translate>, a <rotate>, a <matrix> and so on.
struct Factor {
  pugi::xml_node element;
  std::vector<double> numbers;
};

[[nodiscard]] std::vector<Factor> factors_of(pugi::xml_node node);
[[nodiscard]] Mat4d product_of(std::span<const Factor> factors);

/// The <source> of a <geometry>'s positions, and the positions in one.
[[nodiscard]] pugi::xml_node position_source_of(const Xml& xml, pugi::xml_node geometry);
[[nodiscard]] std::vector<Vec3> positions_in(const Xml& xml, pugi::xml_node source);

/// The <morph> of a node's mesh, and the <source> of one of its inputs; or null elements.
[[nodiscard]] pugi::xml_node morph_of(const Xml& xml, pugi::xml_node node);
[[nodiscard]] pugi::xml_node morph_input(const Xml& xml, pugi::xml_node morph,
                                         const char* semantic);

/// The file as Assimp gets it: without animations and morphs, with a name of its own for each node,
/// and with labels for positions. A label's y is an index into `sources`, and its x one into that.
struct Prepared {
  std::string text;
  std::map<std::string, pugi::xml_node> nodes;
  std::vector<pugi::xml_node> sources;
};

[[nodiscard]] Prepared prepare(const Xml& xml);

/// What the steps share.
struct Import {
  const Xml* xml = nullptr;
  const aiScene* source = nullptr;
  double unit = 1;
  dcc::Follower follower;
  dcc::Tree tree;
  /// For each of the tree's nodes, Assimp's and the XML's.
  std::vector<const aiNode*> nodes;
  std::vector<pugi::xml_node> elements;
  /// By the name that Assimp knows it by.
  std::map<std::string, int> indices;
  std::vector<std::string> notes;
};

/// Adds the meshes with their skins, morph targets and materials.
void read_meshes(const Prepared& prepared, Import& import);

/// Adds the clips that the file lists or, if it lists none, one of all its animations.
[[nodiscard]] Result<void> read_clips(Import& import, const std::string& usual_name);

}  // namespace tarsus::collada
