#include "tarsus/core/download.hpp"

#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>

namespace tarsus::detail {
namespace {

constexpr std::size_t kLookedAt = 1024;

/// The start of a text, in lower case and without spaces. Leaving out NULs and all that is not
/// ASCII makes it the same in every encoding, with a byte-order mark or without.
std::string squeezed(Bytes bytes) {
  std::string text;
  for (const std::byte byte : bytes.first(std::min(bytes.size(), kLookedAt))) {
    const int code = std::to_integer<int>(byte);
    // No text has these, and binary data soon does.
    if (code > 0 && code < '\t') break;
    if (code > ' ' && code < 0x7F)
      text += static_cast<char>(code >= 'A' && code <= 'Z' ? code - 'A' + 'a' : code);
  }
  return text;
}

/// Past an XML declaration and any comments.
std::string_view after_prolog(std::string_view text) {
  while (text.starts_with("<?") || text.starts_with("<!--")) {
    const std::string_view end = text[1] == '?' ? "?>" : "-->";
    const std::size_t at = text.find(end);
    text = at == std::string_view::npos ? "" : text.substr(at + end.size());
  }
  return text;
}

const char* stand_in_for(Bytes bytes) {
  const std::string whole = squeezed(bytes);
  const std::string_view text = after_prolog(whole);
  const auto begins = [&](std::initializer_list<std::string_view> starts) {
    return std::ranges::any_of(starts, [&](auto start) { return text.starts_with(start); });
  };
  if (begins({"versionhttps://git-lfs"}))
    return "a Git LFS pointer, not the file itself. Run 'git lfs pull'.";
  if (begins({"<!doctypehtml", "<html", "<head>", "<body>"}))
    return "an HTML page, not the file itself. Check its address, and download the raw file.";
  // Object stores answer in XML, APIs in JSON, and hosts of raw files in a line of text.
  const bool is_short = bytes.size() < kLookedAt;
  if (begins({"<error>", "<errorxmlns"}) ||
      (is_short && begins({R"({"error")", R"({"errors")", R"({"message")", "400:", "401:", "403:",
                           "404:", "429:", "404notfound", "404pagenotfound", "notfound",
                           "entrynotfound", "forbidden", "unauthorized", "accessdenied"})))
    return "a server's error message, not the file itself. Check its address, and your access.";
  return nullptr;
}

}  // namespace

Result<void> check_download(Bytes bytes) {
  const char* const found = stand_in_for(bytes);
  if (found == nullptr) return {};
  return failure(ErrorCode::kBadInput, std::string("this is ") + found);
}

}  // namespace tarsus::detail
