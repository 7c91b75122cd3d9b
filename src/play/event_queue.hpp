#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <utility>

#include "tarsus/play/graph_state.hpp"
#include "tarsus/play/playback.hpp"

namespace tarsus::detail {

/// Holds an update's events until it is done, so that a listener sees the result and can give
/// commands. More than it holds come only from a very long update; those are told at once, and the
/// state refuses commands meanwhile.
class EventQueue {
 public:
  EventQueue(EventSink listener, GraphState& state) noexcept
      : listener_(listener), state_(&state) {}

  /// Empty without a listener.
  [[nodiscard]] EventSink sink() const noexcept {
    return listener_ ? EventSink(*this) : EventSink();
  }

  void operator()(const Event& event) const {
    if (count_ == events_.size()) {
      state_->inner.is_busy = 1;
      flush();
      state_->inner.is_busy = 0;
    }
    events_[count_++] = &event;
  }

  [[nodiscard]] bool is_empty() const noexcept { return count_ == 0; }

  void flush() const {
    for (const Event* event : std::span(events_).first(std::exchange(count_, 0))) listener_(*event);
  }

 private:
  EventSink listener_;
  GraphState* state_;
  mutable std::array<const Event*, 64> events_;
  mutable std::size_t count_ = 0;
};

[[nodiscard]] inline Result<void> check_not_busy(const GraphState& state) {
  if (state.inner.is_busy == 0) return {};
  return failure(ErrorCode::kLimit,
                 "an update with over 64 events takes no commands from its listener");
}

}  // namespace tarsus::detail
