// docs/options.md

#include <algorithm>
#include <array>

#include "declare.hpp"

namespace tarsus::declare {
namespace {

constexpr const char* kOpening = R"(# Options and reports

Each job has one table of options and one of its report, and every face is made from them.

| face | an option | the report |
|---|---|---|
| [the program](cli.md) | `--step-height 3cm`; `--no-meshes` for one that is true by default | `--json` |
| [a recipe](converting.md#recipes) | `step_height = "3cm"` | |
| [Python](python.md#jobs) | `step_height="3cm"` | attributes |
| [TypeScript](../web/README.md#compressing) | `stepHeight: "3cm"` | properties, in camel case |

A number alone is in the unit that its row gives, and a text may name another: `0.1mm`, `250ms`,
`30fps`, `10cm/s`, `20deg/s`. A flag takes a list with commas between, and a table of names as
`NAME=VALUE,…`. A list of tables cannot be a flag. Python, where `from` is a keyword, says `start`.
)";

std::string kind_of(const Shape& shape) {
  std::string text(shape.unit);
  for (const std::string_view choice : shape.choices)
    text.append(text.empty() ? "`" : ", `").append(choice).append("`");
  if (shape.record != nullptr) {
    const std::string name(shape.record().name);
    std::string anchor = name;
    for (char& letter : anchor) letter |= ' ';
    text = "[" + name + "](#" + anchor + ")";
  }
  if (text.empty()) {
    constexpr std::array kNames{"true or false", "whole number", "number", "text", "file"};
    text = kNames.at(static_cast<std::size_t>(shape.kind));
  }
  if (shape.width > 1) text = std::to_string(shape.width) + " × " + text;
  if (shape.form == Shape::Form::kList) text = "list of " + text;
  if (shape.form == Shape::Form::kMap) text = "by name: " + text;
  return shape.may_be_file ? text + ", or file" : text;
}

std::string table_of(const Fields& fields, bool is_given) {
  std::string text = is_given ? "| option | takes | default | meaning |\n|---|---|---|---|\n"
                              : "| field | is | meaning |\n|---|---|---|\n";
  for (const Field& field : fields.list) {
    text.append("| `").append(field.name).append("`");
    const auto owner = std::ranges::find(fields.list, field.also, &Field::name);
    // A list of tables is no flag, so its name is free there.
    const bool is_free = owner == fields.list.end();
    if (!field.also.empty() && (is_free || owner->shape.record != nullptr))
      text += " or `" + spell(field.also, is_free ? Spelling::kSnake : Spelling::kFlag) + "`";
    if (is_given && !field.positional.empty())
      text.append(", the argument ").append(field.positional);
    text += " | " + kind_of(field.shape);
    if (is_given) text += " | " + (field.is_required ? "required" : field.default_text());
    text.append(" | ").append(field.help).append(". |\n");
  }
  return text;
}

}  // namespace

std::string markdown(std::span<const Job> jobs) {
  std::string text = std::string("<!-- ") + kNotice + " -->\n\n" + kOpening;
  Records parts;
  for (const Job& job : jobs) {
    text.append("\n## ")
        .append(job.command)
        .append("\n\n")
        .append(job.options.help)
        .append(".\n\n");
    text +=
        table_of(job.options, /*is_given=*/true) + "\n" + table_of(job.report, /*is_given=*/false);
    for (const Fields* fields : {&job.options, &job.report}) {
      for (const Field& field : fields->list) {
        if (field.shape.record != nullptr) parts.add(field.shape.record(), fields == &job.options);
      }
    }
  }
  text += "\n## Tables within those\n";
  for (const Record& part : parts.all()) {
    text.append("\n### ")
        .append(part.fields.name)
        .append("\n\n")
        .append(part.fields.help)
        .append(".\n\n");
    text += table_of(part.fields, part.is_given);
  }
  return text;
}

}  // namespace tarsus::declare
