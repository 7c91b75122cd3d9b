// Vectors, quaternions and matrices of four joints at once, with a joint in each lane.

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::FixedTag<float, kSpringLanes> kF32;
constexpr hn::FixedTag<std::uint64_t, kSpringLanes / 2> kU64;
using Floats = hn::Vec<decltype(kF32)>;
using Mask = hn::Mask<decltype(kF32)>;

struct Triples {
  Floats x;
  Floats y;
  Floats z;
};

struct Quats {
  Floats x;
  Floats y;
  Floats z;
  Floats w;
};

/// The columns of 3 x 3 matrices.
struct Axes {
  Triples x;
  Triples y;
  Triples z;
};

HWY_INLINE Floats all(float value) { return Set(kF32, value); }

HWY_INLINE Triples spread(Vec3 v) { return {all(v.x), all(v.y), all(v.z)}; }

HWY_INLINE Axes spread_axes(const Mat3& m) {
  return {spread(m.column(0)), spread(m.column(1)), spread(m.column(2))};
}

HWY_INLINE Floats loaded(const SpringLanes& lanes) { return LoadU(kF32, lanes.data()); }

HWY_INLINE Triples loaded(const LaneVectors& v) { return {loaded(v.x), loaded(v.y), loaded(v.z)}; }

HWY_INLINE Floats lanes_of(float a, float b, float c, float d) {
  return loaded(SpringLanes{a, b, c, d});
}

HWY_INLINE SpringLanes stored(Floats values) {
  SpringLanes lanes{};
  StoreU(values, kF32, lanes.data());
  return lanes;
}

HWY_INLINE LaneVectors stored(const Triples& v) { return {stored(v.x), stored(v.y), stored(v.z)}; }

HWY_INLINE unsigned bits_of(Mask mask) {
  if (AllFalse(kF32, mask)) return 0;
  std::array<std::uint8_t, 8> bytes{};
  StoreMaskBits(kF32, mask, bytes.data());
  return bytes[0];
}

/// As a 4 x 4 matrix.
HWY_INLINE Quats transposed(const Quats& a) {
  const auto xy_low = BitCast(kU64, InterleaveLower(kF32, a.x, a.y));
  const auto xy_high = BitCast(kU64, InterleaveUpper(kF32, a.x, a.y));
  const auto zw_low = BitCast(kU64, InterleaveLower(kF32, a.z, a.w));
  const auto zw_high = BitCast(kU64, InterleaveUpper(kF32, a.z, a.w));
  return {BitCast(kF32, InterleaveLower(kU64, xy_low, zw_low)),
          BitCast(kF32, InterleaveUpper(kU64, xy_low, zw_low)),
          BitCast(kF32, InterleaveLower(kU64, xy_high, zw_high)),
          BitCast(kF32, InterleaveUpper(kU64, xy_high, zw_high))};
}

HWY_INLINE Triples operator+(const Triples& a, const Triples& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}

HWY_INLINE Triples operator-(const Triples& a, const Triples& b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}

HWY_INLINE Triples operator*(const Triples& a, const Triples& b) {
  return {a.x * b.x, a.y * b.y, a.z * b.z};
}

HWY_INLINE Triples operator*(const Triples& v, Floats by) { return {v.x * by, v.y * by, v.z * by}; }

HWY_INLINE Triples operator*(const Axes& m, const Triples& v) {
  return m.x * v.x + m.y * v.y + m.z * v.z;
}

HWY_INLINE Floats dot(const Triples& a, const Triples& b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

HWY_INLINE Triples cross(const Triples& a, const Triples& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

HWY_INLINE Triples select(Mask mask, const Triples& yes, const Triples& no) {
  return {IfThenElse(mask, yes.x, no.x), IfThenElse(mask, yes.y, no.y),
          IfThenElse(mask, yes.z, no.z)};
}

HWY_INLINE Quats select(Mask mask, const Quats& yes, const Quats& no) {
  return {IfThenElse(mask, yes.x, no.x), IfThenElse(mask, yes.y, no.y),
          IfThenElse(mask, yes.z, no.z), IfThenElse(mask, yes.w, no.w)};
}

HWY_INLINE Mask is_direction(const Triples& v) {
  const Floats square = dot(v, v);
  return And(square > all(kTinySquare), square < all(kAbsurdSquare));
}

HWY_INLINE Triples unit(const Triples& v) { return v * (all(1) / Sqrt(dot(v, v))); }

/// Some vector at right angles to `v`, and about as long.
HWY_INLINE Triples across(const Triples& v) {
  return cross(v, select(Abs(v.x) < Abs(v.y), spread({1, 0, 0}), spread({0, 1, 0})));
}

/// What `m` takes to `v`, times some positive number (Cramer's rule).
HWY_INLINE Triples solved(const Axes& m, const Triples& v) {
  const Triples yz = cross(m.y, m.z);
  const Triples xv = cross(m.x, v);
  return Triples{dot(yz, v), dot(xv, m.z), Neg(dot(xv, m.y))} *
         IfThenElse(dot(m.x, yz) < all(0), all(-1), all(1));
}

HWY_INLINE Triples rotate(const Quats& q, const Triples& v) {
  const Triples axis{q.x, q.y, q.z};
  const Triples twice = cross(axis, v) * all(2);
  return v + twice * q.w + cross(axis, twice);
}

/// The quaternion with these parts, times `q`.
HWY_INLINE Quats multiply(const Triples& axis, Floats w, const Quats& q) {
  const Triples other{q.x, q.y, q.z};
  const Triples sum = other * w + axis * q.w + cross(axis, other);
  return {sum.x, sum.y, sum.z, w * q.w - dot(axis, other)};
}

HWY_INLINE Axes axes_of(const Quats& q) {
  const auto& [x, y, z, w] = q;
  const Floats x2 = x + x;
  const Floats y2 = y + y;
  const Floats z2 = z + z;
  return {{all(1) - (y * y2 + z * z2), x * y2 + w * z2, x * z2 - w * y2},
          {x * y2 - w * z2, all(1) - (x * x2 + z * z2), y * z2 + w * x2},
          {x * z2 + w * y2, y * z2 - w * x2, all(1) - (x * x2 + y * y2)}};
}
