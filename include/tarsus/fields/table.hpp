#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tarsus/core/messages.hpp"
#include "tarsus/core/result.hpp"
#include "tarsus/fields/value.hpp"

// Reads a document of free shape, such as a graph, key by key. A value of the wrong type is a fault
// and reads as absent, so a reader runs to its end and finish() gives every fault with its place. A
// key that was never asked for is a fault too.

namespace tarsus {

namespace detail {
struct DocumentData;
}

/// A view of one table, valid while its Document lives.
class Table {
 public:
  /// "robot.toml:12", or for a value without lines "robot.leg[1].femur": the place of the key or,
  /// if that is absent or empty, of the table.
  [[nodiscard]] std::string place(std::string_view key = {}) const;
  /// Records a fault at place(key).
  void fail(std::string_view key, const std::string& cause) const;

  /// In the order of the file.
  [[nodiscard]] std::vector<std::string> keys() const;
  [[nodiscard]] bool has(std::string_view key) const;
  /// Whether the key is there. If not, that is a fault.
  bool require(std::string_view key) const;
  [[nodiscard]] bool is_text(std::string_view key) const;
  [[nodiscard]] bool is_boolean(std::string_view key) const;
  [[nodiscard]] bool is_array(std::string_view key) const;
  [[nodiscard]] bool is_table(std::string_view key) const;

  /// An integer or a finite float.
  [[nodiscard]] std::optional<double> number(std::string_view key) const;
  [[nodiscard]] std::optional<std::int64_t> integer(std::string_view key) const;
  [[nodiscard]] std::optional<bool> boolean(std::string_view key) const;
  [[nodiscard]] std::optional<std::string> text(std::string_view key) const;
  [[nodiscard]] std::optional<Table> table(std::string_view key) const;

  /// An array, as a table whose keys are "0", "1" and so on: for mixed or nested values.
  [[nodiscard]] std::optional<Table> array(std::string_view key) const;
  // Arrays of one type. A single value counts as an array of one, and an absent key as empty.
  [[nodiscard]] std::vector<double> numbers(std::string_view key) const;
  [[nodiscard]] std::vector<std::string> texts(std::string_view key) const;
  [[nodiscard]] std::vector<Table> tables(std::string_view key) const;

 private:
  friend class Document;
  Table(detail::DocumentData* document, const Value* node, std::string path, std::string label);

  /// Also notes that the key has a meaning.
  [[nodiscard]] const Value* ask_for(std::string_view key) const;
  [[nodiscard]] bool is(std::string_view key, Value::Kind kind) const;
  /// The value of the key, if it is there and of this kind.
  [[nodiscard]] const Value* take(std::string_view key, Value::Kind kind) const;
  [[nodiscard]] Table inner(std::string_view key, const Value* node) const;
  void add_unknown_keys(detail::Faults& faults) const;

  template <class Item, class Read>
  std::vector<Item> each(std::string_view key, Read read) const;

  detail::DocumentData* document_;
  const Value* node_;
  std::string path_;
  /// What a message calls it: its key in quotes, or "an element of 'key'".
  std::string label_;
};

/// A table from a TOML file, or from an object of Python or JavaScript, and its faults so far.
class Document {
 public:
  /// `name` is what errors call it. Requires a table.
  Document(Value root, const std::string& name);

  [[nodiscard]] Table root() const;

  /// The faults so far and the unknown keys, for a caller that has more to check.
  [[nodiscard]] detail::Faults faults() const;
  /// The same as an error, a line for each.
  [[nodiscard]] Result<void> finish() const { return faults().result(); }

 private:
  std::shared_ptr<detail::DocumentData> document_;
};

}  // namespace tarsus
