#include "xml.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "tarsus/core/messages.hpp"
#include "tarsus/core/units.hpp"
#include "tarsus/text/decode.hpp"

namespace tarsus::detail {

using tinyxml2::XMLElement;

Result<void> parse_xml(Bytes bytes, const std::string& path, tinyxml2::XMLDocument& xml) {
  std::string storage;
  const std::string_view text = decode_text(bytes, storage);
  if (xml.Parse(text.data(), text.size()) == tinyxml2::XML_SUCCESS && xml.RootElement() != nullptr)
    return {};
  return failure(ErrorCode::kBadInput,
                 path + ":" + std::to_string(std::max(xml.ErrorLineNum(), 1)) +
                     ": this is not well-formed XML (" + xml.ErrorName() + ")");
}

std::vector<XMLElement*> xml_children(XMLElement& parent, const char* name) {
  std::vector<XMLElement*> children;
  for (XMLElement* child = parent.FirstChildElement(name); child != nullptr;
       child = child->NextSiblingElement(name)) {
    children.push_back(child);
  }
  return children;
}

std::string xml_attribute(const XMLElement* element, const char* name) {
  const char* value = element != nullptr ? element->Attribute(name) : nullptr;
  return value != nullptr ? value : "";
}

Error xml_fault(const std::string& path, const XMLElement& element, const std::string& cause) {
  return {ErrorCode::kBadInput, path + ":" + std::to_string(element.GetLineNum()) + ": " + cause};
}

std::vector<std::string> xml_words(std::string_view text) {
  constexpr const char* kSpaces = " \t\r\n";
  std::vector<std::string> words;
  while (text.find_first_not_of(kSpaces) != std::string::npos) {
    text.remove_prefix(text.find_first_not_of(kSpaces));
    text.remove_prefix(words.emplace_back(text.substr(0, text.find_first_of(kSpaces))).size());
  }
  return words;
}

std::optional<std::vector<double>> xml_reals(std::string_view text) {
  std::vector<double> numbers;
  for (const std::string& word : xml_words(text)) {
    const Result<double> number = parse_offset(word);
    if (word.find_first_not_of("0123456789+-.eE") != std::string::npos || !number) return {};
    numbers.push_back(*number);
  }
  return numbers;
}

bool is_misspelling(const std::string& written, const std::string& word) {
  std::string ours = written;
  std::string theirs = word;
  std::ranges::sort(ours);
  std::ranges::sort(theirs);
  std::string odd_letters;
  std::ranges::set_symmetric_difference(ours, theirs, std::back_inserter(odd_letters));
  return odd_letters.size() <= (word.size() < 8 ? 2 : 3) &&
         suggest(written, {&word, 1}).ends_with('?');
}

std::string unknown_attribute(std::string_view element, const std::string& name,
                              const std::string& meant) {
  return "<" + std::string(element) + "> has no attribute '" + name + "'" +
         (meant.empty() ? "" : "; did you mean '" + meant + "'?");
}

}  // namespace tarsus::detail
