tarsus_add_module(teleop
  SOURCES drive.cpp gamepad.cpp guide.cpp input.cpp jog.cpp keys.cpp lines.cpp
  USES servo)
