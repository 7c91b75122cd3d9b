#include "tarsus/formats/fbx.hpp"

namespace tarsus {

Result<Source> read_collada(Bytes /*bytes*/, const std::string& path,
                            const ReadOptions& /*options*/, const Files& /*files*/) {
  return failure(ErrorCode::kUnsupported,
                 path +
                     ": COLLADA needs Assimp, and this Tarsus was built without "
                     "TARSUS_WITH_ASSIMP. Convert the file to glTF or FBX first.");
}

const Format kColladaFormat{"collada", "COLLADA", {".dae"}, is_collada, read_collada};

}  // namespace tarsus
