#include "follow.hpp"

#include <algorithm>
#include <cmath>

namespace tarsus::dcc {
namespace {

constexpr double kBaseWork = 0x1p23;
constexpr double kWorkPerByte = 32;
/// Seconds. The two keys of a step are this far apart, and a jump is looked for this near a knot.
constexpr double kStepWidth = 0.8 * kKeyTolerance;
constexpr double kNear = 1e-9;
/// A piece this short is not halved again, since the halves would soon be steps.
constexpr double kShortestPiece = 3 * kKeyTolerance;
/// A cubic goes through the Gauss-Lobatto points, and is checked where it strays most between them.
/// None is a simple fraction, so whole turns cannot hide between them.
constexpr double kInner = 0.276393202250021;
constexpr std::array kChecked{0.113, 0.493, 0.887};

Numbers mixed(const Numbers& a, double of_a, const Numbers& b, double of_b) {
  Numbers sum;
  for (std::size_t i = 0; i < sum.size(); ++i) sum[i] = a[i] * of_a + b[i] * of_b;
  return sum;
}

Quatd quat_of(const Numbers& v) { return {v[0], v[1], v[2], v[3]}; }

struct Key {
  double time = 0;
  Numbers value{};
  bool is_straight = false;
  Numbers arriving{};
  Numbers leaving{};
};

}  // namespace

class Follower::Fit {
 public:
  Fit(Follower& owner, std::size_t width, FunctionRef<Numbers(double)> function, double tolerance)
      : owner_(&owner), width_(width), function_(function), tolerance_(tolerance) {}

  /// A key at each knot, and one more on each side where the function jumps.
  [[nodiscard]] std::vector<Key> keys_at(std::span<const Knot> knots) const {
    std::vector<Key> keys;
    for (std::size_t i = 0; i < knots.size(); ++i) {
      const auto [time, may_jump, is_straight] = knots[i];
      const Numbers value = sample(time);
      const double before = i == 0 ? 0 : std::min(kStepWidth, (time - keys.back().time) / 2);
      const double after =
          i + 1 == knots.size() ? 0 : std::min(kStepWidth, (knots[i + 1].time - time) / 2);
      if (may_jump && before > 2 * kNear && jumps(time, value, -kNear))
        keys.push_back({time - before, sample(time - before), true});
      keys.push_back({time, value, is_straight});
      if (may_jump && after > 2 * kNear && jumps(time, value, kNear))
        keys.push_back({time + after, sample(time + after), is_straight});
    }
    for (std::size_t i = 1; i < keys.size(); ++i) {
      keys[i].value = near(keys[i].value, keys[i - 1].value);
      keys[i - 1].is_straight |= keys[i].time - keys[i - 1].time <= kKeyTolerance;
    }
    return keys;
  }

  [[nodiscard]] bool is_linear(std::span<const Key> keys) const {
    for (std::size_t i = 0; i + 1 < keys.size(); ++i) {
      const auto strays = [&](double t) {
        return distance(straight(keys[i], keys[i + 1], t),
                        sample(std::lerp(keys[i].time, keys[i + 1].time, t))) > tolerance_;
      };
      if (!keys[i].is_straight && (strays(kInner) || std::ranges::any_of(kChecked, strays)))
        return false;
    }
    return true;
  }

  [[nodiscard]] std::vector<Key> as_cubic(std::span<const Key> keys) const {
    std::vector<Key> done{keys.front()};
    for (std::size_t i = 0; i + 1 < keys.size(); ++i) {
      const Key& from = keys[i];
      const Key& to = keys[i + 1];
      const auto wanted = [&](double time) {
        return from.is_straight ? straight(from, to, (time - from.time) / (to.time - from.time))
                                : sample(time);
      };
      for (std::vector<Key> pending{to}; !pending.empty() && owner_->spend(2);) {
        if (fit_piece(done.back(), pending.back(), wanted)) {
          done.push_back(pending.back());
          pending.pop_back();
        } else {
          const double middle = (done.back().time + pending.back().time) / 2;
          pending.push_back({middle, wanted(middle)});
        }
      }
    }
    return done;
  }

