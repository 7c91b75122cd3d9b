#include "play/graph/condition.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <string>

#include "play/names.hpp"

// A transition's condition: comparisons joined by 'and' and 'or', parsed into disjunctive normal
// form.

namespace tarsus::detail {
namespace {

constexpr std::string_view kSpaces = " \t\r\n";
constexpr std::string_view kSigns = "<>=!";
constexpr std::string_view kWordEnds = " \t\r\n<>=!";

std::vector<std::string_view> words_of(std::string_view text) {
  std::vector<std::string_view> words;
  for (std::size_t at = text.find_first_not_of(kSpaces); at < text.size();) {
    const bool is_sign = kSigns.find(text[at]) != std::string_view::npos;
    const std::size_t end =
        is_sign ? text.find_first_not_of(kSigns, at) : text.find_first_of(kWordEnds, at);
    words.push_back(text.substr(at, end - at));
    at = text.find_first_not_of(kSpaces, end);
  }
  return words;
}

/// Plain decimals. Not every standard library that the runtime builds with reads floats.
std::optional<float> decimal(std::string_view word) {
  if (word == "true" || word == "false") return word == "true" ? 1.0F : 0.0F;
  const double sign = word.starts_with('-') ? -1 : 1;
  if (word.starts_with('-') || word.starts_with('+')) word.remove_prefix(1);
  if (word.size() > 30 || std::ranges::count(word, '.') > 1 ||
      word.find_first_not_of('.') == std::string_view::npos ||
      word.find_first_not_of("0123456789.") != std::string_view::npos) {
    return std::nullopt;
  }
  double digits = 0;
  double divisor = 1;
  bool after_point = false;
  for (const char letter : word) {
    if (after_point) divisor *= 10;
    if (letter != '.') digits = digits * 10 + (letter - '0');
    after_point = after_point || letter == '.';
  }
  return static_cast<float>(sign * digits / divisor);
}

class ConditionParser {
 public:
  ConditionParser(std::string_view text, std::span<const GraphParameter> parameters)
      : words_(words_of(text)), parameters_(parameters) {}

  Result<Condition> parse() {
    Condition condition;
    for (bool is_alternative = false; !words_.empty();) {
      Result<Comparison> comparison = parse_comparison();
      if (!comparison) return failure(comparison.error());
      comparison->starts_alternative = is_alternative;
      condition.push_back(*comparison);
      if (peek().empty()) break;
      if (peek() != "and" && peek() != "or") return expected("'and' or 'or'");
      is_alternative = take() == "or";
    }
    return condition;
  }

 private:
  [[nodiscard]] std::string_view peek() const { return next_ < words_.size() ? words_[next_] : ""; }
  std::string_view take() { return words_[next_++]; }

  [[nodiscard]] tl::unexpected<Error> expected(const std::string& what) const {
    return failure(ErrorCode::kBadInput,
                   "expected " + what +
                       (peek().empty() ? " at the end" : ", not '" + std::string(peek()) + "'"));
  }

  Result<int> parse_subject() {
    if (peek() == "time" || peek() == "progress")
      return take() == "time" ? kStateTime : kStateProgress;
    if (peek().starts_with('(')) {
      return failure(ErrorCode::kBadInput, "there are no brackets; 'and' binds tighter than 'or'");
    }
    if (is_reserved_in_conditions(peek())) return expected("a parameter");
    return index_by_name(parameters_, &GraphParameter::name, take(), "parameter");
  }

  Result<Comparison> parse_test() {
    if (peek() == "finished") {
      take();
      return Comparison{kStateProgress, 1, false, true, true};
    }
    const Result<int> subject = parse_subject();
    if (!subject) return failure(subject.error());
    if (peek().find_first_of(kSigns) != 0) return Comparison{*subject, 0, true, false, true};

    constexpr std::array<std::string_view, 6> kRelations{"<", "<=", "==", "!=", ">=", ">"};
    if (std::ranges::count(kRelations, peek()) == 0) return expected("<, <=, ==, !=, >= or >");
    const std::string_view sign = take();
    const std::optional<float> value = decimal(peek());
    if (!value) return expected("a number such as 0.5");
    take();
    const bool differs = sign == "!=";
    return Comparison{*subject, *value, differs || sign[0] == '<', !differs && sign.size() == 2,
                      differs || sign[0] == '>'};
  }

  Result<Comparison> parse_comparison() {
    if (peek() != "not") return parse_test();
    take();
    return parse_test().map([](const Comparison& test) {
      return Comparison{test.subject, test.value, !test.if_less, !test.if_equal, !test.if_greater};
    });
  }

  std::vector<std::string_view> words_;
  std::span<const GraphParameter> parameters_;
  std::size_t next_ = 0;
};

}  // namespace

bool is_reserved_in_conditions(std::string_view word) {
  constexpr std::array<std::string_view, 7> kWords{"",     "and",      "or",      "not",
                                                   "time", "progress", "finished"};
  return std::ranges::count(kWords, word) > 0 ||
         word.find_first_of(kWordEnds) != std::string_view::npos;
}

Result<Condition> parse_condition(std::string_view text,
                                  std::span<const GraphParameter> parameters) {
  return ConditionParser(text, parameters).parse().map_error([&](const Error& error) {
    return error.at("in \"" + std::string(text) + "\"");
  });
}

bool holds(const Condition& condition, const GraphState& state, double time,
           double progress) noexcept {
  bool all = true;
  for (const Comparison& test : condition) {
    if (test.starts_alternative && all) return true;
    double value = test.subject == kStateTime ? time : progress;
    if (test.subject >= 0) value = state.inner.parameters[test.subject][0];
    const bool passes =
        value < test.value ? test.if_less : (value > test.value ? test.if_greater : test.if_equal);
    all = passes && (all || test.starts_alternative);
  }
  return all;
}

}  // namespace tarsus::detail
