// Drives the robot from the serial monitor. Send w, s, a or d to walk, q or e to turn, t to tilt,
// l to lift a foot, x to sit down and a space to stand. A motion lapses after two seconds.

#include <@NAME@.h>
@INCLUDES@
using namespace tarsus::firmware;

@PORT@
Robot robot;
char order = 'x';
unsigned long ordered_at = 0;
Fault reported = Fault::kNone;

void setup() {
  Serial.begin(115200);
  Settings settings;
  settings.uncalibrated = false;
  while (!robot.begin(port, settings)) {
    Serial.println(robot.message());
    delay(2000);
  }
}

void loop() {
  const int key = Serial.read();
  if (key >= ' ') {
    order = static_cast<char>(key);
    ordered_at = millis();
  }
  if (order != 'x' && millis() - ordered_at > 2000) order = ' ';

  if (order == 'l') {
    Pose pose;
    pose.feet[0].z = 0.02F;
    robot.tick(pose);
  } else {
    Command command;
    command.forward = order == 'w' ? 0.05F : (order == 's' ? -0.05F : 0);
    command.sideways = order == 'a' ? 0.05F : (order == 'd' ? -0.05F : 0);
    command.turn = order == 'q' ? 0.3F : (order == 'e' ? -0.3F : 0);
    command.pitch = order == 't' ? 0.15F : 0;
    command.sit = order == 'x';
    robot.tick(command);
  }

  if (robot.fault() != reported && robot.fault() != Fault::kNone) Serial.println(robot.message());
  reported = robot.fault();
}
