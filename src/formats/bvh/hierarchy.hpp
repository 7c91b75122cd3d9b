#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "scanner.hpp"
#include "tarsus/scene/scene.hpp"

namespace tarsus::bvh {

struct Channel {
  enum class Kind : std::uint8_t { kPosition, kRotation, kScale };
  Kind kind = Kind::kPosition;
  std::uint8_t axis = 0;
};

/// The channels of one CHANNELS line, in their order there.
struct ChannelGroup {
  std::size_t joint = 0;
  std::vector<Channel> channels;
};

/// A file's HIERARCHY section, in the file's own unit.
struct Hierarchy {
  /// Each after its parent.
  std::vector<SourceJoint> joints;
  /// In the order of a row's values.
  std::vector<ChannelGroup> groups;
};

/// Reads from the start of the file through the word MOTION.
[[nodiscard]] Result<Hierarchy> read_hierarchy(Scanner& scanner);

}  // namespace tarsus::bvh
