#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tarsus/jobs/robot.hpp"
#include "tarsus/legs/posing.hpp"

// Inverse and forward kinematics, from the names and the angles that a person gives.

namespace tarsus {

/// A pose of the whole robot, or with `tip` of one chain.
struct IkRequest {
  Posture posture;
  /// Each is a leg's name and a point of the world.
  std::vector<UrdfFoot> feet;
  /// Whether the closest pose will do if there is no solution.
  bool nearest = false;
  std::optional<std::string> tip;
  std::optional<Vec3d> to;
  std::optional<Quatd> rpy;
};

[[nodiscard]] Fields fields_of(IkRequest& request);

struct SolvedPose {
  PoseGoal goal;
  PoseSolution solution;
  /// Why the pose fails or falls short, if it does.
  std::string message;
};

/// Having no solution is an answer. Requires a robot that can stand.
[[nodiscard]] Result<SolvedPose> solve_pose(const Robot& robot, const IkRequest& request);

struct SolvedChain {
  /// For all the robot's joints.
  std::vector<double> angles;
  ChainFit fit;
};

/// From the body to the link `tip`, which is to be at `to`.
[[nodiscard]] Result<SolvedChain> solve_chain(const Robot& robot, const IkRequest& request);

/// From words of the form ANGLE or JOINT=ANGLE: for all joints, for those of each leg, or by name.
/// The others keep the stance's. Notes each that is past its limits.
[[nodiscard]] Result<std::vector<double>> angles_from_words(const Robot& robot,
                                                            std::span<const std::string> words,
                                                            const NoteSink& note);

// One case of the reference hexapod, as docs/robots-reference.md describes it. A pose without a
// solution is an answer; these fail only on a case that cannot be read.
[[nodiscard]] Result<Value> answer_ik_case(const Value& line, bool nearest);
[[nodiscard]] Result<Value> answer_fk_case(const Value& line);

/// To eight decimals, so that rounding does not show in an answer.
[[nodiscard]] Value rounded(double number);
[[nodiscard]] Value rounded_vector(Vec3d vector);

}  // namespace tarsus
