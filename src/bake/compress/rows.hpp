#pragma once

#include <span>
#include <vector>

#include "bake/compress/layout.hpp"
#include "bake/compress/motion.hpp"

namespace tarsus::detail {

/// One pose to be encoded.
struct Row {
  RowTime moment;
  SourcePose source;
  /// What each channel would hold if it were not rounded.
  std::vector<double> values;
  /// Each joint's local matrix from those values. It is the source's but for what has no channel.
  std::vector<Affine> locals;
  /// Metres that each joint may be off in double precision.
  std::vector<double> limits;
  /// The fraction of its room that a track may be off.
  double track_fraction = 1;
  /// For each joint, the square of how far it goes to the row before or after, whichever is more:
  /// in radians or as a fraction of its scale, and in metres.
  std::vector<std::array<double, 2>> speeds;

  /// One joint's part of `all`, which has a value for each channel.
  [[nodiscard]] static JointValues values_of(const Layout& layout, const JointLayout& joint,
                                             std::span<const double> all) {
    JointValues own{};
    for (std::size_t i = joint.first_channel; i < joint.first_channel + joint.channel_count; ++i) {
      own[layout.channels[i].component] = all[i];
    }
    return own;
  }
};

/// The local transforms that these values of the channels give, with unit rotations.
void decode_locals(const Layout& layout, std::span<const double> values,
                   std::vector<Transformd>& out);

/// Makes a clip's rows, in order.
class RowReader {
 public:
  RowReader(const Job& job, const Layout& layout);

  /// Reuses the row's memory. `before` is the row that was read last, if any, and learns how far it
  /// is to this one.
  void read(const RowTime& moment, Row* before, Row& row);

 private:
  void link(Row& before, Row& row) const;

  const Job* job_;
  const Layout* layout_;
  MotionReader reader_;
  std::vector<MrpProjector> projectors_;
};

}  // namespace tarsus::detail
