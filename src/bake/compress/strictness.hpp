#pragma once

#include <map>

#include "bake/compress/rig.hpp"
#include "tarsus/bake/compress.hpp"

namespace tarsus::detail {

/// The bounds of each clip's joints, as the loosest of them and a rig that says how much stricter
/// each joint is.
class Strictness {
 public:
  struct Bound {
    double loosest = 0;
    Rig rig;
  };

  Strictness(const Scene& scene, const Rig& rig, const CompressOptions& options);

  [[nodiscard]] const Bound& of(std::size_t clip) const { return *clips_[clip]; }

 private:
  /// By the clip's own error, which few differ in.
  std::map<double, Bound> bounds_;
  std::vector<const Bound*> clips_;
};

/// Fails on a name that the scene lacks, and on an error that is no length.
[[nodiscard]] Result<void> check_named_errors(const Scene& scene, const CompressOptions& options);

}  // namespace tarsus::detail
