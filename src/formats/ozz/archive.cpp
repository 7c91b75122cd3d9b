#include "objects.hpp"

namespace tarsus::ozz {
namespace {

constexpr std::size_t kLongestTag = 32;

struct Kind {
  std::string_view tag;
  std::uint32_t oldest;
  std::uint32_t newest;
};

constexpr std::array<Kind, 4> kKinds = {{{"ozz-skeleton", 2, 2},
                                         {"ozz-raw_skeleton", 1, 1},
                                         {"ozz-animation", 6, 7},
                                         {"ozz-raw_animation", 3, 3}}};

void read_object(Cursor& in, const Kind& kind, Contents& contents) {
  in.take(kind.tag.size() + 1);
  const auto version = in.next<std::uint32_t>();
  if (version < kind.oldest || version > kind.newest) {
    const std::string known =
        kind.oldest == kind.newest ? "" : std::to_string(kind.oldest) + " and ";
    return in.fail("this is " + std::string(kind.tag) + " version " + std::to_string(version) +
                       ", and Tarsus reads only " + known + std::to_string(kind.newest) +
                       ". Export it again with a current ozz, or read its source.",
                   ErrorCode::kUnsupported);
  }
  const bool is_raw = kind.tag.starts_with("ozz-raw");
  if (kind.tag.ends_with("animation")) {
    contents.clips.push_back(is_raw ? read_raw_animation(in) : read_animation(in, version));
  } else if (contents.joints) {
    in.fail("the file holds a second skeleton", ErrorCode::kUnsupported);
  } else {
    contents.joints = is_raw ? read_raw_skeleton(in) : read_skeleton(in);
  }
}

}  // namespace

std::string_view tag_at(Bytes bytes) noexcept {
  const std::string_view text(reinterpret_cast<const char*>(bytes.data()),
                              std::min(bytes.size(), kLongestTag));
  const std::size_t end = text.find('\0');
  return text.starts_with("ozz-") && end != std::string_view::npos ? text.substr(0, end) : "";
}

Result<Contents> read_contents(Bytes file) {
  if (file.empty() || file[0] > std::byte{1} || tag_at(file.subspan(1)).empty()) {
    return failure(ErrorCode::kBadInput, "byte 0: the file does not begin as an ozz archive does");
  }
  Cursor in(file);
  Contents contents;
  while (!in.rest().empty() && !in.fault()) {
    const std::string tag(tag_at(in.rest()));
    const auto kind = std::ranges::find(kKinds, std::string_view(tag), &Kind::tag);
    if (kind != kKinds.end()) {
      read_object(in, *kind, contents);
    } else if (tag.empty()) {
      in.fail(std::to_string(in.rest().size()) + " bytes follow that are no ozz object");
    } else if (!contents.joints && contents.clips.empty()) {
      in.fail("this is an " + tag + ", and Tarsus reads only skeletons and animations",
              ErrorCode::kUnsupported);
    } else {
      contents.notes.push_back("an " + tag + " and all after it were left out");
      break;
    }
  }
  if (in.fault()) return failure(*in.fault());
  return contents;
}

}  // namespace tarsus::ozz
