#include "tarsus/anim/decoded_clip.hpp"

#include <cassert>
#include <cstdint>
#include <utility>

#include "anim/codec2/decoded_rows.hpp"

namespace tarsus {

using detail::DecodedRows;

std::optional<DecodedClip> DecodedClip::create(const Clip& clip, std::size_t most_bytes) {
  constexpr std::size_t kLine = sizeof(DecodedRows::Line) / sizeof(float);
  const auto whole_lines = [](std::size_t count) { return (count + kLine - 1) / kLine * kLine; };
  const detail::ClipData& data = detail::Access::data(clip);
  if (data.codec != detail::Codec::kSecond) return std::nullopt;

  DecodedRows rows{&data};
  std::uint64_t floats = 0;
  std::size_t blocks = 0;
  for (std::size_t i = 0; i < data.joint_page_count; ++i) {
    const detail::Page& page = data.pages[i];
    const std::size_t list = whole_lines(page.moving_count);
    const auto first = static_cast<std::size_t>(floats);
    rows.pages.push_back(
        {list, first, first + 8 * list,
         3 * list + whole_lines(page.channel_count - page.rotation_channel_count)});
    floats += 8 * list + std::uint64_t{data.row_count} * rows.pages.back().row_size;
    blocks += page.block_count;
    if (floats * sizeof(float) + blocks * sizeof(detail::PoseBlock) > most_bytes)
      return std::nullopt;
  }
  rows.base.resize(blocks);
  rows.lines.resize(static_cast<std::size_t>(floats) / kLine);
  detail::codec2::kDecodeRows(rows);
  DecodedClip decoded;
  decoded.rows_ = std::make_shared<const DecodedRows>(std::move(rows));
  return decoded;
}

std::size_t DecodedClip::size_bytes() const noexcept {
  return rows_->base.size() * sizeof(detail::PoseBlock) +
         rows_->lines.size() * sizeof(DecodedRows::Line);
}

void DecodedClip::sample(double time, Pose& out) const noexcept {
  assert(out.joint_count() == rows_->clip->skeleton->joints.size());
  detail::codec2::kSampleDecoded(*rows_, time, detail::Access::blocks(out).data());
}

}  // namespace tarsus
