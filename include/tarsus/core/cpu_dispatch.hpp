#pragma once

// Plain loops over doubles, compiled a second time for x86 processors since 2013. Multiplies and
// adds are not fused there either, so the bits are the same. The frame path has Highway for this.

namespace tarsus::detail {

#if defined(__x86_64__) && defined(__GNUC__) && defined(NDEBUG) && !defined(_WIN32)

template <class Work>
__attribute__((target("avx2,bmi,bmi2"), flatten, noinline)) auto run_with_avx2(const Work& work) {
  return work();
}

template <class Work>
auto run_for_this_cpu(const Work& work) {
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")) return run_with_avx2(work);
  return work();
}

#else

template <class Work>
auto run_for_this_cpu(const Work& work) {
  return work();
}

#endif

}  // namespace tarsus::detail
