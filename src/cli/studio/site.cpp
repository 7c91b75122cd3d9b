#include "cli/studio/site.hpp"

#include <algorithm>
#include <chrono>
#include <mutex>

#include "cli/studio/parcel.hpp"
#include "cli/terminal.hpp"
#include "tarsus/core/file.hpp"
#include "tarsus/core/paths.hpp"
#include "tarsus/formats/gltf.hpp"
#include "tarsus/jobs/open.hpp"
#include "tarsus/jobs/robot_retarget.hpp"
#include "tarsus/legs/design.hpp"
#include "tarsus/text/json.hpp"

namespace tarsus::cli {
namespace {

namespace fs = std::filesystem;

/// Keeps a copy of each file that is read.
class RecordedFiles final : public ForwardedFiles {
 public:
  using ForwardedFiles::ForwardedFiles;

  [[nodiscard]] Result<std::vector<std::byte>> read(const std::string& name) const override {
    Result<std::vector<std::byte>> bytes = ForwardedFiles::read(name);
    const std::scoped_lock lock(busy_);
    if (bytes) copies[whole_path(name)] = *bytes;
    return bytes;
  }

  /// A link keeps its own name, by which other files know it.
  [[nodiscard]] fs::path whole_path(const std::string& name) const {
    const std::string folder = folder_of(name);
    return fs::absolute(to_path(real_name(folder.empty() ? "." : folder))) /
           to_path(name).filename();
  }

  /// From the deepest folder that holds them all, so that the page learns no more of the disk.
  [[nodiscard]] std::string short_name(const fs::path& path) const {
    fs::path top;
    const fs::path first = copies.begin()->first.parent_path();
    const fs::path last = copies.rbegin()->first.parent_path();
    const auto end = std::mismatch(first.begin(), first.end(), last.begin(), last.end()).first;
    std::for_each(first.begin(), end, [&](const fs::path& part) { top /= part; });
    const std::u8string name = path.lexically_proximate(top).generic_u8string();
    return {name.begin(), name.end()};
  }

  mutable std::map<fs::path, std::vector<std::byte>> copies;

 private:
  mutable std::mutex busy_;
};

/// Those that are not at their defaults.
template <class Options>
Value given_options(const Options& options) {
  const Value usual = to_value(Options{}, Spelling::kSnake);
  Value given = to_value(options, Spelling::kSnake);
  std::erase_if(given.children, [&](const Value& value) { return value == usual[value.key]; });
  return given;
}

/// Reads it as the page will, with its meshes. Returns its notes.
Result<std::vector<std::string>> read_whole_robot(RobotSource source, RecordedFiles& files) {
  RobotFileDetails details{.wants_meshes = true, .wants_ends = true};
  source.urdf.details = &details;
  Result<OpenedRobot> opened = open_robot(source, files);
  if (!opened) return failure(opened.error());
  const auto own = files.copies.find(files.whole_path(source.name));
  if (own != files.copies.end() && is_xacro(own->second)) {
    Result<std::vector<std::byte>> expanded = expand_xacro(source.name);
    if (!expanded) return failure(expanded.error());
    own->second = std::move(*expanded);
  }
  return std::move(opened->notes);
}

/// Likewise, with its textures, which are not read until they are written.
Result<std::vector<std::string>> read_whole_scene(const std::string& name,
                                                  const ReadOptions& options,
                                                  const JobContext& context) {
  return open_asset(name, options, context).map([&](Asset asset) {
    if (const Scene* scene = std::get_if<Scene>(&asset.content); scene && scene->appearance)
      static_cast<void>(write_gltf(*scene, GltfContainer::kGlb, *context.files));
    return std::move(asset.notes);
  });
}

}  // namespace

Result<Site> read_site(const fs::path& folder) {
  if (!fs::is_regular_file(folder / "index.html")) {
    return failure(ErrorCode::kIo,
                   to_utf8(folder) +
                       ": the studio's pages are not there. Build them with 'scripts/web studio'.");
  }
  Site site;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (!entry.is_regular_file()) continue;
    const Result<std::vector<std::byte>> bytes = read_file(to_utf8(entry.path()));
    if (!bytes) return failure(bytes.error());
    site["/" + entry.path().lexically_relative(folder).generic_string()].assign(
        reinterpret_cast<const char*>(bytes->data()), bytes->size());
  }
  const auto now = std::chrono::system_clock::now().time_since_epoch().count();
  site["/program.json"] = json_text(Value::table({{"run", std::to_string(now)}}));
  site["/opened"] = write_parcel({Value::table()});
  return site;
}

Result<void> add_opened_file(Site& site, const RobotSource& source, const ReadOptions& options,
                             const JobContext& context) {
  RecordedFiles files(*context.files);
  const bool is_robot = names_robot(source.name);
  const Result<std::vector<std::string>> notes =
      is_robot ? read_whole_robot(source, files)
               : read_whole_scene(source.name, options, context.on(files));
  if (!notes) return failure(notes.error());
  std::ranges::for_each(*notes, print_note);

  const auto name_for_page = [&](const std::string& name) {
    return robot_preset(name) ? name : files.short_name(files.whole_path(name));
  };
  ReadOptions read{.unit = options.unit};
  if (options.skeleton && !is_robot) read.skeleton = name_for_page(*options.skeleton);
  Parcel parcel{
      Value::table({{"input", name_for_page(source.name)},
                    {"kind", is_robot ? "robot" : "clips"},
                    {"options", is_robot ? given_options(source) : given_options(read)}})};
  for (auto& [path, bytes] : files.copies) parcel.files[files.short_name(path)] = std::move(bytes);
  site["/opened"] = write_parcel(parcel);
  return {};
}

}  // namespace tarsus::cli
