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
  SOURCES robot/commands_test.cpp robot/move_test.cpp robot/reference_test.cpp USES core LIBRARIES headers_nlohmann)

foreach(test cli_test robot_cli_test)
  target_compile_definitions(${test} PRIVATE TARSUS_PROGRAM="$<TARGET_FILE:tarsus>")
  add_dependencies(${test} tarsus)
endforeach()

# scripts/test puts a Python that has MuJoCo first on the path.
function(add_physics_test name script)
  add_test(NAME Physics.${name} COMMAND sh -c
    "command -v python3 >/dev/null || exit 77; exec python3 \"$@\"" sh
    "${CMAKE_CURRENT_SOURCE_DIR}/robot/${script}" $<TARGET_FILE:tarsus> ${ARGN})
  set_tests_properties(Physics.${name} PROPERTIES SKIP_RETURN_CODE 77 LABELS physics)
endfunction()

foreach(robot hexapod phantomx quadruped go2 go2_trot)
  add_physics_test(${robot}_WalksAsFarAsItIsTold physics_test.py
    "${PROJECT_SOURCE_DIR}/../shared" ${robot})
endforeach()
foreach(robot hexapod quadruped octopod)
  add_physics_test(${robot}_GoesAsReportedInEveryGait physics_test.py . every_gait_of_${robot})
endforeach()
foreach(case captures_keep_the_guarantees_on_the_g1 a_humanoid_is_found_by_its_shape
    slowing_follows_with_slow_joints every_output_is_the_same_motion a_fox_walks_as_a_go2
    round_soles_step_where_the_source_turns stiff_hips_do_not_jerk_the_root
    hands_and_knees_rest_where_the_sources_do simple_shapes_have_their_colours
    the_trunk_bows_or_a_note_says_how_far_it_is_off a_sole_may_be_on_a_link_inside_the_ankle
    fitting_arms_has_both_flags the_sources_up_axis_can_be_given
    a_source_may_stand_along_z a_capture_that_drifts_upwards_stays_on_the_floor mistakes_are_refused)
  add_physics_test(Retargeting_${case} retarget_test.py "${PROJECT_SOURCE_DIR}/../shared" ${case})
endforeach()
add_physics_test(MjcfIsReadAsMujocoReadsIt mjcf_test.py)
foreach(robot planar_quadruped swinging_quadruped fixed_knees large_fixed_knees swinging_hexapod)
  add_physics_test(${robot}_GoesAsReportedOrRefuses physics_test.py
    "${PROJECT_SOURCE_DIR}/examples/robots" two_joints_of_${robot})
endforeach()
# A sanitized library does not load in Python.
if(TARGET tarsus_c AND NOT "${CMAKE_CXX_FLAGS_DEBUG}${CMAKE_CXX_FLAGS_RELEASE}" MATCHES sanitize)
  foreach(robot hexapod quadruped)
    add_physics_test(${robot}_StaysLevelOnRoughGround rough_ground_test.py
      $<TARGET_FILE:tarsus_c> ${robot})
  endforeach()
  foreach(robot planar_quadruped swinging_quadruped swinging_hexapod)
    add_physics_test(${robot}_StaysLevelOnRoughGround rough_ground_test.py
      $<TARGET_FILE:tarsus_c> "${PROJECT_SOURCE_DIR}/examples/robots/${robot}.toml")
  endforeach()
endif()
