#include "accessor.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <span>
#include <string>
#include <type_traits>

namespace tarsus::gltf {
namespace {

/// An accessor without a buffer view costs no bytes in the file, whatever count it declares.
constexpr std::size_t kMaxNumbersWithoutData = std::size_t{1} << 23;

/// Where a run of elements lies and how its numbers are stored.
struct Layout {
  int view = -1;
  std::size_t offset = 0;
  std::size_t count = 0;
  std::size_t width = 0;
  int component_type = 0;
  bool normalized = false;
};

template <class Stored>
double load(const std::byte* source, bool normalized) {
  Stored stored{};
  std::memcpy(&stored, source, sizeof stored);
  const auto value = static_cast<double>(stored);
  if constexpr (std::is_integral_v<Stored>) {
    if (normalized) return std::max(value / std::numeric_limits<Stored>::max(), -1.0);
  }
  return value;
}

template <class Stored>
Result<std::vector<double>> decode_as(const Document& document, const Layout& layout) {
  const Result<Bytes> bytes = view_bytes(document, layout.view);
  if (!bytes) return failure(bytes.error());

  const std::size_t element_size = layout.width * sizeof(Stored);
  const std::size_t declared_stride =
      count_of(at(document["bufferViews"], layout.view)["byteStride"]);
  const std::size_t stride = declared_stride == 0 ? element_size : declared_stride;
  if (stride < element_size) {
    return failure(ErrorCode::kBadInput, "its elements take " + std::to_string(element_size) +
                                             " bytes, but lie " + std::to_string(stride) +
                                             " apart");
  }
  const std::uint64_t end =
      layout.offset + (std::uint64_t{stride} * (layout.count - 1)) + element_size;
  if (end > bytes->size()) {
    return failure(ErrorCode::kBadInput, "its " + std::to_string(layout.count) +
                                             " elements end at byte " + std::to_string(end) +
                                             " of " + place("bufferViews", layout.view) +
                                             ", which has " + std::to_string(bytes->size()));
  }

  std::vector<double> numbers(layout.count * layout.width);
  for (std::size_t element = 0; element < layout.count; ++element) {
    for (std::size_t lane = 0; lane < layout.width; ++lane) {
      const std::size_t offset = layout.offset + (element * stride) + (lane * sizeof(Stored));
      numbers[(element * layout.width) + lane] = load<Stored>(&(*bytes)[offset], layout.normalized);
    }
  }
  return numbers;
}

Result<std::vector<double>> decode(const Document& document, const Layout& layout) {
  if (layout.count == 0) return failure(ErrorCode::kBadInput, "its count is 0");
  if (layout.view < 0) {
    if (layout.count <= kMaxNumbersWithoutData / layout.width) {
      return std::vector<double>(layout.count * layout.width);
    }
    return failure(ErrorCode::kLimit, "it declares " + std::to_string(layout.count) +
                                          " elements without data; the limit is " +
                                          std::to_string(kMaxNumbersWithoutData / layout.width));
  }
  switch (layout.component_type) {
    case kByte:
      return decode_as<std::int8_t>(document, layout);
    case kUnsignedByte:
      return decode_as<std::uint8_t>(document, layout);
    case kShort:
      return decode_as<std::int16_t>(document, layout);
    case kUnsignedShort:
      return decode_as<std::uint16_t>(document, layout);
    case kUnsignedInt:
      return decode_as<std::uint32_t>(document, layout);
    case kFloat:
      return decode_as<float>(document, layout);
    default:
      return failure(ErrorCode::kBadInput,
                     "glTF has no componentType " + std::to_string(layout.component_type));
  }
}

/// `data` says where the elements lie, and `type` how they are stored.
Layout layout_of(const Value& data, const Value& type, std::size_t count, std::size_t width) {
  return {index_of(data["bufferView"]),    count_of(data["byteOffset"]),   count, width,
          index_of(type["componentType"]), type["normalized"].integer != 0};
}

Result<void> apply_sparse(const Document& document, const Value& accessor, std::size_t width,
                          std::span<double> numbers) {
  const Value& sparse = accessor["sparse"];
  const std::size_t count = count_of(sparse["count"]);
  const std::size_t elements = numbers.size() / width;
  const auto indices = decode(document, layout_of(sparse["indices"], sparse["indices"], count, 1));
  if (!indices) return failure(indices.error().at("sparse.indices"));
  const auto values = decode(document, layout_of(sparse["values"], accessor, count, width));
  if (!values) return failure(values.error().at("sparse.values"));

  for (std::size_t i = 0; i < count; ++i) {
    const double index = (*indices)[i];
    const bool inside = index >= 0 && index < static_cast<double>(elements);
    if (!inside) {
      return failure(ErrorCode::kBadInput, place("sparse.indices", i) + " is outside its " +
                                               std::to_string(elements) + " elements");
    }
    std::copy_n(&(*values)[i * width], width, &numbers[static_cast<std::size_t>(index) * width]);
  }
  return {};
}

Result<std::vector<double>> read(const Document& document, const Value& accessor,
                                 std::size_t width) {
  const std::size_t declared = width_of(accessor);
  if (declared == 0)
    return failure(ErrorCode::kBadInput, "its type is '" + accessor["type"].text + "'");
  if (declared != width) {
    return failure(ErrorCode::kBadInput, "its elements have " + std::to_string(declared) +
                                             " numbers where " + std::to_string(width) +
                                             " are needed");
  }
  auto numbers =
      decode(document, layout_of(accessor, accessor, count_of(accessor["count"]), width));
  if (!numbers) return numbers;
  if (!accessor["sparse"].is_null()) {
    const Result<void> applied = apply_sparse(document, accessor, width, *numbers);
    if (!applied) return failure(applied.error());
  }
  for (std::size_t i = 0; i < numbers->size(); ++i) {
    if (!std::isfinite((*numbers)[i])) {
      return failure(ErrorCode::kBadInput,
                     "element " + std::to_string(i / width) + " is NaN or infinite");
    }
  }
  return numbers;
}

}  // namespace

Result<Bytes> view_bytes(const Document& document, int index) {
  const Value& view = at(document["bufferViews"], index);
  const Bytes buffer = document.buffers[count_of(view["buffer"])];
  const std::size_t offset = count_of(view["byteOffset"]);
  const std::size_t size = count_of(view["byteLength"]);
  if (offset + size <= buffer.size()) return buffer.subspan(offset, size);
  return failure(ErrorCode::kBadInput, place("bufferViews", index) + " ends at byte " +
                                           std::to_string(offset + size) + " of a buffer of " +
                                           std::to_string(buffer.size()));
}

std::size_t width_of(const Value& accessor) {
  const std::string& type = accessor["type"].text;
  if (type == "VEC2" || type == "VEC3" || type == "VEC4") return type.back() - '0';
  if (type == "MAT4") return 16;
  return type == "SCALAR" ? 1 : 0;
}

std::uint64_t numbers_in(const Document& document, const Value& index) {
  if (index.is_null()) return 0;
  const Value& accessor = at(document["accessors"], index_of(index));
  return std::uint64_t{count_of(accessor["count"])} * width_of(accessor);
}

Result<std::vector<double>> read_accessor(const Document& document, int index, std::size_t width) {
  auto numbers = read(document, at(document["accessors"], index), width);
  if (!numbers) return failure(numbers.error().at(place("accessors", index)));
  return numbers;
}

}  // namespace tarsus::gltf
