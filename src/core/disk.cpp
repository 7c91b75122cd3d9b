#include <algorithm>
#include <filesystem>
#include <system_error>

#include "tarsus/core/file.hpp"
#include "tarsus/core/files.hpp"
#include "tarsus/core/paths.hpp"

namespace tarsus {
namespace {

namespace fs = std::filesystem;

class Disk final : public Files {
 public:
  [[nodiscard]] Result<std::vector<std::byte>> read(const std::string& name) const override {
    return read_file(name);
  }

  [[nodiscard]] Result<void> write(const std::string& name, Bytes bytes) override {
    return write_file(name, bytes);
  }

  [[nodiscard]] Result<void> make_folder(const std::string& name) override {
    std::error_code error;
    fs::create_directories(to_path(name), error);
    if (error) return failure(ErrorCode::kIo, name + ": " + error.message());
    return {};
  }

  [[nodiscard]] Kind kind_of(const std::string& name) const override {
    std::error_code error;
    const fs::file_type type = fs::status(to_path(name), error).type();
    if (type == fs::file_type::not_found) return Kind::kAbsent;
    if (type == fs::file_type::regular) return Kind::kFile;
    return type == fs::file_type::directory ? Kind::kFolder : Kind::kOther;
  }

  [[nodiscard]] Result<std::vector<std::string>> list(const std::string& folder) const override {
    std::vector<std::string> names;
    std::error_code error;
    for (fs::directory_iterator entry(to_path(folder.empty() ? "." : folder), error);
         !error && entry != fs::end(entry); entry.increment(error)) {
      // Such a link may lead round in a circle.
      if (std::error_code unknown; entry->is_symlink(unknown) && entry->is_directory(unknown))
        continue;
      names.push_back(to_utf8(to_path(folder) / entry->path().filename()));
    }
    if (error) return failure(ErrorCode::kIo, folder + ": cannot list: " + error.message());
    std::ranges::sort(names);
    return names;
  }

  [[nodiscard]] std::string real_name(const std::string& name) const override {
    std::error_code error;
    const fs::path whole = fs::absolute(to_path(name.empty() ? "." : name), error);
    const fs::path real = fs::weakly_canonical(whole, error);
    return to_utf8(error ? whole.lexically_normal() : real);
  }

  [[nodiscard]] bool are_same(const std::string& a, const std::string& b) const override {
    std::error_code error;
    return fs::equivalent(to_path(a), to_path(b), error);
  }
};

}  // namespace

Files& disk() {
  static Disk files;
  return files;
}

}  // namespace tarsus
