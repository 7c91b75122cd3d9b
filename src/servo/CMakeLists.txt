tarsus_add_module(servo
  SOURCES
    calibration.cpp devices.cpp gate.cpp nominal.cpp play.cpp recording_bus.cpp rig.cpp watch.cpp
    protocols/driver.cpp protocols/dynamixel.cpp protocols/feetech.cpp protocols/lx16a.cpp
    protocols/maestro.cpp protocols/pca9685.cpp protocols/pulse_board.cpp protocols/ssc32.cpp
    protocols/wire.cpp
    system/baud.cpp system/clock.cpp system/i2c.cpp system/serial.cpp
  USES legs)
set_source_files_properties(system/baud.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
if(WIN32)
  target_sources(tarsus_servo PRIVATE system/serial_windows.cpp)
  set_source_files_properties(system/clock.cpp system/serial_windows.cpp PROPERTIES
    SKIP_UNITY_BUILD_INCLUSION ON)
endif()
