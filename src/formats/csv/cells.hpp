#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tarsus::detail {

/// Without their quotes, or the spaces round them.
[[nodiscard]] std::vector<std::string> split_csv_cells(std::string_view line, char separator);

/// A name, in quotes if it has to be, with spaces for control characters. One that a spreadsheet
/// would run as a formula gets an apostrophe, which split_csv_cells() takes off again.
[[nodiscard]] std::string csv_cell(std::string_view name);

}  // namespace tarsus::detail
