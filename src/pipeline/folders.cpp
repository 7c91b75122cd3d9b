#include <algorithm>
#include <filesystem>
#include <system_error>

#include "extensions.hpp"
#include "formats/paths.hpp"
#include "pipeline/gather.hpp"

namespace tarsus {
namespace {

namespace fs = std::filesystem;

Result<std::vector<std::string>> sources_in(const std::string& folder) {
  std::vector<std::string> files;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(detail::to_path(folder), error);
       !error && entry != fs::end(entry); entry.increment(error)) {
    // A link that leads nowhere is listed, so that reading it says so.
    std::error_code unknown_type;
    if (detail::to_utf8(entry->path().filename()).starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (detail::has_source_extension(entry->path()) && !entry->is_directory(unknown_type)) {
      files.push_back(detail::to_utf8(entry->path()));
    }
  }
  if (error) return failure(ErrorCode::kIo, folder + ": cannot list: " + error.message());
  if (files.empty()) {
    return failure(ErrorCode::kBadInput,
                   folder + ": the folder has no .bvh, .gltf, .glb, .fbx, .dae or .ozz file");
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace

Result<std::vector<std::string>> expand_folders(std::span<const std::string> paths) {
  std::vector<std::string> files;
  for (const std::string& path : paths) {
    if (std::error_code error; !fs::is_directory(detail::to_path(path), error)) {
      files.push_back(path);
      continue;
    }
    const Result<std::vector<std::string>> found = sources_in(path);
    if (!found) return failure(found.error());
    files.insert(files.end(), found->begin(), found->end());
  }
  return files;
}

}  // namespace tarsus
