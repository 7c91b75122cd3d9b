#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "tarsus/core/result.hpp"
#include "tarsus/fields/types.hpp"

// What every WebAssembly entry shares with src/module.ts. A call takes and gives numbers, booleans,
// handles, addresses, and records by their tables of fields. `declare` writes each entry's
// native.ts from these very signatures, so tsc checks every call.

#ifdef __wasm__
#define TARSUS_EXPORT(Returned, name, parameters) \
  extern "C" __attribute__((export_name(#name))) Returned name parameters
#define TARSUS_IMPORT(Returned, name, parameters) \
  extern "C" __attribute__((import_module("host"), import_name(#name))) Returned name parameters
#else
#include "signatures.hpp"
#endif

namespace tarsus::web {

/// Whatever JavaScript holds by its address, and frees with `release`.
struct Handle {
  Handle() = default;
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  virtual ~Handle() = default;
};

template <class T>
struct Held final : Handle {
  explicit Held(T from) : value(std::move(from)) {}
  T value;
};

/// A value on its way in. The export that is given it must receive() it, which frees it.
template <class T>
struct Sent;
/// A value on its way out, until the next one. Null stands for an error.
template <class T>
struct Reply;
/// Says where a T's live fields are.
template <class T>
struct Live {};

[[nodiscard]] Value take_message(void* sent);
[[nodiscard]] void* put_message(const Value& value);
/// Keeps it for JavaScript to throw.
void keep_error(const Error& error);

[[nodiscard]] inline Value receive(Sent<Value>* sent) { return take_message(sent); }
[[nodiscard]] std::vector<std::byte> receive(Sent<std::vector<std::byte>>* sent);

template <class T>
[[nodiscard]] Result<T> receive(Sent<T>* sent) {
  return from_value<T>(take_message(sent), Spelling::kCamel);
}

template <class T>
[[nodiscard]] Reply<T>* reply(T record) {
  return static_cast<Reply<T>*>(put_message(to_value(std::move(record), Spelling::kCamel)));
}

template <class T>
[[nodiscard]] Reply<T>* reply(Result<T> result) {
  if (result) return reply(std::move(*result));
  keep_error(result.error());
  return nullptr;
}

[[nodiscard]] Value layout_of(const Fields& fields);

/// `state` must stay where it is.
template <class T>
[[nodiscard]] Reply<Live<T>>* reply_live(T& state) {
  return static_cast<Reply<Live<T>>*>(put_message(layout_of(fields_of(state))));
}

/// A handle or, with the error kept, null.
template <class T>
[[nodiscard]] Held<T>* hold(Result<T> result) {
  if (result) return new Held<T>(std::move(*result));
  keep_error(result.error());
  return nullptr;
}

/// Whether it succeeded; if not, the error is kept.
[[nodiscard]] bool succeeded(const Result<void>& result);

}  // namespace tarsus::web
