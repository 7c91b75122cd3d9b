#include <sys/ioctl.h>

#include "servo/bench.hpp"
#include "servo/pseudo_terminal.hpp"

namespace tarsus::test {
namespace {

using testing::HasSubstr;

class SerialLine : public testing::Test {
 protected:
  Result<void> write(const std::string& bytes) {
    return port->write(0, std::as_bytes(std::span(bytes)));
  }

  PseudoTerminal device;
  ServoController controller = default_controller(ServoProtocol::kLx16a);
  std::unique_ptr<ServoBus> port = open_bus(device.path, controller).value();
};

TEST_F(SerialLine, CarriesEveryByteUnchangedBothWaysAtTheBaudRate) {
  const termios settings = device.settings();
  EXPECT_EQ(cfgetospeed(&settings), static_cast<speed_t>(B115200));
  std::string all;
  for (int byte = 0; byte < 256; ++byte) all += static_cast<char>(byte);
  ASSERT_TRUE(write(all));
  EXPECT_EQ(device.receive(), all);
  ASSERT_TRUE(device.send(all));
  std::string heard(all.size(), 0);
  std::size_t count = 0;
  for (int attempt = 0; attempt < 100 && count < all.size(); ++attempt) {
    count += port->read(0, std::as_writable_bytes(std::span(heard).subspan(count))).value();
  }
  EXPECT_EQ(heard, all);
}

#ifdef __linux__
TEST_F(SerialLine, RunsAtEveryRateThatAMakerOffers) {
  // The kernel's struct termios2, whose header cannot be included beside the C library's.
  struct Settings {
    std::array<unsigned, 9> modes;
    unsigned input_speed;
    unsigned output_speed;
  } settings{};
  for (const int baud : {76'800, 128'000, 250'000, 4'500'000, 9600}) {
    port.reset();
    controller.baud = baud;
    port = open_bus(device.path, controller).value();
    const int line = open(device.path.c_str(), O_RDONLY | O_NOCTTY);
    ASSERT_EQ(ioctl(line, _IOR('T', 0x2A, Settings), &settings), 0);
    close(line);
    EXPECT_EQ(settings.output_speed, baud);
  }
}
#endif

TEST_F(SerialLine, FailsWhenItIsUnplugged) {
  device.unplug();
  EXPECT_THAT(error_of(write("x")), HasSubstr(device.path + ": the port was lost"));
}

TEST_F(SerialLine, FailsWhenNothingTakesItsBytes) {
  EXPECT_THAT(error_of(write(std::string(1 << 20, 'x'))), HasSubstr("stopped taking bytes"));
}

TEST_F(SerialLine, IsNotSharedAndIsNotAnyFile) {
  EXPECT_THAT(error_of(open_bus(device.path, controller)), HasSubstr("another program"));
  EXPECT_THAT(error_of(open_bus(device.path + "/absent", controller)), HasSubstr("cannot open"));
  port.reset();
  EXPECT_THAT(error_of(open_bus(device.path, default_controller(ServoProtocol::kPca9685))),
              HasSubstr("I2C"));
}

}  // namespace
}  // namespace tarsus::test
