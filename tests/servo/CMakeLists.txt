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

# The library for microcontrollers, in double precision and on the stand-in devices.
tarsus_add_test(firmware_test
  SOURCES firmware_test.cpp hardware.cpp ../../firmware/robot.cpp ../golden/allocations.cpp
  USES servo)
target_include_directories(firmware_test PRIVATE "${PROJECT_SOURCE_DIR}/firmware")
set_source_files_properties(../../firmware/robot.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# By itself, since it replaces operator new.
tarsus_add_test(servo_allocation_test
  SOURCES allocation_test.cpp hardware.cpp ../golden/allocations.cpp USES servo)
set_source_files_properties(../golden/allocations.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
