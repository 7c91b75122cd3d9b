#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "bridge.hpp"
#include "tarsus/jobs/context.hpp"

namespace tarsus::web {

/// Named bytes, on their way in or out.
struct FileSet {
  std::map<std::string, std::vector<std::byte>> files;
};

[[nodiscard]] Fields fields_of(FileSet& set);

/// Takes their bytes over. Their names count from `folder`.
[[nodiscard]] MemoryFiles files_of(FileSet set, const std::string& folder = {});

/// The browser's formats and its progress, on these files.
[[nodiscard]] JobContext browser(Files& files);

}  // namespace tarsus::web
