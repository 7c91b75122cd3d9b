#pragma once

#include <memory>
#include <string>

#include "tarsus/servo/bus.hpp"

namespace tarsus::detail {

[[nodiscard]] Result<std::unique_ptr<ServoBus>> open_i2c_bus(const std::string& device);

}  // namespace tarsus::detail

#if (defined(__unix__) || defined(__APPLE__)) && !defined(__wasm__)
#define TARSUS_HAS_DEVICES

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

namespace tarsus::detail {

/// An open device, and its name for errors.
class Descriptor {
 public:
  /// Opening and reading never wait, and a terminal does not become the process's own.
  [[nodiscard]] static Result<Descriptor> open(const std::string& path, int access) {
    Descriptor opened(path);
    opened.number_ = ::open(path.c_str(), access | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (opened.number_ >= 0) return opened;
    if (errno != EACCES) return opened.failed("cannot open it");
    return failure(ErrorCode::kIo, path + ": permission denied. Join the group that owns it, " +
                                       "such as dialout, i2c or input, and log in again");
  }

  /// Two programs that command one robot would throw it between their poses.
  [[nodiscard]] static Result<Descriptor> open_alone(const std::string& path) {
    Result<Descriptor> opened = open(path, O_RDWR);
    if (opened && flock(opened->number_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      return failure(ErrorCode::kIo, path + ": another program is using it");
    }
    return opened;
  }

  Descriptor(Descriptor&& other) noexcept
      : path_(std::move(other.path_)), number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&&) = delete;
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  [[nodiscard]] int number() const noexcept { return number_; }

  /// With the cause that errno gives, unless it is 0.
  [[nodiscard]] tl::unexpected<Error> failed(const std::string& what, int cause = errno) const {
    const std::string reason = cause == 0 ? "" : ": " + std::generic_category().message(cause);
    return failure(ErrorCode::kIo, path_ + ": " + what + reason);
  }

 private:
  explicit Descriptor(std::string path) : path_(std::move(path)) {}

  std::string path_;
  int number_ = -1;
};

#if defined(__linux__) || defined(__APPLE__)
/// For a rate that termios has no name for. Returns whether the port took it.
[[nodiscard]] bool set_unlisted_baud(const Descriptor& port, int baud);
#endif

}  // namespace tarsus::detail

#endif
