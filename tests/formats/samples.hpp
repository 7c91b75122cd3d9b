#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tarsus::test {

/// In centimetres. Frame 1 turns the hips by Z then X, and frame 2 the knee by X then Z.
inline constexpr std::string_view kLegBvh = R"(HIERARCHY
ROOT Hips
{
  OFFSET 5.0 90.0 0.0
  CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
  JOINT Knee
  {
    OFFSET 0.0 -100.0 0.0
    CHANNELS 3 Xrotation Zrotation Yrotation
    JOINT Foot
    {
      OFFSET 0.0 -80.0 10.0
      CHANNELS 1 Yposition
      End Site
      {
        OFFSET 0.0 0.0 20.0
      }
    }
  }
}
MOTION
Frames: 3
Frame Time: 0.5
0.0 180.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 -80.0
1.5 180.0 0.0 90.0 90.0 0.0 0.0 0.0 0.0 -80.0
3.0 180.0 0.0 0.0 0.0 0.0 90.0 90.0 0.0 -50.0
)";

/// Writes small glTF files: it lays out the buffer, and the test gives the rest of the JSON.
class GltfBuilder {
 public:
  /// Appends a buffer view. Views are numbered as they come.
  template <class Number>
  void view(const std::vector<Number>& numbers, const std::string& more = "") {
    const std::size_t size = numbers.size() * sizeof(Number);
    append(views_, R"({"buffer":0,"byteOffset":)" + std::to_string(buffer_.size()) +
                       R"(,"byteLength":)" + std::to_string(size) + more + "}");
    buffer_.append(reinterpret_cast<const char*>(numbers.data()), size);
    buffer_.resize((buffer_.size() + 3) / 4 * 4);
    ++view_count_;
  }

  void accessor(const std::string& json) { append(accessors_, json); }

  /// Appends a view and an accessor of all of it.
  template <class Number>
  void data(const std::string& type, int component_type, const std::vector<Number>& numbers,
            const std::string& more = "") {
    const std::size_t width = type == "SCALAR" ? 1 : type == "MAT4" ? 16 : type.back() - '0';
    accessor(R"({"bufferView":)" + std::to_string(view_count_) + R"(,"type":")" + type +
             R"(","componentType":)" + std::to_string(component_type) + R"(,"count":)" +
             std::to_string(numbers.size() / width) + more + "}");
    view(numbers);
  }

  void floats(const std::string& type, const std::vector<float>& numbers) {
    data(type, 5126, numbers);
  }

  [[nodiscard]] const std::string& buffer() const { return buffer_; }

  /// `members` are those of the top-level object. Without a URI, the buffer is a GLB's own.
  [[nodiscard]] std::string json(const std::string& members, const std::string& uri = "") const {
    return R"({"asset":{"version":"2.0"},"buffers":[{)" +
           (uri.empty() ? "" : R"("uri":")" + uri + R"(",)") + R"("byteLength":)" +
           std::to_string(buffer_.size()) + R"(}],"bufferViews":[)" + views_ +
           R"(],"accessors":[)" + accessors_ + "]," + members + "}";
  }

  [[nodiscard]] std::string glb(const std::string& members) const { return wrap(json(members)); }

  /// A GLB of this JSON and the buffer.
  [[nodiscard]] std::string wrap(std::string text) const {
    text.resize((text.size() + 3) / 4 * 4, ' ');
    return "glTF" + word(2) + word(28 + text.size() + buffer_.size()) + word(text.size()) + "JSON" +
           text + word(buffer_.size()) + std::string("BIN\0", 4) + buffer_;
  }

 private:
  static void append(std::string& list, const std::string& item) {
    list += (list.empty() ? "" : ",") + item;
  }

  static std::string word(std::size_t value) {
    const auto word = static_cast<std::uint32_t>(value);
    return {reinterpret_cast<const char*>(&word), sizeof word};
  }

  std::string buffer_;
  std::string views_;
  std::string accessors_;
  int view_count_ = 0;
};

/// The data of kArmGltf.
inline GltfBuilder arm_data() {
  GltfBuilder arm;
  arm.floats("SCALAR", {0.5F, 1, 1.5F});
  arm.floats("VEC4", {0, 0, 0, 1, 0, 0, 0.70710678F, 0.70710678F, 0, 0, 1, 0});
  arm.floats("VEC3", {1, 0, 0, 2, 0, 0, 3, 0, 0});
  arm.floats("SCALAR", {0, 1, 0.5F, 0.25F, 1, 0});
  arm.floats("MAT4", {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0,  0, 0, 1,  //
                      1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -1, 0, 0, 1});
  arm.floats("VEC3", {0, 0.25F, 0, 1, 0, 0.5F});
  arm.data<std::uint8_t>("VEC4", 5121, {0, 9, 0, 0, 1, 0, 0, 0});
  arm.floats("VEC4", {1, 0, 0, 0, 1, 0, 0, 0});
  return arm;
}

/// A skinned arm under a scale of 2. From 0.5 s to 1.5 s the shoulder makes half a turn about Z,
/// the hand steps outwards, and two morph weights change.
// NOLINTNEXTLINE(bugprone-throwing-static-initialization): the fuzzers use it too.
inline const std::string kArmGltf = R"(
"nodes":[{"name":"hand","translation":[1,0,0]},
         {"name":"skin","mesh":0,"skin":0},
         {"name":"shoulder","children":[0]},
         {"matrix":[2,0,0,0,0,2,0,0,0,0,2,0,0,0,5,1],"children":[1,2]}],
"meshes":[{"primitives":[{"attributes":{"POSITION":5,"JOINTS_0":6,"WEIGHTS_0":7},
                          "targets":[{"POSITION":5},{"POSITION":5}]}],
           "extras":{"targetNames":["smile"]}}],
"skins":[{"joints":[2,0],"inverseBindMatrices":4}],
"animations":[{"name":"wave",
  "samplers":[{"input":0,"output":1},{"input":0,"output":2,"interpolation":"STEP"},
              {"input":0,"output":3}],
  "channels":[{"sampler":0,"target":{"node":2,"path":"rotation"}},
              {"sampler":1,"target":{"node":0,"path":"translation"}},
              {"sampler":2,"target":{"node":1,"path":"weights"}}]}])";

}  // namespace tarsus::test
