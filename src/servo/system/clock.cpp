#include <algorithm>
#include <chrono>
#include <ctime>

#include "tarsus/servo/bus.hpp"

#ifdef _WIN32
#include <windows.h>
#endif

namespace tarsus {

#ifdef _WIN32
namespace {

/// Sleep wakes only on the system's tick of 15.6 ms, which is most of a servo's frame.
void nap(double seconds) {
  constexpr DWORD kHighResolution = 2;  // Since Windows 10, version 1803.
  const HANDLE timer = CreateWaitableTimerExW(nullptr, nullptr, kHighResolution, TIMER_ALL_ACCESS);
  LARGE_INTEGER due{};
  due.QuadPart = -static_cast<LONGLONG>(seconds * 1e7);
  if (timer != nullptr && SetWaitableTimer(timer, &due, 0, nullptr, nullptr, FALSE) != 0) {
    WaitForSingleObject(timer, INFINITE);
  } else {
    Sleep(static_cast<DWORD>(seconds * 1000));
  }
  if (timer != nullptr) CloseHandle(timer);
}

}  // namespace
#endif

double SteadyClock::now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

// A signal cuts a nap short, so the time is looked at again after each.
void SteadyClock::sleep_until(double time) {
  while (now() < time) {
    const double seconds = std::clamp(time - now(), 0.0, 0.5);
#ifdef _WIN32
    nap(seconds);
#else
    timespec nap{};
    nap.tv_nsec = static_cast<long>(seconds * 1e9);
    nanosleep(&nap, nullptr);
#endif
  }
}

}  // namespace tarsus
