#pragma once

#include <map>
#include <string>
#include <vector>

#include "tarsus/core/bytes.hpp"
#include "tarsus/fields/value.hpp"
#include "tarsus/scene/appearance.hpp"

namespace tarsus::dcc {

/// What glTF can show of a material. A map is an index that add_texture() gave, or -1.
struct Material {
  std::string name;
  Vec3d colour{1, 1, 1};
  Vec3d glow;
  double opacity = 1;
  double metallic = 0;
  double roughness = 1;
  int colour_map = -1;
  int normal_map = -1;
  int glow_map = -1;
};

/// Collects a file's materials in glTF's words.
class Materials {
 public:
  /// `embedded` is the image's file, or empty. find_textures() looks for the others by `name`.
  int add_texture(const std::string& name, Bytes embedded);
  void add(const Material& material);

  [[nodiscard]] std::shared_ptr<const Appearance> finish() &&;

 private:
  Appearance appearance_;
  std::map<std::string, int> textures_;
};

}  // namespace tarsus::dcc
