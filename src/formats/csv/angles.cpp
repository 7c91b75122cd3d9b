#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "cells.hpp"
#include "tarsus/core/messages.hpp"
#include "tarsus/core/text.hpp"
#include "tarsus/core/units.hpp"
#include "tarsus/formats/csv.hpp"
#include "tarsus/text/decode.hpp"

namespace tarsus {
namespace {

constexpr std::array<const char*, 7> kBodyHeadings{"body_x",  "body_y",  "body_z", "body_qx",
                                                   "body_qy", "body_qz", "body_qw"};

struct CsvColumn {
  std::size_t index = 0;
  std::string heading;
  double scale = 1;
};

/// Without case or punctuation, so that `Knee (deg)` is `knee_deg`.
std::string heading_key(std::string_view heading) {
  std::string key;
  for (const char c : heading) {
    if (std::string_view(" _-()[]").find(c) != std::string::npos) continue;
    key += c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  }
  return key;
}

class CsvHeader {
 public:
  CsvHeader(std::string_view line, char separator)
      : headings_(detail::split_csv_cells(line, separator)) {}

  [[nodiscard]] std::optional<CsvColumn> find(const std::string& name) const {
    constexpr std::array<std::pair<const char*, double>, 8> kUnits{{{"", 1},
                                                                    {"s", 1},
                                                                    {"rad", 1},
                                                                    {"m", 1},
                                                                    {"ms", 1e-3},
                                                                    {"mm", 1e-3},
                                                                    {"deg", kDegree},
                                                                    {"°", kDegree}}};
    if (const auto exact = std::ranges::find(headings_, name); exact != headings_.end()) {
      return CsvColumn{static_cast<std::size_t>(exact - headings_.begin()), name};
    }
    for (const auto& [unit, scale] : kUnits) {
      for (std::size_t i = 0; i < headings_.size(); ++i) {
        if (heading_key(headings_[i]) == heading_key(name) + unit)
          return CsvColumn{i, headings_[i], scale};
      }
    }
    return std::nullopt;
  }

  /// All of them, or none.
  template <class Names>
  [[nodiscard]] std::vector<CsvColumn> find_all(const Names& names) const {
    std::vector<CsvColumn> columns;
    for (const auto& name : names) {
      const std::optional<CsvColumn> column = find(name);
      if (!column) return {};
      columns.push_back(*column);
    }
    return columns;
  }

  [[nodiscard]] std::span<const std::string> headings() const { return headings_; }

