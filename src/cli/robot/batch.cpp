#include "batch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "cli/values.hpp"
#include "json_lines.hpp"
#include "tarsus/core/units.hpp"
#include "tarsus/legs/hexapod.hpp"
#include "tarsus/legs/settle.hpp"

namespace tarsus::cli {
namespace {

namespace jl = json_lines;

constexpr double kMillimetre = 1e-3;

/// Reads the parts of one case, and remembers the first that is wrong.
class CaseReader {
 public:
  explicit CaseReader(const jl::Value& line) : line_(line) {}

  [[nodiscard]] bool has(const char* key) const { return !member(line_, key).is_null(); }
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
    points.x_axis = triple(member(member(line_, "axes"), "x"), "axes.x");
    points.z_axis = triple(member(member(line_, "axes"), "z"), "axes.z");
    return points;
  }

  std::vector<double> angles(const char* key) {
    std::vector<double> angles;
    for (const Vec3d leg : triples(key, kDegree))
      angles.insert(angles.end(), {leg.x, leg.y, leg.z});
    return angles;
  }

 private:
  static const jl::Value& member(const jl::Value& object, const std::string& key) {
    static const jl::Value absent;
    return object.is_object() && object.contains(key) ? object[key] : absent;
  }

  void fail(const std::string& cause) {
    if (!fault_) fault_ = Error(ErrorCode::kBadInput, cause);
  }

  double number(const jl::Value& value, const std::string& what) {
    if (value.is_number() && std::abs(value.get<double>()) < 1e8) return value.get<double>();
    // The simulator's own fields hold their numbers as text.
    if (value.is_string()) {
      if (const Result<double> parsed = values::number(value.get<std::string>()))
        return number(*parsed, what);
    }
    fail(what + (value.is_number() ? " is too large" : " must be a number"));
    return 0;
  }

  std::vector<double> named(const char* key, const std::vector<std::string>& names, double usual) {
    const jl::Value& object = member(line_, key);
    if (const Result<void> known = jl::check_keys(object, key, names); !known)
      fail(known.error().message());
    std::vector<double> numbers;
    numbers.reserve(names.size());
    for (const std::string& name : names) {
      numbers.push_back(object.contains(name) ? number(object[name], key + ("." + name)) : usual);
    }
    return numbers;
  }

  Vec3d triple(const jl::Value& value, const std::string& what) {
    if (value.is_array() && value.size() == 3) {
      return {number(value[0], what + "[0]"), number(value[1], what + "[1]"),
              number(value[2], what + "[2]")};
    }
    fail(what + " must be an array of 3 numbers");
    return {};
  }

  std::array<Vec3d, 6> triples(const std::string& key, double unit) {
    const jl::Value& value = member(line_, key);
    std::array<Vec3d, 6> result;
    if (!value.is_array() || value.size() != result.size()) {
      fail(key + " must be an array with 3 numbers for each of 6 legs");
      return result;
    }
    for (std::size_t i = 0; i < result.size(); ++i) {
      result[i] = triple(value[i], key + "[" + std::to_string(i) + "]") * unit;
    }
    return result;
  }

