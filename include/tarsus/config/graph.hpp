#pragma once

#include <string>

#include "tarsus/core/bytes.hpp"
#include "tarsus/fields/table.hpp"
#include "tarsus/play/graph.hpp"
#include "tarsus/play/script.hpp"

// Graphs from TOML, as docs/graphs.md describes it. An error has a line for each fault,
// which starts with the file and the line in it.

namespace tarsus {

/// Reads the file, and builds its graph on the archives' clips, as Graph::create does.
[[nodiscard]] Result<Graph> open_graph(const std::string& utf8_path, Archive archive,
                                       std::span<const Archive> more = {});

/// `name` is what errors call the text.
[[nodiscard]] Result<Graph> read_graph(Bytes toml, const std::string& name, Archive archive,
                                       std::span<const Archive> more = {});

/// From a table that did not come from text, such as an object of Python or JavaScript.
[[nodiscard]] Result<Graph> read_graph(const Document& file, Archive archive,
                                       std::span<const Archive> more = {});

/// As a transition spells it: "smooth", "linear", "ease-in" or "ease-out".
[[nodiscard]] Result<FadeCurve> curve_by_name(std::string_view name);

/// The inputs of a run of `graph`.
[[nodiscard]] Result<Script> read_script(Bytes toml, const std::string& name, const Graph& graph);

}  // namespace tarsus
