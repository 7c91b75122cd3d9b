#pragma once

#include <string>
#include <utility>
#include <vector>

#include "options.hpp"
#include "pipeline/gather.hpp"
#include "tarsus/bake/edit.hpp"

namespace tarsus::cli {

/// Edits as the command line gives them: the same changes to every clip that is chosen.
struct EditRequest {
  Edits edits;
  ClipChanges changes;
  std::vector<std::string> clips;
  std::vector<std::pair<std::string, std::string>> rename;

  [[nodiscard]] Edits combined() const;
};

void add_edit_options(Command& command, EditRequest& request);

/// The inputs, and the options that say how they become one scene.
void add_gather_options(Command& command, std::vector<std::string>& inputs, GatherOptions& gather);

void add_travel_options(Command& command, LocomotionOptions& locomotion);

}  // namespace tarsus::cli
