# A library for each family of jobs, so that a product builds only those that it lists.
tarsus_add_module(bench_job SOURCES bench.cpp USES anim)
if(NOT TARGET tarsus_text)
  return()
endif()

tarsus_add_module(job_context SOURCES context.cpp USES fields scene)
tarsus_add_module(clip_jobs
  SOURCES
    clips/compress.cpp clips/convert.cpp clips/edits.cpp clips/gather.cpp clips/inspect.cpp
    clips/joint_map.cpp clips/open.cpp clips/pose.cpp clips/retarget.cpp clips/save.cpp
  USES job_context bake play text)
if(TARGET tarsus_json)
  tarsus_add_module(play_job
    SOURCES play/play.cpp play/recording.cpp play/saved_run.cpp
    USES clip_jobs graph_config json)
endif()
if(TARGET tarsus_gltf_format)
  tarsus_add_module(pack_job SOURCES pack.cpp USES gltf_format play_job)
endif()

if(TARGET tarsus_robot_formats)
  tarsus_add_module(robot_jobs
    SOURCES
      robots/frames.cpp robots/kinematics.cpp robots/knees.cpp robots/open.cpp robots/reference_cases.cpp
      robots/servos.cpp robots/walk.cpp
    USES clip_jobs json robot_config robot_formats)
endif()

if(TARGET tarsus_robot_jobs AND NOT CMAKE_SYSTEM_PROCESSOR STREQUAL wasm32)
  get_property(fetched GLOBAL PROPERTY TARSUS_FETCHED_expected)
  find_file(TARSUS_EXPECTED_HEADER tl/expected.hpp
    HINTS ${fetched} ${tarsus_expected_INCLUDE_DIR} NO_CMAKE_FIND_ROOT_PATH REQUIRED)
  set(embedded "${CMAKE_CURRENT_BINARY_DIR}/firmware_files.cpp")
  set(script "${PROJECT_SOURCE_DIR}/cmake/EmbedFirmware.cmake")
  add_custom_command(OUTPUT "${embedded}" DEPENDS "${script}" DEPFILE "${embedded}.d" VERBATIM
    COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" "-DOUTPUT=${embedded}"
      "-DDEPFILE=${embedded}.d" "-DEXPECTED=${TARSUS_EXPECTED_HEADER}" -P "${script}")
  set_source_files_properties("${embedded}" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  tarsus_add_module(firmware_job
    SOURCES robots/firmware/library.cpp robots/firmware/source.cpp "${embedded}"
    USES servo)
  target_compile_definitions(tarsus_firmware_job PRIVATE TARSUS_VERSION="${PROJECT_VERSION}")
endif()

if(TARSUS_BUILD_TOOLS)
  tarsus_add_module(robot_retarget_job SOURCES robot_retarget.cpp USES robot_jobs)
  tarsus_add_module(track_job SOURCES draw_sighting.cpp learn.cpp track.cpp
    USES job_context image_format vision)
  tarsus_add_group(jobs bench_job clip_jobs firmware_job pack_job play_job robot_jobs
    robot_retarget_job track_job)
endif()
