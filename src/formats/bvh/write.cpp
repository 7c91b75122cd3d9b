#include <algorithm>
#include <cmath>
#include <limits>
#include <string>
#include <utility>

#include "digits.hpp"
#include "formats/bvh/steps.hpp"
#include "rigid_pose.hpp"
#include "tarsus/core/messages.hpp"
#include "tarsus/core/names.hpp"
#include "tarsus/formats/bvh.hpp"

namespace tarsus {
namespace bvh {
namespace {

/// A millionth of a degree moves the end of a metre by 0.00002 mm.
constexpr int kAnglePlaces = 6;
/// The fraction of the longest bone by which a bone may change and still be a fixed offset.
constexpr double kStillShare = 1e-7;
constexpr std::size_t kDeepestIndent = 64;

struct Bone {
  std::size_t joint = 0;
  std::size_t depth = 0;
  Vec3d offset;
  bool slides = false;
  std::optional<Vec3d> tip;
  std::array<double, 3> angles{};
};

std::vector<Bone> depth_first(const Scene& scene) {
  // Entry 0 lists the roots. Children are listed last first, as the stack reverses them.
  std::vector<std::vector<std::size_t>> children(scene.joints.size() + 1);
  for (std::size_t i = scene.joints.size(); i-- > 0;)
    children[scene.joints[i].parent + 1].push_back(i);
  std::vector<Bone> bones;
  std::vector<Bone> stack;
  for (const std::size_t root : children[0]) stack.push_back({.joint = root, .slides = true});
  while (!stack.empty()) {
    Bone& bone = bones.emplace_back(stack.back());
    stack.pop_back();
    const std::vector<std::size_t>& below = children[bone.joint + 1];
    // Many readers require an End Site on each leaf.
    if (below.empty()) bone.tip = Vec3d{};
    for (const std::size_t child : below)
      stack.push_back({.joint = child, .depth = bone.depth + 1});
  }
  return bones;
}

/// Scales multiply down a chain, and can pass any number. Readers hold lengths in floats.
bool fits_a_float(Vec3d v) {
  constexpr double kLargest = std::numeric_limits<float>::max();
  return dot(v, v) <= kLargest * kLargest;
}

tl::unexpected<Error> too_long(const SourceJoint& joint) {
  return failure(
      ErrorCode::kLimit,
      "joint '" + joint.name + "': with the scales above it, its bone is too long to be written");
}

/// Finds the offsets and which bones need position channels, and returns the longest offset.
/// A root has no offset, since some readers add the position to it and others replace it.
Result<double> measure_bones(const Scene& scene, RigidPoser at_rest, RigidPoser& poser,
                             const EvenFrames& frames, std::span<Bone> bones) {
  const std::span<const Transformd> rest = at_rest.at(0);
  const std::span<const Transformd> first = poser.at(0);
  double longest = 0;
  for (Bone& bone : bones) {
    if (scene.joints[bone.joint].tip) bone.tip = at_rest.tip_of(bone.joint);
    if (bone.depth > 0) bone.offset = first[bone.joint].translation;
    for (const Vec3d part : {rest[bone.joint].translation, first[bone.joint].translation,
                             bone.tip.value_or(Vec3d{})}) {
      if (!fits_a_float(part)) return too_long(scene.joints[bone.joint]);
    }
    longest = std::max(longest, length(bone.offset));
  }
  for (std::size_t frame = 1; frame < frames.count; ++frame) {
    const auto pose = poser.translations_at(frames.time(frame));
    for (Bone& bone : bones) {
      if (!fits_a_float(pose[bone.joint].translation)) return too_long(scene.joints[bone.joint]);
      const Vec3d moved = pose[bone.joint].translation - bone.offset;
      bone.slides =
          bone.slides || dot(moved, moved) > kStillShare * kStillShare * longest * longest;
    }
  }
  for (Bone& bone : bones) {
    if (bone.slides && bone.depth > 0) bone.offset = rest[bone.joint].translation;
  }
  return longest;
}

/// A name runs to the end of its line or to a brace, and loses the space at its ends.
std::string writable_name(std::string name) {
  for (char& letter : name) {
    const bool at_an_end = &letter == &name.front() || &letter == &name.back();
    if (static_cast<unsigned char>(letter) < ' ' || letter == '{' || letter == '}' ||
        (letter == ' ' && at_an_end)) {
      letter = '_';
    }
  }
  return name;
}

/// Readers find a joint by its name, so no two may share one.
std::vector<std::string> writable_names(const Scene& scene) {
  std::vector<std::string> names;
  names.reserve(scene.joints.size());
  for (const SourceJoint& joint : scene.joints)
    names.push_back(joint.name.empty() ? "joint" : writable_name(joint.name));
  return unique_names(names);
}

class TextWriter {
 public:
  TextWriter(const BvhOptions& options, double longest_bone)
      : options_(options), lengths_(places_for(longest_bone / options.unit)) {}

