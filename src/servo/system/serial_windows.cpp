// Serial ports through the communications functions of Win32.

#ifdef _WIN32

#include <system_error>
#include <utility>

#include "servo/system/serial.hpp"
#include "tarsus/core/paths.hpp"

// Last, since its macros take common words.
#include <windows.h>

namespace tarsus::detail {
namespace {

using PortHandle = std::unique_ptr<void, decltype(&CloseHandle)>;

tl::unexpected<Error> port_failed(const std::string& device, const char* what, DWORD cause = 0) {
  const std::string reason =
      cause == 0 ? "" : ": " + std::system_category().message(static_cast<int>(cause));
  return failure(ErrorCode::kIo, device + ": " + what + reason);
}

class SerialPort final : public ServoBus {
 public:
  SerialPort(std::string device, PortHandle port)
      : device_(std::move(device)), port_(std::move(port)) {}

  Result<void> write(int /*address*/, Bytes bytes) override {
    const double deadline = clock_.now() + kStallSeconds;
    PurgeComm(port_.get(), PURGE_RXCLEAR);
    // Frames must not queue up: the robot would go on moving after it was told to stop.
    while (bytes_queued() > bytes.size()) {
      if (clock_.now() > deadline) return stalled();
      clock_.sleep_until(clock_.now() + 0.001);
    }
    const auto size = static_cast<DWORD>(bytes.size());
    DWORD count = 0;
    if (!set_timeouts(0)) return lost();
    if (WriteFile(port_.get(), bytes.data(), size, &count, nullptr) == 0)
      return GetLastError() == ERROR_SEM_TIMEOUT ? stalled() : lost();
    if (count < size) return stalled();
    return {};
  }

  Result<std::size_t> read(int /*address*/, std::span<std::byte> bytes) override {
    return read_within(kAnswerMilliseconds, bytes);
  }

  Result<std::size_t> read_arrived(std::span<std::byte> bytes) override {
    return read_within(0, bytes);
  }

  bool set_baud(int baud) override {
    // Every flag that is not set here is off: flow control, and all that drops or replaces bytes.
    DCB settings{};
    settings.DCBlength = sizeof settings;
    settings.BaudRate = static_cast<DWORD>(baud);
    settings.fBinary = TRUE;
    settings.ByteSize = 8;
    settings.Parity = NOPARITY;
    settings.StopBits = ONESTOPBIT;
    // As on opening under Unix. Some USB devices send nothing without these lines.
    settings.fDtrControl = DTR_CONTROL_ENABLE;
    settings.fRtsControl = RTS_CONTROL_ENABLE;
    // Unused, but SetCommState fails if they are equal.
    settings.XonChar = 0x11;
    settings.XoffChar = 0x13;
    if (SetCommState(port_.get(), &settings) == 0) return false;
    baud_ = settings.BaudRate;
    return true;
  }

 private:
  /// These values have a read return as soon as there is any byte, or at once without patience. A
  /// write may last until its bytes are on the wire, at ten bits each.
  bool set_timeouts(DWORD read_milliseconds) {
    COMMTIMEOUTS timeouts{.ReadIntervalTimeout = MAXDWORD,
                          .ReadTotalTimeoutMultiplier = read_milliseconds == 0 ? 0 : MAXDWORD,
                          .ReadTotalTimeoutConstant = read_milliseconds,
                          .WriteTotalTimeoutMultiplier = 10'000 / baud_,
                          .WriteTotalTimeoutConstant = static_cast<DWORD>(kStallSeconds * 1000)};
    return SetCommTimeouts(port_.get(), &timeouts) != 0;
  }

  Result<std::size_t> read_within(DWORD milliseconds, std::span<std::byte> bytes) {
    DWORD count = 0;
    if (!set_timeouts(milliseconds) ||
        ReadFile(port_.get(), bytes.data(), static_cast<DWORD>(bytes.size()), &count, nullptr) == 0)
      return lost();
    return count;
  }

  std::size_t bytes_queued() {
    DWORD errors = 0;
    COMSTAT status{};
    return ClearCommError(port_.get(), &errors, &status) != 0 ? status.cbOutQue : 0;
  }

  tl::unexpected<Error> lost() { return port_failed(device_, "the port was lost", GetLastError()); }

  /// Drops what is waiting, which would be stale if the port woke.
  tl::unexpected<Error> stalled() {
    PurgeComm(port_.get(), PURGE_TXABORT | PURGE_TXCLEAR);
    return port_failed(device_, "the port has stopped taking bytes");
  }

  std::string device_;
  PortHandle port_;
  DWORD baud_ = CBR_9600;
  SteadyClock clock_;
};

}  // namespace

Result<std::unique_ptr<ServoBus>> open_serial_port(const std::string& device, int baud) {
  // Beyond COM9, a port has only its long name.
  const std::string name = device.starts_with(R"(\\)") ? device : R"(\\.\)" + device;
  const std::filesystem::path path = to_path(name);
  const HANDLE opened = CreateFileW(path.c_str(), GENERIC_READ | GENERIC_WRITE, 0, nullptr,
                                    OPEN_EXISTING, 0, nullptr);
  if (opened == INVALID_HANDLE_VALUE) {
    const DWORD cause = GetLastError();
    if (cause == ERROR_ACCESS_DENIED || cause == ERROR_SHARING_VIOLATION)
      return port_failed(device, "another program is using it");
    return port_failed(device, "cannot open it", cause);
  }
  auto port = std::make_unique<SerialPort>(device, PortHandle(opened, &CloseHandle));
  DCB settings{.DCBlength = sizeof(DCB)};
  if (GetCommState(opened, &settings) == 0)
    return port_failed(device, "it is not a serial port, such as COM3");
  if (baud <= 0 || !port->set_baud(baud)) return port_failed(device, refused_baud(baud).c_str());
  return port;
}

}  // namespace tarsus::detail

#endif
