#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>
#include "tarsus/scene/scene.hpp"

namespace tarsus::detail {

/// Builds a section's payload. The caller picks each field's type and knows that its value fits.
class Writer {
 public:
  template <class T>
  void array(std::span<const T> values) {
    const std::span<const std::byte> raw = std::as_bytes(values);
    bytes_.insert(bytes_.end(), raw.begin(), raw.end());
  }

  template <class T, class From>
  void value(const From& from) {
    const T stored = static_cast<T>(from);
    array(std::span(&stored, 1));
  }

  void text(std::string_view name) {
    value<std::uint16_t>(name.size());
    array(std::span(name));
  }

  [[nodiscard]] std::size_t size() const { return bytes_.size(); }
  [[nodiscard]] std::vector<std::byte> take() { return std::move(bytes_); }

 private:
  std::vector<std::byte> bytes_;
};

}  // namespace tarsus::detail
