#include <utility>

#include "objects.hpp"
#include "tarsus/anim/skeleton.hpp"

namespace tarsus::ozz {
namespace {

constexpr std::size_t kTransformBytes = 40;

void refuse_joints(Cursor& in) {
  in.fail("the rig passes the limit of " + std::to_string(kMaxJoints) + " joints",
          ErrorCode::kLimit);
}

/// Four joints at a time: each of the ten numbers for all four, then the next number.
void read_rest_poses(Cursor& in, std::span<SourceJoint> joints) {
  for (std::size_t first = 0; first < joints.size(); first += 4) {
    std::array<std::array<double, 10>, 4> lanes{};
    for (std::size_t number = 0; number < 10; ++number) {
      for (auto& lane : lanes) lane[number] = in.next<float>();
    }
    for (std::size_t lane = 0; lane < 4 && first + lane < joints.size(); ++lane) {
      const std::array<double, 10>& n = lanes[lane];
      joints[first + lane].rest = {
          {n[0], n[1], n[2]}, normalized(Quatd{n[3], n[4], n[5], n[6]}), {n[7], n[8], n[9]}};
    }
  }
}

}  // namespace

std::vector<SourceJoint> read_skeleton(Cursor& in) {
  const std::size_t count = in.count(kTransformBytes, "joints");
  if (count > kMaxJoints) refuse_joints(in);
  if (count == 0 || in.fault()) return {};

  std::vector<SourceJoint> joints(count);
  std::string_view names = in.text(in.count(1, "bytes of names"));
  for (SourceJoint& joint : joints) {
    const std::size_t end = names.find('\0');
    if (end == std::string_view::npos) {
      in.fail("it has fewer names than joints");
      return {};
    }
    joint.name = names.substr(0, end);
    names.remove_prefix(end + 1);
  }
  for (SourceJoint& joint : joints) joint.parent = in.next<std::int16_t>();
  read_rest_poses(in, joints);
  return joints;
}

std::vector<SourceJoint> read_raw_skeleton(Cursor& in) {
  struct Family {
    int parent;
    std::size_t children_left;
  };
  std::vector<SourceJoint> joints;
  // Each joint is followed by all those below it, which is the order of an animation's tracks.
  std::vector<Family> open{{-1, in.vector_size(kTransformBytes, "roots")}};
  while (!open.empty() && !in.fault()) {
    if (open.back().children_left-- == 0) {
      open.pop_back();
      continue;
    }
    if (joints.size() == kMaxJoints) refuse_joints(in);
    SourceJoint joint{.name = std::string(in.text(in.count(1, "bytes of a name"))),
                      .parent = open.back().parent};
    joint.rest = {in.vector(), normalized(in.quaternion()), in.vector()};
    open.push_back({static_cast<int>(joints.size()), in.vector_size(kTransformBytes, "children")});
    joints.push_back(std::move(joint));
  }
  return joints;
}

}  // namespace tarsus::ozz
