#pragma once

#include "tarsus/formats/bvh.hpp"
#include "tarsus/formats/gltf.hpp"
#include "tarsus/jobs/compress.hpp"
#include "tarsus/pipeline/open.hpp"
#include "tarsus/pipeline/save.hpp"

// The steps of jobs, with the desktop's context.

namespace tarsus::test {

inline Result<Asset> open_asset(const std::string& path, const ReadOptions& options = {}) {
  return open_asset(path, options, desktop());
}

inline Result<std::vector<std::string>> expand_folders(std::span<const std::string> paths) {
  return expand_folders(paths, desktop());
}

inline Result<Gathered> gather(std::span<const std::string> files, const GatherOptions& options) {
  return gather(files, options, {}, {}, desktop());
}

inline Result<CompressReport> compress_files(const CompressJob& job) { return run(job, desktop()); }

inline Result<SavedFrames> save_frames(const Robot& robot, std::span<const RobotFrame> frames,
                                       const std::string& clip_name, const std::string& path) {
  return save_frames(robot, frames, clip_name, path, {}, desktop());
}

}  // namespace tarsus::test
