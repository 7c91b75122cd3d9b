#pragma once

#include <string>
#include <vector>

#include "play/graph/graph_data.hpp"
#include "tarsus/core/messages.hpp"

namespace tarsus::detail {

/// A graph on its way from a description. A part at fault is left out, and the rest still checked.
struct GraphBuilder {
  GraphData graph;
  Faults faults;
  /// The joints of each leg that has contacts.
  std::vector<std::vector<int>> legs;

  /// The index, or after recording the fault, -1.
  int or_fault(const Result<int>& index, const std::string& place);
  /// kNoParameter for an empty name.
  int parameter(const std::string& name, const std::string& place);
};

/// `place` if there is one; else "`kind` '`name`'", after `outer` if there is that.
[[nodiscard]] std::string place_or(const std::string& place, const std::string& outer,
                                   const char* kind, const std::string& name);

[[nodiscard]] Node build_node(GraphBuilder& builder, const GraphNode& description,
                              const std::string& place, bool is_additive);

}  // namespace tarsus::detail
