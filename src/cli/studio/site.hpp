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

/// Every file in and below the folder, and "/program.json", which tells the pages this run from
/// others and from a static host.
[[nodiscard]] Result<Site> read_site(const std::filesystem::path& folder);

/// Adds "/opened", which is a parcel of the file and of those that reading it needs, so that the
/// page opens them as it does a drop.
[[nodiscard]] Result<void> add_opened_file(Site& site, const RobotSource& source,
                                           const ReadOptions& options, const JobContext& context);

}  // namespace tarsus::cli
