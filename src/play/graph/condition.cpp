#include "play/graph/condition.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <utility>

#include "play/names.hpp"

// A transition's condition, parsed by recursive descent into jumping code: each comparison says
// which comes next, so that 'and', 'or', 'not' and brackets need no stack.

namespace tarsus::detail {
namespace {

constexpr std::string_view kSpaces = " \t\r\n";
constexpr std::string_view kSigns = "<>=!";
constexpr std::string_view kWordEnds = " \t\r\n<>=!";

bool is_parameter(std::string_view word, std::span<const GraphParameter> parameters) {
  return std::ranges::find(parameters, word, &GraphParameter::name) != parameters.end();
}

std::vector<std::string_view> words_of(std::string_view text,
                                       std::span<const GraphParameter> parameters) {
  std::vector<std::string_view> words;
  for (std::size_t at = text.find_first_not_of(kSpaces); at < text.size();) {
    const bool is_sign = kSigns.find(text[at]) != std::string_view::npos;
    const std::size_t end =
        is_sign ? text.find_first_not_of(kSigns, at) : text.find_first_of(kWordEnds, at);
    std::string_view word = text.substr(at, end - at);
    // A parameter's name may have brackets in it.
    if (!is_parameter(word, parameters))
      word = word.substr(0, std::max<std::size_t>(word.find_first_of("()"), 1));
    words.push_back(word);
    at = text.find_first_not_of(kSpaces, at + word.size());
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

/// The ways out of a part of a condition, which are yet to be told where they lead: each is three
/// times a comparison's index, plus an outcome.
struct Exits {
  std::vector<std::size_t> if_true;
  std::vector<std::size_t> if_false;
};

class ConditionParser {
 public:
  ConditionParser(std::string_view text, std::span<const GraphParameter> parameters)
      : words_(words_of(text, parameters)), parameters_(parameters) {}

  Result<Condition> parse() {
    if (words_.empty()) return condition_;
    const Result<Exits> exits = parse_list("or", 0);
    if (!exits) return failure(exits.error());
    if (!peek().empty()) return expected("'and' or 'or'");
    lead(exits->if_true, kHolds);
    lead(exits->if_false, kFails);
    return condition_;
  }

 private:
  [[nodiscard]] std::string_view peek() const { return next_ < words_.size() ? words_[next_] : ""; }
  std::string_view take() { return words_[next_++]; }
  bool takes(std::string_view word) {
    if (peek() != word) return false;
    ++next_;
    return true;
  }

  [[nodiscard]] tl::unexpected<Error> expected(const std::string& what) const {
    return failure(ErrorCode::kBadInput,
                   "expected " + what +
                       (peek().empty() ? " at the end" : ", not '" + std::string(peek()) + "'"));
  }

  void lead(const std::vector<std::size_t>& exits, int to) {
    for (const std::size_t exit : exits) condition_[exit / 3].next[exit % 3] = to;
  }

  Exits compare(int subject, float value, std::array<bool, 3> passes) {
    Exits exits;
    for (std::size_t outcome = 0; outcome < 3; ++outcome)
      (passes[outcome] ? exits.if_true : exits.if_false).push_back(3 * condition_.size() + outcome);
    condition_.push_back({subject, value});
    return exits;
  }

  Result<int> parse_subject() {
    if (takes("time")) return kStateTime;
    if (takes("progress")) return kStateProgress;
    // A parameter may have this name, and then it is meant.
    if (!is_parameter("remaining", parameters_) && takes("remaining")) return kStateRemaining;
    if (is_reserved_in_conditions(peek()) || peek() == ")") return expected("a parameter");
    return index_by_name(parameters_, &GraphParameter::name, take(), "parameter");
  }

  Result<Exits> parse_test() {
    if (takes("finished")) return compare(kStateProgress, 1, {false, true, true});
    const Result<int> subject = parse_subject();
    if (!subject) return failure(subject.error());
    if (peek().find_first_of(kSigns) != 0) return compare(*subject, 0, {true, false, true});

    constexpr std::array<std::string_view, 6> kRelations{"<", "<=", "==", "!=", ">=", ">"};
    if (std::ranges::count(kRelations, peek()) == 0) return expected("<, <=, ==, !=, >= or >");
    const std::string_view sign = take();
    const std::optional<float> value = decimal(peek());
    if (!value) return expected("a number such as 0.5");
    take();
    const bool differs = sign == "!=";
    return compare(
        *subject, *value,
        {differs || sign[0] == '<', !differs && sign.size() == 2, differs || sign[0] == '>'});
  }

  Result<Exits> parse_term(int depth) {
    constexpr int kDeepest = 32;
    if (depth > kDeepest) return failure(ErrorCode::kBadInput, "brackets nest at most 32 deep");
    if (takes("not")) {
      return parse_term(depth + 1).map(
          [](Exits exits) { return Exits{std::move(exits.if_false), std::move(exits.if_true)}; });
    }
    if (!takes("(")) return parse_test();
    Result<Exits> exits = parse_list("or", depth + 1);
    if (exits && !takes(")")) return expected("'and', 'or' or ')'");
    return exits;
  }

  /// Parts joined by one word: those of 'or' are lists of 'and', and those of that are terms.
  Result<Exits> parse_list(std::string_view word, int depth) {
    const bool is_or = word == "or";
    Exits all;
    std::vector<std::size_t>& decided = is_or ? all.if_true : all.if_false;
    std::vector<std::size_t>& undecided = is_or ? all.if_false : all.if_true;
    do {
      lead(undecided, static_cast<int>(condition_.size()));
      Result<Exits> part = is_or ? parse_list("and", depth) : parse_term(depth);
      if (!part) return part;
      std::ranges::copy(is_or ? part->if_true : part->if_false, std::back_inserter(decided));
      undecided = is_or ? part->if_false : part->if_true;
    } while (takes(word));
    return all;
  }

  std::vector<std::string_view> words_;
  std::span<const GraphParameter> parameters_;
  std::size_t next_ = 0;
  Condition condition_;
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

}  // namespace tarsus::detail
