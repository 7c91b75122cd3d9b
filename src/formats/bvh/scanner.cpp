#include "scanner.hpp"

#include <algorithm>
#include <utility>

#include "formats/bvh/steps.hpp"
#include "tarsus/core/text.hpp"

namespace tarsus::bvh {
namespace {

constexpr std::size_t kLongestQuote = 40;

bool is_blank(char c) noexcept { return c == ' ' || c == '\t'; }
bool is_line_end(char c) noexcept { return c == '\n' || c == '\r'; }
bool is_punctuation(char c) noexcept { return c == '{' || c == '}' || c == ':'; }
bool ends_word(char c) noexcept { return is_blank(c) || is_line_end(c) || is_punctuation(c); }

/// Old tools end a file with Ctrl-Z or pad it with zeros.
std::string_view without_padding(std::string_view text) noexcept {
  const std::size_t last = text.find_last_not_of(std::string_view(" \t\r\n\x1A\0", 6));
  return text.substr(0, last + 1);
}

}  // namespace

Scanner::Scanner(std::string_view text, std::string file_name)
    : first_(text.data()), rest_(without_padding(text)), file_name_(std::move(file_name)) {}

bool Scanner::skip_space_in_line() noexcept {
  while (!rest_.empty() && is_blank(rest_.front())) rest_.remove_prefix(1);
  return !rest_.empty() && !is_line_end(rest_.front());
}

bool Scanner::skip_space() noexcept {
  while (!skip_space_in_line()) {
    if (rest_.empty()) return false;
    rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : 1);
    ++line_;
  }
  return true;
}

std::string_view Scanner::peek_word() const noexcept {
  const auto length = std::ranges::find_if(rest_, ends_word) - rest_.begin();
  return rest_.substr(0, std::max<std::size_t>(static_cast<std::size_t>(length), 1));
}

std::string_view Scanner::word() noexcept {
  skip_space();
  const std::string_view next = peek_word();
  rest_.remove_prefix(next.size());
  return next;
}

bool Scanner::accept(std::string_view lower_case) noexcept {
  skip_space();
  if (!detail::equals_ignoring_case(peek_word(), lower_case)) return false;
  rest_.remove_prefix(lower_case.size());
  return true;
}

std::string_view Scanner::name() noexcept {
  skip_space_in_line();
  const std::string_view text = rest_.substr(0, rest_.find_first_of("{\r\n"));
  rest_.remove_prefix(text.size());
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

std::optional<double> Scanner::number() noexcept {
  if (!skip_space()) return std::nullopt;
  const std::string_view next = peek_word();
  std::optional<char> mark = decimal_mark_;
  if (!mark) {
    const std::size_t found = next.find_first_of(".,");
    if (found != std::string_view::npos) mark = next[found];
  }

  const std::optional<double> value = number_in(next, mark.value_or('.'));
  if (!value) return std::nullopt;
  rest_.remove_prefix(next.size());
  decimal_mark_ = mark;
  return value;
}

std::size_t Scanner::numbers(std::span<double> out) noexcept {
  if (!decimal_mark_ || rest_.data() - first_ < 8) return 0;
  return take_numbers(rest_, *decimal_mark_, out);
}

bool Scanner::has_more_lines_than(std::size_t limit) const noexcept {
  if (rest_.size() / 2 < limit) return false;
  std::size_t lines = 0;
  bool is_new_line = true;
  for (const char c : rest_) {
    if (is_blank(c)) continue;
    if (is_new_line && !is_line_end(c) && ++lines > limit) return true;
    is_new_line = is_line_end(c);
  }
  return false;
}

std::string Scanner::place() const { return file_name_ + ":" + std::to_string(line_); }

tl::unexpected<Error> Scanner::fail(const std::string& cause, ErrorCode code) const {
  return failure(Error(code, cause).at(place()));
}

tl::unexpected<Error> Scanner::expected(const std::string& what) {
  if (!skip_space()) return fail("the file ends where " + what + " should follow");
  return fail("expected " + what + ", not '" + std::string(peek_word().substr(0, kLongestQuote)) +
              "'");
}

}  // namespace tarsus::bvh