  void write_hierarchy(const Scene& scene, std::span<const Bone> bones) {
    std::string rotations;
    for (const std::size_t axis : axes_of(options_.order)) {
      rotations.append({' ', "XYZ"[axis]}).append("rotation");
    }
    const std::vector<std::string> names = writable_names(scene);
    line(0, "HIERARCHY");
    std::vector<const Bone*> open;
    for (const Bone& bone : bones) {
      for (; open.size() > bone.depth; open.pop_back()) close(*open.back());
      open.push_back(&bone);
      line(bone.depth, (bone.depth == 0 ? "ROOT " : "JOINT ") + names[bone.joint]);
      line(bone.depth, "{");
      write_offset(bone.depth + 1, bone.offset);
      line(bone.depth + 1,
           (bone.slides ? "CHANNELS 6 Xposition Yposition Zposition" : "CHANNELS 3") + rotations);
    }
    for (; !open.empty(); open.pop_back()) close(*open.back());
  }

  void write_motion(RigidPoser& poser, const EvenFrames& frames, std::span<Bone> bones) {
    line(0, "MOTION");
    line(0, "Frames: " + std::to_string(frames.count));
    line(0, "Frame Time: " + detail::decimals(frames.interval, 15));
    const Digits angles(kAnglePlaces);
    std::string row(bones.size() * 6 * (Digits::kLongest + 1), ' ');
    text_.reserve(text_.size() + frames.count * bones.size() * 32);
    for (std::size_t frame = 0; frame < frames.count; ++frame) {
      const auto pose = poser.at(frames.time(frame));
      char* end = row.data();
      for (Bone& bone : bones) {
        const Transformd& local = pose[bone.joint];
        if (bone.slides) end = write_lengths(local.translation, end);
        bone.angles = frame == 0 ? to_euler(options_.order, local.rotation)
                                 : nearest_angles(options_.order, local.rotation, bone.angles);
        for (const double radians : bone.angles) {
          end = angles.write(radians * (180 / kPi), end);
          *end++ = ' ';
        }
      }
      end[-1] = '\n';
      text_.append(row.data(), end);
    }
  }

  std::string take() && { return std::move(text_); }

 private:
  /// Enough for eight digits of the longest bone.
  static int places_for(double longest) {
    int places = 6;
    for (; places < 12 && longest > 0 && longest < 10; longest *= 10) ++places;
    return places;
  }

  char* write_lengths(Vec3d metres, char* end) const {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      end = lengths_.write(metres[axis] / options_.unit, end);
      *end++ = ' ';
    }
    return end;
  }

  void line(std::size_t depth, const std::string& words) {
    text_.append(std::min(depth, kDeepestIndent), '\t').append(words).push_back('\n');
  }

