#include "tarsus/anim/archive.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "anim/archive/reader.hpp"
#include "anim/pose_layout.hpp"
#include "tarsus/anim/format.hpp"
#include "tarsus/core/file.hpp"

namespace tarsus {

struct detail::ArchiveData {
  ArchiveData(Skeleton rig, Allocator* from)
      : allocator(from),
        skeleton(std::move(rig)),
        skins(from),
        mesh_data(from),
        meshes(from),
        clip_data(from),
        clips(from) {}

  Allocator* allocator;
  Skeleton skeleton;
  Buffer<Skin> skins;
  Buffer<MeshData> mesh_data;
  Buffer<Mesh> meshes;
  SpringRig springs;
  Buffer<ClipData> clip_data;
  Buffer<Clip> clips;
  std::string_view graph;
  bool is_robot = false;
  /// The file is in one of these, unless its bytes are the caller's.
  std::vector<std::byte> bytes;
  Buffer<std::uint32_t> allocated_words;
};

namespace {

using detail::Access;
using detail::ArchiveData;
using detail::Section;

Result<void> add_section(const Section& section, ArchiveData& data) {
  if (section.tag == detail::kClipTag) {
    return detail::read_clip(section, Access::data(data.skeleton)).map([&](detail::ClipData clip) {
      data.clip_data.push_back(std::move(clip));
    });
  }
  if (section.tag == detail::kMarksTag) {
    if (!data.clip_data.empty()) return detail::read_marks(section, data.clip_data.back());
    return failure(ErrorCode::kBadInput, section.place() + ": no clip comes before it");
  }
  if (section.tag == detail::kGraphTag) {
    if (!data.graph.empty()) {
      return failure(ErrorCode::kBadInput, section.place() + ": the archive has a graph already");
    }
    data.graph = {reinterpret_cast<const char*>(section.payload.data()), section.payload.size()};
    return {};
  }
  if (section.tag == detail::kRobotTag) {
    data.is_robot = true;
    return {};
  }
  if (section.tag == detail::kSkinTag) {
    return detail::read_skin(section, data.skeleton).map([&](Skin skin) {
      data.skins.push_back(std::move(skin));
    });
  }
  if (section.tag == detail::kMeshTag) {
    return detail::read_mesh(section, data.skeleton.joint_count(), data.skins, data.allocator)
        .map([&](detail::MeshData mesh) { data.mesh_data.push_back(std::move(mesh)); });
  }
  if (section.tag == detail::kSpringsTag) {
    if (!data.springs.springs.empty()) {
      return failure(ErrorCode::kBadInput, section.place() + ": the archive has springs already");
    }
    return detail::read_spring_rig(section, data.skeleton.joint_count()).map([&](SpringRig rig) {
      data.springs = std::move(rig);
    });
  }
  if (section.tag == detail::kSkeletonTag) {
    return failure(ErrorCode::kBadInput, section.place() + ": the archive has a skeleton already");
  }
  const bool is_optional = section.tag[0] >= 'a' && section.tag[0] <= 'z';
  if (is_optional) return {};
  return failure(ErrorCode::kUnsupported,
                 section.place() + ": this kind of section needs a newer Tarsus");
}

Result<std::shared_ptr<ArchiveData>> read_sections(std::span<const Section> sections,
                                                   const Skeleton& skeleton, Allocator* allocator) {
  auto data = std::allocate_shared<ArchiveData>(detail::AllocatorFor<ArchiveData>(allocator),
                                                skeleton, allocator);
  for (const Section& section : sections) {
    if (auto added = add_section(section, *data); !added) return failure(added.error());
  }
  for (const detail::ClipData& clip : data->clip_data) data->clips.push_back(Access::clip(clip));
  for (const detail::MeshData& mesh : data->mesh_data) {
    data->meshes.emplace_back(mesh.mesh).skin =
        mesh.skin < 0 ? &mesh.own_skin : &data->skins[mesh.skin];
  }
  return data;
}

Result<std::shared_ptr<ArchiveData>> read_archive(Bytes bytes, Allocator* allocator) {
  const auto sections = detail::split_sections(bytes);
  if (!sections) return failure(sections.error());
  if (sections->empty() || sections->front().tag != detail::kSkeletonTag) {
    return failure(ErrorCode::kBadInput, "byte 32: the first section is not the skeleton");
  }
  const Result<Skeleton> skeleton = detail::read_skeleton(sections->front(), allocator);
  if (!skeleton) return failure(skeleton.error());
  return read_sections(std::span(*sections).subspan(1), *skeleton, allocator);
}

}  // namespace

Archive::Archive(std::shared_ptr<const ArchiveData> data) noexcept : data_(std::move(data)) {}

Result<Archive> Archive::open(const std::string& utf8_path, Allocator* allocator) {
  auto bytes = read_file(utf8_path);
  if (!bytes) return failure(bytes.error());
  const auto in_file = [&](const Error& error) { return error.at(utf8_path); };
  if (allocator == nullptr) return from_bytes(std::move(*bytes)).map_error(in_file);

  // Words, so that the meshes' floats are aligned.
  detail::Buffer<std::uint32_t> words(bytes->size() / sizeof(std::uint32_t) + 1, allocator);
  const std::span<std::byte> copy = std::as_writable_bytes(std::span(words)).first(bytes->size());
  std::ranges::copy(*bytes, copy.begin());
  auto data = read_archive(copy, allocator);
  if (!data) return failure(in_file(data.error()));
  (*data)->allocated_words = std::move(words);
  return Archive(std::move(*data));
}

Result<Archive> Archive::from_bytes(std::vector<std::byte> bytes) {
  auto data = read_archive(bytes, nullptr);
  if (!data) return failure(data.error());
  // Moving a vector leaves its elements where they are.
  (*data)->bytes = std::move(bytes);
  return Archive(std::move(*data));
}

Result<Archive> Archive::from_bytes(std::vector<std::byte> bytes, const Skeleton& skeleton) {
  const auto sections = detail::split_bare_sections(bytes);
  if (!sections) return failure(sections.error());
  auto data = read_sections(*sections, skeleton, nullptr);
  if (!data) return failure(data.error());
  for (const detail::ClipData& clip : (*data)->clip_data) {
    if (clip.codec == detail::Codec::kFirst)
      return failure(ErrorCode::kBadInput, "an archive without a skeleton has no clip of codec 1");
  }
  (*data)->bytes = std::move(bytes);
  return Archive(std::move(*data));
}

Result<Archive> Archive::view(Bytes bytes, Allocator* allocator) {
  auto data = read_archive(bytes, allocator);
  if (!data) return failure(data.error());
  return Archive(std::move(*data));
}

bool Archive::is_archive(Bytes bytes) noexcept { return detail::has_magic(bytes); }

const Skeleton& Archive::skeleton() const noexcept { return data_->skeleton; }

std::span<const Skin> Archive::skins() const noexcept { return data_->skins; }

std::span<const Mesh> Archive::meshes() const noexcept { return data_->meshes; }

const SpringRig& Archive::springs() const noexcept { return data_->springs; }

std::span<const Clip> Archive::clips() const noexcept { return data_->clips; }

const Clip* Archive::find_clip(std::string_view name) const noexcept {
  const auto found = std::ranges::find(data_->clips, name, &Clip::name);
  return found != data_->clips.end() ? &*found : nullptr;
}

std::string_view Archive::graph() const noexcept { return data_->graph; }

bool Archive::is_robot() const noexcept { return data_->is_robot; }

}  // namespace tarsus
