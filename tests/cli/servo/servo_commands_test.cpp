#include <csignal>

#include "cli/robot/robot_program.hpp"
#include "servo/pseudo_terminal.hpp"

namespace tarsus::test {
namespace {

class ServoProgram : public RobotProgram {
 protected:
  void SetUp() override { ASSERT_EQ(run("walk hexapod --seconds 0.4 -o walk.tarsus"), 0) << err; }

  /// Starts a command on `port`, and does not wait for it.
  void launch(const std::string& arguments) {
    const std::string command = "cd '" + folder.path() + "' && exec '" TARSUS_PROGRAM "' robot " +
                                arguments + " --port " + port.path + " >.out 2>.err";
    child = fork();
    if (child != 0) return;
    execl("/bin/sh", "sh", "-c", command.c_str(), nullptr);
    _exit(127);
  }

  /// Plays an SSC-32U whose servos are all at 1500. Keeps all but the queries.
  bool serve(int milliseconds) {
    const std::string bytes = port.receive(milliseconds);
    unread += bytes;
    for (std::size_t end = 0; (end = unread.find('\r')) != std::string::npos;
         unread.erase(0, end + 1)) {
      if (!unread.starts_with("QP")) {
        received += unread.substr(0, end + 1);
      } else if (powered) {
        port.send("\x96");
      }
    }
    return !bytes.empty();
  }

  void serve_until(const std::string& text) {
    while (received.find(text) == std::string::npos) ASSERT_TRUE(serve(30'000));
  }

  /// Returns the exit code, or -1 if a signal killed it.
  int finish() {
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) serve(10);
    serve(0);
    out = contents_of(folder.path(".out"));
    err = contents_of(folder.path(".err"));
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  }

  PseudoTerminal port;
  bool powered = true;
  std::string unread;
  std::string received;
  pid_t child = 0;
};

TEST_F(ServoProgram, APortGetsTheSameLastFramesAsADryRun) {
  const Json report = json("servo hexapod walk.tarsus -o dry.bin");
  EXPECT_EQ(report["servos"], 18);
  EXPECT_EQ(report["rate_hz"], 50);
  const std::string dry = contents_of(folder.path("dry.bin"));
  const std::string tail = dry.substr(dry.size() - 2000);
  EXPECT_THAT(tail, testing::ContainsRegex("\r(#[0-9]+P[0-9]+){18}T20\r$"));
  launch("servo hexapod walk.tarsus");
  serve_until("T20");
  EXPECT_EQ(finish(), 0) << err;
  EXPECT_THAT(received, testing::EndsWith(tail));
}

TEST_F(ServoProgram, RefusesWhatCouldDoHarm) {
  EXPECT_EQ(run("servo hexapod walk.tarsus --port ttyUSB0"), 1);
  EXPECT_THAT(err, testing::HasSubstr("robot calibrate"));
  EXPECT_EQ(run("servo hexapod walk.tarsus --uncalibrated --tempo 20 --port " + port.path), 1);
  EXPECT_THAT(err, testing::HasSubstr("over its servo's top speed"));
  EXPECT_EQ(run("servo hexapod walk.tarsus -o " + port.path), 2);
  EXPECT_EQ(run("servo hexapod walk.tarsus -o walk.tarsus"), 2);
  EXPECT_EQ(run("servo hexapod walk.tarsus"), 2);
  EXPECT_EQ(port.receive(0), "");
}

TEST_F(ServoProgram, ABoardThatIsDeadOrDiesIsAnError) {
  powered = false;
  launch("servo hexapod walk.tarsus");
  EXPECT_EQ(finish(), 1);
  EXPECT_THAT(err, testing::HasSubstr("the SSC-32U does not answer"));
  EXPECT_EQ(received + out, "");

  powered = true;
  launch("servo hexapod walk.tarsus");
  serve_until("T20");
  powered = false;
  EXPECT_EQ(finish(), 1);
  EXPECT_THAT(err, testing::HasSubstr("stopped answering"));
}

TEST_F(ServoProgram, DrivingRefusesAFlagThatLacksItsUnit) {
  for (const std::string flag : {"--speed 5", "--turn 20", "--timeout 500"}) {
    EXPECT_EQ(run("drive hexapod -o dry.log " + flag + " </dev/null"), 2) << flag;
    EXPECT_THAT(err, testing::HasSubstr("needs its unit"));
  }
}

TEST_F(ServoProgram, ASignalEndsItBetweenFrames) {
  for (const int signal : {SIGINT, SIGTERM}) {
    received.clear();
    launch("servo hexapod walk.tarsus --uncalibrated --tempo 0.01");
    serve_until("T20");
    kill(child, signal);
    EXPECT_EQ(finish(), 1);
    EXPECT_THAT(err, testing::HasSubstr("the servos hold"));
    EXPECT_THAT(received + unread, testing::EndsWith("T20\r"));
  }
}

TEST_F(ServoProgram, DrivingRestoresTheTerminalAfterASignalOrALostPort) {
  const PseudoTerminal keyboard;
  const tcflag_t before = keyboard.settings().c_lflag;
  for (const bool lost : {false, true}) {
    received.clear();
    launch("drive hexapod --uncalibrated <" + keyboard.path);
    serve_until("T20");
    EXPECT_EQ(keyboard.settings().c_lflag & (ICANON | ECHO), 0U);
    if (lost) {
      port.unplug();
    } else {
      kill(child, SIGTERM);
    }
    EXPECT_EQ(finish(), lost ? 1 : 0) << err;
    EXPECT_EQ(keyboard.settings().c_lflag, before);
  }
  EXPECT_THAT(err, testing::HasSubstr("the port was lost"));
}

TEST_F(ServoProgram, CalibratingKeepsItsProgressAndTheUsersComments) {
  EXPECT_EQ(run("calibrate hexapod"), 2);
  EXPECT_EQ(json("calibrate hexapod --protocol ssc32")["measured"], 0);
  const std::string edited = "# mine\n" + contents_of(folder.path("hexapod.servos.toml"));
  folder.write("hexapod.servos.toml", edited);
  folder.write("keys", "\n\nwwwww\n");
  launch("calibrate hexapod <keys");
  serve_until("T20");
  EXPECT_EQ(finish(), 0) << err;
  EXPECT_THAT(contents_of(folder.path("hexapod.servos.toml")),
              testing::HasSubstr(R"(progress = [[1500, "0deg"], [1611, "40deg"]])"));
  EXPECT_EQ(contents_of(folder.path("hexapod.servos.toml.old")), edited);
}

}  // namespace
}  // namespace tarsus::test
