#include <algorithm>
#include <map>
#include <utility>

#include "measures.hpp"
#include "tarsus/config/robot.hpp"
#include "tarsus/core/messages.hpp"
#include "tarsus/text/toml.hpp"

namespace tarsus {
namespace {

constexpr std::array<const char*, 3> kLegPartKeys{"coxa", "femur", "tibia"};

/// The index of the key's text among `words`.
std::optional<std::size_t> read_leg_word(const Table& table, std::string_view key,
                                         const std::vector<std::string>& words) {
  const std::optional<std::string> word = table.text(key);
  if (!word) return std::nullopt;
  const auto found = std::ranges::find(words, *word);
  if (found != words.end()) return static_cast<std::size_t>(found - words.begin());
  table.fail(key, "'" + *word + "' is no " + std::string(key) + detail::suggest(*word, words));
  return std::nullopt;
}

std::optional<Vec3d> read_body_point(const Table& table, std::string_view key) {
  const auto point = read_measures<3>(table, key, detail::kOffsetMeasure, "forward, left and up");
  if (!point) return std::nullopt;
  return Vec3d{(*point)[0], (*point)[1], (*point)[2]};
}

void read_leg_part(const Table& table, const std::string& part, double& length, JointRange& range) {
  length = read_measure(table, part, detail::kLengthMeasure).value_or(length);
  const auto limits =
      read_measures<2>(table, part + "_limits", detail::kAngleMeasure, "the lower and the upper");
  if (!limits) return;
  range = {(*limits)[0], (*limits)[1]};
  if (range.lower > range.upper) table.fail(part + "_limits", "the lower limit must come first");
}

/// An array with an entry for each part of the leg.
std::optional<Table> read_parts(const Table& table, std::string_view key, bool has_tarsus) {
  return detail::read_tuple(table, key, has_tarsus ? 4 : 3,
                            has_tarsus ? "coxa, femur, tibia and tarsus" : "coxa, femur and tibia");
}

/// `fourth` is null without a tarsus.
void read_for_each_part(const Table& table, std::string_view key, const detail::MeasureKind& kind,
                        std::array<double, 3>& three, double* fourth) {
  const std::optional<Table> entries = read_parts(table, key, fourth != nullptr);
  if (!entries) return;
  for (std::size_t i = 0; i < three.size(); ++i)
    three[i] = read_measure(*entries, std::to_string(i), kind).value_or(0);
  if (fourth != nullptr) *fourth = read_measure(*entries, "3", kind).value_or(0);
}

/// The keys that a leg may leave to [defaults].
void read_leg_build(const Table& table, LegDesign& leg) {
  if (const auto kind = read_leg_word(table, "kind", {"sprawling", "upright"})) {
    leg.kind = static_cast<LegKind>(*kind);
  }
  if (const auto knee = read_leg_word(table, "knee", {"up", "down", "backward", "forward"})) {
    leg.knee = static_cast<Knee>(*knee);
  }
  for (std::size_t i = 0; i < kLegPartKeys.size(); ++i)
    read_leg_part(table, kLegPartKeys[i], leg.lengths[i], leg.ranges[i]);
  TarsusDesign tarsus = leg.tarsus.value_or(TarsusDesign{});
  read_leg_part(table, "tarsus", tarsus.length, tarsus.range);
  leg.tarsus = tarsus.length > 0 ? std::optional(tarsus) : std::nullopt;
  if (!leg.tarsus && table.has("tarsus_limits"))
    table.fail("tarsus_limits", "there is no tarsus here: give its length too");
  if (const std::optional<std::int64_t> joints = table.integer("joints")) {
    leg.has_two_joints = *joints == 2;
    if (*joints != (leg.tarsus ? 4 : 3) && (leg.tarsus || *joints != 2))
      table.fail("joints", "a leg has 2 or 3 joints, or 4 with a `tarsus`");
  }
  const std::string fixed = leg.drives(0) ? "tibia_limits" : "coxa_limits";
  if (leg.has_two_joints && table.has(fixed))
    table.fail(fixed, "with `joints = 2` this kind of leg has no such joint");
  leg.has_linkage = table.boolean("linkage").value_or(leg.has_linkage);
  if (const auto limits = read_measures<2>(table, "linkage_limits", detail::kAngleMeasure,
                                           "the lower and the upper")) {
    const auto [lower, upper] = *limits;
    leg.linkage_range = {lower, upper};
    if (!(lower < upper && upper - lower < 2 * kPi))
      table.fail("linkage_limits", "the upper limit must be above the lower, by less than a turn");
  } else if (table.has("linkage") && !leg.has_linkage) {
    leg.linkage_range.reset();
  }
  read_for_each_part(table, "masses", detail::kMassMeasure, leg.masses,
                     leg.tarsus ? &leg.tarsus->mass : nullptr);
  read_for_each_part(table, "radii", detail::kLengthMeasure, leg.radii,
                     leg.tarsus ? &leg.tarsus->radius : nullptr);
  leg.foot_radius =
      read_measure(table, "foot_radius", detail::kLengthMeasure).value_or(leg.foot_radius);
  const auto limit = [&](const char* key, const detail::MeasureKind& kind, double& target) {
    const std::optional<double> value = read_measure(table, key, kind);
    if (value) target = *value > 0 ? *value : std::numeric_limits<double>::infinity();
  };
  limit("top_speed", detail::kTurnRateMeasure, leg.max_speed);
  limit("torque", detail::kTorqueMeasure, leg.max_torque);
}

void read_leg_channels(const Table& table, std::map<std::int64_t, std::string>& taken,
                       LegDesign& leg) {
  const auto channels = leg.has_two_joints
                            ? detail::read_tuple(table, "channels", 2, "one for each joint")
                            : read_parts(table, "channels", leg.tarsus.has_value());
  std::size_t entry = 0;
  for (std::size_t i = 0; channels && i < (leg.tarsus ? 4 : 3); ++i) {
    if (!leg.drives(i)) continue;
    const std::optional<std::int64_t> channel = channels->integer(std::to_string(entry++));
    if (!channel) continue;
    const std::string number = "channel " + std::to_string(*channel);
    if (*channel < 0 || *channel > 65535) {
      table.fail("channels", "there is no " + number);
    } else if (!taken.emplace(*channel, leg.name).second) {
      table.fail("channels", number + " is taken by " + taken[*channel]);
    } else {
      (i < 3 ? leg.channels[i] : leg.tarsus->channel) = static_cast<int>(*channel);
    }
  }
}

std::vector<LegDesign> read_leg_designs(const Table& root) {
  LegDesign usual;
  const std::optional<Table> defaults = root.table("defaults");
  if (defaults) read_leg_build(*defaults, usual);

  std::vector<LegDesign> legs;
  std::map<std::int64_t, std::string> channels;
  for (const Table& table : root.tables("leg")) {
    LegDesign leg = usual;
    leg.name = table.text("name").value_or("leg_" + std::to_string(legs.size()));
    if (std::ranges::count(legs, leg.name, &LegDesign::name) > 0) {
      table.fail("name", "another leg is named '" + leg.name + "' too");
    }
    read_leg_build(table, leg);
    for (const char* part : {"femur", "tibia"}) {
      if (!(defaults && defaults->has(part))) table.require(part);
    }
    if (table.require("mount")) leg.mount = read_body_point(table, "mount").value_or(Vec3d{});
    const double outward = leg.kind == LegKind::kSprawling ? atan2(leg.mount.y, leg.mount.x) : 0;
    leg.heading = read_measure(table, "heading", detail::kAngleMeasure).value_or(outward);
    read_leg_channels(table, channels, leg);
    legs.push_back(std::move(leg));
  }
  if (legs.empty()) root.fail("leg", "there is no [[leg]]; docs/robots.md has an example");
  return legs;
}

ShapeDesign read_shape(const Table& table) {
  ShapeDesign shape;
  if (table.require("link")) shape.link = table.text("link").value_or("");
  if (const auto size =
          read_measures<3>(table, "size", detail::kLengthMeasure, "along x, y and z")) {
    shape.size = {(*size)[0], (*size)[1], (*size)[2]};
  }
  shape.radius = read_measure(table, "radius", detail::kLengthMeasure).value_or(0);
  shape.from = read_body_point(table, "at").value_or(Vec3d{});
  shape.to = read_body_point(table, "to").value_or(shape.from);
  if (!table.has("size") && !table.has("radius"))
    table.fail("", "a shape needs a size or a radius");
  return shape;
}

/// Requires the legs. Each link's name is checked here, where it has its line.
void read_shapes(const Table& root, RobotDesign& design) {
  const Result<RobotDescription> bare = describe(design);
  const auto check_link = [&](const Table& table, std::string_view key, const std::string& name) {
    if (!bare || name.empty()) return;
    const Result<std::size_t> link = find_link_among(bare->links, name);
    if (!link) table.fail(key, link.error().message());
  };
  for (const Table& table : root.tables("shape")) {
    check_link(table, "link", design.shapes.emplace_back(read_shape(table)).link);
  }
  const std::optional<Table> collision = root.table("collision");
  const std::optional<Table> pairs = collision ? collision->array("may_touch") : std::nullopt;
  for (const std::string& index : pairs ? pairs->keys() : std::vector<std::string>{}) {
    const std::optional<Table> pair = detail::read_tuple(*pairs, index, 2, "two links");
    if (!pair) continue;
    design.may_touch.push_back({pair->text("0").value_or(""), pair->text("1").value_or("")});
    for (const std::string& name : design.may_touch.back()) check_link(*pairs, index, name);
  }
}

/// Phases are an array in the order of the legs, or a table by their names.
Gait read_gait_table(const Table& table, std::string name, std::span<const std::string> legs) {
  Gait gait{std::move(name)};
  if (table.require("duty")) gait.duty = table.number("duty").value_or(gait.duty);
  if (!(gait.duty >= 0.5 && gait.duty <= 0.99)) table.fail("duty", "duty must be from 0.5 to 0.99");
  if (!table.require("phases")) return gait;
  if (table.is_table("phases")) {
    const Table by_name = *table.table("phases");
    for (const std::string& leg : legs) {
      gait.phases.push_back(by_name.require(leg) ? by_name.number(leg).value_or(0) : 0);
    }
  } else {
    gait.phases = table.numbers("phases");
  }
  if (gait.phases.size() != legs.size()) {
    table.fail("phases", "there are " + std::to_string(gait.phases.size()) + " phases for " +
                             std::to_string(legs.size()) + " legs");
  }
  if (!std::ranges::all_of(gait.phases, [](double phase) { return phase >= 0 && phase < 1; })) {
    table.fail("phases", "a phase is a fraction of the cycle: at least 0, and less than 1");
  }
  return gait;
}

template <class Legs>
std::vector<std::string> names_of_legs(const Legs& legs) {
  std::vector<std::string> names;
  names.reserve(legs.size());
  for (const auto& leg : legs) names.push_back(leg.name);
  return names;
}

}  // namespace

Result<RobotConfig> read_robot_config(const Document& document) {
  const Table root = document.root();
  RobotConfig config;
  RobotDesign& design = config.design;
  design.name = root.text("name").value_or("robot");
  if (const std::optional<Table> body = root.table("body")) {
    design.body_mass = read_measure(*body, "mass", detail::kMassMeasure).value_or(design.body_mass);
    design.body_centre_of_mass = read_body_point(*body, "centre_of_mass").value_or(Vec3d{});
  }
  if (const std::optional<Table> stance = root.table("stance")) {
    design.stance_height = read_measure(*stance, "height", detail::kLengthMeasure);
    design.stance_spread = read_measure(*stance, "spread", detail::kOffsetMeasure);
  }
  design.legs = read_leg_designs(root);
  read_shapes(root, design);
  if (const std::optional<Table> gaits = root.table("gait")) {
    for (const std::string& key : gaits->keys()) {
      if (const std::optional<Table> table = gaits->table(key)) {
        config.gaits.push_back(read_gait_table(*table, key, names_of_legs(design.legs)));
      }
    }
  }

  // Each leg alone, so that what is wrong with it has its line.
  const std::vector<Table> tables = root.tables("leg");
  for (std::size_t i = 0; i < design.legs.size() && !document.faults().any(); ++i) {
    const Result<RobotDescription> described = describe(RobotDesign{.legs = {design.legs[i]}});
    if (!described) tables[i].fail("", described.error().message());
  }
  if (const Result<void> finished = document.finish(); !finished) return failure(finished.error());
  return config;
}

Result<RobotConfig> read_robot_config(Bytes bytes, const std::string& name) {
  return read_toml(bytes, name).and_then([](const Document& file) {
    return read_robot_config(file);
  });
}

Result<Gait> read_gait_config(Bytes bytes, const std::string& name, const Robot& robot) {
  const Result<Document> file = read_toml(bytes, name);
  if (!file) return failure(file.error());
  Gait gait = read_gait_table(file->root(), file->root().text("name").value_or("custom"),
                              names_of_legs(robot.legs()));
  if (const Result<void> finished = file->finish(); !finished) return failure(finished.error());
  return gait;
}

}  // namespace tarsus