 private:
  std::vector<std::string> headings_;
};

struct CsvLayout {
  char separator = ',';
  std::size_t width = 0;
  /// The time, the joints, and then the body and the contacts if they are there.
  std::vector<CsvColumn> columns;
  bool has_body = false;
};

std::vector<std::string> contact_headings(const Robot& robot) {
  std::vector<std::string> headings;
  for (const Leg& leg : robot.legs()) headings.push_back(leg.name + "_contact");
  return headings;
}

/// Empty if the line is not the header, which is the first with a column for the time.
Result<std::optional<CsvLayout>> layout_of(std::string_view line, const Robot& robot) {
  for (const char separator : {',', ';', '\t', '|'}) {
    const CsvHeader header(line, separator);
    const std::optional<CsvColumn> time = header.find("time");
    if (!time || header.headings().size() < 2) continue;
    CsvLayout layout{separator, header.headings().size(), {*time}};
    for (const RobotJoint& joint : robot.joints()) {
      const std::optional<CsvColumn> column = header.find(joint.name);
      if (!column)
        return failure(ErrorCode::kBadInput, "there is no column for joint '" + joint.name + "'");
      if (std::ranges::count(header.headings(), column->heading) > 1) {
        return failure(ErrorCode::kBadInput, "two columns are headed '" + column->heading + "'");
      }
      layout.columns.push_back(*column);
    }
    const std::vector<CsvColumn> body = header.find_all(kBodyHeadings);
    const std::vector<CsvColumn> contacts = header.find_all(contact_headings(robot));
    layout.has_body = !body.empty();
    layout.columns.insert(layout.columns.end(), body.begin(), body.end());
    layout.columns.insert(layout.columns.end(), contacts.begin(), contacts.end());
    return layout;
  }
  return std::nullopt;
}

Result<double> number_in_cell(std::string cell, const CsvColumn& column) {
  if (detail::equals_ignoring_case(cell, "true")) return 1;
  if (detail::equals_ignoring_case(cell, "false")) return 0;
  const std::string written = cell;
  if (cell.starts_with("−")) cell.replace(0, std::string_view("−").size(), "-");
  // A comma that does not part cells is a decimal one: none of these numbers has thousands.
  if (cell.find('.') == std::string::npos) std::ranges::replace(cell, ',', '.');
  const Result<double> number = parse_offset(cell);
  if (number && cell.find_first_not_of("0123456789+-.eE") == std::string::npos) {
    return *number * column.scale;
  }
  return failure(ErrorCode::kBadInput,
                 column.heading + " is '" + written + "', which is not a number");
}

Result<RobotFrame> frame_of(std::span<const std::string> cells, const CsvLayout& layout,
                            const Robot& robot) {
  const auto is_filled = [](const std::string& cell) { return !cell.empty(); };
  if (cells.size() > layout.width && std::ranges::any_of(cells.subspan(layout.width), is_filled)) {
    return failure(ErrorCode::kBadInput, "the row has " + std::to_string(cells.size()) +
                                             " cells, but the header has " +
                                             std::to_string(layout.width));
  }
  std::vector<double> values;
  for (const CsvColumn& column : layout.columns) {
    const Result<double> value =
        number_in_cell(column.index < cells.size() ? cells[column.index] : "", column);
    if (!value) return failure(value.error());
    values.push_back(*value);
  }
  auto next = values.begin() + 1 + std::ssize(robot.joints());
  RobotFrame frame{values.front(), {values.begin() + 1, next}};
  if (layout.has_body) {
    frame.body = {{next[0], next[1], next[2]},
                  normalized(Quatd{next[3], next[4], next[5], next[6]})};
    next += std::ssize(kBodyHeadings);
  }
  for (; next != values.end(); ++next) frame.planted.push_back(*next != 0);
  return frame;
}

}  // namespace

std::string write_angles_csv(const Robot& robot, std::span<const RobotFrame> frames,
                             bool has_body) {
  const bool has_contacts = !frames.empty() && !frames.front().planted.empty();
  std::string text = "time";
  for (const RobotJoint& joint : robot.joints())
    text.append(",").append(detail::csv_cell(joint.name));
  for (const char* heading : kBodyHeadings) {
    if (has_body) text.append(",").append(heading);
  }
  for (const std::string& heading : contact_headings(robot)) {
    if (has_contacts) text.append(",").append(detail::csv_cell(heading));
  }
  for (const RobotFrame& frame : frames) {
    const auto add = [&](double value) { text.append(",").append(detail::decimals(value, 8)); };
    text.append("\n").append(detail::decimals(frame.time, 8));
    std::ranges::for_each(frame.angles, add);
    const auto& [p, q, scale] = frame.body;
    if (has_body) std::ranges::for_each(std::array{p.x, p.y, p.z, q.x, q.y, q.z, q.w}, add);
    for (const bool planted : frame.planted) text.append(planted ? ",1" : ",0");
  }
  return text + "\n";
}

Result<std::vector<RobotFrame>> read_angles_csv(Bytes bytes, const std::string& path,
                                                const Robot& robot) {
  std::string storage;
  std::string_view text = decode_text(bytes, storage);
  std::optional<CsvLayout> layout;
  std::vector<RobotFrame> frames;
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::string_view line = detail::take_line(text);
    const auto here = [&](const Error& error) {
      return failure(error.at(path + ":" + std::to_string(number)));
    };
    if (line.find_first_not_of(" \t,;|\"\x1A") == std::string::npos || line.starts_with("# "))
      continue;
    if (!layout) {
      Result<std::optional<CsvLayout>> found = layout_of(line, robot);
      if (!found) return here(found.error());
      layout = std::move(*found);
      continue;
    }
    Result<RobotFrame> frame =
        frame_of(detail::split_csv_cells(line, layout->separator), *layout, robot);
    if (!frame) return here(frame.error());
    if (!frames.empty() && frame->time <= frames.back().time) {
      return here({ErrorCode::kBadInput, "the time is no later than in the row before"});
    }
    frames.push_back(std::move(*frame));
  }
  if (!layout)
    return failure(ErrorCode::kBadInput, path + ": no row is a header with a column 'time'");
  if (frames.empty())
    return failure(ErrorCode::kBadInput, path + ": there is no row after the header");
  return frames;
}

}  // namespace tarsus
