#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tarsus/fields/fields.hpp"

namespace tarsus::declare {

inline constexpr const char* kNotice =
    "Written from the C++ tables of fields. To change it, change those and build the target "
    "`declarations`.";

/// A table, and which ways it goes.
struct Record {
  Fields fields;
  bool is_given = false;
  bool is_returned = false;
};

/// Tables with all those inside them, each after those that it holds.
class Records {
 public:
  void add(const Fields& fields, bool is_given);
  [[nodiscard]] std::span<const Record> all() const { return all_; }
  [[nodiscard]] const Record& of(const Shape& shape) const;

 private:
  std::vector<Record> all_;
};

struct Job {
  /// As the program has it.
  std::string_view command;
  Fields options;
  Fields report;
};

/// The field's help, its unit and, if it is given, its default, as sentences.
[[nodiscard]] std::string sentences_on(const Field& field, bool is_given, Spelling spelling);
/// Lines of at most 100 columns that each begin with `start`.
[[nodiscard]] std::string wrapped(std::string_view text, std::string_view start);
/// The second name of a field, unless another field has it as its first.
[[nodiscard]] std::string_view second_name(const Field& field, const Fields& fields);

[[nodiscard]] std::string markdown(std::span<const Job> jobs);
[[nodiscard]] std::string python(const Records& records);
/// For the exports in a folder of web/native; an empty name is those that all entries share.
[[nodiscard]] std::string typescript(const std::string& entry);

}  // namespace tarsus::declare
