#include "c/arguments.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tarsus::c {
namespace {

template <class T>
bool check_all_finite(const char* name, std::span<const T> numbers, tarsus_error* error) {
  return std::ranges::all_of(numbers, [](T number) { return std::isfinite(number); }) ||
         refuse(std::string(name) + " must be finite", error);
}

}  // namespace

static_assert(static_cast<int>(ErrorCode::kIo) + 1 == TARSUS_ERROR_IO &&
              static_cast<int>(ErrorCode::kNoSolution) + 1 == TARSUS_ERROR_NO_SOLUTION);

bool report(const Error& cause, tarsus_error* error) {
  if (error == nullptr) return false;
  const std::string& text = cause.message();
  std::size_t size = std::min(text.size(), sizeof error->message - 1);
  // Not inside a character, which a strict decoder of UTF-8 would refuse.
  while (size > 0 && (static_cast<unsigned char>(text[size]) & 0xC0U) == 0x80U) --size;
  error->code = static_cast<std::int32_t>(cause.code()) + 1;
  error->message[text.copy(error->message, size)] = '\0';
  return false;
}

bool refuse(std::string message, tarsus_error* error) {
  return report({ErrorCode::kInvalidArgument, std::move(message)}, error);
}

bool check_count(const char* name, std::int32_t given, std::size_t needed, tarsus_error* error) {
  return std::cmp_equal(given, needed) ||
         refuse(name + (" is " + std::to_string(given)) + ", but must be " + std::to_string(needed),
                error);
}

bool check_finite(const char* name, std::span<const double> numbers, tarsus_error* error) {
  return check_all_finite(name, numbers, error);
}

bool check_finite(const char* name, std::span<const float> numbers, tarsus_error* error) {
  return check_all_finite(name, numbers, error);
}

bool check_at_least(const char* name, std::int32_t given, std::int32_t least, tarsus_error* error) {
  return given >= least || refuse(name + (" is " + std::to_string(given)) +
                                      ", but must be at least " + std::to_string(least),
                                  error);
}

bool check_array(const char* name, const void* first, std::int32_t count, tarsus_error* error) {
  if (count == 0 || (count > 0 && first != nullptr)) return true;
  return refuse(name + std::string(count > 0 ? " is null, but has" : " has") + " a count of " +
                    std::to_string(count),
                error);
}

}  // namespace tarsus::c

const char* tarsus_version() { return TARSUS_VERSION; }
