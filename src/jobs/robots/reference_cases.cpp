// Cases of the reference hexapod, in millimetres and degrees.

#include <algorithm>
#include <cmath>

#include "tarsus/core/messages.hpp"
#include "tarsus/core/units.hpp"
#include "tarsus/jobs/kinematics.hpp"
#include "tarsus/legs/hexapod.hpp"
#include "tarsus/legs/settle.hpp"

namespace tarsus {
namespace {

constexpr double kMillimetre = 1e-3;

/// Reads the parts of one case, and remembers the first that is wrong.
class CaseReader {
 public:
  explicit CaseReader(const Value& line) : line_(line) {}

  [[nodiscard]] bool has(const char* key) const { return !line_[key].is_null(); }
  [[nodiscard]] const std::optional<Error>& fault() const { return fault_; }

  HexapodDimensions dimensions() {
    if (!has("dims")) return {};
    const std::vector<double> v =
        named("dims", {"front", "side", "middle", "coxia", "femur", "tibia"}, 100);
    return {v[0] * kMillimetre, v[1] * kMillimetre, v[2] * kMillimetre,
            v[3] * kMillimetre, v[4] * kMillimetre, v[5] * kMillimetre};
  }

  HexapodSliders sliders() {
    const std::vector<double> v =
        named("params", {"tx", "ty", "tz", "rx", "ry", "rz", "hipStance", "legStance"}, 0);
    return {{v[0], v[1], v[2]}, Vec3d{v[3], v[4], v[5]} * kDegree, v[6] * kDegree, v[7] * kDegree};
  }

  HexapodPoints points() {
    HexapodPoints points{triples("bodyContactPoints", kMillimetre),
                         triples("groundContactPoints", kMillimetre)};
    points.x_axis = triple(line_["axes"]["x"], "axes.x");
    points.z_axis = triple(line_["axes"]["z"], "axes.z");
    return points;
  }

  std::vector<double> angles(const char* key) {
    std::vector<double> angles;
    for (const Vec3d leg : triples(key, kDegree))
      angles.insert(angles.end(), {leg.x, leg.y, leg.z});
    return angles;
  }

 private:
  void fail(const std::string& cause) {
    if (!fault_) fault_ = Error(ErrorCode::kBadInput, cause);
  }

  double number(const Value& value, const std::string& what) {
    if (value.is_number() && std::abs(value.number) < 1e8) return value.number;
    // The simulator's own fields hold their numbers as text.
    if (value.kind == Value::Kind::kText) {
      if (const Result<double> parsed = parse_number(value.text)) return number(*parsed, what);
    }
    fail(what + (value.is_number() ? " is too large" : " must be a number"));
    return 0;
  }

  std::vector<double> named(const char* key, const std::vector<std::string>& names, double usual) {
    const Value& object = line_[key];
    if (object.kind != Value::Kind::kTable) fail(std::string(key) + " must be an object");
    for (const Value& member : object.children) {
      if (std::ranges::count(names, member.key) == 0)
        fail(key + (" has the unknown key '" + member.key) + "'" +
             detail::suggest(member.key, names));
    }
    std::vector<double> numbers;
    numbers.reserve(names.size());
    for (const std::string& name : names) {
      numbers.push_back(!object[name].is_null() ? number(object[name], key + ("." + name)) : usual);
    }
    return numbers;
  }

  Vec3d triple(const Value& value, const std::string& what) {
    if (value.kind == Value::Kind::kArray && value.children.size() == 3) {
      return {number(value.children[0], what + "[0]"), number(value.children[1], what + "[1]"),
              number(value.children[2], what + "[2]")};
    }
    fail(what + " must be an array of 3 numbers");
    return {};
  }

  std::array<Vec3d, 6> triples(const std::string& key, double unit) {
    const Value& value = line_[key];
    std::array<Vec3d, 6> result;
    if (value.kind != Value::Kind::kArray || value.children.size() != result.size()) {
      fail(key + " must be an array with 3 numbers for each of 6 legs");
      return result;
    }
    for (std::size_t i = 0; i < result.size(); ++i) {
      result[i] = triple(value.children[i], key + "[" + std::to_string(i) + "]") * unit;
    }
    return result;
  }

