// tinygltf is a header; Debian's binary of it serves no other target.

#ifdef __wasm__

#include <nlohmann/json.hpp>
#include <sstream>

// Its writers, which Tarsus never calls, name a file stream even when told to use no files.
namespace std {
struct absent_file : ostringstream {
  using ostringstream::ostringstream;
  bool is_open() const { return false; }
  void close() {}
};
}  // namespace std
#define ofstream absent_file

#define TINYGLTF_IMPLEMENTATION
#include <tiny_gltf.h>

#endif
