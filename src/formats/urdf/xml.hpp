#pragma once

#include <tinyxml2.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tarsus/core/bytes.hpp"
#include "tarsus/core/result.hpp"

// What the readers of URDF and MJCF share of reading XML.

namespace tarsus::detail {

/// On success there is a root element. Errors have the path and the line.
[[nodiscard]] Result<void> parse_xml(Bytes bytes, const std::string& path,
                                     tinyxml2::XMLDocument& xml);

[[nodiscard]] std::vector<tinyxml2::XMLElement*> xml_children(tinyxml2::XMLElement& parent,
                                                              const char* name = nullptr);
/// Empty if the element is null or lacks it.
[[nodiscard]] std::string xml_attribute(const tinyxml2::XMLElement* element, const char* name);
[[nodiscard]] Error xml_fault(const std::string& path, const tinyxml2::XMLElement& element,
                              const std::string& cause);

/// The parts of a text between white space.
[[nodiscard]] std::vector<std::string> xml_words(std::string_view text);
/// Those as finite numbers, if all of them are.
[[nodiscard]] std::optional<std::vector<double>> xml_reals(std::string_view text);

/// Whether `written` is `word` but for a slip of the hand. Other programs add words of their own to
/// these formats, so only such a near miss is taken for a mistake.
[[nodiscard]] bool is_misspelling(const std::string& written, const std::string& word);

/// For an attribute that the element cannot have. `meant` may be empty.
[[nodiscard]] std::string unknown_attribute(std::string_view element, const std::string& name,
                                            const std::string& meant);

}  // namespace tarsus::detail
