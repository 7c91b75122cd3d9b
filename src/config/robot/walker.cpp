#include "tarsus/config/walker.hpp"

#include <algorithm>
#include <span>

#include "tarsus/fields/types.hpp"

namespace tarsus {

Fields fields_of(Transformd& frame) {
  using namespace types;
  return {"Frame",
          "A position and a rotation",
          {
              field("position", triple(real("metres")), frame.translation, "Of its origin"),
              field("rotation", quaternion(), frame.rotation, "A quaternion: x, y, z, w"),
          }};
}

Fields fields_of(Gait& gait) {
  using namespace types;
  return {"Gait",
          "The order in which feet step",
          {
              field("name", text(), gait.name, "What it is called").required(),
              field("duty", real(), gait.duty,
                    "The duty factor: the fraction of a cycle that each foot is down for, from 0.5 "
                    "to 0.99")
                  .required(),
              field("phases", list(real()), gait.phases,
                    "For each leg, the fraction of a cycle at which it lifts")
                  .required(),
          }};
}

Fields fields_of(Mimic& mimic) {
  using namespace types;
  return {"Mimic",
          "Makes a joint stand at a multiple of another's angle, plus an offset",
          {
              field("joint", text(), mimic.joint, "The other").required(),
              field("multiplier", real(), mimic.multiplier, "The multiple"),
              field("offset", real(), mimic.offset, "Radians, or metres"),
          }};
}

Fields fields_of(RobotJoint& joint) {
  using namespace types;
  const auto kind = converted<JointKind>(
      choice_index({"revolute", "prismatic"}),
      [](std::size_t index) { return index == 0 ? JointKind::kRevolute : JointKind::kPrismatic; },
      [](JointKind given) -> std::size_t { return given == JointKind::kPrismatic ? 1 : 0; });
  return {"JointDescription",
          "A joint that moves, in radians or, if it is prismatic, in metres",
          {
              field("name", text(), joint.name, "What it is called").required(),
              field("kind", kind, joint.kind, "How it moves").required(),
              field("axis", triple(real()), joint.axis, "In the frame of the link that it moves")
                  .by_default("z"),
              field("lower", real(), joint.range.lower, "Its lower limit").by_default("none"),
              field("upper", real(), joint.range.upper, "Its upper limit").by_default("none"),
              field("max_speed", real(), joint.max_speed, "The most that it moves in a second")
                  .by_default("none"),
              field("mimic", record<Mimic>(), joint.mimic, "If it follows another"),
          }};
}

Fields fields_of(ConvexShape& shape) {
  using namespace types;
  return {"ConvexShape",
          "All that is within a radius of the convex hull of some points",
          {
              field("points", list(triple(real("metres"))), shape.points,
                    "One makes a ball, and two a capsule")
                  .required(),
              field("radius", real("metres"), shape.radius, "By which the hull is grown"),
          }};
}

Fields fields_of(Link& link) {
  using namespace types;
  Field joint = field("joint", record<RobotJoint>(), link.joint, "What it hangs from")
                    .by_default("it is fixed to its parent");
  if (link.joint.kind == JointKind::kFixed) joint.get = {};
  return {"LinkDescription",
          "A rigid part, and the joint that it hangs from",
          {
              field("name", text(), link.name, "What it is called").required(),
              field("parent", integer(), link.parent,
                    "The index of an earlier link; -1 for the first, which is the body")
                  .required(),
              field("position", triple(real("metres")), link.origin.translation,
                    "In the parent's frame, with the joint at zero"),
              field("rotation", quaternion(), link.origin.rotation, "Likewise: x, y, z, w"),
              std::move(joint),
              field("mass", real("kilograms"), link.mass, "Its own"),
              field("centre_of_mass", triple(real("metres")), link.centre_of_mass, "In its frame"),
              field("shapes", records<ConvexShape>(), link.shapes, "For collision, in its frame")
                  .by_default("a thin rod"),
              field("may_touch", list(text()), link.may_touch,
                    "The links that it is not checked against"),
          }};
}

Fields fields_of(Foot& foot) {
  using namespace types;
  return {"FootDescription",
          "Where a leg meets the ground",
          {
              field("link", text(), foot.link, "The link that the leg ends in").required(),
              field("offset", triple(real("metres")), foot.offset, "In that link's frame"),
              field("radius", real("metres"), foot.radius, "The foot is a ball about that point"),
              field("leg", text(), foot.leg, "What to call the leg").by_default("as the link"),
          }};
}

Fields fields_of(RobotDescription& description) {
  using namespace types;
  return {
      "RobotDescription",
      "Any robot, link by link as in URDF",
      {
          field("name", text(), description.name, "What it is called"),
          field("links", records<Link>(), description.links, "Each after its parent").required(),
          field("feet", records<Foot>(), description.feet, "One for each leg"),
          field("forward", triple(real()), description.forward, "Level, in the body's frame")
              .by_default("x"),
          field("stance_angles", list(real()), description.stance_angles,
                "One for each driven joint")
              .by_default("a stance that leaves room for a stride"),
      }};
}

Fields fields_of(WalkerOptions& options) {
  using namespace types;
  return {"WalkerSettings",
          "How a walker steps",
          {
              field("step_height", types::length(), options.step_height, "How high a foot lifts")
                  .by_default("up to an eighth of a leg"),
              field("start_seated", boolean(), options.start_seated, "Begin by standing up")
                  .also_named("seated"),
          }};
}

FlatWalkState::FlatWalkState(const WalkState& state)
    : angles_(state.angles.size()), planted_(state.feet.size()), feet_(3 * state.feet.size()) {
  refill(state);
}

void FlatWalkState::refill(const WalkState& state) noexcept {
  std::ranges::copy(state.angles, angles_.begin());
  const auto& [p, q, scale] = state.body;
  body_ = {p.x, p.y, p.z, q.x, q.y, q.z, q.w};
  for (std::size_t leg = 0; leg < planted_.size(); ++leg) {
    planted_[leg] = state.feet[leg].planted ? 1 : 0;
    for (std::size_t axis = 0; axis < 3; ++axis)
      feet_[3 * leg + axis] = state.feet[leg].position[axis];
  }
  margin_ = state.margin;
  distance_ = state.distance;
  speed_share_ = state.speed_share;
  slowest_joint_ = state.slowest_joint ? static_cast<double>(*state.slowest_joint) : -1;
  posture_share_ = state.posture_share;
  held_back_ = state.held_back ? 1 : 0;
  at_rest_ = state.at_rest ? 1 : 0;
  seated_ = state.seated ? 1 : 0;
  heading_known_ = state.heading_known ? 1 : 0;
}

Fields fields_of(FlatWalkState& state) {
  using enum Shape::Kind;
  const auto one = [](const double& number) { return std::span(&number, 1); };
  return {
      "WalkState",
      "A walker after a tick",
      {
          live_field("angles", kData, {}, state.angles_, "What to send to the joints"),
          live_field("body", kData, {}, state.body_,
                     "Its position and its quaternion, in the world"),
          live_field("planted", kData, {}, state.planted_,
                     "For each leg, whether its foot bears weight"),
          live_field("margin", kNumber, "metres", one(state.margin_),
                     "By how much the centre of mass is inside the planted feet"),
          live_field("distance", kNumber, "metres", one(state.distance_),
                     "The length of its path so far"),
          live_field("speed_share", kNumber, {}, one(state.speed_share_),
                     "The fraction of the commanded speeds that the legs can keep up"),
          live_field("at_rest", kBoolean, {}, one(state.at_rest_),
                     "Whether nothing moves, nor will until the command changes"),
          live_field("feet", kData, "metres", state.feet_,
                     "For each leg, x, y and z of its foot in the world"),
          live_field("slowest_joint", kInteger, {}, one(state.slowest_joint_),
                     "The joint whose top speed sets `speed_share`, if one does"),
          live_field("posture_share", kNumber, {}, one(state.posture_share_),
                     "The fraction of the commanded height and tilt that leaves room for a step"),
          live_field("held_back", kBoolean, {}, one(state.held_back_),
                     "Whether this tick was slowed further, for a joint's speed, a leg's reach or "
                     "balance"),
          live_field("seated", kBoolean, {}, one(state.seated_),
                     "Whether it is at rest, and sitting"),
          live_field("heading_known", kBoolean, {}, one(state.heading_known_),
                     "False for good once planar legs of two joints have turned, by an angle that "
                     "only a gyroscope can tell"),
      }};
}

}  // namespace tarsus
