#pragma once

#include "anim/archive/reader.hpp"
#include "anim/clip_data.hpp"

namespace tarsus::detail {

/// Reads and checks the part of a clip that belongs to its codec: pages, windows and chunks.
/// Requires that the clip has its skeleton, codec, tracks and row count.
void read_table(Reader& in, ClipData& clip);

}  // namespace tarsus::detail
