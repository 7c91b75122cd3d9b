// Graphs, and the characters that play them.

#include <nanobind/stl/array.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>

#include <bit>
#include <cmath>

#include "binding.hpp"
#include "tarsus/anim/model_space.hpp"
#include "tarsus/anim/pose_input.hpp"
#include "tarsus/config/explanation.hpp"
#include "tarsus/config/graph.hpp"
#include "tarsus/play/character.hpp"

namespace tarsus::python {
namespace {

using Point = std::array<double, 3>;

Vec3d vector_of(Point point) { return {point[0], point[1], point[2]}; }

nb::tuple describe_graph(const Graph& graph) {
  nb::list parameters;
  for (const GraphParameter& parameter : graph.parameters())
    parameters.append(to_text(parameter.name));
  nb::list states;
  for (std::size_t layer = 0; layer < graph.layer_count(); ++layer)
    states.append(to_texts(graph.state_names(layer)));
  return nb::make_tuple(parameters, states, to_texts(graph.track_names()),
                        to_notes(graph.warnings()));
}

std::vector<Archive> archives_of(const nb::list& list) {
  std::vector<Archive> archives;
  for (const nb::handle item : list) archives.push_back(nb::cast<Archive>(item));
  return archives;
}

/// The names of the events that `act` fires.
template <class Act>
nb::list events_of(Act act) {
  nb::list events;
  act([&](const Event& event) { events.append(to_text(event.name)); });
  return events;
}

/// An update may not throw. Python's side has made a `ground` that does not: it gives a height,
/// which is NaN for none, a normal and two velocities.
nb::list update(Character& character, double seconds, const std::optional<nb::callable>& ground) {
  const auto query = [&](Vec3d point) -> std::optional<Ground> {
    const auto [height, normal, velocity, spin] =
        nb::cast<std::tuple<double, Point, Point, Point>>((*ground)(point.x, point.y, point.z));
    if (std::isnan(height)) return std::nullopt;
    return Ground{height, vector_of(normal), vector_of(velocity), vector_of(spin)};
  };
  return events_of([&](EventSink keep) {
    character.update(seconds, ground ? GroundQuery(query) : GroundQuery(), keep);
  });
}

void write_locals(const Pose& pose, std::span<Transform> out) {
  for (std::size_t joint = 0; joint < out.size(); ++joint) out[joint] = pose.get(joint);
}

/// `run` does not throw. It finds the pose and the stage's state in the three arrays, which
/// Python's side has checked by the time that it returns.
void add_stage(Character& character, const std::string& name, const std::string& before,
               const nb::callable& run, const Room<float>& locals, const Room<float>& model,
               const Room<std::uint8_t>& state) {
  const auto lend = [=](const StageFrame& frame, Pose& pose) {
    write_locals(pose, items_of<Transform>(locals));
    to_model_space(pose.skeleton(), pose, items_of<Mat4>(model));
    std::ranges::copy(frame.state, items_of<std::byte>(state).begin());
    if (!nb::cast<bool>(run(frame.seconds, frame.footing.is_teleported))) return;
    static_cast<void>(from_locals(items_of<const Transform>(locals), pose));
    std::ranges::copy(items_of<const std::byte>(state), frame.state.begin());
  };
  checked(character.add_stage({name, lend, state.size(), before}));
}

void bind_commands(nb::class_<Character>& characters) {
  characters
      .def("set",
           [](Character& character, std::string_view name, float value) {
             const Graph& graph = character.graph();
             graph.set(character.state().graph, checked(graph.parameter(name)), value);
           })
      .def("place", [](Character& character, Point at,
                       double heading) { character.root() = {vector_of(at), heading}; })
      .def("move_to", [](Character& character, Point at,
                         double heading) { checked(character.move_to({vector_of(at), heading})); })
      .def("teleport",
           [](Character& character, Point at, double heading) {
             checked(character.teleport({vector_of(at), heading}));
           })
      .def("look_at",
           [](Character& character, const std::optional<Point>& at) {
             character.look_at(at ? std::optional(vector_of(*at)) : std::nullopt);
           })
      .def("enter",
           [](Character& character, std::string_view state, double seconds, bool inertial,
              bool sync, double offset, std::string_view curve, std::optional<std::size_t> layer) {
             checked(character.enter(
                 state, {seconds, inertial, sync, offset, checked(curve_by_name(curve)), layer}));
           })
      .def("play",
           [](Character& character, std::string_view clip, std::string_view slot, double fade_in,
              double fade_out, double speed, double from) {
             checked(character.play(clip, {slot, fade_in, fade_out, speed, from}));
           })
      .def("stop", [](Character& character, std::string_view slot,
                      double seconds) { checked(character.stop(slot, seconds)); })
      .def("warp_to",
           [](Character& character, const std::optional<Point>& at, double heading,
              std::optional<double> time) {
             checked(character.warp_to(at ? std::optional(Mark{{vector_of(*at), heading}, time})
                                          : std::nullopt));
           })
      .def("inertialize", &Character::inertialize)
      .def("fade_from",
           [](Character& character, const Room<float>& model, double seconds) {
             Pose pose = character.pose();
             checked(from_model_space(items_of<const Mat4>(model), pose));
             character.fade_from(pose, seconds);
           })
      .def("pin",
           [](Character& character, std::string_view joint, Point at,
              const std::optional<std::array<double, 4>>& turn, double seconds) {
             checked(character.pin(
                 joint,
                 {vector_of(at), turn ? std::optional(std::bit_cast<Quatd>(*turn)) : std::nullopt,
                  seconds}));
           })
      .def("unpin", [](Character& character, std::string_view joint,
                       double seconds) { checked(character.unpin(joint, seconds)); })
      .def("set_wind",
           [](Character& character, Point velocity) { character.set_wind(vector_of(velocity)); });
}

void bind_questions(nb::class_<Character>& characters) {
  characters
      .def("get",
           [](const Character& character, std::string_view name) {
             const Graph& graph = character.graph();
             return graph.get(character.state().graph, checked(graph.parameter(name)));
           })
      .def("state",
           [](const Character& character, std::size_t layer) {
             return character.graph().state_index(character.state().graph, layer);
           })
      .def("playing", [](const Character& character,
                         std::string_view slot) { return to_text(character.playing(slot)); })
      .def("root", [](const Character& character) { return report_of(character.root()); })
      .def("root_motion",
           [](const Character& character) { return report_of(character.root_motion()); })
      .def("is_airborne", &Character::is_airborne)
      .def("explain", [](const Character& character) { return report_of(character.explain()); })
      .def("describe",
           [](const Character& character) { return to_text(to_string(character.explain())); })
      .def("matrices",
           [](const Character& character, const Room<float>& out) {
             std::ranges::copy(character.matrices(), items_of<Mat4>(out).begin());
           })
      .def("locals",
           [](const Character& character, const Room<float>& out) {
             write_locals(character.pose(), items_of<Transform>(out));
           })
      .def("tracks", [](Character& character, const Room<float>& out) {
        character.evaluate_tracks(items_of<float>(out));
      });
}

}  // namespace

void bind_characters(nb::module_& module) {
  nb::class_<Graph>(module, "Graph").def("describe", describe_graph);
  module.def(
      "graph_of", [](const nb::dict& description, const Archive& archive, const nb::list& more) {
        return checked(
            read_graph(Document(value_of(description), "graph"), archive, archives_of(more)));
      });
  module.def("read_graph", [](const nb::bytes& toml, const std::string& name,
                              const Archive& archive, const nb::list& more) {
    return checked(read_graph(view_of(toml), name, archive, archives_of(more)));
  });

  nb::class_<Character> characters(module, "Character");
  characters.def(nb::init<Graph>())
      .def("update", update)
      .def("add_stage", add_stage)
      .def("reload",
           [](Character& character, const Graph& graph) {
             return events_of([&](EventSink keep) { checked(character.reload(graph, keep)); });
           })
      .def("close_windows",
           [](Character& character) {
             return events_of([&](EventSink keep) { character.close_windows(keep); });
           })
      .def("save",
           [](const Character& character) {
             const std::vector<std::byte> saved = character.save();
             return nb::bytes(saved.data(), saved.size());
           })
      .def("restore", [](Character& character, const nb::bytes& saved) {
        checked(character.restore(view_of(saved)));
      });
  bind_commands(characters);
  bind_questions(characters);
}

}  // namespace tarsus::python
