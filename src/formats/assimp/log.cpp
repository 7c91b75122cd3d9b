#include "log.hpp"

#include <assimp/cimport.h>

#include <algorithm>

namespace tarsus::assimp {
namespace {

std::mutex log_mutex;

// NOLINTNEXTLINE(readability-non-const-parameter): it is the listener, and is changed.
void pass_on(const char* line, char* listener) {
  reinterpret_cast<ImportLog*>(listener)->add(line);
}

}  // namespace

ImportLog::ImportLog() : lock_(log_mutex) {
  const aiLogStream stream{pass_on, reinterpret_cast<char*>(this)};
  aiAttachLogStream(&stream);
}

ImportLog::~ImportLog() { aiDetachAllLogStreams(); }

void ImportLog::add(std::string_view line) {
  const auto has = [&](std::string_view words) {
    return line.find(words) != std::string_view::npos;
  };
  ran_out_of_memory_ = ran_out_of_memory_ || has("bad_alloc");
  lost_motion_ = lost_motion_ || has("failed to read source object for Animation");
  if (first_fault_.empty() && line.starts_with("Error") && (has("FBX-DOM") || has("FBX-Parser"))) {
    line.remove_prefix(line.find("FBX-"));
    first_fault_ = line.substr(0, std::min<std::size_t>(line.find('\n'), 200));
  }
}

Result<std::vector<std::string>> ImportLog::outcome() const {
  if (ran_out_of_memory_)
    return failure(ErrorCode::kLimit,
                   "it declares more than the limit on memory for a file of this size");
  if (lost_motion_) {
    return failure(ErrorCode::kBadInput, "Assimp cannot read one of its curves" +
                                             (first_fault_.empty() ? "" : ": " + first_fault_));
  }
  if (first_fault_.empty()) return {};
  return std::vector{"warning: Assimp left out a part that it cannot read: " + first_fault_};
}

}  // namespace tarsus::assimp
