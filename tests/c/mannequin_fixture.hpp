#pragma once

// The C++ API, which the other tests hold to outside facts, says what the bits must be.

#include "owned.hpp"
#include "tarsus/anim/archive.hpp"
#include "tarsus/core/file.hpp"

namespace tarsus::test {

inline constexpr const char* kMannequin = TARSUS_GOLDEN_DIR "/characters/mannequin.tarsus";
inline constexpr const char* kGraph = TARSUS_GOLDEN_DIR "/characters/mannequin.toml";

class CAnimation : public testing::Test {
 public:
  std::vector<Mat4> matrices_of(const tarsus_pose* pose) {
    std::vector<Mat4> matrices(joints);
    EXPECT_TRUE(tarsus_pose_to_model_space(pose, matrices[0].m.data(), joints, &error));
    return matrices;
  }

  auto new_pose() const { return owned(tarsus_pose_create(archive.get()), tarsus_pose_destroy); }

  auto new_graph() {
    const std::vector<std::byte> bytes = read_file(kGraph).value();
    const std::string toml(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    return owned(tarsus_graph_from_toml(archive.get(), toml.c_str(), &error), tarsus_graph_destroy);
  }

  auto new_character() {
    return owned(tarsus_character_create(new_graph().get()), tarsus_character_destroy);
  }

  int joint(const char* name) const { return tarsus_archive_find_joint(archive.get(), name); }

  void expect_refusal(bool done, const std::string& words) const {
    EXPECT_FALSE(done);
    expect_error(error, TARSUS_ERROR_INVALID_ARGUMENT, words);
  }

  tarsus_error error{};
  Archive twin = Archive::open(kMannequin).value();
  Owned<tarsus_archive> archive =
      owned(tarsus_archive_open(kMannequin, &error), tarsus_archive_destroy);
  int joints = tarsus_archive_joint_count(archive.get());
};

}  // namespace tarsus::test
