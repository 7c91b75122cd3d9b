#include "legs/walk/choose_gait.hpp"

#include <algorithm>

namespace tarsus {

Result<Gait> choose_gait(const Robot& robot, std::span<const Gait> own, std::string_view name) {
  const std::vector<std::string_view> known = gait_names(robot);
  if (name.empty() && !known.empty()) name = known.front();
  if (const auto found = std::ranges::find(own, name, &Gait::name); found != own.end())
    return *found;
  if (known.empty() && robot.stance())
    return failure(ErrorCode::kNoSolution, "it takes two legs to walk");
  return make_gait(robot, name).map_error([&](const Error& error) {
    std::string message = error.message();
    for (const Gait& gait : own) {
      if (error.code() == ErrorCode::kInvalidArgument) message += ", " + gait.name;
    }
    return Error(error.code(), message);
  });
}

}  // namespace tarsus
