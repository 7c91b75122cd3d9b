tarsus_add_test(servo_test
  SOURCES calibration_test.cpp drive_test.cpp hardware.cpp protocols_test.cpp rig_test.cpp
  USES teleop robot_config)
if(UNIX)
  target_sources(servo_test PRIVATE serial_test.cpp)
endif()
