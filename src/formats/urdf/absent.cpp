// Takes the reader's place in a build without urdfdom.

#include "tarsus/formats/urdf.hpp"

namespace tarsus {

Result<UrdfRobot> read_urdf(Bytes /*bytes*/, const std::string& path,
                            const UrdfOptions& /*options*/, const Files* /*files*/) {
  return failure(ErrorCode::kUnsupported,
                 path +
                     ": this build of Tarsus does not read URDF. Install urdfdom and tinyxml2, " +
                     "and configure it with -DTARSUS_WITH_URDF=ON.");
}

bool is_xacro(Bytes /*bytes*/) { return false; }

Result<std::vector<std::byte>> expand_xacro(const std::string& path) {
  return failure(read_urdf({}, path).error());
}

}  // namespace tarsus
