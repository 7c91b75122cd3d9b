#include "hierarchy.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "tarsus/anim/skeleton.hpp"

namespace tarsus::bvh {
namespace {

constexpr std::array<std::string_view, 9> kChannelNames = {"xposition", "yposition", "zposition",
                                                           "xrotation", "yrotation", "zrotation",
                                                           "xscale",    "yscale",    "zscale"};

Result<Vec3d> read_offset(Scanner& scanner) {
  Vec3d offset;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::optional<double> number = scanner.number();
    if (!number) return scanner.expected("the three numbers of an OFFSET");
    offset[axis] = *number;
  }
  return offset;
}

std::optional<Channel> accept_channel(Scanner& scanner) {
  for (std::size_t i = 0; i < kChannelNames.size(); ++i) {
    if (scanner.accept(kChannelNames[i])) {
      return Channel{static_cast<Channel::Kind>(i / 3), static_cast<std::uint8_t>(i % 3)};
    }
  }
  return std::nullopt;
}

Result<std::vector<Channel>> read_channels(Scanner& scanner) {
  const std::optional<double> count = scanner.number();
  if (!count) return scanner.expected("the number of channels");
  if (*count < 0 || *count > kChannelNames.size() || *count != std::floor(*count)) {
    return scanner.fail("a joint has from 0 to 9 channels");
  }
  std::vector<Channel> channels;
  while (channels.size() < static_cast<std::size_t>(*count)) {
    const std::optional<Channel> channel = accept_channel(scanner);
    if (!channel) return scanner.expected("a channel such as Xposition or Zrotation");
    // A rotation may come back to an axis, as in Z, X, Z.
    const auto repeats = [&](Channel earlier) {
      return earlier.kind == channel->kind && earlier.axis == channel->axis;
    };
    if (channel->kind != Channel::Kind::kRotation && std::ranges::any_of(channels, repeats)) {
      return scanner.fail("the joint lists a position or scale channel twice");
    }
    channels.push_back(*channel);
  }
  return channels;
}

/// Keeps its own stack of open joints, so that no depth of nesting overflows the call stack.
class HierarchyReader {
 public:
  explicit HierarchyReader(Scanner& scanner) : scanner_(&scanner) {}

  Result<Hierarchy> read() && {
    if (!scanner_->accept("hierarchy")) return scanner_->expected("HIERARCHY");
    while (hierarchy_.joints.empty() || !open_.empty() || !scanner_->accept("motion")) {
      const Result<void> step = open_.empty() ? read_root() : read_statement();
      if (!step) return failure(step.error());
    }
    return std::move(hierarchy_);
  }

 private:
  struct OpenJoint {
    std::size_t index = 0;
    bool has_offset = false;
    bool has_channels = false;
  };

  Result<void> read_root() {
    if (scanner_->accept("root")) return open_joint();
    if (hierarchy_.joints.empty()) return scanner_->expected("ROOT");
    // Files with several roots may repeat the heading.
    if (scanner_->accept("hierarchy")) return {};
    return scanner_->expected("MOTION or another ROOT");
  }

  Result<void> read_statement() {
    if (scanner_->accept("offset")) return set_offset();
    if (scanner_->accept("channels")) return set_channels();
    if (scanner_->accept("joint")) return open_joint();
    if (scanner_->accept("end") || scanner_->accept("endsite")) return read_end_site();
    if (scanner_->accept("}")) return close_joint();
    return scanner_->expected("OFFSET, CHANNELS, JOINT, End Site or the '}' of " + current_name());
  }

  Result<void> open_joint() {
    const std::size_t index = hierarchy_.joints.size();
    if (index == kMaxJoints) {
      return scanner_->fail("the rig passes the limit of " + std::to_string(kMaxJoints) + " joints",
                            ErrorCode::kLimit);
    }
    const std::string_view name = scanner_->name();
    hierarchy_.joints.push_back(
        {.name = name.empty() ? "node_" + std::to_string(index) : std::string(name),
         .parent = open_.empty() ? -1 : static_cast<int>(open_.back().index)});
    open_.push_back({.index = index});
    if (!scanner_->accept("{")) return scanner_->expected("the '{' of a joint");
    return {};
  }

  Result<void> close_joint() {
    if (!open_.back().has_offset) return scanner_->fail(current_name() + " has no OFFSET");
    open_.pop_back();
    return {};
  }

  Result<void> set_offset() {
    if (std::exchange(open_.back().has_offset, true)) {
      return scanner_->fail(current_name() + " has a second OFFSET");
    }
    const Result<Vec3d> offset = read_offset(*scanner_);
    if (!offset) return failure(offset.error());
    hierarchy_.joints[open_.back().index].rest.translation = *offset;
    return {};
  }

  Result<void> set_channels() {
    if (std::exchange(open_.back().has_channels, true)) {
      return scanner_->fail(current_name() + " has a second CHANNELS");
    }
    Result<std::vector<Channel>> channels = read_channels(*scanner_);
    if (!channels) return failure(channels.error());
    hierarchy_.groups.push_back({open_.back().index, std::move(*channels)});
    return {};
  }

  Result<void> read_end_site() {
    scanner_->name();  // "Site", and whatever an exporter puts after it.
    if (!scanner_->accept("{")) return scanner_->expected("the '{' of an End Site");
    if (!scanner_->accept("offset")) return scanner_->expected("the OFFSET of an End Site");
    const Result<Vec3d> offset = read_offset(*scanner_);
    if (!offset) return failure(offset.error());
    if (!scanner_->accept("}")) return scanner_->expected("the '}' of an End Site");
    std::optional<Vec3d>& tip = hierarchy_.joints[open_.back().index].tip;
    if (!tip || length(*offset) > length(*tip)) tip = *offset;
    return {};
  }

  [[nodiscard]] std::string current_name() const {
    return "joint '" + hierarchy_.joints[open_.back().index].name + "'";
  }

  Scanner* scanner_;
  Hierarchy hierarchy_;
  std::vector<OpenJoint> open_;
};

}  // namespace

Result<Hierarchy> read_hierarchy(Scanner& scanner) { return HierarchyReader(scanner).read(); }

}  // namespace tarsus::bvh
