#pragma once

#include <type_traits>
#include <utility>

namespace tarsus {

template <class Signature>
class FunctionRef;

/// A callback that never allocates. It only refers to its lambda: pass one, and do not keep one.
template <class Return, class... Arguments>
class FunctionRef<Return(Arguments...)> {
 public:
  FunctionRef() = default;

  template <class Callable>
    requires(!std::is_same_v<Callable, FunctionRef> && std::is_class_v<Callable> &&
             std::is_invocable_r_v<Return, const Callable&, Arguments...>)
  FunctionRef(const Callable& callable) noexcept  // NOLINT(google-explicit-constructor)
      : callable_(&callable), call_([](const void* stored, Arguments... arguments) -> Return {
          return (*static_cast<const Callable*>(stored))(std::forward<Arguments>(arguments)...);
        }) {}

  /// Whether there is anything to call.
  explicit operator bool() const noexcept { return call_ != nullptr; }

  Return operator()(Arguments... arguments) const {
    return call_(callable_, std::forward<Arguments>(arguments)...);
  }

 private:
  const void* callable_ = nullptr;
  Return (*call_)(const void*, Arguments...) = nullptr;
};

}  // namespace tarsus
