// Opens the archive of a packed GLB on the skeleton that its nodes make.

#include <optional>

#include "bridge.hpp"
#include "tarsus/anim/archive.hpp"

namespace tarsus::web {

struct Packed {
  std::vector<std::byte> bytes;
  std::vector<Joint> joints;
  std::optional<Error> error;
};

TARSUS_EXPORT(Held<Packed>*, packed_create, (std::size_t size)) {
  return new Held<Packed>({std::vector<std::byte>(size)});
}

TARSUS_EXPORT(std::byte*, packed_bytes, (Held<Packed> * packed)) {
  return packed->value.bytes.data();
}

/// Returns the room for its name.
TARSUS_EXPORT(char*, packed_add_joint, (Held<Packed> * packed, int parent, std::size_t name_size)) {
  packed->value.joints.push_back({std::string(name_size, 0), parent});
  return packed->value.joints.back().name.data();
}

// These three are of the joint that was added last.

TARSUS_EXPORT(void, packed_translate, (Held<Packed> * packed, float x, float y, float z)) {
  packed->value.joints.back().rest.translation = {x, y, z};
}

TARSUS_EXPORT(void, packed_rotate,
              (Held<Packed> * packed, double x, double y, double z, double w)) {
  packed->value.joints.back().rest.rotation = cast<float>(normalized(Quatd{x, y, z, w}));
}

TARSUS_EXPORT(void, packed_scale, (Held<Packed> * packed, float x, float y, float z)) {
  packed->value.joints.back().rest.scale = {x, y, z};
}

/// Null after an error, which the next two tell.
TARSUS_EXPORT(Held<Archive>*, packed_open, (Held<Packed> * packed)) {
  Packed& given = packed->value;
  Result<Archive> archive = Skeleton::create(given.joints).and_then([&](const Skeleton& skeleton) {
    return Archive::from_bytes(std::move(given.bytes), skeleton);
  });
  if (archive) return new Held<Archive>(std::move(*archive));
  given.error = archive.error();
  return nullptr;
}

TARSUS_EXPORT(const std::string_view*, packed_error, (const Held<Packed>* packed)) {
  static std::string_view message;
  if (const std::optional<Error>& error = packed->value.error) message = error->message();
  return &message;
}

TARSUS_EXPORT(bool, packed_is_unsupported, (const Held<Packed>* packed)) {
  const std::optional<Error>& error = packed->value.error;
  return error && error->code() == ErrorCode::kUnsupported;
}

}  // namespace tarsus::web
