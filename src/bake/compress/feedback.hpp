#pragma once

#include <array>
#include <span>
#include <vector>

#include "bake/compress/rows.hpp"

// How each channel should answer the errors made before it. Channels are rounded from the root
// down, and each aims at the value that, with all later channels free to follow, leaves the least
// weighted sum of squared errors over the balls. That is a least-squares problem on a tree, which
// one sweep from the leaves solves, as the articulated-body algorithm does for inertia. Errors are
// full 3 x 4 matrices and not twists, so that scale of any kind needs no special case.

namespace tarsus::detail {

struct Feedback {
  /// The channel aims at its value less `gain` . (its joint's error so far) ...
  Affine gain;
  /// ... and less these times how far each of its joint's earlier channels is from its value.
  std::array<double, kComponents - 1> coupling;
  /// What missing that aim costs, for each unit squared.
  double stiffness;
};

/// How a joint's matrix in model space changes with each of its channels.
using Tangents = std::array<Affine, kComponents>;

void find_tangents(const Rig& rig, const Layout& layout, const Row& row, std::size_t slot,
                   Tangents& out);

/// From how something changes with a joint's matrix, to how it changes with its parent's.
[[nodiscard]] Affine pull_to_parent(const Affine& slope, const Affine& local);

/// Turns the feedback of one row into that of a row with a similar pose, by carrying each gain
/// along with its joint. That costs a tenth of solving for it.
void carry_feedback(const Layout& layout, const Row& from, std::span<const Feedback> known,
                    const Row& to, std::span<Feedback> out);

class FeedbackSolver {
 public:
  FeedbackSolver(const Job& job, const Layout& layout);

  /// `out` has an entry for each of the joints' channels.
  void solve(const Row& row, std::span<Feedback> out);

  /// Gives more weight from now on to what shows between rows. False if it has all that helps.
  bool weigh_gaps_more();
  /// Goes part of the way back to the usual weight.
  void weigh_gaps_less();
  /// Whether the rig has a chain of hundreds of joints.
  [[nodiscard]] bool is_deep() const { return usual_gap_weight_ > 0.5; }

 private:
  /// The cost of a joint's subtree as a quadratic form in the joint's error.
  using Cost = std::array<Affine, kAffineSize>;

  /// What a joint's children have handed up: their cost, and the moments about the joint of the
  /// weights of all below it.
  struct Subtree {
    int slot = 0;
    Cost cost{};
    double weight = 0;
    Vec3d moment;
    double inertia = 0;
  };

  void hand_up(const Row& row, const Subtree& child, Subtree& parent) const;
  void eliminate(const Row& row, std::size_t slot, Cost& cost, std::span<Feedback> out) const;

  const Rig* rig_;
  const Layout* layout_;
  /// For each joint, the cost in bits of a square metre of error in its ball.
  std::vector<double> weights_;
  /// What that is multiplied by between rows, where a joint moves a radian from one to the next.
  double gap_weight_ = 0;
  double usual_gap_weight_ = 0;
  /// The least that one unit of each channel is taken to move a point.
  std::vector<double> least_levers_;
  /// Whether the joint or an ancestor has a channel. If not, nothing needs its cost.
  std::vector<bool> is_steered_;
  /// For the joints on the way up to the root.
  std::vector<Subtree> pending_;
};

}  // namespace tarsus::detail
