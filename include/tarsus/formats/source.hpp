#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tarsus/bake/scene.hpp"

namespace tarsus {

struct ReadOptions {
  /// Metres for each of the file's units; positive. By default the format's own, or else a guess.
  std::optional<double> unit;
};

/// What a reader makes of a file.
struct Source {
  /// In metres; passes validate().
  Scene scene;
  /// Metres for each of the file's units, as asked for, defined by the format or guessed.
  double unit = 1;
  /// What the user should know about how the file was read. Each starts with the file's name.
  std::vector<std::string> notes;
};

}  // namespace tarsus
