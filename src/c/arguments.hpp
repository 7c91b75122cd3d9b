#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "tarsus/c/tarsus.h"
#include "tarsus/core/bytes.hpp"
#include "tarsus/core/result.hpp"

namespace tarsus::c {

/// Each of these returns false if it fails, having filled in `error` unless that is null.
bool report(const Error& cause, tarsus_error* error);
bool refuse(std::string message, tarsus_error* error);
/// `name` is the argument's.
[[nodiscard]] bool check_count(const char* name, std::int32_t given, std::size_t needed,
                               tarsus_error* error);
[[nodiscard]] bool check_finite(const char* name, std::span<const double> numbers,
                                tarsus_error* error);
[[nodiscard]] bool check_finite(const char* name, std::span<const float> numbers,
                                tarsus_error* error);
[[nodiscard]] bool check_at_least(const char* name, std::int32_t given, std::int32_t least,
                                  tarsus_error* error);
/// An array in a struct, which is null if the caller forgot the field.
[[nodiscard]] bool check_array(const char* name, const void* first, std::int32_t count,
                               tarsus_error* error);

template <class T>
[[nodiscard]] bool check(const Result<T>& result, tarsus_error* error) {
  return result.has_value() || report(result.error(), error);
}

/// Null if there is none.
template <class Items>
[[nodiscard]] auto item_at(const Items& items, std::int32_t index) noexcept {
  return index >= 0 && static_cast<std::size_t>(index) < items.size() ? &items[index] : nullptr;
}

/// The same, and then it fails. `kind` is what one item is called.
template <class Items>
[[nodiscard]] auto checked_item_at(const char* kind, const Items& items, std::int32_t index,
                                   tarsus_error* error) {
  const auto* const item = item_at(items, index);
  if (item == nullptr) {
    refuse(std::string("there is no ") + kind + ' ' + std::to_string(index) + ": there are " +
               std::to_string(items.size()),
           error);
  }
  return item;
}

template <class Items>
[[nodiscard]] const char* name_at(const Items& items, std::int32_t index) noexcept {
  const auto* const item = item_at(items, index);
  return item != nullptr ? item->name.c_str() : nullptr;
}

/// The caller's floats as `count` vectors or matrices. Requires a count that was checked.
template <class T, class Float>
[[nodiscard]] std::span<T> floats_as(Float* first, std::int32_t count) noexcept {
  static_assert(alignof(T) == alignof(float));
  return {reinterpret_cast<T*>(first), static_cast<std::size_t>(count)};
}

/// The other way. Null if there are none.
template <class Items>
[[nodiscard]] const float* floats_in(const Items& items) noexcept {
  return items.empty() ? nullptr : reinterpret_cast<const float*>(items.data());
}

[[nodiscard]] inline Bytes bytes_at(const void* first, std::size_t size) noexcept {
  return {static_cast<const std::byte*>(first), size};
}

[[nodiscard]] inline Bytes bytes_in(std::string_view text) noexcept {
  return bytes_at(text.data(), text.size());
}

}  // namespace tarsus::c
