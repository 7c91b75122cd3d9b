#include "tarsus/legs/gait.hpp"
#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

// Periodic gaits as a phase for each leg and a duty factor, laid out for any number of legs.

namespace tarsus {
namespace {

/// Where a leg is among the others.
struct LegPlace {
  /// 0 on the left and 1 on the right.
  double side = 0;
  /// From 0 at the back of its side.
  double rank = 0;
  /// From the back to the front of the left side, and then of the right.
  double order = 0;
  /// How many legs the longer side has, and the robot.
  double row = 0;
  double count = 0;
};

struct Footfall {
  /// Whole cycles are dropped.
  double phase;
  double duty;
};

struct GaitPattern {
  std::string_view name;
  std::size_t fewest_legs;
  Footfall (*footfall)(const LegPlace&);
};

Footfall alternating(const LegPlace& leg) { return {(leg.rank + leg.side) / 2, 0.5}; }

/// One foot at a time, with all down for `pause` of each foot's turn, while the weight shifts.
Footfall one_by_one(const LegPlace& leg, double pause) {
  return {leg.order / leg.count, 1 - (1 - pause) / leg.count};
}

constexpr std::array<GaitPattern, 6> kGaitPatterns{{
    {"tripod", 6, alternating},
    {"creep", 4, [](const LegPlace& leg) { return one_by_one(leg, 0.5); }},
    {"trot", 2, alternating},
    {"wave", 4, [](const LegPlace& leg) { return one_by_one(leg, leg.count < 6 ? 0.4 : 0); }},
    // One foot at a time on each side, the sides out of step.
    {"ripple", 6,
     [](const LegPlace& leg) {
       const double lag = std::floor(leg.row / 2) + 0.5;
       return Footfall{(leg.rank + leg.side * lag) / leg.row, 1 - 1 / leg.row};
     }},
    // Four feet down: of six, two step at a time, and of eight, four.
    {"tetrapod", 6,
     [](const LegPlace& leg) {
       return leg.count == 8 ? alternating(leg) : Footfall{(leg.rank + leg.side) / 3, 2.0 / 3};
     }},
}};

std::vector<LegPlace> places_of_legs(const Robot& robot, const Stance& stance) {
  const auto ahead = [&](std::size_t leg) { return dot(stance.feet[leg], robot.forward()); };
  const std::size_t count = robot.legs().size();
  std::array<std::vector<std::size_t>, 2> sides;
  for (std::size_t i = 0; i < count; ++i) {
    const Side side = robot.legs()[i].side;
    sides[side == Side::kRight || (side == Side::kMiddle && ahead(i) < 0) ? 1 : 0].push_back(i);
  }
  std::vector<LegPlace> places(count);
  const auto row = static_cast<double>(std::max(sides[0].size(), sides[1].size()));
  double order = 0;
  for (std::size_t side = 0; side < 2; ++side) {
    std::ranges::sort(sides[side], {}, [&](std::size_t leg) { return std::pair{ahead(leg), leg}; });
    double rank = 0;
    for (const std::size_t leg : sides[side]) {
      places[leg] = {static_cast<double>(side), rank++, order++, row, static_cast<double>(count)};
    }
  }
  return places;
}

}  // namespace

Result<void> validate(const Gait& gait, const Robot& robot) {
  const auto refuse = [&](const std::string& reason) {
    return failure(ErrorCode::kBadInput, "gait '" + gait.name + "' " + reason);
  };
  if (gait.phases.size() != robot.legs().size()) {
    return refuse("has " + std::to_string(gait.phases.size()) + " phases, but the robot has " +
                  std::to_string(robot.legs().size()) + " legs");
  }
  if (!std::ranges::all_of(gait.phases, [](double phase) { return phase >= 0 && phase < 1; })) {
    return refuse("has a phase that is not from 0 up to 1");
  }
  if (!(gait.duty >= 0.5 && gait.duty <= 0.99)) return refuse("needs a duty from 0.5 to 0.99");
  return {};
}

std::vector<std::string_view> gait_names(const Robot& robot) {
  std::vector<std::string_view> names;
  for (const GaitPattern& pattern : kGaitPatterns) {
    if (robot.legs().size() >= pattern.fewest_legs) names.push_back(pattern.name);
  }
  // Legs that only swing and lift give no sway, and fight each other unless they alternate.
  const auto swings = [](const Leg& leg) { return leg.travel && !leg.is_planar(); };
  if (!names.empty() && std::ranges::any_of(robot.legs(), swings))
    return {robot.legs().size() < 6 ? "trot" : "tripod"};
  return names;
}

Result<Gait> make_gait(const Robot& robot, std::string_view name) {
  if (!robot.stance()) return failure(robot.stance().error());
  const auto pattern = std::ranges::find(kGaitPatterns, name, &GaitPattern::name);
  if (pattern == kGaitPatterns.end() || robot.legs().size() < pattern->fewest_legs) {
    std::string choices;
    for (const std::string_view known : gait_names(robot)) {
      choices += (choices.empty() ? "; try " : ", ") + std::string(known);
    }
    return failure(ErrorCode::kInvalidArgument, "there is no gait '" + std::string(name) +
                                                    "' for " + std::to_string(robot.legs().size()) +
                                                    " legs" + choices);
  }
  Gait gait{std::string(name)};
  for (const LegPlace& place : places_of_legs(robot, *robot.stance())) {
    const Footfall footfall = pattern->footfall(place);
    gait.phases.push_back(footfall.phase - std::floor(footfall.phase));
    gait.duty = std::min(footfall.duty, 0.99);
  }
  return gait;
}

Result<Gait> choose_gait(const Robot& robot, std::span<const Gait> own, std::string_view name) {
  const std::vector<std::string_view> known = gait_names(robot);
  if (name.empty() && !known.empty()) name = known.front();
  if (const auto found = std::ranges::find(own, name, &Gait::name); found != own.end())
    return *found;
  if (known.empty() && robot.stance())
    return failure(ErrorCode::kNoSolution, "it takes two legs to walk");
  return make_gait(robot, name).map_error([&](const Error& error) {
    std::string message = error.message();
    for (const Gait& gait : own) {
      if (error.code() == ErrorCode::kInvalidArgument) message += ", " + gait.name;
    }
    return Error(error.code(), message);
  });
}

}  // namespace tarsus
