#include <algorithm>
#include <array>
#include <cmath>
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

struct Order {
  /// With those of the objects about it: "linear.x".
  std::string key;
  std::string_view value;
};

/// Takes the word, the quotation or the list in brackets that `rest` starts with.
Result<std::string_view> take_word(std::string_view& rest) {
  if (rest.starts_with('[')) {
    const std::size_t end = rest.find(']');
    if (end == std::string_view::npos) return bad_order("a list is not closed");
    const std::string_view items = rest.substr(1, end - 1);
    rest.remove_prefix(end + 1);
    return items;
  }
  const bool quoted = rest.starts_with('"');
  if (quoted) rest.remove_prefix(1);
  const std::size_t end = std::min(rest.find_first_of(quoted ? "\"" : " \t{}:,="), rest.size());
  if (quoted && end == rest.size()) return bad_order("a quotation is not closed");
  const std::string_view word = rest.substr(0, end);
  rest.remove_prefix(end + (quoted ? 1 : 0));
  return word;
}

/// Colons, commas and equals signs count as space, so an object of JSON reads the same as
/// `speed=0.1 turn=0`. An object that has a key gives that key too, with an empty value.
Result<std::vector<Order>> orders_in(std::string_view rest) {
  std::vector<Order> orders;
  std::vector<std::string> prefixes{""};
  bool wants_value = false;
  while (!rest.empty() && rest.front() != '#') {
    const char next = rest.front();
    if (next == '{') {
      prefixes.push_back(std::exchange(wants_value, false) ? orders.back().key + "."
                                                           : prefixes.back());
    } else if (next == '}') {
      prefixes.pop_back();
      wants_value = false;
      if (prefixes.empty()) break;
    } else if (std::string_view(" \t:,=").find(next) == std::string_view::npos) {
      const Result<std::string_view> word = take_word(rest);
      if (!word) return failure(word.error());
      if (wants_value) {
        orders.back().value = *word;
      } else {
        orders.push_back({prefixes.back() + std::string(*word)});
      }
      wants_value = !wants_value;
      continue;
    }
    rest.remove_prefix(1);
  }
  if (prefixes.size() != 1) return bad_order("an object must begin and end on one line");
  return orders;
}

/// Of a list that must have `count` of them, which `layout` names.
Result<std::vector<std::string_view>> items_of(std::string_view list, std::size_t count,
                                               const std::string& layout) {
  constexpr std::string_view kBetween = " \t,\"";
  std::vector<std::string_view> items;
  while (list.find_first_not_of(kBetween) != std::string_view::npos) {
    list.remove_prefix(list.find_first_not_of(kBetween));
    items.push_back(list.substr(0, list.find_first_of(kBetween)));
    list.remove_prefix(items.back().size());
  }
  if (items.size() == count) return items;
  return bad_order("it needs a list in brackets, of " + layout);
}

bool is_reading(const Order& order) { return order.key == "tilt" || order.key == "contacts"; }

/// The key within a geometry_msgs/Twist, also in a TwistStamped, if it is one of a Twist's.
std::optional<std::string_view> twist_key(std::string_view key) {
  if (key == "twist") return "";
  if (key.starts_with("twist.")) return key.substr(6);
  if (key.starts_with("linear") || key.starts_with("angular")) return key;
  return std::nullopt;
}

/// A Twist is in SI units by definition. What a walker cannot do, it ignores, as a wheeled base
/// does.
Result<void> set_from_twist(std::string_view key, std::string_view value, WalkCommand& command) {
  constexpr std::array<std::string_view, 6> kParts{"linear.x", "linear.y",  "angular.z",
                                                   "linear.z", "angular.x", "angular.y"};
  if (value.empty() && (key.empty() || key == "linear" || key == "angular")) return {};
  const auto part = static_cast<std::size_t>(std::ranges::find(kParts, key) - kParts.begin());
  if (part == kParts.size()) {
    return bad_order(R"(a Twist is like {"linear": {"x": 0.1, "y": 0}, "angular": {"z": 0.2}})");
  }
  const Result<double> number = parse_number(value);
  if (!number) return failure(number.error().at(std::string(key)));
  const std::array speeds{&command.forward, &command.sideways, &command.turn};
  if (part < speeds.size()) *speeds[part] = *number;
  return {};
}

