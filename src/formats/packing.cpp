#include "tarsus/formats/packing.hpp"

#include <cstring>
#include <map>
#include <type_traits>

namespace tarsus {
namespace {

// One list of each struct's members serves both ways. A binding stops compiling if one is added.
#define TARSUS_MEMBERS(Type, ...)                                              \
  template <class Stream, class T>                                             \
    requires std::is_same_v<std::remove_const_t<T>, Type>                      \
  void pass_members(Stream& stream, T& value) {                                \
    auto& [__VA_ARGS__] = value;                                               \
    [&stream](auto&... members) { (stream.pass(members), ...); }(__VA_ARGS__); \
  }

TARSUS_MEMBERS(Curve, interpolation, times, values)
TARSUS_MEMBERS(JointCurves, translation, rotation, scale)
TARSUS_MEMBERS(SourceTrack, name, curve)
TARSUS_MEMBERS(Event, time, name)
TARSUS_MEMBERS(RootMotion, path, velocity)
TARSUS_MEMBERS(ClipPassThrough, animation, extras, channels, name)
TARSUS_MEMBERS(SourceClip, name, duration, interval, joints, tracks, events, contacts, root, base,
               kept)
TARSUS_MEMBERS(SourceJoint, name, parent, rest, reach, tip)
TARSUS_MEMBERS(SourceSkin, name, joints, binds)
TARSUS_MEMBERS(SourceMorphTarget, name, weight, vertices, positions, normals, tangents)
TARSUS_MEMBERS(VertexAttribute, name, width, values)
TARSUS_MEMBERS(MeshAppearance, object, continues, geometry, name, material, attributes, mode,
               corners)
TARSUS_MEMBERS(SourceMesh, name, material, skin, joint, bind, influences, joints, weights,
               positions, normals, tangents, signs, uvs, indices, targets, appearance, duals)
TARSUS_MEMBERS(Socket, name, joint, bind, camera, light)
TARSUS_MEMBERS(SourceImage, name, bytes, path, fault)
TARSUS_MEMBERS(Appearance, materials, parts, images, used, required, copyright)
TARSUS_MEMBERS(HumanBone, name, joint)
TARSUS_MEMBERS(Expression::Morph, target, weight)
TARSUS_MEMBERS(Expression, name, is_binary, morphs)
TARSUS_MEMBERS(Spring, name, joints, groups, center, tail, direction)
TARSUS_MEMBERS(Avatar, version, humanoid, expressions, springs, colliders, groups)
TARSUS_MEMBERS(GltfFile, json, buffers)
TARSUS_MEMBERS(Original, file, axes, scale)
TARSUS_MEMBERS(Scene, joints, skins, clips, meshes, sockets, appearance, avatar, original, up,
               graph)
TARSUS_MEMBERS(Source, scene, unit, notes, archive)

template <class T>
constexpr bool kIsPlain = std::is_trivially_copyable_v<T>;

template <class T>
concept Sequence = requires(T items) { items.resize(0); };

template <class T>
concept PlainSequence = Sequence<T> && kIsPlain<typename T::value_type>;

template <class T>
concept Shared = requires(T pointer) { pointer.use_count(); };

struct Packer {
  std::string bytes;
  /// What is shared, as the times of a clip's curves are, is written once and then by its number.
  std::map<const void*, std::size_t> numbers{{nullptr, 0}};

  template <class T>
  void pass(const T& value) {
    if constexpr (kIsPlain<T>) {
      bytes.append(reinterpret_cast<const char*>(&value), sizeof(value));
    } else if constexpr (PlainSequence<T>) {
      pass(value.size());
      bytes.append(reinterpret_cast<const char*>(value.data()), std::span(value).size_bytes());
    } else if constexpr (Sequence<T>) {
      pass(value.size());
      for (const auto& item : value) pass(item);
    } else if constexpr (Shared<T>) {
      const auto [entry, is_new] = numbers.emplace(value.get(), numbers.size());
      pass(entry->second);
      if (is_new) pass(*value);
    } else if constexpr (requires { value.has_value(); }) {
      pass(value.has_value());
      if (value) pass(*value);
    } else {
      pass_members(*this, value);
    }
  }
};

struct Unpacker {
  Bytes left;
  bool is_cut = false;
  std::vector<std::shared_ptr<const void>> shared{nullptr};

  template <class T>
  T take() {
    T value{};
    pass(value);
    return value;
  }

  template <class T>
  void pass(T& value) {
    if constexpr (kIsPlain<T>) {
      is_cut |= left.size() < sizeof(value);
      if (is_cut) return;
      std::memcpy(static_cast<void*>(&value), left.data(), sizeof(value));
      left = left.subspan(sizeof(value));
    } else if constexpr (PlainSequence<T>) {
      const auto count = take<std::size_t>();
      is_cut |= count > left.size() / sizeof(value[0]);
      if (is_cut || count == 0) return;
      value.resize(count);
      std::memcpy(static_cast<void*>(value.data()), left.data(), count * sizeof(value[0]));
      left = left.subspan(count * sizeof(value[0]));
    } else if constexpr (Sequence<T>) {
      const auto count = take<std::size_t>();
      is_cut |= count > left.size();
      if (is_cut) return;
      value.resize(count);
      for (auto& item : value) pass(item);
    } else if constexpr (Shared<T>) {
      using Item = std::remove_const_t<typename T::element_type>;
      const auto number = take<std::size_t>();
      if (number == shared.size()) shared.push_back(std::make_shared<Item>(take<Item>()));
      is_cut |= number >= shared.size();
      if (!is_cut) value = std::static_pointer_cast<const Item>(shared[number]);
    } else if constexpr (requires { value.has_value(); }) {
      if (take<bool>()) pass(value.emplace());
    } else {
      pass_members(*this, value);
    }
  }
};

}  // namespace

std::string pack_source(const Source& source) {
  Packer packer;
  packer.pass(source);
  return std::move(packer.bytes);
}

Result<Source> unpack_source(Bytes bytes) {
  Unpacker unpacker{bytes};
  auto source = unpacker.take<Source>();
  if (unpacker.is_cut || !unpacker.left.empty())
    return failure(ErrorCode::kBadInput, "the packed scene is damaged");
  return validate(source.scene).map([&] { return std::move(source); });
}

}  // namespace tarsus
