#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "tarsus/core/vec3.hpp"

namespace tarsus::test {

/// Writes small FBX files in the text form, at 30 frames a second.
class FbxBuilder {
 public:
  static constexpr int kStep = 0x2;
  static constexpr int kLinear = 0x4;
  static constexpr int kCubic = 0x408;  ///< With flat tangents.

  static std::string whole(const std::string& name, int value) {
    return "P: \"" + name + R"(", "int", "Integer", "",)" + std::to_string(value) + "\n";
  }

  static std::string vector(const std::string& name, Vec3d v) {
    return "P: \"" + name + R"(", "Vector3D", "Vector", "",)" + list(std::vector{v.x, v.y, v.z}) +
           "\n";
  }

  template <class Number>
  static std::string array(const std::string& name, const std::vector<Number>& numbers) {
    return name + ": *" + std::to_string(numbers.size()) + " {\na: " + list(numbers) + "\n}\n";
  }

  /// Each of these returns the new object's number. The scene's is 0.
  int object(const std::string& kind, const std::string& name, const std::string& type,
             const std::string& body, int parent, const std::string& property = "") {
    objects_ += kind + ": " + std::to_string(++last_) + ", \"" + kind + "::" + name + "\", \"" +
                type + "\" {\n" + body + "}\n";
    if (parent >= 0) connect(last_, parent, property);
    return last_;
  }

  int node(const std::string& name, int parent, const std::string& properties = "",
           const std::string& type = "LimbNode") {
    return object("Model", name, type, "Version: 232\nProperties70: {\n" + properties + "}\n",
                  parent);
  }

  /// Returns the take's layer.
  int take(const std::string& name) {
    return object("AnimationLayer", "base", "", "", object("AnimationStack", name, "", "", -1));
  }

  /// A key of a node's property every `step` frames. A blend shape's weight is in x.
  void keys(int layer, int node, const std::string& property, const std::vector<Vec3d>& values,
            int step = 1, int flags = kLinear) {
    const int group = object("AnimationCurveNode", "", "", "Properties70: {\n}\n", layer);
    connect(group, node, property);
    const bool is_percent = property == "DeformPercent";
    for (std::size_t axis = 0; axis < (is_percent ? 1U : 3U); ++axis) {
      std::vector<std::int64_t> times;
      std::vector<double> numbers;
      for (const Vec3d& value : values) {
        times.push_back(std::ssize(times) * step * 1539538600);
        numbers.push_back(value[axis]);
      }
      object("AnimationCurve", "", "",
             array("KeyTime", times) + array("KeyValueFloat", numbers) +
                 array("KeyAttrFlags", std::vector{flags}) +
                 array("KeyAttrDataFloat", std::vector{0, 0, 218434821, 0}) +
                 array("KeyAttrRefCount", std::vector{times.size()}),
             group, is_percent ? "d|" + property : std::string("d|") + "XYZ"[axis]);
    }
  }

  /// Its corners are at the origin, and 1 along x and along y.
  int triangle(int node) {
    return object("Geometry", "", "Mesh",
                  array("Vertices", std::vector{0, 0, 0, 1, 0, 0, 0, 1, 0}) +
                      array("PolygonVertexIndex", std::vector{0, 1, -3}),
                  node);
  }

  /// Binds a triangle's second corner to the bones in equal parts, at the origin.
  void skin(int geometry, const std::vector<int>& bones, const std::string& type) {
    const int deformer = object("Deformer", "", "Skin",
                                "SkinningType: \"" + type + "\"\n" +
                                    (type == "Blend" ? array("Indexes", std::vector{1}) +
                                                           array("BlendWeights", std::vector{0.5})
                                                     : ""),
                                geometry);
    const std::vector identity{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
    for (const int bone : bones) {
      connect(bone,
              object("Deformer", "", "Cluster",
                     array("Indexes", std::vector{1}) +
                         array("Weights", std::vector{1.0 / static_cast<double>(bones.size())}) +
                         array("Transform", identity) + array("TransformLink", identity),
                     deformer));
    }
  }

  /// A channel, whose shapes each have a percentage and move that corner so far along z.
  int blend_shapes(int geometry, const std::string& name,
                   const std::vector<std::pair<int, int>>& shapes) {
    std::vector<int> percents;
    percents.reserve(shapes.size());
    for (const auto& [percent, offset] : shapes) percents.push_back(percent);
    const int channel = object("Deformer", name, "BlendShapeChannel",
                               "DeformPercent: 0\n" + array("FullWeights", percents),
                               object("Deformer", "", "BlendShape", "", geometry));
    for (const auto& [percent, offset] : shapes)
      object("Geometry", name, "Shape",
             array("Indexes", std::vector{1}) + array("Vertices", std::vector{0, 0, offset}),
             channel);
    return channel;
  }

  void connect(int child, int parent, const std::string& property = "") {
    connections_ += (property.empty() ? "C: \"OO\"," : "C: \"OP\",") +
                    list(std::vector{child, parent}) +
                    (property.empty() ? "" : ", \"" + property + '"') + "\n";
  }

  /// In centimetres with y up, unless the settings say otherwise.
  [[nodiscard]] std::string text(const std::string& settings = "") const {
    return "; FBX 7.4.0 project file\nFBXHeaderExtension: {\nFBXVersion: 7400\n}\nGlobalSettings: "
           "{\nProperties70: {\n" +
           whole("TimeMode", 6) + settings + "}\n}\nObjects: {\n" + objects_ +
           "}\nConnections: {\n" + connections_ + "}\n";
  }

 private:
  template <class Number>
  static std::string list(const std::vector<Number>& numbers) {
    std::string text;
    for (const Number number : numbers) text += (text.empty() ? "" : ",") + std::to_string(number);
    return text;
  }

  std::string objects_;
  std::string connections_;
  int last_ = 0;
};

}  // namespace tarsus::test