  const jl::Value& line_;
  std::optional<Error> fault_;
};

jl::Value in_millimetres(Vec3d point) { return jl::vector(point / kMillimetre); }

jl::Value legs_in_millimetres(const std::vector<std::vector<Vec3d>>& legs) {
  return jl::array(legs,
                   [](const std::vector<Vec3d>& leg) { return jl::array(leg, in_millimetres); });
}

jl::Value body_axes(const Transformd& body) {
  const Mat3d axes = to_matrix(body.rotation);
  return {{"x", jl::vector(axes.column(0))},
          {"y", jl::vector(axes.column(1))},
          {"z", jl::vector(axes.column(2))}};
}

/// The reference's own word for an outcome.
std::string_view class_of(std::string_view outcome) {
  if (outcome == "coxa-below-ground") return "coxia-below-ground";
  return outcome == "too-few-feet" ? "no-support-four" : outcome;
}

jl::Value solved_case(const Robot& robot, const PoseGoal& goal, PoseSolver& solver) {
  const std::string message = solver.explain(goal);
  const PoseSolution& solution = solver.solve(goal);
  const std::optional<PoseFailure>& failure = solution.failure;
  // As the simulator does, list only the legs that were judged before the pose was lost.
  std::size_t judged = failure && failure->leg ? *failure->leg : solution.legs.size();
  if (failure && failure->leg && failure->fault >= PoseFault::kTooFewFeet) ++judged;
  if (failure && failure->fault == PoseFault::kBodyBelowGround) judged = 0;

  jl::Value air = jl::Value::array();
  jl::Value angles = jl::Value::array();
  jl::Value hips = jl::Value::array();
  double foot_error = 0;
  const std::vector<std::vector<Vec3d>> points = leg_points(robot, solution.angles);
  for (std::size_t i = 0; i < points.size(); ++i) {
    const double* leg = &solution.angles[3 * i];
    angles.push_back(jl::vector(Vec3d{leg[0], leg[1], leg[2]} / kDegree));
    hips.push_back(in_millimetres(transform_point(goal.body, points[i].front())));
    if (solution.legs[i].shortfall == 0) {
      foot_error =
          std::max(foot_error, length(transform_point(goal.body, points[i].back()) - goal.feet[i]));
    } else if (i < judged) {
      air.push_back(i);
    }
  }
  const bool weighed = !failure || failure->fault >= PoseFault::kTooFewFeet;
  return {{"class", class_of(outcome_name(robot, solution))},
          {"leg", failure && failure->leg ? jl::Value(*failure->leg) : jl::Value()},
          {"air", air},
          {"angles", failure ? jl::Value() : angles},
          {"footError", failure ? jl::Value() : jl::number(foot_error / kMillimetre)},
          {"balanced", failure ? jl::Value() : jl::Value(true)},
          {"margin", weighed ? jl::number(solution.margin / kMillimetre) : jl::Value()},
          {"message", message},
          {"bodyContactPoints", hips},
          {"groundContactPoints", jl::array(goal.feet, in_millimetres)},
          {"axes", body_axes(goal.body)}};
}

Result<jl::Value> answer_ik(const jl::Value& line, bool nearest) {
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
  jl::Value answer = solved_case(pose->robot, pose->goal, solver);
  if (nearest) {
    const std::optional<PoseGoal> found = solver.nearest(pose->goal);
    answer["nearest"] = found ? solved_case(pose->robot, *found, solver) : jl::Value();
  }
  return answer;
}

Result<jl::Value> answer_fk(const jl::Value& line) {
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

  jl::Value answer{{"legsInBody", legs_in_millimetres(leg_points(*robot, angles))},
                   {"stable", rest.has_value()}};
  if (!rest) {
    for (const char* key :
         {"height", "normal", "twist", "axes", "cog", "head", "legs", "onGround", "margin"}) {
      answer[key] = nullptr;
    }
    answer["message"] = rest.error().message();
    return answer;
  }
  answer.update({{"height", jl::number(rest->body.translation.z / kMillimetre)},
                 {"normal", jl::vector(rest->up)},
                 {"twist", jl::number(rest->twist / kDegree)},
                 {"axes", body_axes(rest->body)},
                 {"cog", in_millimetres(rest->centre_of_mass)},
                 {"head", in_millimetres(transform_point(rest->body, Vec3d{0, size.side, 0}))},
                 {"legs", legs_in_millimetres(rest->points)},
                 {"onGround", rest->planted_legs},
                 {"margin", jl::number(rest->margin / kMillimetre)}});
  return answer;
}

Result<void> run_batch(const std::string& path,
                       const std::function<Result<jl::Value>(const jl::Value&)>& answer) {
  std::string first_fault;
  std::size_t faults = 0;
  Result<void> read =
      jl::for_each(path, [&](const std::string& place, const Result<jl::Value>& line) {
        jl::Value out = jl::Value::object();
        if (line && line->contains("id")) out["id"] = (*line)["id"];
        if (const Result<jl::Value> answered = line.and_then(answer)) {
          out.update(*answered);
        } else {
          const std::string message = answered.error().at(place).message();
          out["error"] = message;
          if (faults++ == 0) first_fault = message;
        }
        fmt::print("{}\n", jl::text_of(out));
      });
  if (!read || faults == 0) return read;
  if (faults > 1) first_fault += fmt::format(" ({} lines could not be read)", faults);
  return failure(ErrorCode::kBadInput, first_fault);
}

}  // namespace

Result<void> run_ik_batch(const std::string& path, bool nearest) {
  return run_batch(path, [&](const jl::Value& line) { return answer_ik(line, nearest); });
}

Result<void> run_fk_batch(const std::string& path) { return run_batch(path, answer_fk); }

}  // namespace tarsus::cli