  const Value& line_;
  std::optional<Error> fault_;
};

Value in_millimetres(Vec3d point) { return rounded_vector(point / kMillimetre); }

Value legs_in_millimetres(const std::vector<std::vector<Vec3d>>& legs) {
  return Value::array(
      legs, [](const std::vector<Vec3d>& leg) { return Value::array(leg, in_millimetres); });
}

Value body_axes(const Transformd& body) {
  const Mat3d axes = to_matrix(body.rotation);
  return Value::table({{"x", rounded_vector(axes.column(0))},
                       {"y", rounded_vector(axes.column(1))},
                       {"z", rounded_vector(axes.column(2))}});
}

/// The reference's own word for an outcome.
std::string_view class_of(std::string_view outcome) {
  if (outcome == "coxa-below-ground") return "coxia-below-ground";
  return outcome == "too-few-feet" ? "no-support-four" : outcome;
}

Value solved_case(const Robot& robot, const PoseGoal& goal, PoseSolver& solver) {
  const std::string message = solver.explain(goal);
  const PoseSolution& solution = solver.solve(goal);
  const std::optional<PoseFailure>& failure = solution.failure;
  // As the simulator does, list only the legs that were judged before the pose was lost.
  std::size_t judged = failure && failure->leg ? *failure->leg : solution.legs.size();
  if (failure && failure->leg && failure->fault >= PoseFault::kTooFewFeet) ++judged;
  if (failure && failure->fault == PoseFault::kBodyBelowGround) judged = 0;

  Value air = Value::array();
  Value angles = Value::array();
  Value hips = Value::array();
  double foot_error = 0;
  const std::vector<std::vector<Vec3d>> points = leg_points(robot, solution.angles);
  for (std::size_t i = 0; i < points.size(); ++i) {
    const double* leg = &solution.angles[3 * i];
    angles.children.emplace_back(rounded_vector(Vec3d{leg[0], leg[1], leg[2]} / kDegree));
    hips.children.emplace_back(in_millimetres(transform_point(goal.body, points[i].front())));
    if (solution.legs[i].shortfall == 0) {
      foot_error =
          std::max(foot_error, length(transform_point(goal.body, points[i].back()) - goal.feet[i]));
    } else if (i < judged) {
      air.children.emplace_back(i);
    }
  }
  const bool weighed = !failure || failure->fault >= PoseFault::kTooFewFeet;
  return Value::table({{"class", class_of(outcome_name(robot, solution))},
                       {"leg", failure && failure->leg ? Value(*failure->leg) : Value()},
                       {"air", air},
                       {"angles", failure ? Value() : angles},
                       {"footError", failure ? Value() : rounded(foot_error / kMillimetre)},
                       {"balanced", failure ? Value() : Value(true)},
                       {"margin", weighed ? rounded(solution.margin / kMillimetre) : Value()},
                       {"message", message},
                       {"bodyContactPoints", hips},
                       {"groundContactPoints", Value::array(goal.feet, in_millimetres)},
                       {"axes", body_axes(goal.body)}});
}

}  // namespace

Result<Value> answer_ik_case(const Value& line, bool nearest) {
  CaseReader reader(line);
  if (!reader.has("params") && !reader.has("bodyContactPoints") &&
      !reader.has("groundContactPoints")) {
    return failure(ErrorCode::kBadInput,
                   "a case needs params, or bodyContactPoints, groundContactPoints and axes");
  }
  const HexapodDimensions size = reader.dimensions();
  const Result<HexapodPose> pose = reader.has("params") ? hexapod_pose(size, reader.sliders())
                                                        : hexapod_pose(size, reader.points());
  if (reader.fault()) return failure(*reader.fault());
  if (!pose) return failure(pose.error());
  PoseSolver solver(pose->robot);
  Value answer = solved_case(pose->robot, pose->goal, solver);
  if (nearest) {
    const std::optional<PoseGoal> found = solver.nearest(pose->goal);
    answer.add("nearest", found ? solved_case(pose->robot, *found, solver) : Value());
  }
  return answer;
}

Result<Value> answer_fk_case(const Value& line) {
  CaseReader reader(line);
  const HexapodDimensions size = reader.dimensions();
  const std::vector<double> angles = reader.angles("angles");
  const std::vector<double> earlier = reader.has("from") ? reader.angles("from") : angles;
  if (reader.fault()) return failure(*reader.fault());
  const Result<Robot> robot = reference_hexapod(size);
  if (!robot) return failure(robot.error());
  Result<Rest> rest = settle(*robot, earlier);
  if (reader.has("from")) {
    if (!rest) return failure(rest.error().at("from"));
    rest = settle(*robot, angles, &*rest);
  }

  Value answer = Value::table({{"legsInBody", legs_in_millimetres(leg_points(*robot, angles))},
                               {"stable", rest.has_value()}});
  if (!rest) {
    for (const char* key :
         {"height", "normal", "twist", "axes", "cog", "head", "legs", "onGround", "margin"}) {
      answer.add(key, {});
    }
    answer.add("message", rest.error().message());
    return answer;
  }
  return answer.add("height", rounded(rest->body.translation.z / kMillimetre))
      .add("normal", rounded_vector(rest->up))
      .add("twist", rounded(rest->twist / kDegree))
      .add("axes", body_axes(rest->body))
      .add("cog", in_millimetres(rest->centre_of_mass))
      .add("head", in_millimetres(transform_point(rest->body, Vec3d{0, size.side, 0})))
      .add("legs", legs_in_millimetres(rest->points))
      .add("onGround", Value::array(rest->planted_legs))
      .add("margin", rounded(rest->margin / kMillimetre));
}

}  // namespace tarsus
