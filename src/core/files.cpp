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

/// A file system may ignore letter case and the form of accents.
std::string key_of(const std::string& real_name) {
  std::string key;
  for (const char letter : to_utf8(to_path(real_name).filename())) {
    if (static_cast<unsigned char>(letter) >= 0x80) return {};
    key += static_cast<char>(letter | 0x20);
  }
  return key;
}

tl::unexpected<Error> is_an_input(const std::string& output) {
  return failure(ErrorCode::kInvalidArgument,
                 output + ": the output is one of the inputs. Give it another name.");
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
  if (name.empty()) return ".";
  std::string normal = to_utf8(to_path(name).lexically_normal());
#ifdef _WIN32
  std::ranges::replace(normal, '\\', '/');
#endif
  return normal;
}

bool MemoryFiles::are_same(const std::string& a, const std::string& b) const {
  return real_name(a) == real_name(b) && kind_of(a) == Kind::kFile;
}

Result<std::vector<std::byte>> ForwardedFiles::read(const std::string& name) const {
  return inner_->read(name);
}

Result<std::vector<std::byte>> ForwardedFiles::read_replaceable(const std::string& name) const {
  return inner_->read_replaceable(name);
}

Result<void> ForwardedFiles::write(const std::string& name, Bytes bytes) {
  return inner_->write(name, bytes);
}

Result<void> ForwardedFiles::check_writable(const std::string& name) const {
  return inner_->check_writable(name);
}

Result<void> ForwardedFiles::make_folder(const std::string& name) {
  return inner_->make_folder(name);
}

Files::Kind ForwardedFiles::kind_of(const std::string& name) const { return inner_->kind_of(name); }

Result<std::vector<std::string>> ForwardedFiles::list(const std::string& folder) const {
  return inner_->list(folder);
}

std::string ForwardedFiles::real_name(const std::string& name) const {
  return inner_->real_name(name);
}

bool ForwardedFiles::are_same(const std::string& a, const std::string& b) const {
  return inner_->are_same(a, b);
}

Result<std::vector<std::byte>> JobFiles::read(const std::string& name) const {
  std::string key = key_of(real_name(name));
  // A spin lock, since WebAssembly's library has no mutex.
  while (is_busy_.test_and_set(std::memory_order_acquire)) continue;
  read_.emplace(std::move(key), name);
  is_busy_.clear(std::memory_order_release);
  return ForwardedFiles::read(name);
}

Result<void> JobFiles::write(const std::string& name, Bytes bytes) {
  return check_writable(name).and_then([&] { return ForwardedFiles::write(name, bytes); });
}

Result<void> JobFiles::check_writable(const std::string& name) const {
  if (kind_of(name) == Kind::kFile) {
    for (auto [at, end] = read_.equal_range(key_of(real_name(name))); at != end; ++at) {
      if (are_same(at->second, name)) return is_an_input(name);
    }
  }
  return ForwardedFiles::check_writable(name);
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
  if (kind == Files::Kind::kFile && std::ranges::any_of(inputs, is_output))
    return is_an_input(output);
  return files.check_writable(output);
}

}  // namespace tarsus
