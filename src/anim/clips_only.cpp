// Stands in for what a mixer never uses of a packed archive, so that the linker leaves that out of
// the npm package's smallest module.

#include "anim/archive/reader.hpp"
#include "anim/kernels.hpp"
#include "tarsus/core/download.hpp"

namespace tarsus::detail {
namespace {

tl::unexpected<Error> not_packed(const Section& section) {
  return failure(ErrorCode::kBadInput, section.place() + ": a packed archive has no such section");
}

}  // namespace

Result<Skeleton> read_skeleton(const Section& section, Allocator* /*allocator*/) {
  return not_packed(section);
}

Result<Skin> read_skin(const Section& section, const Skeleton& /*skeleton*/) {
  return not_packed(section);
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): as it is declared.
Result<MeshData> read_mesh(Section section, std::size_t /*joint_count*/,
                           std::span<const Skin> /*skins*/, Allocator* /*allocator*/) {
  return not_packed(section);
}

Result<SpringRig> read_spring_rig(const Section& /*section*/, std::size_t /*joint_count*/) {
  return SpringRig();
}

// Its bytes come out of a GLB that has opened.
Result<void> check_download(Bytes /*bytes*/) { return {}; }

void order_model_steps(SkeletonData& /*data*/) {}

// Never called: an archive without a skeleton is refused if it has codec 1.
namespace codec1 {

constinit const PoseKernel kSamplePose{};
constinit const BlocksKernel kSampleBlocks{};
constinit const TracksKernel kSampleTracks{};

}  // namespace codec1
}  // namespace tarsus::detail
