#pragma once

#include <cstddef>
#include <functional>
#include <string>

#include "tarsus/core/result.hpp"

namespace tarsus::detail {

/// Runs a library that is not safe with damaged files, and returns the bytes that `work` makes.
/// On Unix that happens in a process of its own, whose memory and CPU time are limited in
/// proportion to `input_bytes`: a crash or a runaway is then an error that names `library`.
/// Anywhere, so is an exception. `work` can change nothing for the caller, and must take no lock
/// that threads share.
[[nodiscard]] Result<std::string> run_isolated(const std::string& library, std::size_t input_bytes,
                                               const std::function<Result<std::string>()>& work);

}  // namespace tarsus::detail