 private:
  [[nodiscard]] Numbers sample(double time) const {
    if (!owner_->spend(1)) return {0, 0, 0, 1};
    const Numbers value = function_(time);
    owner_->is_finite_ &= std::isfinite(value[0] + value[1] + value[2] + value[3]);
    return value;
  }

  /// Of a rotation's two signs, the one nearer to `other`.
  [[nodiscard]] Numbers near(const Numbers& value, const Numbers& other) const {
    return width_ == 4 && dot(quat_of(value), quat_of(other)) < 0 ? mixed(value, -1, value, 0)
                                                                  : value;
  }

  [[nodiscard]] double distance(const Numbers& a, const Numbers& b) const {
    if (width_ != 4) return length(quat_of(a) - quat_of(b));
    return 2 * length(normalized(quat_of(a)) - quat_of(near(b, a)));
  }

  [[nodiscard]] Numbers straight(const Key& from, const Key& to, double t) const {
    if (width_ == 4) return numbers_of(slerp(quat_of(from.value), quat_of(to.value), t));
    return mixed(from.value, 1 - t, to.value, t);
  }

  [[nodiscard]] bool jumps(double time, const Numbers& value, double step) const {
    const Numbers beside = sample(time + step);
    return distance(value, beside) > tolerance_ + 10 * distance(beside, sample(time + 2 * step));
  }

  /// Sets the tangents between two keys, and says whether they will do.
  bool fit_piece(Key& from, Key& to, FunctionRef<Numbers(double)> wanted) const {
    const double seconds = to.time - from.time;
    if (seconds < kShortestPiece) {
      to.value = near(to.value, from.value);
      from.leaving = to.arriving = seconds <= kKeyTolerance
                                       ? Numbers{}
                                       : mixed(to.value, 1 / seconds, from.value, -1 / seconds);
      return true;
    }
    const Numbers first = near(wanted(from.time + kInner * seconds), from.value);
    const Numbers second = near(wanted(to.time - kInner * seconds), first);
    to.value = near(to.value, second);
    // The cubic is the chord plus s t (s a + t b), where s = 1 - t.
    const Numbers chord = mixed(to.value, 1, from.value, -1);
    const auto on_chord = [&](double t) { return mixed(from.value, 1, chord, t); };
    constexpr double kOuter = 1 - kInner;
    constexpr double kDivisor = kInner * kOuter * (kOuter - kInner);
    const Numbers off_first = mixed(first, 1, on_chord(kInner), -1);
    const Numbers off_second = mixed(second, 1, on_chord(kOuter), -1);
    const Numbers a = mixed(off_first, kOuter / kDivisor, off_second, -kInner / kDivisor);
    const Numbers b = mixed(off_second, kOuter / kDivisor, off_first, -kInner / kDivisor);
    from.leaving = mixed(chord, 1 / seconds, a, 1 / seconds);
    to.arriving = mixed(chord, 1 / seconds, b, -1 / seconds);
    return std::ranges::none_of(kChecked, [&](double t) {
      const Numbers cubic = mixed(on_chord(t), 1, mixed(a, 1 - t, b, t), t * (1 - t));
      return distance(cubic, wanted(from.time + t * seconds)) > tolerance_;
    });
  }

