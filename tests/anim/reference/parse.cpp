#include <xxhash.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "anim/reference/reference.hpp"

namespace tarsus::test::reference {
namespace {

void require(bool condition, const char* what) {
  if (condition) return;
  std::fprintf(stderr, "the file departs from docs/format.md in %s\n", what);
  std::abort();
}

std::size_t rounded_up(std::size_t count, std::size_t group) { return (count + group - 1) / group; }

int twos_complement(unsigned bits, int width) {
  return static_cast<int>(bits) - (width > 0 && bits >> (width - 1) != 0 ? 1 << width : 0);
}

class Cursor {
 public:
  explicit Cursor(Bytes bytes) : rest_(bytes) {}

  Bytes take(std::size_t size) {
    require(size <= rest_.size(), "a size");
    const Bytes taken = rest_.first(size);
    rest_ = rest_.subspan(size);
    return taken;
  }

  template <class T>
  T read() {
    T value;
    std::memcpy(&value, take(sizeof(T)).data(), sizeof(T));
    return value;
  }

  template <class T>
  std::vector<T> list(std::size_t count) {
    std::vector<T> values(count);
    for (T& value : values) value = read<T>();
    return values;
  }

  std::string letters(std::size_t count) {
    return {reinterpret_cast<const char*>(take(count).data()), count};
  }

  std::string text() { return letters(read<std::uint16_t>()); }
  Vec3 vector() { return {read<float>(), read<float>(), read<float>()}; }
  [[nodiscard]] Bytes rest() const { return rest_; }

