// python/tarsus/_declared.py: a TypedDict of each table of options, and a dataclass of each report.

#include <map>

#include "declare.hpp"

namespace tarsus::declare {
namespace {

constexpr const char* kImports = R"(
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Required, TypedDict

from numpy.typing import ArrayLike, NDArray

from ._record import Record
)";

std::string one_in_python(const Shape& shape, bool is_given, const Records& records) {
  if (!shape.choices.empty()) {
    std::string text;
    for (const std::string_view choice : shape.choices)
      text.append(text.empty() ? "\"" : ", \"").append(choice).append("\"");
    return "Literal[" + text + "]";
  }
  if (shape.width > 1) return is_given ? "ArrayLike" : "tuple[float, ...]";
  switch (shape.kind) {
    case Shape::Kind::kBoolean:
      return "bool";
    case Shape::Kind::kInteger:
      return "int";
    case Shape::Kind::kNumber:
      return is_given && !shape.unit.empty() ? "float | str" : "float";
    case Shape::Kind::kText:
      return "str";
    case Shape::Kind::kFile:
      return is_given ? "str | os.PathLike[str]" : "str";
    case Shape::Kind::kData:
      return "NDArray[Any]";
    case Shape::Kind::kRecord:
      break;
  }
  const Record& record = records.of(shape);
  return std::string(record.fields.name) +
         (is_given && record.is_returned ? " | Mapping[str, Any]" : "");
}

std::string type_in_python(const Shape& shape, bool is_given, const Records& records) {
  std::string one = one_in_python(shape, is_given, records);
  if (shape.form == Shape::Form::kMap) return "Mapping[str, " + one + "]";
  if (shape.form == Shape::Form::kOne) return one;
  if (!is_given) return "tuple[" + one + ", ...]";
  if (shape.may_be_file) return "Sequence[" + one + "] | str | os.PathLike[str]";
  return "Sequence[" + one + "]" + (shape.kind == Shape::Kind::kFile ? " | " + one : "");
}

/// `from` is a keyword.
std::vector<std::string> names_in_python(const Field& field, const Fields& fields) {
  std::vector<std::string> names;
  if (field.name != "from") names.emplace_back(field.name);
  if (const std::string_view other = second_name(field, fields); !other.empty())
    names.emplace_back(other);
  return names;
}

std::string docstring_of(const Fields& fields, bool is_given) {
  std::string text = wrapped(R"(""")" + std::string(fields.help) + ".", "    ") + "\n";
  for (const Field& field : fields.list) {
    std::string names;
    for (const std::string& name : names_in_python(field, fields))
      names += (names.empty() ? "" : ", or ") + name;
    text += "    " + names + "\n" +
            wrapped(sentences_on(field, is_given, Spelling::kMarked), "        ");
  }
  return text + "    \"\"\"\n\n";
}

std::string options_class(const Fields& fields, const Records& records) {
  std::string text = "class " + std::string(fields.name) + "(TypedDict, total=False):\n" +
                     docstring_of(fields, /*is_given=*/true);
  for (const Field& field : fields.list) {
    // A job's function takes this one first.
    if (!field.positional.empty()) continue;
    const std::string type = type_in_python(field.shape, /*is_given=*/true, records);
    for (const std::string& name : names_in_python(field, fields))
      text.append("    ")
          .append(name)
          .append(": ")
          .append(field.is_required ? "Required[" + type + "]" : type + " | None")
          .append("\n");
  }
  return text;
}

std::string report_class(const Fields& fields, const Records& records) {
  // These unpack as tuples of so many fields.
  const std::map<std::string_view, int> lengths{{"ClipReport", 6}, {"WalkState", 7}};
  std::string text = "@dataclass(frozen=True, eq=False)\nclass " + std::string(fields.name) +
                     "(Record):\n" + docstring_of(fields, /*is_given=*/false);
  if (const auto found = lengths.find(fields.name); found != lengths.end())
    text += "    _length: ClassVar[int | None] = " + std::to_string(found->second) + "\n";
  for (const Field& field : fields.list) {
    text.append("    ")
        .append(field.name)
        .append(": ")
        .append(type_in_python(field.shape, /*is_given=*/false, records));
    text += field.shape.is_optional ? " | None\n" : "\n";
  }
  return text;
}

}  // namespace

std::string python(const Records& records) {
  std::string text = wrapped(kNotice, "# ") + kImports;
  for (const Record& record : records.all())
    text += "\n\n" + (record.is_returned ? report_class : options_class)(record.fields, records);
  return text;
}

}  // namespace tarsus::declare
