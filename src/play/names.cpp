#include "play/names.hpp"

#include <string>
#include <vector>

#include "tarsus/core/messages.hpp"

namespace tarsus::detail {

Result<int> index_among(std::size_t count, FunctionRef<std::string_view(std::size_t)> name_at,
                        std::string_view name, const char* kind) {
  for (std::size_t i = 0; i < count; ++i) {
    if (name_at(i) == name) return static_cast<int>(i);
  }
  std::vector<std::string> known(count);
  for (std::size_t i = 0; i < count; ++i) known[i] = name_at(i);
  return failure(ErrorCode::kBadInput, "no " + std::string(kind) + " is named '" +
                                           std::string(name) + "'" + suggest(name, known));
}

Result<int> joint_by_name(const Skeleton& skeleton, std::string_view name) {
  return index_by_name(skeleton.joints(), &Joint::name, name, "joint");
}

}  // namespace tarsus::detail
