// The other side of src/message.ts. A message is one value: a letter for its kind, then a double, a
// text, or a count and so many values. A text is its length and its bytes.

#include "bridge.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <memory>

namespace tarsus::web {
namespace {

using Kind = Value::Kind;

/// In the order of Value::Element.
constexpr std::array<std::string_view, 6> kArrayNames{"Uint8Array", "Uint16Array",  "Uint32Array",
                                                      "Int32Array", "Float32Array", "Float64Array"};

class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  Value value() {
    const char kind = take(1).front();
    if (kind == 'b') return number() != 0;
    if (kind == 'i') return static_cast<std::int64_t>(number());
    if (kind == 'f') return number();
    if (kind == 's') return text();
    if (kind == 'd') {
      const auto element = std::ranges::find(kArrayNames, text()) - kArrayNames.begin();
      return Value::data(static_cast<Value::Element>(element), std::as_bytes(std::span(text())));
    }
    if (kind == 'n') return {};
    Value all = kind == 't' ? Value::table() : Value::array();
    for (std::size_t left = count(); left > 0; --left) {
      const std::string_view key = kind == 't' ? text() : "";
      all.add(key, value());
    }
    return all;
  }

 private:
  std::string_view take(std::size_t size) {
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }
  double number() {
    double read = 0;
    std::memcpy(&read, take(sizeof read).data(), sizeof read);
    return read;
  }
  std::size_t count() { return static_cast<std::size_t>(number()); }
  std::string_view text() { return take(count()); }

  std::string_view rest_;
};

class Writer {
 public:
  std::string bytes;

  void value(const Value& given) {
    if (given.is_null()) {
      bytes += 'n';
    } else if (given.kind == Kind::kText) {
      bytes += 's';
      text(given.text);
    } else if (given.kind == Kind::kData) {
      bytes += 'd';
      text(kArrayNames[static_cast<std::size_t>(given.element)]);
      text(given.text);
    } else if (given.kind == Kind::kArray || given.kind == Kind::kTable) {
      bytes += given.kind == Kind::kTable ? 't' : 'a';
      number(static_cast<double>(given.children.size()));
      for (const Value& child : given.children) {
        if (given.kind == Kind::kTable) text(child.key);
        value(child);
      }
    } else {
      bytes += given.kind == Kind::kBoolean ? 'b' : 'f';
      number(given.number);
    }
  }

 private:
  void number(double given) { bytes.append(reinterpret_cast<const char*>(&given), sizeof given); }
  void text(std::string_view given) {
    number(static_cast<double>(given.size()));
    bytes += given;
  }
};

struct Failure {
  ErrorCode code = ErrorCode::kIo;
  std::string message;
};

Fields fields_of(Failure& failure) {
  return {"Failure",
          "What a call that failed leaves",
          {
              field("code", types::error_code(), failure.code, "For programs"),
              field("message", types::message(), failure.message, "For people"),
          }};
}

Failure& last_failure() {
  static Failure failure;
  return failure;
}

}  // namespace

Value take_message(void* sent) {
  const std::unique_ptr<std::string> bytes(static_cast<std::string*>(sent));
  return Reader(*bytes).value();
}

void* put_message(const Value& value) {
  static Writer writer;
  writer = {};
  writer.value(value);
  return writer.bytes.data();
}

void keep_error(const Error& error) { last_failure() = {error.code(), error.message()}; }

std::vector<std::byte> receive(Sent<std::vector<std::byte>>* sent) {
  const Value value = take_message(sent);
  const auto bytes = std::as_bytes(std::span(value.text));
  return {bytes.begin(), bytes.end()};
}

Value layout_of(const Fields& fields) {
  Value layout = Value::table();
  for (const Field& field : fields.list) {
    const Shape::Kind kind = field.shape.kind;
    layout.add(spell(field.name, Spelling::kCamel),
               Value::table({{"address", reinterpret_cast<std::uintptr_t>(field.live.data())},
                             {"size", field.live.size()},
                             {"isArray", kind == Shape::Kind::kData},
                             {"isBoolean", kind == Shape::Kind::kBoolean},
                             {"isIndex", kind == Shape::Kind::kInteger}}));
  }
  return layout;
}

bool succeeded(const Result<void>& result) {
  if (!result) keep_error(result.error());
  return result.has_value();
}

TARSUS_EXPORT(std::string*, message_create, (std::size_t size)) { return new std::string(size, 0); }

TARSUS_EXPORT(char*, message_bytes, (std::string * message)) { return message->data(); }

TARSUS_EXPORT(Reply<Failure>*, failure_take, ()) { return reply(last_failure()); }

}  // namespace tarsus::web
