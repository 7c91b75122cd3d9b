#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "tarsus/core/messages.hpp"
#include "tarsus/core/units.hpp"
#include "teleop/pilot.hpp"

namespace tarsus::detail {
namespace {

constexpr std::size_t kLongestLine = 1024;

tl::unexpected<Error> bad_order(std::string cause) {
  return failure(ErrorCode::kBadInput, std::move(cause));
}

/// JSON's punctuation counts as space, so a flat object reads the same as `speed=0.1 turn=0`.
Result<std::vector<std::string_view>> words_of_order(std::string_view line) {
  constexpr std::string_view kSpace = " \t{}:,=";
  if (std::ranges::count(line, '{') != std::ranges::count(line, '}')) {
    return bad_order("an object must begin and end on one line");
  }
  std::vector<std::string_view> words;
  for (std::size_t start = 0; (start = line.find_first_not_of(kSpace, start)) < line.size();) {
    if (line[start] == '#') break;
    const bool quoted = line[start] == '"';
    if (quoted) ++start;
    const std::size_t end = line.find_first_of(quoted ? "\"" : kSpace, start);
    if (quoted && end == std::string_view::npos) return bad_order("a quotation is not closed");
    words.push_back(line.substr(start, end - start));
    start = std::min(end, line.size()) + 1;
  }
  return words;
}

class LinePilot final : public Pilot {
 public:
  explicit LinePilot(const PilotSetup& setup) : gaits_(setup.gaits) {}

  Result<bool> take(unsigned char byte, DriveOrders& orders) override {
    const bool after_return = std::exchange(after_return_, byte == '\r');
    if (byte == '\n' && after_return) return false;
    if (byte != '\n' && byte != '\r' && line_.size() < kLongestLine) {
      line_ += static_cast<char>(byte);
      if (lines_ == 0 && line_ == "\xEF\xBB\xBF") line_.clear();
      return false;
    }
    ++lines_;
    Result<bool> obeyed = line_.size() < kLongestLine ? obey(orders) : bad_order("it is too long");
    line_.clear();
    if (obeyed) return obeyed;
    return bad_order("input line " + std::to_string(lines_) + ": " + obeyed.error().message());
  }

  [[nodiscard]] double usual_timeout() const noexcept override { return 0.5; }

 private:
  /// Takes the whole line or none of it.
  Result<bool> obey(DriveOrders& orders) const {
    const auto words = words_of_order(line_);
    if (!words) return failure(words.error());
    DriveOrders changed = orders;
    for (std::size_t i = 0; i < words->size(); i += 2) {
      const std::string_view value = i + 1 < words->size() ? (*words)[i + 1] : "";
      if (const auto done = set((*words)[i], value, changed); !done) return failure(done.error());
    }
    orders = changed;
    return !words->empty() || line_.starts_with('{');
  }

  Result<void> set(std::string_view key, std::string_view value, DriveOrders& orders) const {
    const auto number = [&](auto& target, Result<double> (*parse)(std::string_view)) {
      return parse(value)
          .map([&](double parsed) { target = parsed; })
          .map_error([&](const Error& error) { return error.at(std::string(key)); });
    };
    WalkCommand& command = orders.command;
    if (key == "speed") return number(command.forward, parse_speed);
    if (key == "sideways") return number(command.sideways, parse_speed);
    if (key == "turn") return number(command.turn, parse_turn_rate);
    if (key == "height") return number(command.height, parse_offset);
    if (key == "roll") return number(command.roll, parse_angle);
    if (key == "pitch") return number(command.pitch, parse_angle);
    if (key == "gait") return choose_gait(value, orders);
    if (key == "sit") {
      if (value != "true" && value != "false") return bad_order("sit must be true or false");
      command.sit = value == "true";
      return {};
    }
    if (key == "time") return bad_order("a live command has no time: it holds from when it comes");
    const std::vector<std::string> known{"speed", "sideways", "turn", "height",
                                         "roll",  "pitch",    "gait", "sit"};
    return bad_order("there is no key '" + std::string(key) + "'" + suggest(key, known));
  }

  Result<void> choose_gait(std::string_view name, DriveOrders& orders) const {
    std::vector<std::string> known;
    for (const Gait& gait : gaits_) known.push_back(gait.name);
    orders.gait = static_cast<std::size_t>(std::ranges::find(known, name) - known.begin());
    if (orders.gait < known.size()) return {};
    return bad_order("there is no gait '" + std::string(name) + "'" + suggest(name, known));
  }

  std::span<const Gait> gaits_;
  std::string line_;
  std::size_t lines_ = 0;
  bool after_return_ = false;
};

}  // namespace

std::unique_ptr<Pilot> make_line_pilot(const PilotSetup& setup) {
  return std::make_unique<LinePilot>(setup);
}

}  // namespace tarsus::detail
