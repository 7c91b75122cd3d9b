#include <sys/stat.h>

#include <csignal>
#include <fstream>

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

/// Drives by lines that are written while the program runs.
class DrivingProgram : public ServoProgram {
 protected:
  /// Sends `line` again and again until the program says `words`, and then ends its input.
  void repeat_until(const std::string& first, const std::string& line, const std::string& words) {
    ASSERT_EQ(mkfifo(folder.path("lines").c_str(), 0600), 0);
    launch("drive hexapod --uncalibrated <lines");
    std::ofstream lines(folder.path("lines"));
    serve_until("T20");
    lines << first << '\n';
    for (int frame = 0; frame < 3000; ++frame) {
      if (contents_of(folder.path(".err")).find(words) != std::string::npos) break;
      lines << line << '\n' << std::flush;
      if (!serve(30'000)) break;
    }
    lines.close();
    kill(child, SIGTERM);
    finish();
  }
};

TEST_F(DrivingProgram, SaysWhenASensorFallsSilent) {
  repeat_until("tilt=[0, 0]", "speed=2cm/s", "fallen silent");
  EXPECT_THAT(err, testing::HasSubstr("note: a sensor has fallen silent, so the robot stands"));
  EXPECT_THAT(err, testing::Not(testing::HasSubstr("no ground")));
}

TEST_F(DrivingProgram, SaysWhenAFootFindsNoGround) {
  repeat_until("speed=0", "speed=5cm/s tilt=[0, 0] contacts=[0, 1, 1, 1, 1, 1]", "no ground");
  EXPECT_THAT(err, testing::HasSubstr("note: a foot found no ground"));
}

TEST_F(ServoProgram, DrivingRefusesATwistInYaml) {
  // As `ros2 topic echo` prints one.
  folder.write("twist", "linear:\n  x: 0.1\n  y: 0.0\n  z: 0.0\nangular:\n  z: 0.0\n---\n");
  EXPECT_EQ(run("drive hexapod -o dry.log <twist"), 1);
  EXPECT_THAT(err, testing::HasSubstr("this is YAML. Send each Twist as JSON"));
}

TEST_F(ServoProgram, SaysWhenTheCalibrationHasAnotherChannelThanTheRobot) {
  ASSERT_EQ(run("init -o mine.toml"), 0) << err;
  ASSERT_EQ(run("calibrate mine.toml --protocol ssc32"), 0) << err;
  ASSERT_EQ(run("export mine.toml -o Mine"), 0) << err;
  EXPECT_THAT(err, testing::Not(testing::HasSubstr("is on channel")));

  std::string servos = contents_of(folder.path("mine.servos.toml"));
  const std::string first = "channel = 0\n";
  ASSERT_THAT(servos, testing::HasSubstr(first));
  folder.write("mine.servos.toml",
               servos.replace(servos.find(first), first.size(), "channel = 31\n"));
  for (const char* command :
       {"export mine.toml -o Mine", "servo mine.toml walk.tarsus -o dry.bin"}) {
    ASSERT_EQ(run(command), 0) << err;
    EXPECT_THAT(err, testing::ContainsRegex(
                         "is on channel 31, as .*mine.servos.toml says, and not on the robot's 0"));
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
