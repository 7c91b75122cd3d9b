// Graphs, and the characters that play them.

#include <nanobind/stl/array.h>

#include <cmath>

#include "binding.hpp"
#include "tarsus/config/graph.hpp"
#include "tarsus/play/character.hpp"

namespace tarsus::python {
namespace {

using Point = std::array<double, 3>;

nb::tuple describe_graph(const Graph& graph) {
  nb::list parameters;
  for (const GraphParameter& parameter : graph.parameters())
    parameters.append(to_text(parameter.name));
  nb::list states;
  for (std::size_t layer = 0; layer < graph.layer_count(); ++layer)
    states.append(to_texts(graph.state_names(layer)));
  return nb::make_tuple(parameters, states, to_texts(graph.track_names()));
}

/// An update may not throw. Python's side has made a `ground` that does not: it gives a height,
/// which is NaN for none, and a normal.
nb::list update(Character& character, double seconds, const std::optional<nb::callable>& ground) {
  const auto query = [&](Vec3d point) -> std::optional<Ground> {
    const auto [height, normal] =
        nb::cast<std::pair<double, Point>>((*ground)(point.x, point.y, point.z));
    if (std::isnan(height)) return std::nullopt;
    return Ground{height, {normal[0], normal[1], normal[2]}};
  };
  nb::list events;
  const auto keep = [&](const Event& event) { events.append(to_text(event.name)); };
  character.update(seconds, ground ? GroundQuery(query) : GroundQuery(), keep);
  return events;
}

void write_tracks(const Character& character, const Room<float>& out) {
  GraphScratch scratch(character.graph());
  character.graph().evaluate_tracks(character.state().graph, scratch, items_of<float>(out));
}

}  // namespace

void bind_characters(nb::module_& module) {
  nb::class_<Graph>(module, "Graph").def("describe", describe_graph);
  module.def("graph_of", [](const nb::dict& description, const Archive& archive) {
    return checked(read_graph(Document(value_of(description), "graph"), archive));
  });
  module.def("read_graph",
             [](const nb::bytes& toml, const std::string& name, const Archive& archive) {
               return checked(read_graph(view_of(toml), name, archive));
             });

  nb::class_<Character>(module, "Character")
      .def(nb::init<Graph>())
      .def("set",
           [](Character& character, const std::string& name, float value) {
             const Graph& graph = character.graph();
             graph.set(character.state().graph, checked(graph.parameter(name)), value);
           })
      .def("get",
           [](const Character& character, const std::string& name) {
             const Graph& graph = character.graph();
             return graph.get(character.state().graph, checked(graph.parameter(name)));
           })
      .def("state",
           [](const Character& character, std::size_t layer) {
             return character.graph().state_index(character.state().graph, layer);
           })
      .def("root", [](Character& character) { return report_of(character.root()); })
      .def("place", [](Character& character, Point at,
                       double heading) { character.root() = {{at[0], at[1], at[2]}, heading}; })
      .def("look_at",
           [](Character& character, const std::optional<Point>& at) {
             character.look_at(at ? std::optional(Vec3d{(*at)[0], (*at)[1], (*at)[2]})
                                  : std::nullopt);
           })
      .def("update", update)
      .def("matrices",
           [](const Character& character, const Room<float>& out) {
             std::ranges::copy(character.matrices(), items_of<Mat4>(out).begin());
           })
      .def("tracks", write_tracks)
      .def("save",
           [](const Character& character) {
             const std::vector<std::byte> saved = character.save();
             return nb::bytes(saved.data(), saved.size());
           })
      .def("restore", [](Character& character, const nb::bytes& saved) {
        checked(character.restore(view_of(saved)));
      });
}

}  // namespace tarsus::python
