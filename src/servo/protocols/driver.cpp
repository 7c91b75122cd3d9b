#include "servo/protocols/driver.hpp"

namespace tarsus::detail {

Result<void> ServoDriver::move(std::span<const ServoTarget> targets, double seconds,
                               std::optional<HealthQuery> query) {
  if (auto put = put_move(targets, seconds); !put) return put;
  if (query) {
    put_query(*query);
    wire_.forget();
  }
  return wire_.send();
}

Result<bool> ServoDriver::hear(HealthQuery query, ServoHealth& health) {
  return wire_.find_arrived([&](Octets heard) { return parse_health(heard, query, health); });
}

Result<ServoHealth> ServoDriver::examine(int channel) {
  ServoHealth health;
  for (HealthQuery query{channel}; query.part < health_parts(); ++query.part) {
    put_query(query);
    const Result<void> asked =
        wire_.ask_servo(channel, [&](Octets heard) { return parse_health(heard, query, health); });
    if (!asked) return failure(asked.error());
  }
  return health;
}

Result<bool> ServoDriver::answers(int channel) {
  const Result<ServoHealth> health = examine(channel);
  if (!health && health.error().code() == ErrorCode::kIo) return failure(health.error());
  return health.has_value();
}

std::size_t run_of_channels(std::span<const ServoTarget> targets) noexcept {
  std::size_t count = 1;
  while (count < targets.size() && targets[count].channel == targets[count - 1].channel + 1) {
    ++count;
  }
  return count;
}

}  // namespace tarsus::detail
