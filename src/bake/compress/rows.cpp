#include "bake/compress/rows.hpp"

namespace tarsus::detail {
namespace {

/// Rows stay this far inside their room, which leaves some for the proof between them.
constexpr double kRowFraction = 0.996;

}  // namespace

void decode_locals(const Layout& layout, std::span<const double> values,
                   std::vector<Transformd>& out) {
  out.clear();
  for (const JointLayout& joint : layout.joints) {
    Transformd& local = out.emplace_back(joint.decode(Row::values_of(layout, joint, values)));
    local.rotation = local.rotation * (1 / length(local.rotation));
  }
}

RowReader::RowReader(const Job& job, const Layout& layout)
    : job_(&job), layout_(&layout), reader_(job), projectors_(layout.joints.size()) {}

void RowReader::read(const RowTime& moment, Row* before, Row& row) {
  const std::size_t joints = layout_->joints.size();
  row.moment = moment;
  row.source = reader_.read(moment.time);
  row.values.resize(layout_->channels.size());
  row.locals.resize(joints);
  row.limits.resize(joints);
  row.speeds.assign(joints, {});

  const RowTime behind = before != nullptr ? before->moment : RowTime{};
  const double fraction =
      kRowFraction * (1 - std::max(behind.joint_fraction, moment.joint_fraction));
  row.track_fraction = kRowFraction * (1 - std::max(behind.track_fraction, moment.track_fraction));
  for (std::size_t slot = 0; slot < joints; ++slot) {
    const JointLayout& joint = layout_->joints[slot];
    const JointValues all = joint.encode(row.source.locals[slot], projectors_[slot]);
    for (std::size_t i = joint.first_channel; i < joint.first_channel + joint.channel_count; ++i) {
      row.values[i] = all[layout_->channels[i].component];
    }
    row.locals[slot] = Affine::from(joint.decode(Row::values_of(*layout_, joint, row.values)));
    row.limits[slot] = job_->budget.joints[slot].room * fraction;
  }
  for (std::size_t i = layout_->joint_channel_count; i < row.values.size(); ++i) {
    const std::size_t track = layout_->channels[i].owner;
    row.values[i] = row.source.tracks[track] - layout_->track_bases[track];
  }
  if (behind.leads_on) link(*before, row);
}

void RowReader::link(Row& before, Row& row) const {
  for (std::size_t slot = 0; slot < row.speeds.size(); ++slot) {
    const Transformd& a = before.source.locals[slot];
    const Transformd& b = row.source.locals[slot];
    const Quatd spin = b.rotation - a.rotation;
    const Vec3d growth = b.scale - a.scale;
    const Vec3d move = job_->rig->parent_of(slot, row.source.model.data())
                           .transform_vector(b.translation - a.translation);
    const double size = dot(a.scale, a.scale) + dot(b.scale, b.scale);
    row.speeds[slot] = {4 * dot(spin, spin) + dot(growth, growth) * 2 / (size + 1e-100),
                        dot(move, move)};
    for (std::size_t i = 0; i < 2; ++i) {
      before.speeds[slot][i] = std::max(before.speeds[slot][i], row.speeds[slot][i]);
    }
  }
}

}  // namespace tarsus::detail
