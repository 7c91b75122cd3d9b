// toml++ needs file streams, which WebAssembly's library lacks.

#include "tarsus/text/toml.hpp"

namespace tarsus {

Result<Value> parse_toml(Bytes /*bytes*/, const std::string& name) {
  return failure(ErrorCode::kUnsupported,
                 name + ": this build of Tarsus reads no TOML. Parse it, and give what it holds.");
}

}  // namespace tarsus