  Follower* owner_;
  std::size_t width_;
  FunctionRef<Numbers(double)> function_;
  double tolerance_;
};

Follower::Follower(std::size_t file_bytes)
    : limit_(kBaseWork + kWorkPerByte * static_cast<double>(file_bytes)) {}

bool Follower::spend(double work) {
  spent_ += work;
  return spent_ <= limit_ && is_finite_;
}

Result<void> Follower::result() const {
  if (!is_finite_) return failure(ErrorCode::kBadInput, "a key is NaN or infinite");
  if (spent_ <= limit_) return {};
  return failure(
      ErrorCode::kLimit,
      "following its curves takes more than " + std::to_string(std::llround(limit_)) +
          " steps, the limit for a file of this size. Shorten its takes, or export them baked");
}

std::optional<Curve> Follower::follow(std::size_t width, std::span<const Knot> knots,
                                      FunctionRef<Numbers(double)> function, double tolerance,
                                      double start) {
  if (knots.empty()) return std::nullopt;
  const Fit fit(*this, width, function, tolerance);
  std::vector<Key> keys = fit.keys_at(knots);
  const bool is_linear = fit.is_linear(keys);
  if (!is_linear) {
    keys = fit.as_cubic(keys);
  } else if (std::ranges::count(keys, keys.front().value, &Key::value) == std::ssize(keys)) {
    keys.resize(1);
  }
  if (!spend(0)) return std::nullopt;

  Curve curve{is_linear ? Interpolation::kLinear : Interpolation::kCubic};
  std::vector<double> times;
  const auto append = [&](const Numbers& v) {
    curve.values.insert(curve.values.end(), v.data(), v.data() + width);
  };
  for (const Key& key : keys) {
    times.push_back(key.time - start);
    if (!is_linear) append(key.arriving);
    append(key.value);
    if (!is_linear) append(key.leaving);
  }
  if (!last_times_ || *last_times_ != times) {
    curve.times = std::make_shared<const std::vector<double>>(std::move(times));
    if (keys.size() > 1) last_times_ = curve.times;
  } else {
    curve.times = last_times_;
  }
  return curve;
}

std::vector<Knot> knots_of(std::span<const std::optional<Curve>* const> curves) {
  std::vector<double> times;
  for (const std::optional<Curve>* curve : curves) {
    if (*curve) times.insert(times.end(), (*curve)->times->begin(), (*curve)->times->end());
  }
  std::ranges::sort(times);
  std::vector<Knot> knots;
  for (const double time : times) {
    if (knots.empty() || time - knots.back().time > kNear) knots.push_back({time});
  }
  return knots;
}

void Extent::add(const Transformd& local) {
  const auto [x, y, z] = local.scale;
  translation = std::max(translation, length(local.translation));
  scale = std::max({scale, std::abs(x), std::abs(y), std::abs(z)});
}

std::vector<Tolerance> tolerances_of(const Scene& scene, std::span<const Extent> extents,
                                     double unit) {
  // Less than 0.05 mm, since a piece is checked at only three points.
  constexpr double kAllowed = 3e-5;
  constexpr double kLeastReach = 0.1;
  // Of a value's size. Any finer, and rounding would be taken for a curve.
  constexpr double kFinest = 1e-9;
  const std::size_t count = scene.joints.size();
  // Metres in a unit of each node's parent, and of the node. A node may ignore its parent's scale.
  std::vector<double> outer(count);
  std::vector<double> inner(count);
  std::vector<double> depth(count);
  for (std::size_t i = 0; i < count; ++i) {
    const int parent = scene.joints[i].parent;
    outer[i] = parent < 0 ? unit : std::max(inner[parent], outer[parent]);
    inner[i] = outer[i] * extents[i].scale;
    depth[i] = parent < 0 ? 1 : depth[parent] + 1;
  }

  std::vector<Tolerance> all(count, {.reach = kLeastReach});
  const auto reach_to = [&](int node, const Mat4d& node_from_mesh, Vec3 vertex) {
    const double distance = length(transform_point(node_from_mesh, cast<double>(vertex)));
    all[node].reach = std::max(all[node].reach, distance * inner[node]);
  };
  for (const SourceMesh& mesh : scene.meshes) {
    for (std::size_t i = 0; mesh.skin < 0 && i < mesh.positions.size(); ++i)
      reach_to(mesh.joint, mesh.joint_from_mesh, mesh.positions[i]);
    for (std::size_t i = 0; i < mesh.joints.size(); ++i) {
      const SourceSkin& skin = scene.skins[mesh.skin];
      reach_to(skin.joints[mesh.joints[i]], skin.inverse_binds[mesh.joints[i]],
               mesh.positions[i / mesh.influences]);
    }
  }
  for (std::size_t i = count; i-- > 0;) {
    // The three curves of each node along the longest chain share the error.
    const double share = kAllowed / (3 * depth[i]);
    const double reach = all[i].reach;
    all[i] = {std::max(share / outer[i], kFinest * extents[i].translation),
              std::max(share / reach, kFinest),
              std::max(share / reach, kFinest) * std::max(extents[i].scale, kFinest), reach};
    const int parent = scene.joints[i].parent;
    if (parent < 0) continue;
    depth[parent] = std::max(depth[parent], depth[i]);
    all[parent].reach = std::max(all[parent].reach, reach + extents[i].translation * outer[i]);
  }
  return all;
}

}  // namespace tarsus::dcc
