tarsus_add_test(servo_test
  SOURCES calibration_test.cpp drive_test.cpp hardware.cpp protocols_test.cpp rig_test.cpp
    watch_test.cpp
  USES teleop robot_config)
if(UNIX)
  target_sources(servo_test PRIVATE serial_test.cpp)
endif()
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  find_package(SDL2 CONFIG REQUIRED)
  target_sources(servo_test PRIVATE gamepad_test.cpp)
  target_link_libraries(servo_test PRIVATE SDL2::SDL2)
endif()
