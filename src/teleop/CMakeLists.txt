tarsus_add_module(teleop
  SOURCES drive.cpp gamepad.cpp guide.cpp input.cpp jog.cpp keys.cpp lines.cpp sdl_gamepad.cpp
  USES servo
  LIBRARIES ${CMAKE_DL_LIBS})
