#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "tarsus/core/result.hpp"

namespace tarsus::bvh {

/// Walks through a BVH file's text and knows which line it is on. Lines end in LF, CRLF or CR.
class Scanner {
 public:
  Scanner(std::string_view text, std::string file_name);

  /// Moves to the next thing that is not space, and says whether there is one.
  bool skip_space() noexcept;
  /// The same without leaving the line.
  bool skip_space_in_line() noexcept;

  /// The next word; a brace or a colon is a word of its own. Empty at the end of the text.
  std::string_view word() noexcept;
  /// Takes the next word if it is `lower_case` in any letter case.
  bool accept(std::string_view lower_case) noexcept;
  /// The rest of the line up to an opening brace, without space at its ends.
  std::string_view name() noexcept;
  /// Takes the next word if it is a finite number. Its decimal mark may be a point or a comma, but
  /// must be the same throughout the file: otherwise "1,234" might mean a thousand and more.
  std::optional<double> number() noexcept;
  /// The same for many on this line at once, though perhaps not for all. Returns how many it took.
  std::size_t numbers(std::span<double> out) noexcept;

  [[nodiscard]] std::size_t bytes_left() const noexcept { return rest_.size(); }
  /// Of those that are left and not blank.
  [[nodiscard]] bool has_more_lines_than(std::size_t limit) const noexcept;
  /// "file:line".
  [[nodiscard]] std::string place() const;
  /// An error on the current line.
  [[nodiscard]] tl::unexpected<Error> fail(const std::string& cause,
                                           ErrorCode code = ErrorCode::kBadInput) const;
  /// An error that says what should come next, and what does.
  [[nodiscard]] tl::unexpected<Error> expected(const std::string& what);

 private:
  [[nodiscard]] std::string_view peek_word() const noexcept;

  const char* first_;
  std::string_view rest_;
  std::string file_name_;
  std::size_t line_ = 1;
  std::optional<char> decimal_mark_;
};

}  // namespace tarsus::bvh
