#include "cli/studio/parcel.hpp"

#include <span>
#include <utility>

#include "tarsus/text/json.hpp"

namespace tarsus::cli {

Result<Parcel> read_parcel(std::string_view bytes) {
  const std::size_t line = bytes.find('\n');
  const auto cut_short = failure(ErrorCode::kBadInput, "the page's request is cut short");
  if (line == std::string_view::npos) return cut_short;
  Result<Value> head = parse_json(bytes.substr(0, line));
  if (!head) return failure(head.error());
  Parcel parcel{std::move(*head)};
  auto rest = std::as_bytes(std::span(bytes)).subspan(line + 1);
  for (const Value& file : parcel.head["files"].children) {
    if (file.children.size() != 2) return cut_short;
    const auto size = static_cast<std::size_t>(file.children[1].integer);
    if (size > rest.size()) return cut_short;
    const auto content = rest.first(size);
    parcel.files[file.children[0].text] = {content.begin(), content.end()};
    rest = rest.subspan(size);
  }
  return parcel;
}

std::string write_parcel(const Parcel& parcel) {
  Value head = parcel.head;
  head.add("files", Value::array(parcel.files, [](const auto& file) {
             return Value::array(std::vector<Value>{file.first, file.second.size()});
           }));
  std::string bytes = json_text(head) + '\n';
  for (const auto& [name, content] : parcel.files)
    bytes.append(reinterpret_cast<const char*>(content.data()), content.size());
  return bytes;
}

}  // namespace tarsus::cli
