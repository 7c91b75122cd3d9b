#include "tarsus/core/files.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "tarsus/core/paths.hpp"

namespace tarsus {
namespace {

/// What the names of all that is in the folder begin with.
std::string prefix_of(const std::string& real_folder) {
  return real_folder == "." ? "" : joined(real_folder, "");
}

}  // namespace

Result<std::vector<std::byte>> MemoryFiles::read(const std::string& name) const {
  const auto found = content_.find(real_name(name));
  if (found != content_.end()) return found->second;
  return failure(ErrorCode::kIo, name + ": cannot read: no such file was given");
}

Result<void> MemoryFiles::write(const std::string& name, Bytes bytes) {
  put(name, {bytes.begin(), bytes.end()});
  return {};
}

Result<void> MemoryFiles::make_folder(const std::string& /*name*/) { return {}; }

void MemoryFiles::put(const std::string& name, std::vector<std::byte> bytes) {
  content_[real_name(name)] = std::move(bytes);
}

Files::Kind MemoryFiles::kind_of(const std::string& name) const {
  if (content_.contains(real_name(name))) return Kind::kFile;
  const std::string prefix = prefix_of(real_name(name));
  const auto next = content_.lower_bound(prefix);
  // A folder that an output is to be in needs no making.
  const bool is_folder =
      name.ends_with('/') || (next != content_.end() && next->first.starts_with(prefix));
  return is_folder ? Kind::kFolder : Kind::kAbsent;
}

Result<std::vector<std::string>> MemoryFiles::list(const std::string& folder) const {
  const std::string prefix = prefix_of(real_name(folder));
  std::set<std::string> names;
  for (const auto& [name, bytes] : content_) {
    if (!name.starts_with(prefix) || name[prefix.size()] == '/') continue;
    names.insert(name.substr(0, name.find('/', prefix.size())));
  }
  return std::vector(names.begin(), names.end());
}

std::string MemoryFiles::real_name(const std::string& name) const {
  return name.empty() ? "." : to_path(name).lexically_normal().generic_string();
}

bool MemoryFiles::are_same(const std::string& a, const std::string& b) const {
  return real_name(a) == real_name(b) && kind_of(a) == Kind::kFile;
}

Result<void> check_output(const Files& files, const std::string& output,
                          std::span<const std::string> inputs) {
  const Files::Kind kind = files.kind_of(output);
  if (kind == Files::Kind::kFolder)
    return failure(ErrorCode::kIo, output + ": cannot write: it is a folder");
  if (const std::string folder = folder_of(output);
      !folder.empty() && files.kind_of(folder + "/") != Files::Kind::kFolder) {
    return failure(ErrorCode::kIo, output + ": cannot write: its folder does not exist");
  }
  const auto is_output = [&](const std::string& input) { return files.are_same(input, output); };
  if (kind != Files::Kind::kFile || std::ranges::none_of(inputs, is_output)) return {};
  return failure(ErrorCode::kInvalidArgument,
                 output + ": the output is one of the inputs. Give it another name.");
}

}  // namespace tarsus