class LinePilot final : public Pilot {
 public:
  explicit LinePilot(const PilotSetup& setup) : robot_(setup.robot), gaits_(setup.gaits) {}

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
    const Result<std::vector<Order>> given = orders_in(line_);
    if (!given) return failure(given.error());
    if (line_ == "linear:") return bad_order("this is YAML. Send each Twist as JSON, on one line");
    DriveOrders changed = orders;
    // What a Twist leaves out is 0.
    const auto of_twist = [](const Order& order) { return twist_key(order.key).has_value(); };
    const bool has_twist = std::ranges::any_of(*given, of_twist);
    if (has_twist) changed.halt();
    for (const auto& [key, value] : *given) {
      if (has_twist && (key == "header" || key.starts_with("header."))) continue;
      const std::optional<std::string_view> part = twist_key(key);
      const Result<void> done =
          part ? set_from_twist(*part, value, changed.command) : set(key, value, changed);
      if (!done) return failure(done.error());
    }
    orders = changed;
    // Readings may go on after whatever gives the commands has died.
    return given->empty() ? line_.starts_with('{') : !std::ranges::all_of(*given, is_reading);
  }

  Result<void> set(std::string_view key, std::string_view value, DriveOrders& orders) const {
    const auto number = [&](auto& target, DriveQuantity quantity) {
      return parse_drive_quantity(*robot_, quantity, value)
          .map([&](double parsed) { target = parsed; })
          .map_error([&](const Error& error) { return error.at(std::string(key)); });
    };
    WalkCommand& command = orders.command;
    if (key == "speed") return number(command.forward, DriveQuantity::kSpeed);
    if (key == "sideways") return number(command.sideways, DriveQuantity::kSpeed);
    if (key == "turn") return number(command.turn, DriveQuantity::kTurn);
    if (key == "height") return number(command.height, DriveQuantity::kHeight);
    if (key == "roll") return number(command.roll, DriveQuantity::kTilt);
    if (key == "pitch") return number(command.pitch, DriveQuantity::kTilt);
    if (key == "yaw") return number(command.yaw, DriveQuantity::kTilt);
    if (key == "shift" || key == "tilt" || key == "contacts")
      return set_list(key, value, orders).map_error([&](const Error& error) {
        return error.at(std::string(key));
      });
    if (key == "gait") return choose_gait(value, orders);
    if (key == "sit") {
      if (value != "true" && value != "false") return bad_order("sit must be true or false");
      command.sit = value == "true";
      return {};
    }
    if (key == "time") return bad_order("a live command has no time: it holds from when it comes");
    const std::vector<std::string> known{"speed", "sideways", "turn", "height", "roll", "pitch",
                                         "gait",  "sit",      "yaw",  "shift",  "tilt", "contacts"};
    return bad_order("there is no key '" + std::string(key) + "'" + suggest(key, known));
  }

  Result<void> set_list(std::string_view key, std::string_view list, DriveOrders& orders) const {
    if (key == "contacts") return set_contacts(list, orders.sensors.contacts.emplace());
    const bool is_tilt = key == "tilt";
    const auto items = is_tilt ? items_of(list, 2, "the roll and the pitch")
                               : items_of(list, 3, "forward, left and up");
    if (!items) return failure(items.error());
    Vec3d numbers;
    for (std::size_t i = 0; i < items->size(); ++i) {
      const Result<double> number = parse_drive_quantity(
          *robot_, is_tilt ? DriveQuantity::kSensedTilt : DriveQuantity::kHeight, (*items)[i]);
      if (!number) return failure(number.error());
      numbers[i] = *number;
    }
    if (is_tilt) orders.sensors.tilt = {numbers.x, numbers.y};
    if (!is_tilt) orders.command.shift = numbers;
    return {};
  }

  Result<void> set_contacts(std::string_view list, std::bitset<kMaxLegs>& contacts) const {
    if (std::ranges::any_of(robot_->legs(),
                            [](const Leg& leg) { return leg.travel && leg.is_planar(); })) {
      return bad_order(
          "planar legs of two joints cannot lean sideways, and would fall while they felt for the "
          "ground: send only the tilt");
    }
    const std::size_t legs = robot_->legs().size();
    const auto items =
        items_of(list, legs, "1 or 0 for each of the " + std::to_string(legs) + " legs");
    if (!items) return failure(items.error());
    for (std::size_t leg = 0; leg < legs; ++leg) {
      const std::string_view item = (*items)[leg];
      contacts[leg] = item == "1" || item == "true";
      if (!contacts[leg] && item != "0" && item != "false")
        return bad_order("'" + std::string(item) + "' is not 1, 0, true or false");
    }
    return {};
  }

  Result<void> choose_gait(std::string_view name, DriveOrders& orders) const {
    std::vector<std::string> known;
    for (const Gait& gait : gaits_) known.push_back(gait.name);
    orders.gait = static_cast<std::size_t>(std::ranges::find(known, name) - known.begin());
    if (orders.gait < known.size()) return {};
    return bad_order("there is no gait '" + std::string(name) + "'" + suggest(name, known));
  }

  const Robot* robot_;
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

namespace tarsus {

Result<double> parse_drive_quantity(const Robot& robot, DriveQuantity quantity,
                                    std::string_view text) {
  struct Kind {
    Result<double> (*parse)(std::string_view);
    double largest_bare;
    const char* bare_unit;
    const char* likely_unit;
  };
  const double leg = std::ranges::max(robot.legs(), {}, &Leg::span).span;
  // Legs of any length go from a walk to a run at a Froude number of one half.
  const std::array<Kind, 5> kinds{{{parse_speed, std::sqrt(0.5 * 9.81 * leg), "m/s", "cm/s"},
                                   {parse_turn_rate, kPi, "rad/s", "deg/s"},
                                   {parse_offset, 2 * leg, "m", "cm"},
                                   {parse_angle, kPi / 4, "rad", "deg"},
                                   {parse_angle, 3.2, "rad", "deg"}}};
  const Kind& kind = kinds[static_cast<std::size_t>(quantity)];
  const Result<double> bare = parse_number(text);
  if (!bare || std::abs(*bare) <= kind.largest_bare) return kind.parse(text);
  const std::string number = detail::decimals(*bare, 3);
  return failure(ErrorCode::kInvalidArgument, "so large a number needs its unit, as in " + number +
                                                  kind.likely_unit + ": alone it means " + number +
                                                  " " + kind.bare_unit);
}

}  // namespace tarsus
