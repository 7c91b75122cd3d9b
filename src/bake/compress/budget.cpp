#include "bake/compress/budget.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <map>

#include "tarsus/core/messages.hpp"

namespace tarsus::detail {
namespace {

/// The most of a bound that rounding may take. It then costs each channel three bits a row.
constexpr double kRoundingFraction = 0.8;
/// What morph weights may take of the rest, on the joints of their mesh.
constexpr double kMorphFraction = 0.5;
/// What the largest unit spans.
constexpr double kLargestSpan = 2e8;

/// The least error of a track: rounding, and the finest step of its channel with room for a loop.
double finest_error(const Interval& range) {
  return 1.5 * rounding_margin(range) + 3 * (range.high - range.low) * 0x1p-24;
}

template <class Named>
Result<void> check_errors_of(const std::vector<Named>& items,
                             const std::map<std::string, double>& errors, const std::string& kind) {
  if (errors.empty()) return {};
  std::vector<std::string> names(items.size());
  std::ranges::transform(items, names.begin(), &Named::name);
  for (const auto& [name, error] : errors) {
    const std::string what = std::string(kind).append(" '").append(name).append("'");
    if (std::ranges::find(names, name) == names.end()) {
      return failure(
          ErrorCode::kInvalidArgument,
          "an error is given for " + what + ", which is not there" + suggest(name, names));
    }
    if (!(error >= 1e-12 && error <= kLargestLength)) {
      return failure(ErrorCode::kInvalidArgument,
                     "the error of " + what + " must be more than 0 and at most 1 km");
    }
  }
  return {};
}

/// Two digits times a power of ten.
RoundNumber make_number(int digits, int exponent) {
  double power = 1;
  for (int i = 0; i < std::abs(exponent); ++i) power *= 10;
  std::string text = std::to_string(digits);
  if (exponent >= 0) return {digits * power, text.append(exponent, '0')};

  if (exponent < -1) text.insert(0, -exponent - 1, '0');
  text.insert(1, ".");
  text.erase(text.find_last_not_of('0') + 1);
  if (text.back() == '.') text.pop_back();
  return {digits / power, text};
}

}  // namespace

BudgetPlanner::BudgetPlanner(const Motion& motion, const Survey& survey,
                             const CompressOptions& options)
    : motion_(motion),
      survey_(&survey),
      options_(&options),
      margins_(rounding_margins(motion, survey)) {
  for (const RigJoint& joint : motion.rig->joints) {
    const auto own = options.joint_errors.find(motion.scene->joints[joint.index].name);
    own_errors_.push_back(own == options.joint_errors.end() ? 0 : own->second);
  }
  std::multimap<std::string_view, std::size_t> moving;
  for (std::size_t i = 0; i < survey.tracks.size(); ++i) {
    const Interval& range = survey.tracks[i];
    if (range.high > range.low) moving.emplace(motion.clip->tracks[i].name, i);
  }
  for (const MorphedMesh& mesh : motion.rig->morphed) {
    std::vector<std::size_t>& drivers = drivers_.emplace_back();
    for (const std::string_view target : mesh.targets) {
      for (auto [at, end] = moving.equal_range(target); at != end; ++at) {
        drivers.push_back(at->second);
      }
    }
  }
}

Result<void> BudgetPlanner::check_tracks() const {
  for (std::size_t i = 0; i < survey_->tracks.size(); ++i) {
    const Interval& range = survey_->tracks[i];
    const std::string name = "track '" + motion_.clip->tracks[i].name + "'";
    if (range.high - range.low > kLargestSpan || range.farthest_from(0) > 1e30) {
      return failure(ErrorCode::kLimit, name + " varies by more than 2e8, which is the limit");
    }
    if (!options_->track_error || *options_->track_error >= finest_error(range)) continue;
    return failure(ErrorCode::kLimit,
                   name + " is too large for single precision to meet the track error; " +
                       next_round_number(finest_error(range)).text + " works");
  }
  return {};
}

double BudgetPlanner::bound_of(int slot, const Request& request) const {
  return slot >= 0 && own_errors_[slot] > 0 ? own_errors_[slot] * request.joint_factor
                                            : request.error;
}

double BudgetPlanner::metres_of(const MorphedMesh::Pull& pull) const {
  return pull.distance * (pull.joint < 0 ? 1 : survey_->joints[pull.joint].size);
}

std::array<double, 2> BudgetPlanner::shortfalls(const Request& request) const {
  std::array<double, 2> worst{};
  const auto need = [&](int slot, double metres) {
    double& shortfall = worst[slot >= 0 && own_errors_[slot] > 0 ? 1 : 0];
    const double gain = slot < 0 ? 1 : motion_.rig->joints[slot].gain;
    const double ratio = gain * metres / bound_of(slot, request);
    shortfall = std::isnan(ratio) ? HUGE_VAL : std::max(shortfall, ratio);
  };
  for (int slot = 0; slot < std::ssize(margins_); ++slot) {
    need(slot, margins_[slot] / kRoundingFraction);
  }
  for (std::size_t mesh = 0; mesh < drivers_.size(); ++mesh) {
    double finest = 0;
    for (const std::size_t track : drivers_[mesh]) {
      finest = std::max(finest, finest_error(survey_->tracks[track]));
    }
    for (const MorphedMesh::Pull& pull : motion_.rig->morphed[mesh].pulls) {
      const double rounding = pull.joint < 0 ? 0 : 2 * margins_[pull.joint];
      need(pull.joint, rounding + finest * metres_of(pull) / kMorphFraction);
    }
  }
  return worst;
}

Budget BudgetPlanner::allocate(const Request& request) const {
  Budget budget;
  for (int slot = 0; slot < std::ssize(margins_); ++slot) {
    const double bound = bound_of(slot, request);
    // The margin is doubled where there is room for that, since like joints round alike.
    const double usable = bound / motion_.rig->joints[slot].gain;
    const double left = usable - margins_[slot];
    const double room = left - std::min(margins_[slot], left / 3);
    budget.joints.push_back({bound, request.is_cautious ? std::min(room, usable / 5) : room});
  }
  for (const Interval& range : survey_->tracks) {
    const double finest = finest_error(range);
    const double usual =
        finest <= kDefaultTrackError ? kDefaultTrackError : next_round_number(finest).value;
    budget.tracks.push_back({.bound = options_->track_error.value_or(usual)});
  }

  std::vector<double> morph_errors(margins_.size());
  for (std::size_t mesh = 0; mesh < drivers_.size(); ++mesh) {
    const std::vector<MorphedMesh::Pull>& pulls = motion_.rig->morphed[mesh].pulls;
    double allowed = HUGE_VAL;
    for (const MorphedMesh::Pull& pull : pulls) {
      // A mesh that no joint moves needs room only for the rounding of its vertices.
      const double room =
          pull.joint < 0 ? 0.75 * request.error : kMorphFraction * budget.joints[pull.joint].room;
      allowed = std::min(allowed, room / metres_of(pull));
    }
    double loosest = 0;
    for (const std::size_t track : drivers_[mesh]) {
      double& bound = budget.tracks[track].bound;
      bound = std::min(bound, allowed);
      loosest = std::max(loosest, bound);
    }
    for (const MorphedMesh::Pull& pull : pulls) {
      double& error = pull.joint < 0 ? budget.still_error : morph_errors[pull.joint];
      error = std::max(error, loosest * metres_of(pull));
    }
  }

  for (std::size_t i = 0; i < budget.tracks.size(); ++i) {
    budget.tracks[i].room = budget.tracks[i].bound - rounding_margin(survey_->tracks[i]);
  }
  budget.least_rooms.assign(margins_.size(), HUGE_VAL);
  for (std::size_t slot = margins_.size(); slot-- > 0;) {
    budget.joints[slot].room -= morph_errors[slot];
    double& least = budget.least_rooms[slot];
    least = std::min(least, budget.joints[slot].room);
    const int parent = motion_.rig->joints[slot].parent;
    if (parent >= 0) budget.least_rooms[parent] = std::min(budget.least_rooms[parent], least);
  }
  return budget;
}

Result<void> check_named_errors(const Scene& scene, const CompressOptions& options) {
  return check_errors_of(scene.clips, options.clip_errors, "clip").and_then([&] {
    return check_errors_of(scene.joints, options.joint_errors, "joint");
  });
}

RoundNumber next_round_number(double least) {
  for (int exponent = -13;; ++exponent) {
    for (const int digits : {10, 12, 15, 20, 25, 30, 40, 50, 60, 80}) {
      RoundNumber number = make_number(digits, exponent);
      if (number.value > least * 1.001) return number;
    }
  }
}

}  // namespace tarsus::detail
