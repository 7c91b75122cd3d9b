#pragma once

#include <cstddef>
#include <string>

#include "core/concat.hpp"
#include "tarsus/core/result.hpp"

namespace tarsus::detail {

/// Collects all that is wrong with something that a person wrote, a line for each fault.
class Faults {
 public:
  void add(const std::string& place, const std::string& cause) {
    if (++count_ > kMostListed) return;
    text_ += concat(text_.empty() ? "" : "\n", place, place.empty() ? "" : ": ", cause);
  }

  [[nodiscard]] bool any() const noexcept { return count_ > 0; }

  [[nodiscard]] Result<void> result() const {
    if (!any()) return {};
    if (count_ <= kMostListed) return failure(ErrorCode::kBadInput, text_);
    return failure(ErrorCode::kBadInput,
                   concat(text_, "\nand ", count_ - kMostListed, " more faults"));
  }

 private:
  static constexpr std::size_t kMostListed = 20;

  std::string text_;
  std::size_t count_ = 0;
};

}  // namespace tarsus::detail
