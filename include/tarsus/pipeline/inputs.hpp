#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "tarsus/formats/source.hpp"

// What the jobs on several files share: how their clips are gathered onto one rig.

namespace tarsus {

/// Told each thing that the user should know, in a fixed order, on the calling thread. May be
/// empty.
using NoteSink = std::function<void(const std::string&)>;

struct GatherOptions {
  /// The file that gives the rest pose, skins and meshes; its clips are taken only if it is an
  /// input too. By default the first input that has a skinned mesh, a skin or a joint.
  std::optional<std::string> rig;
  ReadOptions read;
  /// Whether clips lose the still time before their first key.
  bool trim_start = false;
  /// Whether an input that cannot be read or bound is passed over, as long as another can.
  bool keep_going = false;
  /// Whether it is an error that no file has a joint.
  bool needs_rig = true;
};

/// What one input gave.
struct GatheredFile {
  std::string path;
  /// Under their final names.
  std::vector<std::string> clips;
  std::vector<std::string> missing_joints;
  std::vector<std::string> extra_joints;
};

}  // namespace tarsus
