#pragma once

#include <functional>
#include <optional>

#include "bake/compress/segment_encoder.hpp"
#include "bake/compress/write_clip.hpp"

namespace tarsus::detail {

struct EncodedRows {
  std::vector<std::byte> payload;
  /// What is proved of the joints and of the tracks, at any time.
  WorstError worst;
  double track_error = 0;
};

/// Encodes a clip's rows a window at a time, so that memory does not grow with their number. Empty
/// if they cannot be brought within the bound. `on_rows` is told how many are done.
[[nodiscard]] std::optional<EncodedRows> encode_rows(
    const Job& job, const Timeline& timeline, const Layout& layout,
    const std::function<void(std::size_t)>& on_rows);

}  // namespace tarsus::detail
