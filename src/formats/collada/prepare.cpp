// Assimp does not say which of the file's vertices each of its own is, and joins those that are in
// one place though they have other weights or morphs. So it gets a label in place of each position.

#include <algorithm>
#include <array>
#include <iterator>
#include <sstream>

#include "formats/collada/steps.hpp"

namespace tarsus::collada {
namespace {

/// Where a <source> has its vectors.
struct Layout {
  pugi::xml_node array;
  std::size_t offset = 0;
  std::size_t stride = 3;

  [[nodiscard]] std::size_t count_in(std::size_t numbers) const {
    return numbers < offset + 3 ? 0 : (numbers - offset - 3) / stride + 1;
  }
};

Layout layout_of(const Xml& xml, pugi::xml_node source) {
  const pugi::xml_node accessor = source.child("technique_common").child("accessor");
  return {xml.find(accessor.attribute("source")), accessor.attribute("offset").as_uint(),
          std::max(accessor.attribute("stride").as_uint(), 3U)};
}

void label_positions(const Xml& copy, pugi::xml_node source, std::size_t number) {
  const Layout layout = layout_of(copy, source);
  std::istringstream given(layout.array.child_value());
  std::vector<std::string> words(std::istream_iterator<std::string>(given), {});
  for (std::size_t i = 0; i < layout.count_in(words.size()); ++i) {
    const std::array label{std::to_string(i), std::to_string(number), std::string("0")};
    std::ranges::copy(label, &words[layout.offset + i * layout.stride]);
  }
  std::string text;
  for (const std::string& word : words) text.append(text.empty() ? "" : " ").append(word);
  layout.array.text() = text.c_str();
}

/// What used a morph uses its base mesh instead.
void remove_morphs(const Xml& copy) {
  const auto skip_morph = [&](pugi::xml_attribute url) {
    const pugi::xml_attribute base = copy.find(url).child("morph").attribute("source");
    return !base.empty() && url.set_value(base.value());
  };
  for (const pugi::xpath_node skin : copy.document.select_nodes("//skin"))
    skip_morph(skin.node().attribute("source"));
  for (const pugi::xpath_node use : copy.document.select_nodes("//instance_controller")) {
    if (skip_morph(use.node().attribute("url"))) use.node().set_name("instance_geometry");
  }
  // Renamed, since removing one could free another of this list.
  for (const pugi::xpath_node morph : copy.document.select_nodes("//controller[morph]"))
    morph.node().set_name("extra");
}

}  // namespace

pugi::xml_node position_source_of(const Xml& xml, pugi::xml_node geometry) {
  const pugi::xml_node vertices = geometry.child("mesh").child("vertices");
  return xml.find(
      vertices.find_child_by_attribute("input", "semantic", "POSITION").attribute("source"));
}

std::vector<Vec3> positions_in(const Xml& xml, pugi::xml_node source) {
  const Layout layout = layout_of(xml, source);
  const std::vector<double> numbers = numbers_in(layout.array);
  std::vector<Vec3> positions(layout.count_in(numbers.size()));
  for (std::size_t i = 0; i < positions.size(); ++i) {
    const double* const v = &numbers[layout.offset + i * layout.stride];
    positions[i] = cast<float>(Vec3d{v[0], v[1], v[2]});
  }
  return positions;
}

pugi::xml_node morph_of(const Xml& xml, pugi::xml_node node) {
  pugi::xml_node mesh = xml.find(node.child("instance_controller").attribute("url"));
  if (!mesh) mesh = xml.find(node.child("instance_geometry").attribute("url"));
  if (!mesh.child("skin").empty()) mesh = xml.find(mesh.child("skin").attribute("source"));
  if (!mesh || !mesh.child("morph").empty()) return mesh.child("morph");
  // Blender has the node refer to the geometry, past its morph.
  for (const pugi::xml_node controller :
       xml.document.child("COLLADA").child("library_controllers")) {
    if (xml.find(controller.child("morph").attribute("source")) == mesh)
      return controller.child("morph");
  }
  return {};
}

pugi::xml_node morph_input(const Xml& xml, pugi::xml_node morph, const char* semantic) {
  return xml.find(morph.child("targets")
                      .find_child_by_attribute("input", "semantic", semantic)
                      .attribute("source"));
}

Prepared prepare(const Xml& xml) {
  Xml copy;
  pugi::xml_node root = copy.document.append_copy(xml.document.child("COLLADA"));
  copy.index();
  const auto pairs_of = [&](const char* query) {
    return std::pair(xml.document.child("COLLADA").select_nodes(query), root.select_nodes(query));
  };
  Prepared prepared;
  const auto [nodes, node_copies] = pairs_of(".//node");
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    std::string name = nodes[i].node().attribute("name").value();
    if (name.empty() || name.size() > 256 || prepared.nodes.contains(name))
      name = "unnamed node " + std::to_string(i);
    prepared.nodes[name] = nodes[i].node();
    pugi::xml_node node = node_copies[i].node();
    node.remove_attribute("name");
    node.append_attribute("name") = name.c_str();
  }
  const auto [geometries, geometry_copies] = pairs_of(".//geometry");
  for (std::size_t i = 0; i < geometries.size(); ++i) {
    prepared.sources.push_back(position_source_of(xml, geometries[i].node()));
    label_positions(copy, position_source_of(copy, geometry_copies[i].node()), i);
  }
  remove_morphs(copy);
  for (const char* library : {"library_animations", "library_animation_clips"}) {
    while (root.remove_child(library)) continue;
  }
  std::ostringstream text;
  copy.document.save(text, "", pugi::format_raw);
  prepared.text = text.str();
  return prepared;
}

}  // namespace tarsus::collada
