#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "tarsus/anim/archive.hpp"
#include "tarsus/jobs/context.hpp"

// Opening one file of any format, and gathering the clips of many onto one rig.

namespace tarsus {

extern const Format kArchiveFormat;

/// That of an archive, a row of the table, or null.
[[nodiscard]] const Format* format_by_ending(std::string_view name, FormatTable formats);
/// For a message: ".glb, .gltf or .bvh".
[[nodiscard]] std::string endings_of(FormatTable formats, bool (*is_wanted)(const Format&));

/// Why a file of a format that Tarsus knows only by its name is not read, and what would be.
[[nodiscard]] std::optional<Error> foreign_format(const std::string& name);

/// Any file that Tarsus reads, in memory. No two of its clips have the same name.
struct Asset {
  std::string path;
  const Format* format = nullptr;
  std::variant<Scene, Archive> content;
  /// Metres for each of the file's units.
  double unit = 1;
  /// What the user should know about how the file was read. Each starts with the file's name.
  std::vector<std::string> notes;
  /// As Source::archive.
  std::vector<std::byte> packed;
};

[[nodiscard]] Fields fields_of(ReadOptions& options);
[[nodiscard]] Field rate_field(std::optional<double>& rate);

/// Tells a file's format by its first bytes or, failing that, by its ending, and reads it. An
/// archive is always in metres, whatever `options.unit` says. Errors name the file.
[[nodiscard]] Result<Asset> open_asset(const std::string& path, const ReadOptions& options,
                                       const JobContext& context);

/// An archive's bytes, unchecked; or those of one that has a packed GLB's rig, meshes and clips.
[[nodiscard]] Result<std::vector<std::byte>> read_as_archive(const std::string& path,
                                                             const JobContext& context);
/// The same, opened.
[[nodiscard]] Result<Archive> open_as_archive(const std::string& path, const JobContext& context);

/// Decompresses it if it is an archive.
[[nodiscard]] Result<Source> source_of(Asset asset);

struct GatherOptions {
  /// The file that gives the rest pose, skins and meshes; its clips are taken only if it is an
  /// input too. By default the first input that has a skinned mesh, a skin or a joint.
  std::optional<std::string> rig;
  ReadOptions read;
  /// Whether clips lose the still time before their first key.
  bool trim_start = false;
  /// Whether an input that cannot be read or bound is passed over, as long as another can.
  bool keep_going = false;
  /// Whether it is an error that no file has a joint.
  bool needs_rig = true;
  /// Whether each file keeps its own axes, whatever its reader told to be up.
  bool keeps_axes = false;
};

/// What one input gave.
struct GatheredFile {
  std::string path;
  /// Under their final names.
  std::vector<std::string> clips;
  std::vector<std::string> missing_joints;
  std::vector<std::string> extra_joints;
};

struct Gathered {
  /// The clips of all the files, in order, on one rig and with different names.
  Scene scene;
  std::string rig;
  std::vector<GatheredFile> files;
  /// Why each input that was passed over was. Each names its file.
  std::vector<Error> skipped;
  /// Of the rig's file, as in Asset.
  const Format* rig_format = nullptr;
  double rig_unit = 1;
};

[[nodiscard]] Fields gather_fields(std::vector<std::string>& inputs, GatherOptions& options);
[[nodiscard]] Fields fields_of(GatheredFile& file);
[[nodiscard]] Field skipped_field(std::span<const Error> skipped);

/// The names, each folder replaced by the source files in and below it, sorted by their bytes.
/// Passes over names that start with a dot. Fails on a folder that has no such file.
[[nodiscard]] Result<std::vector<std::string>> expand_folders(std::span<const std::string> paths,
                                                              const JobContext& context);

/// The files and those that the options name: what an output must not replace.
[[nodiscard]] std::vector<std::string> all_inputs(std::vector<std::string> files,
                                                  const GatherOptions& options);

/// Reads the files and binds their clips to one rig, as bind_clips does. Clips of different files
/// that have one name take their file's; a number settles what that does not.
[[nodiscard]] Result<Gathered> gather(std::span<const std::string> files,
                                      const GatherOptions& options, std::optional<double> rate,
                                      const ParallelFor& parallel_for, const JobContext& context);

}  // namespace tarsus