  void write_offset(std::size_t depth, Vec3d metres) {
    std::array<char, 3 * (Digits::kLongest + 1)> digits{};
    line(depth, "OFFSET " + std::string(digits.data(), write_lengths(metres, digits.data()) - 1));
  }

  void close(const Bone& bone) {
    if (bone.tip) {
      line(bone.depth + 1, "End Site");
      line(bone.depth + 1, "{");
      write_offset(bone.depth + 2, *bone.tip);
      line(bone.depth + 1, "}");
    }
    line(bone.depth, "}");
  }

  BvhOptions options_;
  Digits lengths_;
  std::string text_;
};

void note_losses(const Scene& scene, const SourceClip* clip, std::vector<std::string>& notes) {
  std::vector<std::string> renamed;
  const std::vector<std::string> names = writable_names(scene);
  for (std::size_t joint = 0; joint < names.size(); ++joint) {
    if (names[joint] != scene.joints[joint].name) renamed.push_back(names[joint]);
  }
  if (!renamed.empty()) {
    notes.push_back("BVH needs plain and distinct names, so some joints are now " +
                    detail::listing(renamed));
  }
  if (std::ranges::count(scene.joints, -1, &SourceJoint::parent) > 1) {
    notes.emplace_back("the file has several roots, which some programs cannot read");
  }
  if (clip != nullptr && (!clip->tracks.empty() || !clip->events.empty())) {
    notes.push_back("BVH has no place for the float tracks or events of '" + clip->name + "'");
  }
}

/// The rig as a reader will find it, in the file's unit.
Scene rig_in_file(std::span<const Bone> bones, double unit) {
  Scene rig;
  std::vector<int> path;
  for (const Bone& bone : bones) {
    path.resize(bone.depth);
    rig.joints.push_back(
        {.parent = path.empty() ? -1 : path.back(), .rest = {bone.offset}, .tip = bone.tip});
    path.push_back(static_cast<int>(rig.joints.size() - 1));
  }
  scale_lengths(rig, 1 / unit);
  return rig;
}

}  // namespace
}  // namespace bvh

Result<Written> write_bvh(const Scene& scene, const SourceClip* clip, const BvhOptions& options) {
  if (options.order > EulerOrder::kZYX || !(options.unit >= 1e-9 && options.unit <= 1e9)) {
    return failure(
        ErrorCode::kInvalidArgument,
        "BVH needs a rotation order of three different axes, and a unit from 1e-9 to 1e9 m");
  }
  if (scene.joints.empty())
    return failure(ErrorCode::kBadInput, "there is no joint to write as BVH");
  Written written;
  const Result<bvh::EvenFrames> frames =
      clip != nullptr ? bvh::even_frames_of(*clip, written.notes) : bvh::EvenFrames{};
  if (!frames) return failure(frames.error());
  // Each joint takes at least six characters in each frame.
  if (static_cast<double>(frames->count) * static_cast<double>(scene.joints.size()) * 6 >
      0x7FFFFFFF) {
    return failure(ErrorCode::kLimit,
                   "the file would pass the limit of 2 GiB; trim or resample the clip");
  }

  bvh::RigidPoser poser(scene, clip, options.zero_is_rest);
  std::vector<bvh::Bone> bones = bvh::depth_first(scene);
  const Result<double> longest =
      bvh::measure_bones(scene, {scene, nullptr, options.zero_is_rest}, poser, *frames, bones);
  if (!longest) return failure(longest.error());
  bvh::TextWriter writer(options, *longest);
  writer.write_hierarchy(scene, bones);
  writer.write_motion(poser, *frames, bones);
  written.bytes = std::move(writer).take();

  bvh::note_losses(scene, clip, written.notes);
  if (bvh::guess_unit(bvh::rig_in_file(bones, options.unit)).metres != options.unit) {
    written.notes.push_back(
        "BVH has no unit, and the rig's size suggests another; read it with a `unit` of " +
        detail::to_text(options.unit));
  }
  return written;
}

}  // namespace tarsus
