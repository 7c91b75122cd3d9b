// Takes the reader's place in a build without urdfdom.

#include "tarsus/formats/mjcf.hpp"
#include "tarsus/formats/urdf.hpp"

namespace tarsus {

Result<UrdfRobot> read_urdf(Bytes /*bytes*/, const std::string& path,
                            const UrdfOptions& /*options*/, const Files* /*files*/) {
  return failure(
      ErrorCode::kUnsupported,
      path + ": this build of Tarsus does not read URDF or MJCF. Install urdfdom and tinyxml2, " +
          "and configure it with -DTARSUS_WITH_URDF=ON.");
}

Result<UrdfRobot> read_mjcf(Bytes bytes, const std::string& path, const UrdfOptions& options,
                            const Files* files) {
  return read_urdf(bytes, path, options, files);
}

bool is_mjcf(Bytes /*bytes*/) { return false; }

bool is_xacro(Bytes /*bytes*/) { return false; }

Result<std::vector<std::byte>> expand_xacro(const std::string& path) {
  return failure(read_urdf({}, path).error());
}

}  // namespace tarsus
