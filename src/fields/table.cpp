#include "tarsus/fields/table.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <utility>

namespace tarsus {

struct detail::DocumentData {
  /// What a reader has done with one value.
  struct Use {
    bool was_read = false;
    /// What is in it no longer matters.
    bool was_refused = false;
    /// The keys that were looked for in it.
    std::vector<std::string> asked;
  };

  std::string name;
  Value root;
  Faults faults;
  std::map<const Value*, Use> uses;
};

namespace {

using Kind = Value::Kind;

const Value* find_child(const Value& parent, std::string_view key) {
  if (parent.kind != Kind::kArray) return parent[key].is_null() ? nullptr : &parent[key];
  std::size_t index = parent.children.size();
  std::from_chars(key.data(), key.data() + key.size(), index);
  return index < parent.children.size() ? &parent.children[index] : nullptr;
}

}  // namespace

Table::Table(detail::DocumentData* document, const Value* node, std::string path, std::string label)
    : document_(document), node_(node), path_(std::move(path)), label_(std::move(label)) {}

Table Table::inner(std::string_view key, const Value* node) const {
  const std::string name(key);
  if (node_->kind == Kind::kArray)
    return {document_, node, path_ + "[" + name + "]", "an element of " + label_};
  return {document_, node, path_ + "." + name, "'" + name + "'"};
}

const Value* Table::ask_for(std::string_view key) const {
  std::vector<std::string>& asked = document_->uses[node_].asked;
  if (node_->kind == Kind::kTable && std::ranges::find(asked, key) == asked.end())
    asked.emplace_back(key);
  return find_child(*node_, key);
}

bool Table::is(std::string_view key, Kind kind) const {
  const Value* const node = ask_for(key);
  return node != nullptr && node->kind == kind;
}

const Value* Table::take(std::string_view key, Kind kind) const {
  const Value* const node = ask_for(key);
  if (node == nullptr) return nullptr;
  document_->uses[node].was_read = true;
  if (node->kind == kind || (kind == Kind::kFloat && node->is_number())) return node;
  fail(key, inner(key, node).label_ + " must be " + Value::name_of(kind) + ", not " +
                Value::name_of(node->kind));
  document_->uses[node].was_refused = true;
  return nullptr;
}

void Table::add_unknown_keys(detail::Faults& faults) const {
  const detail::DocumentData::Use& use = document_->uses[node_];
  if (use.was_refused) return;
  const std::vector<std::string> names = keys();
  for (std::size_t i = 0; i < names.size(); ++i) {
    const Table child = inner(names[i], &node_->children[i]);
    if (node_->kind == Kind::kArray || document_->uses[child.node_].was_read) {
      child.add_unknown_keys(faults);
    } else if (!child.node_->is_null()) {
      faults.add(child.place(),
                 child.label_ + " has no meaning here" + detail::suggest(names[i], use.asked));
    }
  }
}

std::string Table::place(std::string_view key) const {
  if (const Value* const child = find_child(*node_, key)) return inner(key, child).place();
  return node_->line > 0 ? document_->name + ":" + std::to_string(node_->line) : path_;
}

void Table::fail(std::string_view key, const std::string& cause) const {
  if (const Value* const child = find_child(*node_, key)) document_->uses[child].was_read = true;
  document_->faults.add(place(key), cause);
}

std::vector<std::string> Table::keys() const {
  std::vector<std::string> names;
  names.reserve(node_->children.size());
  for (const Value& child : node_->children)
    names.push_back(node_->kind == Kind::kArray ? std::to_string(names.size()) : child.key);
  return names;
}

bool Table::has(std::string_view key) const { return ask_for(key) != nullptr; }

bool Table::require(std::string_view key) const {
  if (!has(key)) fail(key, "'" + std::string(key) + "' is missing");
  return has(key);
}

bool Table::is_text(std::string_view key) const { return is(key, Kind::kText); }
bool Table::is_boolean(std::string_view key) const { return is(key, Kind::kBoolean); }
bool Table::is_array(std::string_view key) const { return is(key, Kind::kArray); }
bool Table::is_table(std::string_view key) const { return is(key, Kind::kTable); }

std::optional<double> Table::number(std::string_view key) const {
  const Value* const node = take(key, Kind::kFloat);
  if (node == nullptr) return std::nullopt;
  if (std::isfinite(node->number)) return node->number;
  fail(key, inner(key, node).label_ + " must be finite");
  return std::nullopt;
}

std::optional<std::int64_t> Table::integer(std::string_view key) const {
  const Value* const node = take(key, Kind::kInteger);
  return node != nullptr ? std::optional(node->integer) : std::nullopt;
}

std::optional<bool> Table::boolean(std::string_view key) const {
  const Value* const node = take(key, Kind::kBoolean);
  return node != nullptr ? std::optional(node->integer != 0) : std::nullopt;
}

std::optional<std::string> Table::text(std::string_view key) const {
  const Value* const node = take(key, Kind::kText);
  return node != nullptr ? std::optional(node->text) : std::nullopt;
}

std::optional<Table> Table::table(std::string_view key) const {
  const Value* const node = take(key, Kind::kTable);
  return node != nullptr ? std::optional(inner(key, node)) : std::nullopt;
}

std::optional<Table> Table::array(std::string_view key) const {
  const Value* const node = take(key, Kind::kArray);
  return node != nullptr ? std::optional(inner(key, node)) : std::nullopt;
}

template <class Item, class Read>
std::vector<Item> Table::each(std::string_view key, Read read) const {
  const Table holder = is_array(key) ? *array(key) : *this;
  std::vector<Item> items;
  for (const std::string& name : is_array(key) ? holder.keys() : std::vector{std::string(key)}) {
    if (std::optional<Item> item = (holder.*read)(name)) items.push_back(std::move(*item));
  }
  return items;
}

std::vector<double> Table::numbers(std::string_view key) const {
  return each<double>(key, &Table::number);
}

std::vector<std::string> Table::texts(std::string_view key) const {
  return each<std::string>(key, &Table::text);
}

std::vector<Table> Table::tables(std::string_view key) const {
  return each<Table>(key, &Table::table);
}

Document::Document(Value root, const std::string& name)
    : document_(
          std::make_shared<detail::DocumentData>(detail::DocumentData{name, std::move(root)})) {}

Table Document::root() const {
  return {document_.get(), &document_->root, document_->name, "the file"};
}

detail::Faults Document::faults() const {
  detail::Faults all = document_->faults;
  root().add_unknown_keys(all);
  return all;
}

}  // namespace tarsus
