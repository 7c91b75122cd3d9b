// An input is an archive without its checksums: for each section a tag, a size and the payload.

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "targets.hpp"
#include "tarsus/anim/format.hpp"
#include "tarsus/anim/model_space.hpp"
#include "tarsus/anim/sample.hpp"
#include "tarsus/jobs/inspect.hpp"
#include "tarsus/play/playback.hpp"

namespace tarsus::fuzz {
namespace {

std::vector<std::byte> sealed(Bytes input) {
  std::vector<detail::Section> sections;
  while (input.size() >= 8) {
    std::uint32_t size = 0;
    std::memcpy(&size, &input[4], sizeof size);
    const Bytes payload = input.subspan(8, std::min<std::size_t>(size, input.size() - 8));
    sections.push_back({{reinterpret_cast<const char*>(input.data()), 4}, payload});
    input = input.subspan(8 + payload.size());
  }
  return detail::join_sections(sections);
}

std::string unsealed(const std::string& file) {
  const Result<std::vector<detail::Section>> sections = detail::split_sections(bytes_in(file));
  std::string input;
  for (const detail::Section& section : sections.value()) {
    const auto size = static_cast<std::uint32_t>(section.payload.size());
    input.append(section.tag).append(reinterpret_cast<const char*>(&size), sizeof size);
    input.append(reinterpret_cast<const char*>(section.payload.data()), size);
  }
  return input;
}

void play_clip(const Clip& clip, Pose& pose) {
  std::vector<float> tracks(clip.track_count());
  for (const double share : {-1.0, 0.13, 0.5, 0.87, 1.0}) {
    const double time = share * clip.duration();
    sample(clip, time, pose);
    sample_tracks(clip, time, tracks);
    sample_in_place(clip, time, pose);
    if (pose.joint_count() > 0) static_cast<void>(sample_joint(clip, time, pose.joint_count() - 1));
  }
  Playback(clip).advance(1.5 * clip.duration());
}

bool run_archive(Bytes input) {
  const Result<Archive> archive = Archive::from_bytes(sealed(input));
  if (!archive) return false;
  Pose pose(archive->skeleton());
  for (const Clip& clip : archive->clips()) play_clip(clip, pose);
  std::vector<Mat4> model(pose.joint_count());
  to_model_space(archive->skeleton(), pose, model);
  for (const Mesh& mesh : archive->meshes()) {
    std::vector<std::string> targets;
    for (const MorphTarget& target : mesh.targets) targets.emplace_back(target.name);
    const auto vertices = posed_vertices(mesh, std::vector<Mat4d>(model.size()), targets,
                                         std::vector(targets.size(), 0.5));
    require(vertices.size() == mesh.positions.size(), "every vertex is skinned");
  }
  return true;
}

std::vector<std::string> archive_seeds() {
  return {unsealed(golden_file("capture.tarsus")), unsealed(golden_file("dressed.tarsus")),
          unsealed(golden_file("medley.tarsus"))};
}

}  // namespace

const Target kArchive{"archive", run_archive, archive_seeds};

}  // namespace tarsus::fuzz
