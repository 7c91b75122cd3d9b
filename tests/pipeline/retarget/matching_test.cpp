// Joint names as each tool writes them.

#include <gmock/gmock.h>

#include <map>
#include <sstream>

#include "mannequin.hpp"
#include "tarsus/bake/retarget.hpp"

namespace tarsus::test {
namespace {

struct Scheme {
  /// From the hips to the head, then an arm from its shoulder and a leg. '#' stands for the side.
  std::string trunk;
  std::string arm;
  std::string leg;
  std::array<std::string, 2> sides;
};

/// A T-pose with the scheme's names. Also gives the name that each role should get.
Scene rig_named(const Scheme& scheme, std::map<std::string, std::string>& roles) {
  Scene scene{.joints = {{"Armature"}}};
  const auto chain = [&](int parent, const std::string& names, std::size_t side,
                         const std::vector<std::pair<std::string, Vec3d>>& parts) {
    std::istringstream words(names);
    for (auto [role, offset] : parts) {
      std::string name;
      std::getline(words, name, ',');
      if (const auto at = name.find('#'); at != std::string::npos) {
        name.replace(at, 1, scheme.sides[side]);
        role.insert(0, side == 0 ? "left_" : "right_");
      }
      scene.joints.push_back({name, parent, {offset * Vec3d{side == 0 ? 1.0 : -1.0, 1, 1}}});
      parent = static_cast<int>(scene.joints.size()) - 1;
      roles[role] = name;
    }
  };
  chain(0, scheme.trunk, 0,
        {{"hips", {0, 1, 0}},
         {"", {0, 0.1, 0}},
         {"", {0, 0.1, 0}},
         {"chest", {0, 0.1, 0}},
         {"neck", {0, 0.2, 0}},
         {"head", {0, 0.1, 0}}});
  for (const std::size_t side : {1, 0}) {
    chain(4, scheme.arm, side,
          {{"shoulder", {0.05, 0.1, 0}},
           {"upper_arm", {0.1, 0, 0}},
           {"forearm", {0.3, 0, 0}},
           {"hand", {0.3, 0, 0}}});
    chain(1, scheme.leg, side,
          {{"thigh", {0.1, -0.05, 0}},
           {"shin", {0, -0.45, 0}},
           {"foot", {0, -0.42, 0}},
           {"toe", {0, -0.06, 0.14}}});
  }
  roles.erase("");
  return scene;
}

std::map<std::string, std::string> roles_found(const Scene& rig) {
  std::map<std::string, std::string> roles;
  for (const JointPair& pair : match_joints(make_mannequin(), rig)) {
    if (!pair.role.empty() && !pair.target.empty()) roles[pair.role] = pair.target;
  }
  return roles;
}

const Scheme kUnreal{"pelvis,spine_01,spine_02,spine_03,neck_01,head",
                     "clavicle_#,upperarm_#,lowerarm_#,hand_#",
                     "thigh_#,calf_#,foot_#,ball_#",
                     {"l", "r"}};

TEST(JointMatching, KnowsTheUsualNames) {
  const std::vector<Scheme> schemes{
      kUnreal,
      {"mixamorig:Hips,mixamorig:Spine,mixamorig:Spine1,mixamorig:Spine2,mixamorig:Neck,"
       "mixamorig:Head",
       "mixamorig:#Shoulder,mixamorig:#Arm,mixamorig:#ForeArm,mixamorig:#Hand",
       "mixamorig:#UpLeg,mixamorig:#Leg,mixamorig:#Foot,mixamorig:#ToeBase",
       {"Left", "Right"}},
      {"J_Bip_C_Hips,J_Bip_C_Spine,J_Bip_C_Chest,J_Bip_C_UpperChest,J_Bip_C_Neck,J_Bip_C_Head",
       "J_Bip_#_Shoulder,J_Bip_#_UpperArm,J_Bip_#_LowerArm,J_Bip_#_Hand",
       "J_Bip_#_UpperLeg,J_Bip_#_LowerLeg,J_Bip_#_Foot,J_Bip_#_ToeBase",
       {"L", "R"}},
      {"hips,spine,chest,upperChest,neck,head",
       "#Shoulder,#UpperArm,#LowerArm,#Hand",
       "#UpperLeg,#LowerLeg,#Foot,#Toes",
       {"left", "right"}},
      {"DEF-spine,DEF-spine.001,DEF-spine.002,DEF-spine.003,DEF-spine.004,DEF-spine.005",
       "DEF-shoulder.#,DEF-upper_arm.#,DEF-forearm.#,DEF-hand.#",
       "DEF-thigh.#,DEF-shin.#,DEF-foot.#,DEF-toe.#",
       {"L", "R"}},
      {"root,lowerback,upperback,thorax,lowerneck,head",
       "#clavicle,#humerus,#radius,#wrist",
       "#femur,#tibia,#foot,#toes",
       {"l", "r"}},
      {"pelvis,spine1,spine2,spine3,neck,head",
       "#_collar,#_shoulder,#_elbow,#_wrist",
       "#_hip,#_knee,#_ankle,#_foot",
       {"left", "right"}}};
  for (const Scheme& scheme : schemes) {
    std::map<std::string, std::string> expected;
    Scene rig = rig_named(scheme, expected);
    // With its feet turned backwards, its shape alone would swap the sides.
    for (SourceJoint& joint : rig.joints) joint.rest.translation.z *= -1;
    EXPECT_EQ(roles_found(rig), expected);
  }
}

TEST(JointMatching, GoesByShapeWhereNamesSayNothing) {
  std::map<std::string, std::string> expected;
  const Scene rig = rig_named({"a,b,c,d,e,f", "g#,h#,i#,j#", "k#,m#,n#,o#", {"7", "2"}}, expected);
  EXPECT_EQ(roles_found(rig), expected);
}

TEST(JointMatching, PassesOverControlsAndTwistBones) {
  std::map<std::string, std::string> expected;
  Scene rig = rig_named(kUnreal, expected);
  for (const char* name : {"ik_foot_l", "ik_hand_r", "calf_twist_01_l"})
    rig.joints.insert(rig.joints.begin(), {name});
  for (SourceJoint& joint : rig.joints) joint.parent += joint.parent < 0 ? 0 : 3;
  EXPECT_EQ(roles_found(rig), expected);
}

TEST(JointMatching, PassesOverHelpersThatAreNamedAsKneesAndElbows) {
  std::map<std::string, std::string> expected;
  Scene rig = rig_named({"Hips,Spine,Spine1,Spine2,Neck,Head",
                         "#Shoulder,#Arm,#ForeArm,#Hand",
                         "#UpLeg,#Leg,#Foot,#ToeBase",
                         {"Left", "Right"}},
                        expected);
  for (const auto& [name, parent] :
       {std::pair{"J_L_knee", "LeftLeg"}, {"J_R_knee", "RightUpLeg"}, {"elbow.L", "Hips"}}) {
    const auto above =
        std::ranges::find(rig.joints, parent, &SourceJoint::name) - rig.joints.begin();
    rig.joints.push_back({name, static_cast<int>(above)});
  }
  EXPECT_EQ(roles_found(rig), expected);
}

/// The Unreal rig with these chains on its left hand, which are lists between commas. A joint is
/// 3 cm from the one before, or 9 cm if it has a '+'.
std::map<std::string, std::string> fingers_found(const std::vector<std::string>& chains) {
  std::map<std::string, std::string> roles;
  Scene rig = rig_named(kUnreal, roles);
  const auto hand =
      std::ranges::find(rig.joints, "hand_l", &SourceJoint::name) - rig.joints.begin();
  for (const std::string& chain : chains) {
    std::istringstream words(chain);
    int parent = static_cast<int>(hand);
    for (std::string name; std::getline(words, name, ',');) {
      const bool is_far = name.starts_with('+');
      rig.joints.push_back({name.substr(is_far ? 1 : 0), parent, {{is_far ? 0.09 : 0.03, 0, 0}}});
      parent = static_cast<int>(rig.joints.size()) - 1;
    }
  }
  std::map<std::string, std::string> found = roles_found(rig);
  std::erase_if(found, [&](const auto& entry) { return roles.contains(entry.first); });
  return found;
}

TEST(JointMatching, FingersStartAtTheirKnucklesAndThumbsAtTheirMetacarpals) {
  struct Hand {
    std::vector<std::string> chains;
    std::string thumb;
    std::string index;
  };
  const std::vector<Hand> hands{
      {{"leftThumbMetacarpal,leftThumbProximal,leftThumbDistal",
        "+leftIndexProximal,leftIndexIntermediate,leftIndexDistal"},
       "leftThumbMetacarpal",
       "leftIndexProximal"},
      {{"Thumb1,Thumb2,Thumb3,Thumb4", "+Index1,Index2,Index3,Index4"}, "Thumb1", "Index1"},
      {{"Thumb1,Thumb2,Thumb3", "Index0,+Index1,Index2,Index3"}, "Thumb1", "Index1"},
      {{"Thumb1,Thumb2,Thumb3", "LeftInHandIndex,Index1,Index2,Index3"}, "Thumb1", "Index1"},
      {{"thumb_01,thumb_02,thumb_03", "index_metacarpal,index_01,index_02,index_03"},
       "thumb_01",
       "index_01"},
      {{"+Bip01 L Finger1,Bip01 L Finger11,Bip01 L Finger12,Bip01 L Finger1Nub",
        "Bip01 L Finger0,Bip01 L Finger01,Bip01 L Finger02"},
       "Bip01 L Finger0",
       "Bip01 L Finger1"},
      {{"Finger1Metacarpal,Finger1Proximal,Finger1Distal",
        "Finger2Metacarpal,Finger2Proximal,Finger2Medial,Finger2Distal"},
       "Finger1Metacarpal",
       "Finger2Proximal"}};
  for (const Hand& hand : hands) {
    auto found = fingers_found(hand.chains);
    EXPECT_EQ(found.size(), 6) << hand.index;
    EXPECT_EQ(found["left_thumb_1"], hand.thumb);
    EXPECT_EQ(found["left_index_1"], hand.index);
  }
}

}  // namespace
}  // namespace tarsus::test
