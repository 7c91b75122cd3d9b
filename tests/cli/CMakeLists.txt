if(NOT UNIX)
  return()
endif()

tarsus_add_test(cli_test
  SOURCES program_test.cpp servo/servo_commands_test.cpp track/track_test.cpp
  USES vision_scenes
  LIBRARIES headers_nlohmann)
target_compile_definitions(cli_test PRIVATE
  TARSUS_GOLDEN_CHARACTERS="${PROJECT_SOURCE_DIR}/tests/golden/characters")

tarsus_add_test(robot_cli_test
  SOURCES robot/commands_test.cpp robot/reference_test.cpp USES core LIBRARIES headers_nlohmann)

foreach(test cli_test robot_cli_test)
  target_compile_definitions(${test} PRIVATE TARSUS_PROGRAM="$<TARGET_FILE:tarsus>")
  add_dependencies(${test} tarsus)
endforeach()

# scripts/test puts a Python that has MuJoCo first on the path.
foreach(robot hexapod phantomx quadruped go2)
  add_test(NAME Physics.${robot}_WalksAsFarAsItIsTold COMMAND sh -c
    "command -v python3 >/dev/null || exit 77; exec python3 \"$@\"" sh
    "${CMAKE_CURRENT_SOURCE_DIR}/robot/physics_test.py" $<TARGET_FILE:tarsus>
    "${PROJECT_SOURCE_DIR}/../shared" ${robot})
  set_tests_properties(Physics.${robot}_WalksAsFarAsItIsTold PROPERTIES
    SKIP_RETURN_CODE 77 LABELS physics)
endforeach()
