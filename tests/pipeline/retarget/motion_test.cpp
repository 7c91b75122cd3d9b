// Laws of retargeting, on the mannequin and on rigs made from it.

#include "core/random.hpp"
#include "mannequin.hpp"
#include "measures.hpp"
#include "tarsus/bake/arrays.hpp"

namespace tarsus::test {
namespace {

using testing::HasSubstr;

constexpr std::size_t kWalk = 1;
constexpr std::size_t kWave = 5;

/// The same figure in the same poses, with each joint's axes turned by its entry of `turns`.
/// Its rest pose is the same too, unless `zero_rest` makes it what a BVH's would be.
Scene with_axes(const Scene& scene, std::span<const Quatd> turns, bool zero_rest) {
  const auto convert = [&](std::size_t joint, const Transformd& local) {
    const int parent = scene.joints[joint].parent;
    return Transformd{.rotation = parent < 0 ? Quatd{} : conjugate(turns[parent])} * local *
           Transformd{.rotation = turns[joint]};
  };
  Scene turned{.joints = scene.joints};
  for (std::size_t i = 0; i < scene.joints.size(); ++i) {
    turned.joints[i].rest = convert(i, scene.joints[i].rest);
    if (zero_rest) turned.joints[i].rest.rotation = {};
  }
  for (const SourceClip& clip : scene.clips) {
    std::vector<Transform> locals;
    for (const std::vector<double> times = frames_of(clip)->times; const double time : times) {
      for (std::size_t i = 0; i < scene.joints.size(); ++i)
        locals.push_back(
            cast<float>(convert(i, evaluate(clip.joints[i], scene.joints[i].rest, time))));
    }
    turned.clips.push_back(clip_of_frames(turned, clip.name, 30, locals).value());
  }
  return turned;
}

std::vector<Quatd> random_turns(const Scene& scene) {
  Random random;
  std::vector<Quatd> turns(scene.joints.size());
  for (Quatd& turn : turns) turn = random.rotation();
  return turns;
}

/// The greatest distance between like points 10 cm along the joints' axes.
double farthest_apart(const Film& a, const Film& b) {
  double most = 0;
  for (std::size_t frame = 0; frame < a.frames.size(); ++frame) {
    for (std::size_t joint = 0; joint < a.frames[frame].size(); ++joint) {
      for (const Vec3d point : {Vec3d{0.1, 0, 0}, Vec3d{0, 0.1, 0}}) {
        most = std::max(most, length(transform_point(a.frames[frame][joint], point) -
                                     transform_point(b.frames[frame][joint], point)));
      }
    }
  }
  return most;
}

SourceJoint& joint_of(Scene& scene, const std::string& name) {
  return *std::ranges::find(scene.joints, name, &SourceJoint::name);
}

/// Long thighs, short shins, wide hips, and arms held out in an A.
Scene lanky_rig() {
  Scene rig{.joints = make_mannequin().joints};
  joint_of(rig, "hips").rest.translation.y += 0.1;
  for (const std::string side : {".L", ".R"}) {
    joint_of(rig, "thigh" + side).rest.translation.x *= 2;
    joint_of(rig, "shin" + side).rest.translation.y -= 0.25;
    joint_of(rig, "foot" + side).rest.translation.y += 0.15;
    joint_of(rig, "arm" + side).rest.rotation =
        Quatd::from_axis_angle({0, 0, 1}, side == ".L" ? 0.8 : -0.8);
  }
  return rig;
}

TEST(Retargeting, BoneAxesMakeNoDifference) {
  const Scene source = make_mannequin();
  const Scene expected = with_axes(source, random_turns(source), false);
  const Scene rig{.joints = expected.joints};
  const Retargeted result = retarget(source, rig, {.plant_feet = false}).value();
  for (const std::size_t clip : {kWalk, kWave})
    EXPECT_LT(farthest_apart(Film(rig, result.clips[clip]), Film(rig, expected.clips[clip])), 1e-5);
}

TEST(Retargeting, ASourceWhoseRestPoseIsNoPoseIsReadFromItsMotion) {
  const Scene rig = make_mannequin();
  const Scene source = with_axes(rig, random_turns(rig), true);
  const Retargeted result = retarget(source, rig, {.plant_feet = false}).value();
  EXPECT_THAT(result.notes, testing::Contains(HasSubstr("rest pose does not stand")));
  // Its mean pose is a few degrees from its true rest.
  EXPECT_LT(farthest_apart(Film(rig, result.clips[kWalk]), Film(rig, rig.clips[kWalk])), 0.03);
}

TEST(Retargeting, ThePoseInWhichASkinnedRigWasSavedMakesNoDifference) {
  const Scene source = make_mannequin();
  Scene modelled = lanky_rig();
  SourceSkin& skin = modelled.skins.emplace_back();
  for (const Mat4d& bound : rest_matrices(modelled)) {
    skin.joints.push_back(static_cast<int>(skin.joints.size()));
    skin.inverse_binds.push_back(affine_inverse(bound).value());
  }
  Scene posed = modelled;
  for (const char* name : {"hips", "chest", "head", "thigh.L"})
    joint_of(posed, name).rest.rotation = Quatd::from_axis_angle({0, 1, 0}, 0.4);
  EXPECT_LT(farthest_apart(Film(posed, retarget(source, posed)->clips[kWalk]),
                           Film(modelled, retarget(source, modelled)->clips[kWalk])),
            1e-5);
}

TEST(Retargeting, OtherProportionsKeepLimbDirectionsAndPlantedFeet) {
  const Scene source = make_mannequin();
  const Scene rig = lanky_rig();
  const Film original(source, source.clips[kWalk]);
  const Film loose(rig, retarget(source, rig, {.plant_feet = false})->clips[kWalk]);
  const Film planted(rig, retarget(source, rig)->clips[kWalk]);
  for (const Bone& bone : std::vector<Bone>{{"arm.L", "forearm.L"}, {"shin.R", "foot.R"}})
    EXPECT_LT(worst_degrees(original, bone, loose, bone), 1e-3);
  for (const char* joint : {"foot.L", "toe.R"}) {
    EXPECT_GT(worst_slide(original, joint, loose, joint), 0.01);
    EXPECT_LT(worst_slide(original, joint, planted, joint), 1e-5);
    EXPECT_LT(worst_sinking(planted, joint), 1e-5);
  }
}

TEST(Retargeting, ALoopStillCloses) {
  const Scene rig = lanky_rig();
  const Film film(rig, retarget(make_mannequin(), rig)->clips[kWalk]);
  const Vec3d travel = film.trail("hips").back() - film.trail("hips").front();
  for (const SourceJoint& joint : rig.joints) {
    const footprints::Trail trail = film.trail(joint.name);
    EXPECT_LT(length(trail.back() - trail.front() - travel), 0.001) << joint.name;
  }
}

TEST(Retargeting, FeetThatHangFromTheRootFollowTheShins) {
  const Scene source = make_mannequin();
  const Scene whole = lanky_rig();
  Scene rig = whole;
  for (const std::string side : {".L", ".R"}) {
    SourceJoint& foot = joint_of(rig, "foot" + side);
    foot = {foot.name, -1, decompose(rest_matrices(whole)[&foot - rig.joints.data()])};
  }
  EXPECT_LT(farthest_apart(Film(rig, retarget(source, rig)->clips[kWalk]),
                           Film(whole, retarget(source, whole)->clips[kWalk])),
            1e-6);
}

TEST(Retargeting, ABendIsSharedAmongAnyNumberOfSpineJoints) {
  Scene source{.joints = make_mannequin().joints};
  std::vector<Transform> locals;
  for (const SourceJoint& joint : source.joints) locals.push_back(cast<float>(joint.rest));
  locals[1].rotation = locals[2].rotation = Quat::from_axis_angle({1, 0, 0}, 0.3);
  source.clips.push_back(clip_of_frames(source, "bow", 30, locals).value());
  Scene rig{.joints = source.joints};
  rig.joints.push_back({"lumbar", 0, {{0, 0.05, 0}}});
  rig.joints[1].parent = static_cast<int>(rig.joints.size()) - 1;

  const Film film(rig, retarget(source, rig)->clips[0]);
  for (const auto& [name, radians] : {std::pair{"lumbar", 0.2}, {"spine", 0.4}, {"chest", 0.6}})
    EXPECT_NEAR(std::asin(film.frames[0][film.index(name)].column(1).z), radians, 1e-6) << name;
}

TEST(Retargeting, OtherCreaturesPairByNameAndScale) {
  Scene source{.joints = {{"body"}, {"tail", 0, {{0, 0, -1}}}, {"tuft", 1, {{0, 0, -1}}}}};
  const Quat turn = Quat::from_axis_angle({0, 1, 0}, 0.5);
  const std::vector<Transform> locals{{{0, 0, 3}}, {{0, 0, -1}, turn}, {{0, 0, -1}}};
  source.clips.push_back(clip_of_frames(source, "wag", 30, locals).value());
  Scene expected = source;
  scale_lengths(expected, 2);
  const Retargeted result = retarget(source, {.joints = expected.joints}).value();
  EXPECT_LT(farthest_apart(Film(expected, result.clips[0]), Film(expected, expected.clips[0])),
            1e-6);
  EXPECT_THAT(retarget(source, make_mannequin()).error().message(), HasSubstr("Give a map"));
}

TEST(Retargeting, EachFaultOfAMapIsNamed) {
  const Scene source = make_mannequin();
  const Scene rig = lanky_rig();
  const auto fault_with = [&](const JointPair& pair) {
    std::vector<JointPair> map = match_joints(source, rig);
    std::erase_if(map, [&](const JointPair& other) { return other.role == pair.role; });
    map.push_back(pair);
    return retarget(source, rig, {.map = map}).error().message();
  };
  EXPECT_THAT(fault_with({"head", "haed", "head"}), HasSubstr("did you mean 'head'"));
  EXPECT_THAT(fault_with({"left_fot", "head", "head"}), HasSubstr("did you mean 'left_foot'"));
  EXPECT_THAT(fault_with({"head", "head", "neck"}), HasSubstr("'neck' of the rig has two roles"));
  EXPECT_THAT(fault_with({"left_shin", "shin.L", ""}), HasSubstr("need at least"));
}

}  // namespace
}  // namespace tarsus::test
