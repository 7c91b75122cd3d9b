#include "tarsus/config/move.hpp"

#include "measures.hpp"
#include "tarsus/fields/types.hpp"
#include "tarsus/text/toml.hpp"

namespace tarsus {
namespace {

Result<double> parse_key_time(std::string_view text) {
  Reading reading;
  return types::seconds().read(Value(std::string(text)), reading);
}

constexpr detail::MeasureKind kKeyTimeMeasure{parse_key_time, 99, "\"1.5s\"", false};
/// No move shifts a body by half a metre, so a bare 1 is a centimetre.
constexpr detail::MeasureKind kKeyOffsetMeasure{parse_offset, 0.5, "\"30mm\"", true};

void read_vector(const Table& table, std::string_view key, const detail::MeasureKind& kind,
                 const char* layout, Vec3d& vector) {
  if (const auto given = read_measures<3>(table, key, kind, layout))
    vector = {(*given)[0], (*given)[1], (*given)[2]};
}

/// Changes only what the table names.
void read_move_key(const Table& table, const Robot& robot, MoveKey& key) {
  constexpr const char* kOffsets = "forward, left and up";
  read_vector(table, "shift", kKeyOffsetMeasure, kOffsets, key.shift);
  read_vector(table, "tilt", detail::kAngleMeasure, "roll, pitch and yaw", key.tilt);
  const std::optional<Table> feet = table.table("feet");
  for (std::size_t i = 0; feet && i < key.feet.size(); ++i)
    read_vector(*feet, robot.legs()[i].name, kKeyOffsetMeasure, kOffsets, key.feet[i]);
}

}  // namespace

Result<Move> read_move_config(Bytes bytes, const std::string& name, const Robot& robot) {
  const Result<Document> file = read_toml(bytes, name);
  if (!file) return failure(file.error());
  const Table root = file->root();
  Move move{.loops = root.boolean("loop").value_or(false)};
  MoveKey key{.feet = std::vector<Vec3d>(robot.legs().size())};
  root.require("key");
  for (const Table& table : root.tables("key")) {
    table.require("time");
    const std::optional<double> time = read_measure(table, "time", kKeyTimeMeasure);
    if (time && !move.keys.empty() && *time <= key.time)
      table.fail("time", "a key must be later than the one before");
    key.time = time.value_or(key.time);
    read_move_key(table, robot, key);
    move.keys.push_back(key);
  }
  return file->finish().map([&] { return move; });
}

}  // namespace tarsus
