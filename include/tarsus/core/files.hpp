#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "tarsus/core/bytes.hpp"
#include "tarsus/core/result.hpp"

namespace tarsus {

/// A virtual file system: named bytes, which are all that readers and jobs know of the world. Names
/// are UTF-8, with slashes between folders. Several threads may read at once.
class Files {
 public:
  /// kOther is a pipe, a device, or something that cannot be told.
  enum class Kind : std::uint8_t { kAbsent, kFile, kFolder, kOther };

  Files() = default;
  Files(const Files&) = default;
  Files(Files&&) = default;
  Files& operator=(const Files&) = default;
  Files& operator=(Files&&) = default;
  virtual ~Files() = default;

  /// Errors name the file.
  [[nodiscard]] virtual Result<std::vector<std::byte>> read(const std::string& name) const = 0;
  /// The same of a file that the caller may go on to replace, such as a saved run.
  [[nodiscard]] virtual Result<std::vector<std::byte>> read_replaceable(
      const std::string& name) const {
    return read(name);
  }
  /// Creates or replaces a file, whole or not at all.
  [[nodiscard]] virtual Result<void> write(const std::string& name, Bytes bytes) = 0;
  /// Why write() would refuse the name whatever the bytes, if it would.
  [[nodiscard]] virtual Result<void> check_writable(const std::string& /*name*/) const {
    return {};
  }
  /// Also those above it. One that is there already is no error.
  [[nodiscard]] virtual Result<void> make_folder(const std::string& name) = 0;

  [[nodiscard]] virtual Kind kind_of(const std::string& name) const = 0;
  /// The whole names of what is directly in a folder, sorted, without links to other folders. An
  /// empty name is the current folder.
  [[nodiscard]] virtual Result<std::vector<std::string>> list(const std::string& folder) const = 0;
  /// The name without `..` and with symbolic links followed, as far as it exists.
  [[nodiscard]] virtual std::string real_name(const std::string& name) const = 0;
  /// Whether both exist and are one file.
  [[nodiscard]] virtual bool are_same(const std::string& a, const std::string& b) const = 0;
};

/// The computer's own files. A WebAssembly build has none.
[[nodiscard]] Files& disk();

/// Files that are only in memory, such as those dropped on a page. Any name can be written.
class MemoryFiles final : public Files {
 public:
  [[nodiscard]] Result<std::vector<std::byte>> read(const std::string& name) const override;
  [[nodiscard]] Result<void> write(const std::string& name, Bytes bytes) override;
  [[nodiscard]] Result<void> make_folder(const std::string& name) override;
  [[nodiscard]] Kind kind_of(const std::string& name) const override;
  [[nodiscard]] Result<std::vector<std::string>> list(const std::string& folder) const override;
  [[nodiscard]] std::string real_name(const std::string& name) const override;
  [[nodiscard]] bool are_same(const std::string& a, const std::string& b) const override;

  /// Takes the bytes over.
  void put(const std::string& name, std::vector<std::byte> bytes);

 private:
  std::map<std::string, std::vector<std::byte>> content_;
};

/// Passes every call on to other files, which must outlive it.
class ForwardedFiles : public Files {
 public:
  explicit ForwardedFiles(Files& inner) : inner_(&inner) {}

  [[nodiscard]] Result<std::vector<std::byte>> read(const std::string& name) const override;
  [[nodiscard]] Result<std::vector<std::byte>> read_replaceable(
      const std::string& name) const override;
  [[nodiscard]] Result<void> write(const std::string& name, Bytes bytes) override;
  [[nodiscard]] Result<void> check_writable(const std::string& name) const override;
  [[nodiscard]] Result<void> make_folder(const std::string& name) override;
  [[nodiscard]] Kind kind_of(const std::string& name) const override;
  [[nodiscard]] Result<std::vector<std::string>> list(const std::string& folder) const override;
  [[nodiscard]] std::string real_name(const std::string& name) const override;
  [[nodiscard]] bool are_same(const std::string& a, const std::string& b) const override;

 private:
  Files* inner_;
};

/// The files as one job sees them: it cannot replace any that it has read, under any name.
class JobFiles final : public ForwardedFiles {
 public:
  using ForwardedFiles::ForwardedFiles;

  [[nodiscard]] Result<std::vector<std::byte>> read(const std::string& name) const override;
  [[nodiscard]] Result<void> write(const std::string& name, Bytes bytes) override;
  [[nodiscard]] Result<void> check_writable(const std::string& name) const override;

 private:
  /// By what all spellings of a file's name share, so that few need be compared.
  mutable std::multimap<std::string, std::string> read_;
  mutable std::atomic_flag is_busy_;
};

/// Whether a job that reads `inputs` may write `output`: it is none of them, and no folder, and its
/// own folder exists. Call it before the work, so that a mistyped name costs no wait.
[[nodiscard]] Result<void> check_output(const Files& files, const std::string& output,
                                        std::span<const std::string> inputs = {});

}  // namespace tarsus
