#include "tarsus/anim/simd.hpp"

#include <algorithm>
#include <cstdlib>
#include <string>

#include "anim/kernels.hpp"

namespace tarsus {
namespace {

using detail::Kernels;

const Kernels* find_kernels(std::string_view name) {
  const auto upper = [](char c) { return c >= 'a' && c <= 'z' ? c - 'a' + 'A' : c; };
  const auto is = [&](std::string_view known) {
    return std::ranges::equal(name, known, {}, upper);
  };
  // Highway has two names for plain C++, and which one a build has depends on its compiler.
  if (is("SCALAR")) name = "EMU128";
  for (const Kernels* kernels : detail::supported_kernels()) {
    if (is(kernels->name)) return kernels;
  }
  return nullptr;
}

std::string_view wanted_target() {
  const char* name = std::getenv("TARSUS_SIMD");  // NOLINT(concurrency-mt-unsafe): only read.
  return name != nullptr ? name : "";
}

}  // namespace

std::atomic<const Kernels*> detail::chosen_kernels{nullptr};

const Kernels& detail::choose_kernels() noexcept {
  const Kernels* wanted = find_kernels(wanted_target());
  const Kernels* choice = wanted != nullptr ? wanted : supported_kernels().front();
  // A choice that select_simd() made in the meantime stands.
  const Kernels* earlier = nullptr;
  return chosen_kernels.compare_exchange_strong(earlier, choice) ? *choice : *earlier;
}

std::string_view simd_target() noexcept { return detail::kernels().name; }

std::vector<std::string_view> simd_targets() {
  std::vector<std::string_view> names;
  for (const Kernels* kernels : detail::supported_kernels()) names.emplace_back(kernels->name);
  return names;
}

Result<void> select_simd(std::string_view target) {
  const Kernels* kernels = find_kernels(target);
  if (kernels == nullptr) {
    std::string message = "this build cannot run '" + std::string(target) + "' on this CPU; it has";
    for (const std::string_view name : simd_targets()) message.append(" ").append(name);
    return failure(ErrorCode::kInvalidArgument, message);
  }
  detail::chosen_kernels = kernels;
  return {};
}

Result<void> select_simd_from_environment() {
  if (wanted_target().empty()) return {};
  return select_simd(wanted_target()).map_error([](const Error& error) {
    return error.at("TARSUS_SIMD");
  });
}

}  // namespace tarsus
