#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tarsus/core/bytes.hpp"
#include "tarsus/core/messages.hpp"
#include "tarsus/core/result.hpp"

// Reads a TOML file key by key. A value of the wrong type is a fault and reads as absent, so a
// reader runs to its end and finish() gives every fault with its line. A key that was never asked
// for is a fault too.

namespace tarsus::detail {

struct TomlNode;
struct TomlDocument;

/// A view of one table, valid while its TomlFile lives.
class TomlTable {
 public:
  /// "robot.toml:12": the line of the key or, if that is absent or empty, of the table.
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
  [[nodiscard]] std::optional<TomlTable> table(std::string_view key) const;

  /// An array, as a table whose keys are "0", "1" and so on: for mixed or nested values.
  [[nodiscard]] std::optional<TomlTable> array(std::string_view key) const;
  // Arrays of one type. A single value counts as an array of one, and an absent key as empty.
  [[nodiscard]] std::vector<double> numbers(std::string_view key) const;
  [[nodiscard]] std::vector<std::string> texts(std::string_view key) const;
  [[nodiscard]] std::vector<TomlTable> tables(std::string_view key) const;

 private:
  friend class TomlFile;
  TomlTable(TomlDocument* document, TomlNode* node) : document_(document), node_(node) {}

  template <class Value, class Read>
  std::vector<Value> each(std::string_view key, Read read) const;

  TomlDocument* document_;
  TomlNode* node_;
};

class TomlFile {
 public:
  TomlFile(TomlNode root, const std::string& name);

  /// Takes UTF-8 or UTF-16, with any line ends. `name` is what errors call the file.
  [[nodiscard]] static Result<TomlFile> parse(Bytes bytes, const std::string& name);

  [[nodiscard]] TomlTable root() const;

  /// The faults so far and the unknown keys, for a caller that has more to check.
  [[nodiscard]] Faults faults() const;
  /// The same as an error, a line for each.
  [[nodiscard]] Result<void> finish() const { return faults().result(); }

 private:
  std::shared_ptr<TomlDocument> document_;
};

}  // namespace tarsus::detail
