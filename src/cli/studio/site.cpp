#include "cli/studio/site.hpp"

#include "formats/paths.hpp"
#include "tarsus/core/file.hpp"

namespace tarsus::cli {

Result<Site> read_site(const std::filesystem::path& folder) {
  if (!std::filesystem::is_regular_file(folder / "index.html")) {
    return failure(ErrorCode::kIo,
                   detail::to_utf8(folder) +
                       ": the studio's pages are not there. Build them with 'scripts/web studio'.");
  }
  Site site;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (!entry.is_regular_file()) continue;
    const Result<std::vector<std::byte>> bytes = read_file(detail::to_utf8(entry.path()));
    if (!bytes) return failure(bytes.error());
    site["/" + entry.path().lexically_relative(folder).generic_string()].assign(
        reinterpret_cast<const char*>(bytes->data()), bytes->size());
  }
  return site;
}

}  // namespace tarsus::cli
