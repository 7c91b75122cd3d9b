#pragma once

#include <string>
#include <vector>

#include "bake/compress/motion.hpp"
#include "tarsus/bake/compress.hpp"

namespace tarsus::detail {

/// Metres. No error or shell may be more.
inline constexpr double kLargestLength = 1000;

/// How far one joint's ball, or one track, may be off.
struct Allowance {
  double bound = 0;
  /// What is left of that for compression, after rounding and the errors of morph weights.
  double room = 0;

  [[nodiscard]] double margin() const { return bound - room; }
};

/// What one clip's bound is spent on.
struct Budget {
  /// By slot.
  std::vector<Allowance> joints;
  std::vector<Allowance> tracks;
  /// For each slot, the least room of any joint from it down.
  std::vector<double> least_rooms;
  /// The most metres that the tracks' errors move a vertex which no joint moves.
  double still_error = 0;
};

/// What is asked of a clip. Joints that have no error of their own get `error`.
struct Request {
  double error = 0;
  /// What the joints' own errors are multiplied by.
  double joint_factor = 1;
  /// Whether rounding has turned out worse than its margins, and gets most of each bound.
  bool is_cautious = false;
};

/// Divides one clip's error bound among compression, rounding and morph weights.
class BudgetPlanner {
 public:
  BudgetPlanner(const Motion& motion, const Survey& survey, const CompressOptions& options);

  /// Fails if a track is too large for a channel, or for single precision to meet an error that was
  /// asked for.
  [[nodiscard]] Result<void> check_tracks() const;

  /// How many times too small the request is for single precision: at most 1 where it will do. The
  /// first is for the joints that get its error, and the second for those that have their own.
  [[nodiscard]] std::array<double, 2> shortfalls(const Request& request) const;

  /// Requires that the tracks pass, and that there is no shortfall.
  [[nodiscard]] Budget allocate(const Request& request) const;

 private:
  [[nodiscard]] double bound_of(int slot, const Request& request) const;
  [[nodiscard]] double metres_of(const MorphedMesh::Pull& pull) const;

  Motion motion_;
  const Survey* survey_;
  const CompressOptions* options_;
  /// By slot: the margin for rounding, and the joint's own error or 0.
  std::vector<double> margins_;
  std::vector<double> own_errors_;
  /// For each of the rig's morphed meshes, the tracks that drive it and do not stay still.
  std::vector<std::vector<std::size_t>> drivers_;
};

/// Fails on a name that the scene lacks, and on an error that is no length.
[[nodiscard]] Result<void> check_named_errors(const Scene& scene, const CompressOptions& options);

/// The margin that single precision needs: metres, by slot.
[[nodiscard]] std::vector<double> rounding_margins(const Motion& motion, const Survey& survey);

/// For a float track with values in this range.
[[nodiscard]] double rounding_margin(const Interval& range);

/// A number that is worth suggesting to a person.
struct RoundNumber {
  double value;
  /// Plain decimal digits, with no exponent.
  std::string text;
};

/// The first of 1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6 and 8 times a power of ten that is clearly more
/// than `least`, from 1e-12 up. Requires a finite number.
[[nodiscard]] RoundNumber next_round_number(double least);

}  // namespace tarsus::detail
