#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tarsus/anim/clip.hpp"
#include "tarsus/anim/mesh.hpp"
#include "tarsus/anim/skeleton.hpp"
#include "tarsus/anim/skin.hpp"
#include "tarsus/anim/spring_rig.hpp"
#include "tarsus/core/bytes.hpp"
#include "tarsus/core/result.hpp"

namespace tarsus {

namespace detail {
struct ArchiveData;
}

/// An open .tarsus file: a skeleton, and its skins, meshes and clips. Every byte is checked on
/// opening; after that, nothing in it can make playback fail. Immutable; copies share one set of
/// data.
class Archive {
 public:
  /// An allocator gets the bytes and the tables that are made from them, but for the standard
  /// strings and vectors that the interface shows.
  [[nodiscard]] static Result<Archive> open(const std::string& utf8_path,
                                            Allocator* allocator = nullptr);
  /// Takes the bytes over.
  [[nodiscard]] static Result<Archive> from_bytes(std::vector<std::byte> bytes);
  /// The same for an archive that has no skeleton of its own, as in a packed GLB. Requires the
  /// skeleton that it was made for. Fails if the archive has one.
  [[nodiscard]] static Result<Archive> from_bytes(std::vector<std::byte> bytes,
                                                  const Skeleton& skeleton);
  /// Uses the clips and meshes where they lie, at any alignment. The bytes must outlive the archive
  /// and its copies, unchanged.
  [[nodiscard]] static Result<Archive> view(Bytes bytes, Allocator* allocator = nullptr);

  /// Whether the bytes begin as an archive does.
  [[nodiscard]] static bool is_archive(Bytes bytes) noexcept;

  /// The rig, and what deforms with it. An archive that was made without meshes has no skins.
  [[nodiscard]] const Skeleton& skeleton() const noexcept;
  [[nodiscard]] std::span<const Skin> skins() const noexcept;
  [[nodiscard]] std::span<const Mesh> meshes() const noexcept;
  /// The spring bones that came with the rig, as from a VRM. Most archives have none.
  [[nodiscard]] const SpringRig& springs() const noexcept;
  /// In the order of their sources.
  [[nodiscard]] std::span<const Clip> clips() const noexcept;
  /// Null if no clip has exactly this name.
  [[nodiscard]] const Clip* find_clip(std::string_view name) const noexcept;
  /// The description of the animation graph that was stored with the clips, as JSON with the keys
  /// of a graph's TOML. Empty if there is none. It is checked when a graph is built from it.
  [[nodiscard]] std::string_view graph() const noexcept;
  /// Whether the joints are a robot's links, which turn only about their hinges.
  [[nodiscard]] bool is_robot() const noexcept;

 private:
  explicit Archive(std::shared_ptr<const detail::ArchiveData> data) noexcept;

  std::shared_ptr<const detail::ArchiveData> data_;
};

}  // namespace tarsus
