target_sources(tarsus PRIVATE
  batch.cpp cues.cpp describe.cpp json_lines.cpp reports.cpp robot.cpp robot_options.cpp solve.cpp
  walk.cpp)

# These include nlohmann-json, which is slow to optimise.
if(NOT MSVC)
  set_property(SOURCE batch.cpp cues.cpp json_lines.cpp reports.cpp TARGET_DIRECTORY tarsus
    PROPERTY COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O1>)
endif()

if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/../servo/CMakeLists.txt")
  target_compile_definitions(tarsus PRIVATE TARSUS_SERVO_COMMANDS)
endif()
