#pragma once

#include "cli/studio/parcel.hpp"
#include "tarsus/jobs/context.hpp"

namespace tarsus::cli {

/// What a page cannot do, since the libraries do not build for a browser. The head has `job`,
/// `input` and `options`. A job sees only the parcel's files, and never the disk.
///
/// | job        | answers with |
/// |------------|--------------|
/// | "clips"    | the input as "model.glb" |
/// | "robot"    | its `description` and `gaits`, and "model.glb" of it as it stands |
/// | "retarget" | the `report`, and the output |
///
/// Each answer has `notes`.
[[nodiscard]] Result<Parcel> run_page_job(Parcel request, const JobContext& context);

}  // namespace tarsus::cli