 private:
  Bytes rest_;
};

void add_slots(File& file, int parent) {
  for (std::size_t i = 0; i < file.joints.size(); ++i) {
    if (file.joints[i].parent != parent) continue;
    file.joint_of_slot.push_back(i);
    add_slots(file, static_cast<int>(i));
  }
}

void read_skeleton(Cursor& in, File& file) {
  file.joints.resize(in.read<std::uint16_t>());
  for (Joint& joint : file.joints) {
    joint.name = in.text();
    joint.parent = in.read<std::int16_t>();
    joint.rest.translation = in.vector();
    const Vec3 xyz = in.vector();
    joint.rest.rotation = Quat::from_parts(xyz, in.read<float>());
    joint.rest.scale = in.vector();
  }
  add_slots(file, -1);
}

Skin read_skin(Cursor& in) {
  Skin skin{.name = in.text()};
  for (auto count = in.read<std::uint32_t>(); count > 0; --count) {
    skin.joints.push_back(in.read<std::uint16_t>());
    const std::array columns{in.vector(), in.vector(), in.vector(), in.vector()};
    skin.inverse_binds.push_back(
        Mat4::from_columns(columns[0], columns[1], columns[2], columns[3]));
  }
  return skin;
}

void read_origins(Cursor& in, const std::vector<Rotation*>& rotations) {
  for (const std::size_t first : {0, 2}) {
    for (Rotation* rotation : rotations) {
      rotation->origin[first] = in.read<std::int16_t>();
      rotation->origin[first + 1] = in.read<std::int16_t>();
    }
  }
}

/// These two return the number of channels.
std::size_t read_codec2_rotations(Cursor& in, std::size_t blocks, Page& page) {
  std::array<std::vector<Rotation*>, 2> kinds;
  for (std::size_t slot = 0; const auto masks : in.list<std::array<std::uint8_t, 2>>(blocks)) {
    require((masks[0] & masks[1]) == 0, "a mask");
    for (std::size_t lane = 0; lane < 8; ++lane, ++slot) {
      if (((masks[0] | masks[1]) >> lane & 1) == 0) continue;
      page.rotations[slot].is_still = (masks[1] >> lane & 1) != 0;
      kinds[masks[1] >> lane & 1].push_back(&page.rotations[slot]);
    }
  }
  const std::vector<Rotation*>& moving = kinds[0];
  std::vector<Rotation*> with_axes;
  std::size_t channels = 0;
  for (std::size_t first = 0; first < moving.size(); first += 8) {
    for (std::size_t mask = 0; mask < 4; ++mask) {
      const unsigned bits = in.read<std::uint8_t>();
      for (std::size_t i = 0; i < 8; ++i) {
        if ((bits >> i & 1) == 0) continue;
        require(first + i < moving.size(), "a group's mask");
        if (mask < 3) moving[first + i]->channels[mask] = channels++;
        if (mask == 3) with_axes.push_back(moving[first + i]);
      }
    }
  }
  for (const std::vector<Rotation*>& kind : kinds) read_origins(in, kind);
  for (Rotation* rotation : with_axes) rotation->axes = in.read<std::uint32_t>();
  return channels;
}

std::size_t read_codec1_rotations(Cursor& in, std::size_t blocks, Page& page) {
  const auto masks = in.list<std::array<std::uint8_t, 6>>(blocks);
  std::size_t channels = 0;
  for (std::size_t block = 0; block < blocks; ++block) {
    const auto lanes_of = [&](std::size_t mask) {
      require((masks[block][mask] & ~masks[block][0]) == 0, "a mask");
      std::vector<Rotation*> lanes;
      for (std::size_t lane = 0; lane < 8; ++lane) {
        if ((masks[block][mask] >> lane & 1) != 0)
          lanes.push_back(&page.rotations[8 * block + lane]);
      }
      return lanes;
    };
    read_origins(in, lanes_of(0));
    for (Rotation* rotation : lanes_of(1)) rotation->axes = in.read<std::uint32_t>();
    for (std::size_t component = 0; component < 4; ++component) {
      for (Rotation* rotation : lanes_of(2 + component)) rotation->channels[component] = channels++;
    }
  }
  return channels;
}

Page read_page(Cursor& in, int codec, std::size_t blocks) {
  Page page;
  std::size_t channels =
      (codec == 1 ? read_codec1_rotations : read_codec2_rotations)(in, blocks, page);
  for (const std::size_t place : in.list<std::uint16_t>(in.read<std::uint16_t>())) {
    page.constants[place] = in.read<float>();
  }
  for (const std::size_t place : in.list<std::uint16_t>(in.read<std::uint16_t>())) {
    page.scalar_channels[place] = channels++;
  }
  for (const int unit : in.list<std::uint8_t>(channels)) page.units.push_back(unit);
  return page;
}

std::vector<Segment> read_windows(Cursor& in, std::size_t row_count) {
  std::vector<Segment> segments;
  for (std::size_t first = 0; first < row_count; first += 64) {
    const auto starts = in.read<std::uint64_t>();
    require(in.read<std::uint32_t>() == segments.size() && starts % 2 == 1, "a window");
    for (std::size_t i = 0; i < 64 && first + i < row_count; ++i) {
      if ((starts >> i & 1) != 0) segments.push_back({.first_row = first + i});
      ++segments.back().rows;
    }
  }
  return segments;
}

void read_residual_row(Cursor& in, std::vector<Piece>& pieces) {
  unsigned byte = 0;
  int bits_left = 0;
  for (Piece& piece : pieces) {
    unsigned bits = 0;
    for (int i = 0; i < piece.width; ++i) {
      if (bits_left == 0) {
        byte = in.read<std::uint8_t>();
        bits_left = 8;
      }
      bits = 2 * bits + (byte >> --bits_left & 1);
    }
    piece.residuals.push_back(twos_complement(bits, piece.width));
  }
  require(byte % (1U << bits_left) == 0, "a row's padding");
}

void read_cubics(Cursor& in, std::vector<Piece>& pieces) {
  for (Piece& piece : pieces) {
    const unsigned byte = in.read<std::uint8_t>();
    piece.c[2] = twos_complement(byte % 16, 4);
    piece.c[3] = twos_complement(byte / 16, 4);
  }
  for (Piece& piece : pieces) {
    piece.c[0] = twos_complement(in.read<std::uint8_t>(), 8);
    piece.c[1] = twos_complement(in.read<std::uint8_t>(), 8);
  }
}

void read_quartics(Cursor& in, std::vector<Piece>& pieces) {
  for (Piece& piece : pieces) piece.c[0] = twos_complement(in.read<std::uint8_t>(), 8);
  for (Piece& piece : pieces) {
    const unsigned word = in.read<std::uint16_t>();
    piece.c[1] = twos_complement(word / 1024, 6);
    piece.c[2] = twos_complement(word / 64 % 16, 4);
    piece.c[3] = twos_complement(word / 8 % 8, 3);
    piece.c[4] = twos_complement(word % 8, 3);
  }
}

std::vector<Piece> read_chunk(Cursor& in, int codec, std::size_t channels, std::size_t rows) {
  std::vector<Piece> pieces(channels);
  for (Piece& piece : pieces) {
    const int byte = in.read<std::uint8_t>();
    piece.width = byte % 16;
    piece.range = byte / 16;
  }
  (codec == 1 ? read_cubics : read_quartics)(in, pieces);
  for (std::size_t row = 0; row < rows; ++row) read_residual_row(in, pieces);
  return pieces;
}

StoredClip read_clip(Cursor& in, std::size_t joints) {
  StoredClip clip{.name = in.text()};
  clip.codec = in.read<std::uint16_t>();
  require(clip.codec == 1 || clip.codec == 2, "the codec");
  const auto flags = in.read<std::uint8_t>();
  clip.holds = (flags & 1) != 0;
  clip.is_additive = (flags & 2) != 0;
  clip.track_names.resize(in.read<std::uint16_t>());
  for (std::string& name : clip.track_names) name = in.text();
  clip.row_count = in.read<std::uint32_t>();
  clip.runs = in.list<Run>(in.read<std::uint32_t>());
  if ((flags & 8) != 0) {
    clip.frames.resize(in.read<std::uint32_t>());
    for (auto& frames : clip.frames) frames = {in.read<double>(), in.read<std::uint32_t>()};
  } else {
    for (const Run& run : clip.runs) clip.frames.emplace_back(run.end_time, run.intervals);
  }
  for (std::size_t slot = 0; slot < joints; slot += 64) {
    clip.pages.push_back(
        read_page(in, clip.codec, joints - slot < 64 ? rounded_up(joints - slot, 8) : 8));
  }
  for (std::size_t track = 0; track < clip.track_names.size(); track += 640) {
    clip.pages.push_back(read_page(in, clip.codec, 0));
  }
  clip.segments = read_windows(in, clip.row_count);

  const auto offsets = in.list<std::uint32_t>(clip.segments.size() * clip.pages.size() + 1);
  auto offset = offsets.begin();
  const std::size_t chunk_bytes = in.rest().size();
  for (Segment& segment : clip.segments) {
    for (const Page& page : clip.pages) {
      require(*offset++ == chunk_bytes - in.rest().size(), "a chunk's offset");
      segment.pieces.push_back(read_chunk(in, clip.codec, page.units.size(), segment.rows));
    }
  }
  require(*offset == chunk_bytes - in.rest().size(), "the last offset");
  if ((flags & 4) != 0) clip.bounds = {in.vector(), in.vector()};
  std::size_t listed = (flags & 16) != 0 ? 0 : joints;
  for (; listed < joints; ++clip.keyed_bytes) listed += (in.read<std::uint8_t>() >> 3) + 1U;
  require(listed == joints, "what is keyed");
  return clip;
}

}  // namespace

File parse(Bytes bytes) {
  Cursor in(bytes);
  require(in.letters(8) == "\x89TARSUS\n" && in.read<std::uint64_t>() == 1, "its start");
  require(in.read<std::uint64_t>() == bytes.size(), "its size");
  require(in.read<std::uint64_t>() == XXH3_64bits(bytes.data(), 24), "the header's checksum");

  File file;
  for (std::string tag; tag != "END.";) {
    const auto checksum = in.read<std::uint64_t>();
    const std::byte* covered = in.rest().data();
    tag = in.letters(4);
    const auto size = in.read<std::uint32_t>();
    Cursor payload(in.take(16 * rounded_up(size, 16)).first(size));
    require(checksum == XXH3_64bits(covered, in.rest().data() - covered), "a section's checksum");
    if (tag == "SKEL") read_skeleton(payload, file);
    if (tag == "SKIN") file.skins.push_back(read_skin(payload));
    if (tag == "CLIP") file.clips.push_back(read_clip(payload, file.joints.size()));
    if (tag == "END.") require(payload.letters(32) == std::string(32, '\0'), "its end");
    require(payload.rest().empty() || (tag[0] >= 'a' && tag[0] <= 'z'), "a payload's size");
  }
  require(in.rest().empty(), "what follows its end");
  return file;
}

}  // namespace tarsus::test::reference
