#pragma once

#include <functional>
#include <optional>
#include <string>

#include "cli/studio/site.hpp"

namespace tarsus::cli {

/// Serves the site on 127.0.0.1 until the program is stopped, and tells `ready` its URL first.
/// Its pages can post a parcel to /job. Port 0 is any free one. Without a port, tries the usual one
/// and then any.
[[nodiscard]] Result<void> serve(const Site& site, const JobContext& context,
                                 std::optional<int> port,
                                 const std::function<void(const std::string& url)>& ready);

}  // namespace tarsus::cli
