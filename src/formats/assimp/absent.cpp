#include "tarsus/formats/fbx.hpp"

namespace tarsus {

Result<Source> read_fbx(Bytes /*bytes*/, const std::string& path, const ReadOptions& /*options*/,
                        const Files& /*files*/) {
  return failure(ErrorCode::kUnsupported,
                 path +
                     ": FBX and COLLADA need Assimp, and this Tarsus was built without "
                     "TARSUS_WITH_ASSIMP. Convert the file to glTF first.");
}

Result<Source> read_collada(Bytes bytes, const std::string& path, const ReadOptions& options,
                            const Files& files) {
  return read_fbx(bytes, path, options, files);
}

}  // namespace tarsus
