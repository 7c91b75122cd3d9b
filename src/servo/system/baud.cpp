// Apart from serial.cpp, since the kernel's termios and the C library's cannot be in one file.

#include "servo/system/descriptor.hpp"

#if defined(__linux__) && defined(TARSUS_HAS_DEVICES)

#include <asm/termbits.h>
#include <sys/ioctl.h>

#include <cmath>

namespace tarsus::detail {

bool set_unlisted_baud(const Descriptor& port, int baud) {
  termios2 settings{};
  if (ioctl(port.number(), TCGETS2, &settings) != 0) return false;
  settings.c_cflag = (settings.c_cflag & ~static_cast<tcflag_t>(CBAUD | CIBAUD)) | BOTHER;
  settings.c_ispeed = settings.c_ospeed = static_cast<speed_t>(baud);
  // A driver takes the nearest rate that it has, and a UART bears an error of 3 %.
  return ioctl(port.number(), TCSETS2, &settings) == 0 &&
         ioctl(port.number(), TCGETS2, &settings) == 0 &&
         std::abs(static_cast<double>(settings.c_ospeed) / baud - 1) < 0.03;
}

}  // namespace tarsus::detail

#elif defined(__APPLE__)

#include <sys/ioctl.h>
#include <termios.h>

namespace tarsus::detail {

// termios ends at 230,400 baud. The request is IOSSIOSPEED, whose header only IOKit has. It must
// come after the last tcsetattr, which would undo it.
bool set_unlisted_baud(const Descriptor& port, int baud) {
  auto speed = static_cast<speed_t>(baud);
  return ioctl(port.number(), _IOW('T', 2, speed_t), &speed) == 0;
}

}  // namespace tarsus::detail

#endif
