#include "tarsus/core/result.hpp"

#include "core/concat.hpp"

// Link-time optimisation would put these back into each caller.
#ifdef __GNUC__
#define TARSUS_ONE_COPY [[gnu::noinline]]
#else
#define TARSUS_ONE_COPY
#endif

namespace tarsus {

TARSUS_ONE_COPY Error::Error(ErrorCode code, std::string message)
    : code_(code), message_(std::move(message)) {}
TARSUS_ONE_COPY Error::Error(const Error& other) = default;
TARSUS_ONE_COPY Error::Error(Error&& other) noexcept = default;
TARSUS_ONE_COPY Error& Error::operator=(const Error& other) = default;
TARSUS_ONE_COPY Error& Error::operator=(Error&& other) noexcept = default;
TARSUS_ONE_COPY Error::~Error() = default;

Error Error::at(const std::string& place) const {
  return {code_, detail::concat(place, ": ", message_)};
}

}  // namespace tarsus
