#include "cells.hpp"

namespace tarsus::detail {
namespace {

/// Whether a spreadsheet would take it for a formula, but for any apostrophes that it starts with.
bool looks_like_formula(std::string_view text) {
  const std::size_t first = text.find_first_not_of("' \t\r\n");
  return first != std::string_view::npos &&
         std::string_view("=+-@").find(text[first]) != std::string_view::npos;
}

}  // namespace

std::vector<std::string> split_csv_cells(std::string_view line, char separator) {
  std::vector<std::string> cells(1);
  bool quoted = false;
  for (std::size_t i = 0; i < line.size(); ++i) {
    if (line[i] == separator && !quoted) {
      cells.emplace_back();
    } else if (line[i] != '"') {
      cells.back() += line[i];
    } else if (quoted && line.substr(i + 1).starts_with('"')) {
      cells.back() += line[++i];
    } else {
      quoted = !quoted;
    }
  }
  for (std::string& cell : cells) {
    cell.erase(cell.find_last_not_of(" \t") + 1);
    cell.erase(0, cell.find_first_not_of(" \t"));
    if (cell.starts_with('\'') && looks_like_formula(cell)) cell.erase(0, 1);
  }
  return cells;
}

std::string csv_cell(std::string_view name) {
  std::string text = (looks_like_formula(name) ? "'" : "") + std::string(name);
  for (char& c : text) {
    if (static_cast<unsigned char>(c) < ' ') c = ' ';
  }
  if (text.find_first_of(",\";") == std::string::npos) return text;
  std::string cell = "\"";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return cell + '"';
}

}  // namespace tarsus::detail
