#include "tarsus/text/json.hpp"

#include <algorithm>
#include <cstdint>
#include <nlohmann/json.hpp>
#include <utility>
#include <vector>

#include "tarsus/core/text.hpp"
#include "tarsus/text/decode.hpp"

namespace tarsus {
namespace {

using Json = nlohmann::ordered_json;

Json to_json(const Value& value) {
  switch (value.kind) {
    case Value::Kind::kBoolean:
      return value.integer != 0;
    case Value::Kind::kInteger:
      return value.integer;
    case Value::Kind::kFloat:
      return value.number;
    case Value::Kind::kText:
      return value.text;
    case Value::Kind::kArray: {
      Json array = Json::array();
      for (const Value& child : value.children) array.push_back(to_json(child));
      return array;
    }
    case Value::Kind::kTable: {
      Json object = Json::object();
      // Appended, since looking each key up would take quadratic time.
      for (const Value& child : value.children)
        object.get_ref<Json::object_t&>().emplace_back(child.key, to_json(child));
      return object;
    }
    default:
      return nullptr;
  }
}

/// Takes the parser's events, since without exceptions only they tell where a text goes wrong.
class Builder final : public nlohmann::json_sax<Json> {
 public:
  explicit Builder(bool is_file) : is_file_(is_file) {}

  Result<Value> result;

  bool null() override { return put({}); }
  bool boolean(bool value) override { return put(value); }
  bool number_integer(std::int64_t value) override { return put(value); }
  bool number_unsigned(std::uint64_t value) override {
    return std::in_range<std::int64_t>(value) ? put(value) : put(static_cast<double>(value));
  }
  bool number_float(double value, const std::string& /*text*/) override { return put(value); }
  bool string(std::string& value) override { return put(std::move(value)); }
  bool binary(binary_t& /*value*/) override { return false; }
  bool key(std::string& name) override {
    key_ = std::move(name);
    return true;
  }
  bool start_object(std::size_t /*size*/) override { return open(Value::table()); }
  bool start_array(std::size_t /*size*/) override { return open(Value::array()); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }
  bool parse_error(std::size_t column, const std::string& /*token*/,
                   const Json::exception& error) override {
    if (is_file_) {
      // The parser's text opens with an identifier in brackets and may quote a token of any length.
      std::string_view text = error.what();
      text.remove_prefix(std::min(text.find("] ") + 2, text.size()));
      return fail(
          "the JSON is broken: " +
          std::string(text.substr(0, std::min<std::size_t>(text.find("; last read"), 200))));
    }
    constexpr int kNumberOverflow = 406;
    return fail(error.id == kNumberOverflow
                    ? "a number is too large"
                    : "this is not JSON, from column " + std::to_string(column));
  }

 private:
  /// Copying a value takes a frame of the stack for each level of it.
  static constexpr std::size_t kDeepest = 64;
  static constexpr std::size_t kMostValues = std::size_t{1} << 23U;

  bool put(Value value) {
    if (too_deep_ > 0) return true;
    if (++values_ > kMostValues) {
      result = failure(ErrorCode::kLimit,
                       "its JSON passes the limit of " + std::to_string(kMostValues) + " values");
      return false;
    }
    if (open_.empty()) {
      result = std::move(value);
    } else {
      open_.back().add(std::exchange(key_, {}), std::move(value));
    }
    return true;
  }
  bool open(Value value) {
    if (open_.size() == kDeepest) {
      if (!is_file_) return fail("it nests too deeply");
      const bool goes_on = put({});
      ++too_deep_;
      return goes_on;
    }
    open_.emplace_back(std::move(value)).key = std::exchange(key_, {});
    return true;
  }
  bool close() {
    if (too_deep_ > 0) {
      --too_deep_;
      return true;
    }
    Value done = std::move(open_.back());
    open_.pop_back();
    key_ = done.key;
    return put(std::move(done));
  }
  bool fail(std::string cause) {
    result = failure(ErrorCode::kBadInput, std::move(cause));
    return false;
  }

  bool is_file_;
  std::size_t values_ = 0;
  /// How many levels are open below the deepest that is kept.
  std::size_t too_deep_ = 0;
  std::vector<Value> open_;
  std::string key_;
};

Result<Value> parse(std::string_view text, bool is_file) {
  Builder builder(is_file);
  Json::sax_parse(text, &builder);
  return std::move(builder.result);
}

}  // namespace

std::string json_text(const Value& value) {
  return to_json(value).dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
}

Result<Value> parse_json(std::string_view text) { return parse(text, /*is_file=*/false); }

Result<Value> parse_json_file(std::string_view text) { return parse(text, /*is_file=*/true); }

std::optional<JsonLine> parse_json_line(std::string_view line, const std::string& name,
                                        std::size_t number) {
  if (line.find_first_not_of(" \t\r\x1A") == std::string::npos) return std::nullopt;
  Result<Value> object = parse_json(line);
  if (!object) {
    object = failure(ErrorCode::kBadInput,
                     object.error().message() + ". Each line must be one whole object.");
  } else if (object->kind != Value::Kind::kTable) {
    object = failure(ErrorCode::kBadInput, "each line must be one JSON object");
  }
  return JsonLine{name + ":" + std::to_string(number), std::move(object)};
}

Result<std::vector<JsonLine>> parse_json_lines(Bytes bytes, const std::string& name) {
  if (bytes.empty()) return failure(ErrorCode::kBadInput, name + ": the file is empty");
  std::vector<JsonLine> lines;
  std::string storage;
  std::string_view text = decode_text(bytes, storage);
  for (std::size_t number = 1; !text.empty(); ++number) {
    if (auto line = parse_json_line(detail::take_line(text), name, number))
      lines.push_back(std::move(*line));
  }
  return lines;
}

}  // namespace tarsus
