#include "config/toml.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <utility>

#include "config/toml_tree.hpp"
#include "tarsus/core/messages.hpp"
#include "tarsus/core/text.hpp"

namespace tarsus::detail {

struct TomlDocument {
  std::string name;
  TomlNode root;
  Faults faults;

  [[nodiscard]] std::string place(const TomlNode& node) const {
    return name + ":" + std::to_string(node.line);
  }
};

namespace {

using Kind = TomlNode::Kind;

constexpr std::array<const char*, 7> kKindNames{
    "a table", "a list", "text in quotes", "a whole number", "a number", "true or false", "a date"};

TomlNode* find_child(TomlNode& table, std::string_view key) {
  if (table.kind == Kind::kArray) {
    std::size_t index = table.children.size();
    std::from_chars(key.data(), key.data() + key.size(), index);
    return index < table.children.size() ? &table.children[index] : nullptr;
  }
  const auto found = std::ranges::find(table.children, key, &TomlNode::key);
  return found == table.children.end() ? nullptr : &*found;
}

TomlNode* ask_for(TomlNode& table, std::string_view key) {
  if (table.kind == Kind::kTable && std::ranges::find(table.asked, key) == table.asked.end()) {
    table.asked.emplace_back(key);
  }
  return find_child(table, key);
}

bool has_kind(const TomlNode* node, Kind kind) { return node != nullptr && node->kind == kind; }

/// The value of the key, if it is there and of this kind.
TomlNode* take(TomlDocument& document, TomlNode& table, std::string_view key, Kind kind) {
  TomlNode* const node = ask_for(table, key);
  if (node == nullptr) return nullptr;
  node->was_read = true;
  if (node->kind == kind || (kind == Kind::kFloat && node->kind == Kind::kInteger)) return node;
  document.faults.add(document.place(*node),
                      node->label + " must be " + kKindNames[static_cast<std::size_t>(kind)] +
                          ", not " + kKindNames[static_cast<std::size_t>(node->kind)]);
  node->children.clear();
  return nullptr;
}

void add_unknown_keys(const TomlDocument& document, const TomlNode& node, Faults& faults) {
  for (const TomlNode& child : node.children) {
    if (child.was_read || node.kind == Kind::kArray) {
      add_unknown_keys(document, child, faults);
    } else {
      faults.add(document.place(child),
                 child.label + " has no meaning here" + suggest(child.key, node.asked));
    }
  }
}

/// TOML allows LF and CRLF, but not the lone CR of old editors.
std::string with_line_feeds(std::string_view text) {
  std::string lines(text);
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (lines[i] == '\r' && lines[i + 1] != '\n') lines[i] = '\n';
  }
  return lines;
}

}  // namespace

std::string TomlTable::place(std::string_view key) const {
  const TomlNode* const child = find_child(*node_, key);
  return document_->place(child != nullptr ? *child : *node_);
}

void TomlTable::fail(std::string_view key, const std::string& cause) const {
  if (TomlNode* const child = find_child(*node_, key)) child->was_read = true;
  document_->faults.add(place(key), cause);
}

std::vector<std::string> TomlTable::keys() const {
  std::vector<std::string> names(node_->children.size());
  std::ranges::transform(node_->children, names.begin(), &TomlNode::key);
  return names;
}

bool TomlTable::has(std::string_view key) const { return ask_for(*node_, key) != nullptr; }

bool TomlTable::require(std::string_view key) const {
  if (!has(key)) fail(key, "'" + std::string(key) + "' is missing");
  return has(key);
}

bool TomlTable::is_text(std::string_view key) const {
  return has_kind(ask_for(*node_, key), Kind::kText);
}

bool TomlTable::is_boolean(std::string_view key) const {
  return has_kind(ask_for(*node_, key), Kind::kBoolean);
}

bool TomlTable::is_array(std::string_view key) const {
  return has_kind(ask_for(*node_, key), Kind::kArray);
}

bool TomlTable::is_table(std::string_view key) const {
  return has_kind(ask_for(*node_, key), Kind::kTable);
}

std::optional<double> TomlTable::number(std::string_view key) const {
  const TomlNode* const node = take(*document_, *node_, key, Kind::kFloat);
  if (node == nullptr) return std::nullopt;
  if (std::isfinite(node->number)) return node->number;
  fail(key, node->label + " must be finite");
  return std::nullopt;
}

std::optional<std::int64_t> TomlTable::integer(std::string_view key) const {
  const TomlNode* const node = take(*document_, *node_, key, Kind::kInteger);
  return node != nullptr ? std::optional(node->integer) : std::nullopt;
}

std::optional<bool> TomlTable::boolean(std::string_view key) const {
  const TomlNode* const node = take(*document_, *node_, key, Kind::kBoolean);
  return node != nullptr ? std::optional(node->integer != 0) : std::nullopt;
}

std::optional<std::string> TomlTable::text(std::string_view key) const {
  const TomlNode* const node = take(*document_, *node_, key, Kind::kText);
  return node != nullptr ? std::optional(node->text) : std::nullopt;
}

std::optional<TomlTable> TomlTable::table(std::string_view key) const {
  TomlNode* const node = take(*document_, *node_, key, Kind::kTable);
  return node != nullptr ? std::optional(TomlTable(document_, node)) : std::nullopt;
}

std::optional<TomlTable> TomlTable::array(std::string_view key) const {
  TomlNode* const node = take(*document_, *node_, key, Kind::kArray);
  return node != nullptr ? std::optional(TomlTable(document_, node)) : std::nullopt;
}

template <class Value, class Read>
std::vector<Value> TomlTable::each(std::string_view key, Read read) const {
  const TomlTable holder = is_array(key) ? *array(key) : *this;
  std::vector<Value> values;
  for (const std::string& name : is_array(key) ? holder.keys() : std::vector{std::string(key)}) {
    if (std::optional<Value> value = (holder.*read)(name)) values.push_back(std::move(*value));
  }
  return values;
}

std::vector<double> TomlTable::numbers(std::string_view key) const {
  return each<double>(key, &TomlTable::number);
}

std::vector<std::string> TomlTable::texts(std::string_view key) const {
  return each<std::string>(key, &TomlTable::text);
}

std::vector<TomlTable> TomlTable::tables(std::string_view key) const {
  return each<TomlTable>(key, &TomlTable::table);
}

TomlFile::TomlFile(TomlNode root, const std::string& name)
    : document_(std::make_shared<TomlDocument>(TomlDocument{name, std::move(root)})) {}

Result<TomlFile> TomlFile::parse(Bytes bytes, const std::string& name) {
  std::string storage;
  Result<TomlNode> root = parse_toml(with_line_feeds(decode_text(bytes, storage)), name);
  if (!root) return failure(root.error());
  return TomlFile(std::move(*root), name);
}

TomlTable TomlFile::root() const { return {document_.get(), &document_->root}; }

Faults TomlFile::faults() const {
  Faults all = document_->faults;
  add_unknown_keys(*document_, document_->root, all);
  return all;
}

}  // namespace tarsus::detail
