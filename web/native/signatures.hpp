#pragma once

#include <string_view>
#include <type_traits>
#include <vector>

#include "tarsus/fields/fields.hpp"

// Outside WebAssembly, an export or an import only enters its signature in a list.

namespace tarsus::web {

template <class T>
struct Sent;
template <class T>
struct Reply;
template <class T>
struct Live;

struct Signature {
  std::string_view file;
  bool is_import = false;
  std::string_view name;
  /// As they are written.
  std::string_view returned;
  std::string_view parameters;
  /// For the result and then each parameter: the record that it carries, or null.
  std::vector<Fields (*)()> records;
};

inline std::vector<Signature>& signatures() {
  static std::vector<Signature> all;
  return all;
}

template <class T>
inline constexpr Fields (*kRecordIn)() = nullptr;
template <class T>
  requires requires(T record) { fields_of(record); }
inline constexpr Fields (*kRecordIn<Sent<T>*>)() = default_fields<T>;
template <class T>
inline constexpr Fields (*kRecordIn<Reply<T>*>)() = default_fields<T>;
template <class T>
inline constexpr Fields (*kRecordIn<Reply<Live<T>>*>)() = default_fields<T>;

template <class Returned, class... Parameters>
bool enter(Signature signature, Returned (* /*function*/)(Parameters...)) noexcept {
  signature.records = {kRecordIn<Returned>, kRecordIn<Parameters>...};
  signatures().push_back(signature);
  return true;
}

}  // namespace tarsus::web

// NOLINTBEGIN(bugprone-macro-parentheses): these arguments are types and parameter lists.
#define TARSUS_EXPORT(Returned, name, parameters)                                            \
  Returned name parameters;                                                                  \
  const bool name##_entered = enter({__FILE__, false, #name, #Returned, #parameters}, name); \
  Returned name parameters
// An import stands in for a function, and is named as one.
#define TARSUS_IMPORT(Returned, name, parameters)                                           \
  inline constexpr struct {                                                                 \
    template <class... Arguments>                                                           \
    Returned operator()(Arguments... /*arguments*/) const {                                 \
      return std::type_identity_t<Returned>();                                              \
    }                                                                                       \
  } name; /* NOLINT(readability-identifier-naming) */                                       \
  inline const bool name##_entered = enter({__FILE__, true, #name, #Returned, #parameters}, \
                                           static_cast<Returned(*) parameters>(nullptr))
// NOLINTEND(bugprone-macro-parentheses)
