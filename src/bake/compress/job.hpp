#pragma once

#include "bake/compress/motion.hpp"
#include "bake/compress/rig.hpp"
#include "bake/compress/search_settings.hpp"

namespace tarsus::detail {

/// One clip to compress, and what is asked of it.
struct Job {
  const Scene* scene;
  const SourceClip* clip;
  const Rig* rig;
  double error;
  double track_error;
  SearchSettings search;

  [[nodiscard]] MotionReader reader() const { return {*scene, *clip, *rig}; }
};

}  // namespace tarsus::detail
