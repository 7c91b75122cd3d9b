#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tarsus::detail {

[[nodiscard]] std::string to_base64(std::string_view bytes);

/// The bytes of a `data:` URI of any media type. Empty if they are not in base64.
[[nodiscard]] std::optional<std::vector<std::byte>> from_data_uri(std::string_view uri);

}  // namespace tarsus::detail
