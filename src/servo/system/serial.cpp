// Serial ports through termios: Linux, macOS and the BSDs.

#include "servo/system/serial.hpp"

#include "servo/system/descriptor.hpp"

#ifdef TARSUS_HAS_DEVICES
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/select.h>
#include <termios.h>
#ifdef __linux__
#include <linux/serial.h>
#endif
#endif

namespace tarsus {

#ifdef TARSUS_HAS_DEVICES

namespace {

bool set_listed_baud(const detail::Descriptor& port, speed_t code) {
  termios settings{};
  // tcsetattr succeeds if it made any of the changes, so the speed is read back.
  return tcgetattr(port.number(), &settings) == 0 && cfsetspeed(&settings, code) == 0 &&
         tcsetattr(port.number(), TCSANOW, &settings) == 0 &&
         tcgetattr(port.number(), &settings) == 0 && cfgetospeed(&settings) == code;
}

bool takes_baud(const detail::Descriptor& port, int baud) {
#ifdef __linux__
  // clang-format off
  for (const auto& [rate, code] : {
      std::pair<int, speed_t>{9600, B9600}, {19'200, B19200}, {38'400, B38400}, {57'600, B57600},
      {115'200, B115200}, {230'400, B230400}, {460'800, B460800}, {500'000, B500000},
      {921'600, B921600}, {1'000'000, B1000000}, {2'000'000, B2000000}, {3'000'000, B3000000},
      {4'000'000, B4000000}}) {
    if (rate == baud) return set_listed_baud(port, code);
  }
  // clang-format on
  return detail::set_unlisted_baud(port, baud);
#elif defined(__APPLE__)
  return set_listed_baud(port, static_cast<speed_t>(baud)) || detail::set_unlisted_baud(port, baud);
#else
  return set_listed_baud(port, static_cast<speed_t>(baud));
#endif
}

/// Eight bits, no parity, one stop bit, no flow control, and no byte translated.
Result<void> configure_port(const detail::Descriptor& port, int baud) {
  termios settings{};
  if (tcgetattr(port.number(), &settings) != 0) return port.failed("it is not a serial port", 0);
  cfmakeraw(&settings);
  settings.c_iflag &= ~static_cast<tcflag_t>(IXOFF | IXANY);
  settings.c_cflag &= ~static_cast<tcflag_t>(CSTOPB | CRTSCTS);
  settings.c_cflag |= CLOCAL | CREAD;
#ifdef __APPLE__
  // tcsetattr refuses an unlisted rate that an earlier program has left.
  cfsetspeed(&settings, B9600);
#endif
  if (tcsetattr(port.number(), TCSANOW, &settings) != 0) return port.failed("cannot set it up");
  if (!takes_baud(port, baud)) return port.failed(detail::refused_baud(baud), 0);
#ifdef __linux__
  // Has an FTDI adapter pass replies on at once. Other ports refuse, which does no harm.
  if (serial_struct driver{}; ioctl(port.number(), TIOCGSERIAL, &driver) == 0) {
    driver.flags |= ASYNC_LOW_LATENCY;
    ioctl(port.number(), TIOCSSERIAL, &driver);
  }
#endif
  return {};
}

class SerialPort final : public ServoBus {
 public:
  explicit SerialPort(detail::Descriptor port) : port_(std::move(port)) {}

  Result<void> write(int /*address*/, Bytes bytes) override {
    const double deadline = clock_.now() + detail::kStallSeconds;
    tcflush(port_.number(), TCIFLUSH);
    // Frames must not queue up: the robot would go on moving after it was told to stop.
    while (bytes_queued() > bytes.size()) {
      if (clock_.now() > deadline) return stalled();
      clock_.sleep_until(clock_.now() + 0.001);
    }
    while (!bytes.empty()) {
      const ssize_t count = ::write(port_.number(), bytes.data(), bytes.size());
      if (count > 0) {
        bytes = bytes.subspan(static_cast<std::size_t>(count));
      } else if (count < 0 && errno != EAGAIN && errno != EINTR) {
        return port_.failed("the port was lost");
      } else if (clock_.now() > deadline) {
        return stalled();
      } else {
        await(POLLOUT, 10);
      }
    }
    return {};
  }

  Result<std::size_t> read(int /*address*/, std::span<std::byte> bytes) override {
    return read_within(detail::kAnswerMilliseconds, bytes);
  }

  Result<std::size_t> read_arrived(std::span<std::byte> bytes) override {
    return read_within(0, bytes);
  }

  bool set_baud(int baud) override { return takes_baud(port_, baud); }

 private:
  Result<std::size_t> read_within(int milliseconds, std::span<std::byte> bytes) {
    if (!await(POLLIN, milliseconds)) return 0;
    const ssize_t count = ::read(port_.number(), bytes.data(), bytes.size());
    if (count > 0) return static_cast<std::size_t>(count);
    if (count < 0 && (errno == EAGAIN || errno == EINTR)) return 0;
    return port_.failed("the port was lost", count < 0 ? errno : 0);
  }

  bool await(short event, int milliseconds) {
#ifdef __APPLE__
    // There, poll does not support devices.
    if (port_.number() < FD_SETSIZE) {
      fd_set ports{};
      FD_SET(port_.number(), &ports);
      timeval patience{0, milliseconds * 1000};
      return select(port_.number() + 1, event == POLLIN ? &ports : nullptr,
                    event == POLLOUT ? &ports : nullptr, nullptr, &patience) > 0;
    }
#endif
    pollfd watched{port_.number(), event, 0};
    return poll(&watched, 1, milliseconds) > 0;
  }

  std::size_t bytes_queued() {
    int count = 0;
    return ioctl(port_.number(), TIOCOUTQ, &count) == 0 ? static_cast<std::size_t>(count) : 0;
  }

  /// Drops what is waiting, which would be stale if the port woke, and would hold up closing it.
  Result<void> stalled() {
    tcflush(port_.number(), TCOFLUSH);
    return port_.failed("the port has stopped taking bytes", 0);
  }

  detail::Descriptor port_;
  SteadyClock clock_;
};

}  // namespace

Result<std::unique_ptr<ServoBus>> detail::open_serial_port(const std::string& device, int baud) {
  Result<detail::Descriptor> port = detail::Descriptor::open_alone(device);
  if (!port) return failure(port.error());
  if (const auto set = configure_port(*port, baud); !set) return failure(set.error());
  return std::make_unique<SerialPort>(std::move(*port));
}

#elif !defined(_WIN32)

Result<std::unique_ptr<ServoBus>> detail::open_serial_port(const std::string& device,
                                                           int /*baud*/) {
  return failure(ErrorCode::kUnsupported, device + ": this system has no serial ports");
}

#endif

Result<std::unique_ptr<ServoBus>> open_bus(const std::string& device,
                                           const ServoController& controller) {
  if (controller.protocol == ServoProtocol::kPca9685) return detail::open_i2c_bus(device);
  return detail::open_serial_port(device, controller.baud);
}

}  // namespace tarsus
