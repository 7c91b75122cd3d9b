#include <meshoptimizer/meshoptimizer.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "formats/gltf/accessor.hpp"
#include "formats/gltf/pack/steps.hpp"

namespace tarsus::gltf::pack {
namespace {

/// The exponential filter has 24 bits for a signed mantissa, and exponents of -100 to 100.
constexpr double kLargestMantissa = (1 << 23) - 1;
constexpr int kLargestExponent = 100;

template <class Stored>
Column stored_as(std::span<const double> numbers, double factor, Column column) {
  column.stride = (column.width * sizeof(Stored) + 3) / 4 * 4;
  column.bytes.resize(numbers.size() / column.width * column.stride);
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const double number = std::is_integral_v<Stored> ? std::round(numbers[i] * factor) : numbers[i];
    const auto stored = static_cast<Stored>(number);
    std::memcpy(&column.bytes[i / column.width * column.stride + i % column.width * sizeof(Stored)],
                &stored, sizeof(Stored));
  }
  return column;
}

}  // namespace

Column exact_column(std::span<const double> numbers, const Value& accessor) {
  const Column form{.component_type = index_of(accessor["componentType"]),
                    .is_normalized = accessor["normalized"].integer != 0,
                    .width = width_of(accessor)};
  const auto factor = [&](double largest) { return form.is_normalized ? largest : 1; };
  switch (form.component_type) {
    case kByte:
      return stored_as<std::int8_t>(numbers, factor(0x7F), form);
    case kUnsignedByte:
      return stored_as<std::uint8_t>(numbers, factor(0xFF), form);
    case kShort:
      return stored_as<std::int16_t>(numbers, factor(0x7FFF), form);
    case kUnsignedShort:
      return stored_as<std::uint16_t>(numbers, factor(0xFFFF), form);
    case kUnsignedInt:
      return stored_as<std::uint32_t>(numbers, factor(0xFFFFFFFF), form);
    default:
      return stored_as<float>(numbers, 1, form);
  }
}

Column lattice_column(std::span<const double> numbers, std::size_t width, double step) {
  Column form{.component_type = kFloat, .width = width};
  const int exponent = std::clamp(std::ilogb(step), -kLargestExponent, kLargestExponent);
  std::vector<double> words;
  for (const double number : numbers) {
    const double mantissa = std::round(std::ldexp(number, -exponent));
    if (std::abs(mantissa) > kLargestMantissa) return stored_as<float>(numbers, 1, form);
    words.push_back((static_cast<std::uint32_t>(static_cast<std::int32_t>(mantissa)) & 0xFFFFFFU) |
                    static_cast<std::uint32_t>(exponent) << 24U);
  }
  form.filter = Filter::kExponential;
  return stored_as<std::uint32_t>(words, 1, form);
}

Column direction_column(std::span<const double> numbers, std::size_t width) {
  const std::size_t count = numbers.size() / width;
  std::vector<float> padded(4 * count);
  for (std::size_t i = 0; i < numbers.size(); ++i)
    padded[i / width * 4 + i % width] = static_cast<float>(numbers[i]);
  Column column{.component_type = kByte,
                .is_normalized = true,
                .width = width,
                .stride = 4,
                .filter = Filter::kOctahedral,
                .bytes = std::vector<unsigned char>(4 * count)};
  meshopt_encodeFilterOct(column.bytes.data(), count, 4, 8, padded.data());
  return column;
}

Column integer_column(std::span<const double> numbers, double largest, bool is_normalized) {
  Column form{.component_type = kUnsignedByte, .is_normalized = is_normalized, .width = 4};
  if (largest <= 0xFF) return stored_as<std::uint8_t>(numbers, 1, form);
  form.component_type = kUnsignedShort;
  return stored_as<std::uint16_t>(numbers, 1, form);
}

std::vector<unsigned char> unfiltered(const Column& column) {
  std::vector<unsigned char> bytes = column.bytes;
  if (column.filter == Filter::kOctahedral)
    meshopt_decodeFilterOct(bytes.data(), column.count(), column.stride);
  if (column.filter == Filter::kExponential)
    meshopt_decodeFilterExp(bytes.data(), column.count(), column.stride);
  return bytes;
}

}  // namespace tarsus::gltf::pack
