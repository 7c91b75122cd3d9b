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
Result<std::vector<double>> decode_as(const tinygltf::Model& model, const Layout& layout) {
  const Result<Bytes> bytes = view_bytes(model, layout.view);
  if (!bytes) return failure(bytes.error());

  const std::size_t element_size = layout.width * sizeof(Stored);
  const std::size_t declared_stride = at(model.bufferViews, layout.view).byteStride;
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

Result<std::vector<double>> decode(const tinygltf::Model& model, const Layout& layout) {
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
    case TINYGLTF_COMPONENT_TYPE_BYTE:
      return decode_as<std::int8_t>(model, layout);
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE:
      return decode_as<std::uint8_t>(model, layout);
    case TINYGLTF_COMPONENT_TYPE_SHORT:
      return decode_as<std::int16_t>(model, layout);
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT:
      return decode_as<std::uint16_t>(model, layout);
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT:
      return decode_as<std::uint32_t>(model, layout);
    case TINYGLTF_COMPONENT_TYPE_FLOAT:
      return decode_as<float>(model, layout);
    default:
      return failure(ErrorCode::kBadInput,
                     "glTF has no componentType " + std::to_string(layout.component_type));
  }
}

Result<void> apply_sparse(const tinygltf::Model& model, const tinygltf::Accessor& accessor,
                          std::size_t width, std::span<double> numbers) {
  const auto& sparse = accessor.sparse;
  const auto count = static_cast<std::size_t>(sparse.count);
  const auto indices = decode(model, {.view = sparse.indices.bufferView,
                                      .offset = static_cast<std::size_t>(sparse.indices.byteOffset),
                                      .count = count,
                                      .width = 1,
                                      .component_type = sparse.indices.componentType});
  if (!indices) return failure(indices.error().at("sparse.indices"));
  const auto values = decode(model, {.view = sparse.values.bufferView,
                                     .offset = static_cast<std::size_t>(sparse.values.byteOffset),
                                     .count = count,
                                     .width = width,
                                     .component_type = accessor.componentType,
                                     .normalized = accessor.normalized});
  if (!values) return failure(values.error().at("sparse.values"));

  for (std::size_t i = 0; i < count; ++i) {
    const double index = (*indices)[i];
    const bool inside = index >= 0 && index < static_cast<double>(accessor.count);
    if (!inside) {
      return failure(ErrorCode::kBadInput, place("sparse.indices", i) + " is outside its " +
                                               std::to_string(accessor.count) + " elements");
    }
    std::copy_n(&(*values)[i * width], width, &numbers[static_cast<std::size_t>(index) * width]);
  }
  return {};
}

Result<std::vector<double>> read(const tinygltf::Model& model, const tinygltf::Accessor& accessor,
                                 std::size_t width) {
  const std::size_t declared = width_of(accessor);
  if (declared != width) {
    return failure(ErrorCode::kBadInput, "its elements have " + std::to_string(declared) +
                                             " numbers where " + std::to_string(width) +
                                             " are needed");
  }
  auto numbers = decode(model, {.view = accessor.bufferView,
                                .offset = accessor.byteOffset,
                                .count = accessor.count,
                                .width = width,
                                .component_type = accessor.componentType,
                                .normalized = accessor.normalized});
  if (!numbers) return numbers;
  if (accessor.sparse.isSparse) {
    const Result<void> applied = apply_sparse(model, accessor, width, *numbers);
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

Result<Bytes> view_bytes(const tinygltf::Model& model, int index) {
  const tinygltf::BufferView& view = at(model.bufferViews, index);
  const Bytes buffer = std::as_bytes(std::span(at(model.buffers, view.buffer).data));
  if (std::uint64_t{view.byteOffset} + view.byteLength <= buffer.size()) {
    return buffer.subspan(view.byteOffset, view.byteLength);
  }
  return failure(ErrorCode::kBadInput, place("bufferViews", index) + " ends at byte " +
                                           std::to_string(view.byteOffset + view.byteLength) +
                                           " of a buffer of " + std::to_string(buffer.size()));
}

std::size_t width_of(const tinygltf::Accessor& accessor) {
  return static_cast<std::size_t>(
      tinygltf::GetNumComponentsInType(static_cast<std::uint32_t>(accessor.type)));
}

std::uint64_t numbers_in(const tinygltf::Model& model, int accessor) {
  if (accessor < 0) return 0;
  return std::uint64_t{at(model.accessors, accessor).count} *
         width_of(at(model.accessors, accessor));
}

Result<std::vector<double>> read_accessor(const tinygltf::Model& model, int index,
                                          std::size_t width) {
  auto numbers = read(model, at(model.accessors, index), width);
  if (!numbers) return failure(numbers.error().at(place("accessors", index)));
  return numbers;
}

}  // namespace tarsus::gltf
