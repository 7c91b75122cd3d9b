#pragma once

#include <map>
#include <string>
#include <vector>

#include "buffer.hpp"
#include "tarsus/core/files.hpp"
#include "tarsus/scene/scene.hpp"

namespace tarsus::gltf::out {

/// Embeds an image, and describes it in a copy of `start`. A white pixel stands in for one that
/// cannot be had, with a note.
[[nodiscard]] Object write_image(const SourceImage& image, const Value& start, Buffer& buffer,
                                 const Files& files, std::vector<std::string>& notes);

/// The appearance's materials, and a plain one for each name that only a mesh has.
class Materials {
 public:
  explicit Materials(const Scene& scene);

  /// -1 if the mesh has none.
  int index_for(const SourceMesh& mesh);

  /// Adds the materials and all the rest of the appearance, with the images in the buffer.
  void describe(Object& file, Buffer& buffer, const Files& files,
                std::vector<std::string>& notes) const;

 private:
  const Appearance* appearance_;
  std::vector<Value> materials_;
  std::map<std::string, int> by_name_;
};

}  // namespace tarsus::gltf::out
