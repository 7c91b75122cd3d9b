#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "tarsus/core/result.hpp"
#include "tarsus/formats/source.hpp"
#include "tarsus/jobs/robot.hpp"

namespace tarsus::cli {

/// The bytes at each path, such as "/index.html". A request can reach nothing else, since none ever
/// touches the disk.
using Site = std::map<std::string, std::string>;

/// Every file in and below the folder.
[[nodiscard]] Result<Site> read_site(const std::filesystem::path& folder);

/// Adds "/opened", which is the file in a form that the page reads, and "/opened.json" about it.
[[nodiscard]] Result<void> add_opened_file(Site& site, const RobotSource& source,
                                           const ReadOptions& options, const JobContext& context);

}  // namespace tarsus::cli
