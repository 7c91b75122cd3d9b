#include "linked_file.hpp"

#include <algorithm>
#include <charconv>
#include <filesystem>

#include "tarsus/core/paths.hpp"

namespace tarsus::detail {
namespace {

bool leads_outside(const std::filesystem::path& relative) {
  return relative.empty() || relative.has_root_path() || *relative.begin() == "..";
}

}  // namespace

std::string percent_decoded(std::string_view uri) {
  std::string text;
  while (!uri.empty()) {
    unsigned char byte = 0;
    const std::string_view digits = uri.substr(1, 2);
    const char* const end = digits.data() + digits.size();
    const bool escaped = uri.front() == '%' && digits.size() == 2 &&
                         std::from_chars(digits.data(), end, byte, 16).ptr == end;
    text.push_back(escaped ? static_cast<char>(byte) : uri.front());
    uri.remove_prefix(escaped ? 3 : 1);
  }
  return text;
}

Result<std::string> linked_file(std::string name, const Surroundings& surroundings) {
  const std::string shown = "'" + name.substr(0, 200) + "'";
  std::ranges::replace(name, '\\', '/');
  const std::size_t colon = name.find(':');
  const bool has_drive = colon == 1;
  if (name.starts_with("//") || (colon != std::string::npos && !has_drive) ||
      name.find('\0') != std::string::npos) {
    return failure(
        ErrorCode::kBadInput,
        shown + " is not a file's name, and Tarsus opens no URL. Put the file in the same folder.");
  }
  const std::filesystem::path folder = to_path(surroundings.folder);
  const std::filesystem::path relative = to_path(name).lexically_normal();
  const std::filesystem::path path = folder / relative;
  const Files& files = *surroundings.files;
  const std::filesystem::path real = to_path(files.real_name(to_utf8(path)));
  if (!surroundings.allows_outside &&
      (has_drive || leads_outside(relative) ||
       leads_outside(real.lexically_relative(to_path(files.real_name(surroundings.folder)))))) {
    return failure(
        ErrorCode::kBadInput,
        shown + " leads out of the file's folder. Move it there, or give `allow_outside_files`.");
  }
  // Reading one may never end.
  if (files.kind_of(to_utf8(path)) == Files::Kind::kOther)
    return failure(ErrorCode::kBadInput, shown + " is a pipe or a device");
  return to_utf8(path);
}

}  // namespace tarsus::detail
