#pragma once

#include "tarsus/jobs/convert.hpp"
#include "tarsus/pipeline/save.hpp"

namespace tarsus {

/// Runs the job on the disk. `note` may be empty.
[[nodiscard]] Result<ConvertReport> convert_files(const ConvertJob& job, const NoteSink& note = {});

}  // namespace tarsus
