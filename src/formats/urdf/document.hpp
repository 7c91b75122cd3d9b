#pragma once

#include <tinyxml2.h>

#include <map>
#include <string>

#include "tarsus/core/bytes.hpp"
#include "tarsus/core/result.hpp"

namespace tarsus::detail {

/// urdfdom keeps neither the order of a file nor its lines, and refuses it for faults in parts that
/// Tarsus has no use for. So the XML is read once before it sees it.
struct UrdfDocument {
  std::string path;
  /// Only links and joints, with a material only for a visual that has a sound colour.
  std::string xml;
  /// Where each is declared: its line, and then its place among all of them.
  std::map<std::string, std::pair<int, int>> links;
  std::map<std::string, std::pair<int, int>> joints;

  /// With the line of the first joint or link that the message names.
  [[nodiscard]] Error error(const std::string& message) const;
};

/// What a capsule's <collision> or <visual> is named once it has been made a cylinder, which every
/// urdfdom reads.
inline constexpr const char* kCapsuleMark = "tarsus:capsule";

/// Refuses misspelt words, and angles in degrees.
[[nodiscard]] Result<void> check_for_mistakes(const std::string& path, tinyxml2::XMLElement& robot);

/// Unless it `keeps_visuals`, only those are kept that stand in for collision shapes.
[[nodiscard]] Result<UrdfDocument> read_urdf_document(Bytes bytes, const std::string& path,
                                                      bool keeps_visuals);

}  // namespace tarsus::detail
