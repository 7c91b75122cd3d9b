#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tarsus/scene/scene.hpp"

namespace tarsus {

struct ReadOptions {
  /// Metres for each of the file's units; positive. By default the format's own, or else a guess.
  std::optional<double> unit;
  /// Whether a file may name buffers and textures outside its own folder. None may name a URL.
  bool allow_outside_files = false;
  /// For an ozz animation: the file of its skeleton. By default the one beside it that fits.
  std::optional<std::string> skeleton;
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

/// What a writer makes of a scene.
struct Written {
  /// The whole file, text or not.
  std::string bytes;
  /// What the format could not hold.
  std::vector<std::string> notes;
};

}  // namespace tarsus
