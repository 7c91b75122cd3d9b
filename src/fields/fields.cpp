#include "tarsus/fields/fields.hpp"

#include <algorithm>
#include <iterator>

#include "tarsus/core/units.hpp"

namespace tarsus {
namespace {

std::string key_of(std::string_view name, Spelling spelling) {
  return spell(name, spelling == Spelling::kCamel ? spelling : Spelling::kSnake);
}

/// As a message writes it.
std::string mention(std::string_view name, Spelling spelling) {
  if (spelling == Spelling::kFlag) return spell(name, spelling);
  const std::string quote = spelling == Spelling::kMarked ? "`" : "'";
  return quote + spell(name, spelling) + quote;
}

std::string place_of(const Value& value, const Reading& reading) {
  if (reading.file.empty()) return reading.path;
  return value.line > 0 ? reading.file + ":" + std::to_string(value.line) : reading.file;
}

/// The names that a field answers to. Another field's own name is never its second.
std::vector<std::string_view> names_of(const Field& field, const Fields& fields) {
  if (field.also.empty() || std::ranges::count(fields.list, field.also, &Field::name) > 0)
    return {field.name};
  return {field.name, field.also};
}

void read_field(const Value& table, const Field& field, const Fields& fields, Reading& reading) {
  const Spelling spelling = reading.spelling;
  std::string given;
  for (const std::string_view name : names_of(field, fields)) {
    const Value& value = table[key_of(name, spelling)];
    if (value.is_null()) continue;
    const bool is_argument = spelling == Spelling::kFlag && !field.positional.empty();
    const std::string title = is_argument ? std::string(field.positional) : mention(name, spelling);
    const std::string place = place_of(value, reading);
    if (!given.empty()) {
      reading.faults.add(place, given.append(" and ").append(title).append(" are one option"));
      return;
    }
    given = title;
    const std::string outer = reading.path;
    reading.path += (outer.empty() ? "" : ".") + value.key;
    const Result<void> done = field.set(value, reading);
    reading.path = outer;
    if (done) continue;
    const std::string& cause = done.error().message();
    const bool goes_on = cause.starts_with("must ") || cause.starts_with("cannot ");
    reading.faults.add(place, title + (goes_on ? " " : ": ") + respell(cause, spelling));
  }
  if (given.empty() && field.is_required)
    reading.faults.add(place_of(table, reading), mention(field.name, spelling) + " is missing");
}

}  // namespace

std::string spell(std::string_view name, Spelling spelling) {
  std::string text = spelling == Spelling::kFlag ? "--" : "";
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (name[i] == '_' && spelling == Spelling::kCamel && i + 1 < name.size()) {
      const char next = name[++i];
      text += next >= 'a' && next <= 'z' ? static_cast<char>(next - 'a' + 'A') : next;
    } else {
      text += name[i] == '_' && spelling == Spelling::kFlag ? '-' : name[i];
    }
  }
  return text;
}

std::string respell(std::string_view message, Spelling spelling) {
  std::string text;
  while (!message.empty()) {
    // Only a whole word counts, so that a file or a joint with a backquote keeps its name.
    const std::size_t end = message.find_first_not_of("abcdefghijklmnopqrstuvwxyz_", 1);
    const bool is_mark = message.front() == '`' && (text.empty() || text.back() == ' ') &&
                         end != std::string_view::npos && end > 1 && message[end] == '`' &&
                         message.substr(end + 1, 1).find_first_not_of(" .,;:\n") != 0;
    if (is_mark) {
      text += mention(message.substr(1, end - 1), spelling);
      message.remove_prefix(end + 1);
    } else {
      const std::size_t plain = std::min(message.find('`', 1), message.size());
      text += message.substr(0, plain);
      message.remove_prefix(plain);
    }
  }
  return text;
}

Error respell(const Error& error, Spelling spelling) {
  return {error.code(), respell(error.message(), spelling)};
}

Field Field::by_default(std::string_view text) && {
  otherwise = text;
  return std::move(*this);
}

Field Field::also_named(std::string_view other) && {
  also = other;
  return std::move(*this);
}

Field Field::required() && {
  is_required = true;
  return std::move(*this);
}

Field Field::as_argument(std::string_view title) && {
  positional = title;
  return std::move(*this);
}

std::string Field::default_text() const {
  if (!otherwise.empty() || is_required || !get) return std::string(otherwise);
  const Value value = get(Spelling::kSnake);
  if (value.kind == Value::Kind::kBoolean) return value.integer != 0 ? "true" : "false";
  if (!value.is_number()) return value.text;
  if (shape.unit == "metres" && value.number != 0) return format_length(value.number);
  return detail::to_text(value.number);
}

Fields Fields::with(Fields part) && {
  std::ranges::move(part.list, std::back_inserter(list));
  return std::move(*this);
}

Fields Fields::without(std::string_view field_name) && {
  std::erase_if(list, [&](const Field& field) { return field.name == field_name; });
  return std::move(*this);
}

void read_fields(const Value& table, const Fields& fields, Reading& reading) {
  if (table.kind != Value::Kind::kTable) {
    reading.faults.add(place_of(table, reading),
                       std::string("a table is needed, not ") + Value::name_of(table.kind));
    return;
  }
  std::vector<std::string> known;
  for (const Field& field : fields.list) {
    if (!field.set) continue;
    read_field(table, field, fields, reading);
    for (const std::string_view name : names_of(field, fields))
      known.push_back(key_of(name, reading.spelling));
  }
  for (const Value& member : table.children) {
    if (std::ranges::count(known, member.key) > 0) continue;
    reading.faults.add(place_of(member, reading), "'" + member.key + "' has no meaning here" +
                                                      detail::suggest(member.key, known));
  }
}

Result<void> read_fields(const Value& table, const Fields& fields, Spelling spelling,
                         const std::string& file) {
  Reading reading{spelling, file};
  read_fields(table, fields, reading);
  return reading.faults.result().map_error([&](const Error& error) {
    return file.empty() ? Error(ErrorCode::kInvalidArgument, error.message()) : error;
  });
}

Value write_fields(const Fields& fields, Spelling spelling) {
  Value table = Value::table();
  for (const Field& field : fields.list) {
    Value value = field.get ? field.get(spelling) : Value();
    if (!value.is_null()) table.add(key_of(field.name, spelling), std::move(value));
  }
  return table;
}

}  // namespace tarsus
