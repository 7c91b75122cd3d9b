// Laws of retargeting, on the mannequin and on rigs made from it.

#include <map>

#include "mannequin.hpp"
#include "measures.hpp"
#include "rewrites.hpp"

namespace tarsus::test {
namespace {

using testing::HasSubstr;

constexpr std::size_t kWalk = 1;
constexpr std::size_t kWave = 5;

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

TEST(Retargeting, ASpineThatDoesNotHangFromTheHipsMovesAsOneThatDoes) {
  const Scene source = make_mannequin();
  const Scene whole = lanky_rig();
  const Film expected(whole, retarget(source, whole)->clips[kWalk]);
  const Vec3d hips = whole.joints[0].rest.translation;
  // Both hang from a torso, or from a root on the floor.
  for (const Vec3d fork : {hips, Vec3d{}}) {
    Scene rig = whole;
    rig.joints.push_back({"top", -1, {fork}});
    for (const char* name : {"hips", "spine"})
      joint_of(rig, name).parent = static_cast<int>(whole.joints.size());
    joint_of(rig, "hips").rest.translation = hips - fork;
    joint_of(rig, "spine").rest.translation += hips - fork;
    EXPECT_LT(farthest_apart(expected, Film(rig, retarget(source, rig)->clips[kWalk])), 1e-5)
        << fork.y;
  }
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

TEST(Retargeting, RolesWithoutAPartnerAreNamed) {
  const Scene whole = make_mannequin();
  Scene toeless = whole;
  for (const std::string side : {".L", ".R"}) joint_of(toeless, "toe" + side).name = "end" + side;
  EXPECT_THAT(retarget(whole, toeless)->notes,
              testing::Contains(HasSubstr("the rig has no 'left_toe', 'right_toe'")));
  EXPECT_THAT(retarget(toeless, whole)->notes,
              testing::Contains(HasSubstr("the source has no 'left_toe', 'right_toe'")));
}

TEST(Retargeting, AMatchThatMovesNothingIsRefused) {
  const RetargetOptions options{.map = std::vector<JointPair>{{"", "toe.L", "toe.L"}}};
  EXPECT_THAT(retarget(make_mannequin(), lanky_rig(), options).error().message(),
              HasSubstr("would stand still"));
}

/// A clip's tracks, with their values half a second in.
std::map<std::string, double> weights_in(const SourceClip& clip) {
  std::map<std::string, double> weights;
  for (const SourceTrack& track : clip.tracks) weights[track.name] = evaluate(track, 0.5);
  return weights;
}

TEST(Retargeting, MorphsAndExpressionsCarryOverByName) {
  const auto constant = [](const std::string& name, double value) {
    return SourceTrack{name,
                       {.times = std::make_shared<std::vector<double>>(1), .values = {value}}};
  };
  Scene source = make_mannequin();
  source.meshes[0].targets = {{"Head.Jaw_Open"}, {"Head.frown"}, {"Head.morph_2"}};
  source.avatar = Avatar{.expressions = {{"happy"}, {"blink"}, {"aa"}}};
  source.clips[0].tracks = {constant("Head.Jaw_Open", 0.3), constant("Head.frown", 1),
                            constant("Head.morph_2", 1),    constant("happy", 0.5),
                            constant("blink", 0.6),         constant("aa", 0.25),
                            constant("volume", 7)};
  Scene rig = lanky_rig();
  rig.meshes.emplace_back().targets = {
      {"Face.001.jawOpen"}, {"Teeth.jawOpen"}, {"Face.Joy"}, {"Face.Shut"}, {"Face.morph_2"}};
  rig.avatar = Avatar{.expressions = {{"happy", false, {{"Face.Joy", 0.8}}},
                                      {"aa", false, {{"Face.Joy", 0.4}}},
                                      {"blink", true, {{"Face.Shut", 1}}}}};
  const Retargeted result = retarget(source, rig).value();
  const std::map<std::string, double> expected{{"Face.001.jawOpen", 0.3},
                                               {"Teeth.jawOpen", 0.3},
                                               {"Face.Joy", 0.5},
                                               {"Face.Shut", 1},
                                               {"volume", 7}};
  EXPECT_EQ(weights_in(result.clips[0]), expected);
  EXPECT_THAT(result.notes, testing::Contains(HasSubstr("'Head.frown', 'Head.morph_2'")));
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
