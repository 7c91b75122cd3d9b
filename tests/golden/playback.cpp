// Stored files play the same bits for ever, on every target. See README.md before changing this.

#include <array>

#include "anim/bits.hpp"
#include "anim/reference/reference.hpp"
#include "golden/checks.hpp"
#include "golden/hash.hpp"
#include "tarsus/anim/blend.hpp"
#include "tarsus/anim/simd.hpp"
#include "tarsus/core/file.hpp"

namespace tarsus::test {
namespace {

enum Step : std::uint8_t { kPose, kMasked, kOneJoint, kTracks, kBlend, kModel, kPalette, kSteps };

constexpr std::array<const char*, kSteps> kStepNames{
    "sampling", "masked sampling", "one joint", "tracks", "blending", "model space", "palettes"};

struct Frozen {
  const char* name;
  std::uint64_t file;
  std::array<std::uint64_t, kSteps> steps;
};

constexpr std::array<Frozen, 5> kFrozen{{
    {"medley.tarsus",
     0xCC792B11B5AD3EE2,
     {0xE6B1871BA053A3BD, 0x62F96EC11D16306F, 0x5C722B7902038A01, 0x3A5BFCF4C11250D4,
      0x1F16D1BFA7B5DECB, 0xD8BEDD58B253AE19, 0xED9608FBD579F197}},
    {"capture.tarsus",
     0x85A974C71658EFF6,
     {0x85B53CDDE5ED383A, 0xE9B52F7C74326D45, 0x4DD220A263E61280, 0xEE2794551072FD52,
      0x5519795CF991CF34, 0x384316D561739BD6, 0xCBF29CE484222325}},
    {"many_joints.tarsus",
     0x10222EA1F895F389,
     {0x4BE639634A2B6979, 0x38253E5507BAC1FA, 0x196863A494357B13, 0xCEFB9057D2D06886,
      0x6C0BD371C038C4E9, 0x759424C85AEE89C9, 0x05B2FAB4A7C4396D}},
    {"medley2.tarsus",
     0x7BCFB882CE2EF409,
     {0x931F1721D86B46B7, 0x9DF34EBEC8C72945, 0xF4AF85D63EB9B79C, 0xECE133A4896E2F07,
      0x8E18A477E1CBCBA4, 0x1EF353E388929A45, 0x6CDAD9B990BE0681}},
    {"capture2.tarsus",
     0x1FCBAB61A3A95D1C,
     {0xEDF9DA14B75E593D, 0x4EBD68CB53D77B37, 0x642B75A5E8DC0B42, 0xCBF29CE484222325,
      0x2792DEF44C673317, 0x7E497C8CB2BF8070, 0xCBF29CE484222325}},
}};

/// Every frame, and times between frames and past both ends.
std::vector<double> times_of(const Clip& clip) {
  std::vector<double> times(clip.frame_count());
  for (std::size_t i = 0; i < times.size(); ++i) times[i] = clip.frame_time(i);
  for (int i = -1; i <= 102; ++i) times.push_back(clip.duration() * i / 101);
  return times;
}

std::array<Bits, kSteps> play(const Archive& archive) {
  const Skeleton& skeleton = archive.skeleton();
  JointMask mask(skeleton);
  for (std::size_t i = 0; i < skeleton.joint_count(); i += 3) mask.set(i);
  mask.set_subtree(1);

  std::array<Bits, kSteps> bits;
  std::size_t count = 0;
  for (const Clip& clip : archive.clips()) {
    for (const double time : times_of(clip)) {
      Pose pose = pose_at(archive, clip, time);
      append(bits[kPose], pose);
      Pose masked(skeleton);
      sample(clip, clip.duration() - time, mask, masked);
      append(bits[kMasked], masked);
      append(bits[kOneJoint], sample_joint(clip, time, ++count % skeleton.joint_count()));
      append(bits[kTracks], tracks_at(clip, time));
      const std::vector<Mat4> model = model_of(skeleton, pose);
      append(bits[kModel], model);
      for (const Skin& skin : archive.skins()) append(bits[kPalette], palette_of(skin, model));
      blend(pose, masked, static_cast<float>(count % 11) / 10, pose);
      append(bits[kBlend], pose);
    }
  }
  return bits;
}

bool plays_the_golden_bits(Bytes bytes, const Frozen& frozen, const std::string& place) {
  if (const std::string fault = reference::first_disagreement(bytes); !fault.empty()) {
    std::printf("%s disagrees with the reference decoder: %s\n", place.c_str(), fault.c_str());
    return false;
  }
  const std::array<Bits, kSteps> bits = play(*Archive::view(bytes));
  bool all_well = true;
  for (std::size_t step = 0; step < kSteps; ++step) {
    all_well &= is_golden(hash_of(bits[step]), frozen.steps[step], place + ", " + kStepNames[step]);
  }
  return all_well;
}

}  // namespace

bool frozen_archives_play_the_golden_bits(const std::string& folder) {
  bool all_well = !simd_targets().empty();
  for (const Frozen& frozen : kFrozen) {
    const Result<std::vector<std::byte>> bytes = read_file(folder + "/" + frozen.name);
    if (!bytes) {
      std::puts(bytes.error().message().c_str());
      return false;
    }
    all_well &= is_golden(hash_of(*bytes), frozen.file, frozen.name);
    for (const std::string_view target : simd_targets()) {
      const std::string place = frozen.name + (" on " + std::string(target));
      all_well &= select_simd(target) && plays_the_golden_bits(*bytes, frozen, place);
      std::printf("played %s\n", place.c_str());
    }
  }
  return all_well;
}

}  // namespace tarsus::test
