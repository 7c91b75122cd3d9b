#pragma once

#include "bake/compress/budget.hpp"
#include "bake/compress/search_settings.hpp"

namespace tarsus::detail {

/// One clip to compress, and what is asked of it.
struct Job : Motion {
  const Survey* survey;
  Budget budget;
  SearchSettings search;

  /// How much of the room of the joints from `slot` down one unit of a component may take.
  [[nodiscard]] double lever(std::size_t slot, std::size_t component) const {
    return survey->joints[slot].levers[component] / budget.least_rooms[slot];
  }
};

}  // namespace tarsus::detail
