#include "tarsus/core/file.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <optional>
#include <system_error>

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#include <windows.h>
#else
#include <unistd.h>
#endif

namespace tarsus {
namespace {

constexpr std::size_t kMaxFileBytes = 0x7FFFFFFF;

struct Closer {
  void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};
using File = std::unique_ptr<std::FILE, Closer>;

struct Status {
  bool regular;
  std::uint64_t size;
};

std::error_code last_error() { return {errno, std::generic_category()}; }

#ifdef _WIN32

std::wstring wide(const std::string& utf8) {
  const int bytes = static_cast<int>(utf8.size());
  std::wstring text(utf8.size(), L'\0');
  text.resize(MultiByteToWideChar(CP_UTF8, 0, utf8.data(), bytes, text.data(), bytes));
  return text;
}

File open_file(const std::string& path, const char* mode) {
  if (path == "/dev/stdin") {
    const int input = _dup(_fileno(stdin));
    if (input < 0) return nullptr;
    static_cast<void>(_setmode(input, _O_BINARY));
    return File(_fdopen(input, mode));
  }
  // MinGW's C library, msvcrt.dll, does not know the letter x.
  if (std::string_view(mode) == "wbx") {
    const int made = _wopen(wide(path).c_str(), _O_WRONLY | _O_CREAT | _O_EXCL | _O_BINARY,
                            _S_IREAD | _S_IWRITE);
    return File(made < 0 ? nullptr : _fdopen(made, "wb"));
  }
  return File(_wfopen(wide(path).c_str(), wide(mode).c_str()));
}

std::optional<Status> status_of(const std::string& path) {
  struct _stat64 status{};
  if (_wstat64(wide(path).c_str(), &status) != 0) return std::nullopt;
  return Status{(status.st_mode & _S_IFMT) == _S_IFREG, static_cast<std::uint64_t>(status.st_size)};
}

bool flush_to_disk(std::FILE* file) { return _commit(_fileno(file)) == 0; }

/// A new file inherits its folder's.
void copy_permissions(const std::string& /*path*/, std::FILE* /*file*/) {}

void remove_file(const std::string& path) { _wremove(wide(path).c_str()); }

std::error_code replace_file(const std::string& from, const std::string& to) {
  if (MoveFileExW(wide(from).c_str(), wide(to).c_str(), MOVEFILE_REPLACE_EXISTING)) return {};
  return {static_cast<int>(GetLastError()), std::system_category()};
}

#else

File open_file(const std::string& path, const char* mode) {
  return File(std::fopen(path.c_str(), mode));
}

std::optional<Status> status_of(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return Status{S_ISREG(status.st_mode), static_cast<std::uint64_t>(status.st_size)};
}

bool flush_to_disk(std::FILE* file) { return fsync(fileno(file)) == 0; }

/// As far as the user may, and the file system can.
void copy_permissions([[maybe_unused]] const std::string& path, [[maybe_unused]] std::FILE* file) {
#ifndef __wasi__
  struct stat old{};
  if (stat(path.c_str(), &old) != 0) return;
  const bool has_its_group = fchown(fileno(file), old.st_uid, old.st_gid) == 0 ||
                             fchown(fileno(file), static_cast<uid_t>(-1), old.st_gid) == 0;
  // What the old group was allowed must not pass to another.
  static_cast<void>(fchmod(fileno(file), old.st_mode & (has_its_group ? 0777U : 0707U)));
#endif
}

void remove_file(const std::string& path) { static_cast<void>(std::remove(path.c_str())); }

std::error_code replace_file(const std::string& from, const std::string& to) {
  return std::rename(from.c_str(), to.c_str()) == 0 ? std::error_code() : last_error();
}

#endif

std::string follow_links(const std::string& path) {
#if !defined(_WIN32) && !defined(__wasi__)
  const std::unique_ptr<char, decltype(&std::free)> real(realpath(path.c_str(), nullptr),
                                                         &std::free);
  if (real) return real.get();
#endif
  return path;
}

bool write_all(std::FILE* file, Bytes bytes) {
  return (bytes.empty() || std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size()) &&
         std::fflush(file) == 0;
}

std::error_code write_in_place(const std::string& path, Bytes bytes) {
  const File file = open_file(path, "wb");
  return file && write_all(file.get(), bytes) ? std::error_code() : last_error();
}

// The draft lies beside the file, because a rename is atomic only within one file system.
std::error_code write_and_rename(const std::string& path, Bytes bytes) {
  std::string draft;
  File file;
  for (int attempt = 0; !file; ++attempt) {
    draft = path + ".part" + std::to_string(attempt);
    file = open_file(draft, "wbx");
    if (!file && errno != EEXIST) return last_error();
  }

  copy_permissions(path, file.get());
  std::error_code error;
  if (!write_all(file.get(), bytes) || !flush_to_disk(file.get())) error = last_error();
  file.reset();
  if (!error) error = replace_file(draft, path);
  if (error) remove_file(draft);
  return error;
}

}  // namespace

Result<std::vector<std::byte>> read_file(const std::string& utf8_path) {
  const auto unreadable = [&](std::error_code cause) {
    return failure(ErrorCode::kIo, utf8_path + ": cannot read: " + cause.message());
  };
  const File file = open_file(utf8_path, "rb");
  if (!file) return unreadable(last_error());

  // The size is only a hint: a pipe has none. Asking for a byte more finds the end in one read.
  const std::optional<Status> status = status_of(utf8_path);
  std::uint64_t expected = status && status->regular ? status->size : 0;
  std::vector<std::byte> bytes;
  while (expected < kMaxFileBytes && bytes.size() < kMaxFileBytes) {
    const std::size_t filled = bytes.size();
    bytes.resize(static_cast<std::size_t>(expected) + 1);
    const std::size_t wanted = bytes.size() - filled;
    const std::size_t got = std::fread(bytes.data() + filled, 1, wanted, file.get());
    if (std::ferror(file.get()) != 0) return unreadable(last_error());
    if (got < wanted) {
      bytes.resize(filled + got);
      return bytes;
    }
    expected = std::min<std::uint64_t>(2 * expected + 4096, kMaxFileBytes - 1);
  }
  return failure(ErrorCode::kLimit, utf8_path + ": cannot read: the limit for a file is 2 GiB");
}

Result<void> write_file(const std::string& utf8_path, Bytes bytes) {
  const std::optional<Status> status = status_of(utf8_path);
  const std::error_code error = status && !status->regular
                                    ? write_in_place(utf8_path, bytes)
                                    : write_and_rename(follow_links(utf8_path), bytes);
  if (error) return failure(ErrorCode::kIo, utf8_path + ": cannot write: " + error.message());
  return {};
}

}  // namespace tarsus
