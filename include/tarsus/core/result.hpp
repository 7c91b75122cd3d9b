#pragma once

#include <cstdint>
#include <string>
#include <tl/expected.hpp>
#include <utility>

namespace tarsus {

/// What kind of thing went wrong. Programs branch on this; people read the message.
enum class ErrorCode : std::uint8_t {
  kIo,               ///< A file could not be read or written.
  kBadInput,         ///< Data is truncated, corrupted or against its specification.
  kUnsupported,      ///< Data is valid, but uses a format or feature that Tarsus lacks.
  kLimit,            ///< Data is past one of the documented limits.
  kInvalidArgument,  ///< The caller asked for something that makes no sense.
  kNoSolution,       ///< The request is well formed and cannot be met.
};

/// A failure: a code, and a sentence that says what, where, by how much and what to try.
class Error {
 public:
  Error(ErrorCode code, std::string message) : code_(code), message_(std::move(message)) {}

  /// The code is kept from version to version; the wording may improve.
  [[nodiscard]] ErrorCode code() const noexcept { return code_; }
  [[nodiscard]] const std::string& message() const noexcept { return message_; }

  /// The same error with "`place`: " in front, for a caller that knows the file or the clip.
  [[nodiscard]] Error at(const std::string& place) const {
    return {code_, place + ": " + message_};
  }

 private:
  ErrorCode code_;
  std::string message_;
};

/// A value, or the reason why there is none.
template <class T>
using Result = tl::expected<T, Error>;

/// What a function that returns a Result returns when it fails.
[[nodiscard]] inline tl::unexpected<Error> failure(Error error) {
  return tl::unexpected<Error>(std::move(error));
}

/// The same, of a new Error.
[[nodiscard]] inline tl::unexpected<Error> failure(ErrorCode code, std::string message) {
  return failure(Error(code, std::move(message)));
}

}  // namespace tarsus
