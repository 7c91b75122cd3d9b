#pragma once

#include <string>
#include <string_view>

#include "tarsus/core/bytes.hpp"

namespace tarsus {

/// The text of a file without its byte-order mark. UTF-16 and UTF-32 are converted to UTF-8 in
/// `storage`; anything else is viewed in place, whether or not it is valid UTF-8.
[[nodiscard]] std::string_view decode_text(Bytes bytes, std::string& storage);

}  // namespace tarsus
