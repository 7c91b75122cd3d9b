tarsus_add_module(teleop
  SOURCES drive.cpp gamepad.cpp guide.cpp input.cpp jog.cpp keys.cpp lines.cpp sdl_gamepad.cpp
  USES servo
  LIBRARIES ${CMAKE_DL_LIBS})
if(WIN32)
  target_sources(tarsus_teleop PRIVATE input_windows.cpp)
  set_source_files_properties(input_windows.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()
