tarsus_add_test(pipeline_test
  SOURCES
    archive_test.cpp cases_test.cpp character_test.cpp corpus_test.cpp gather_test.cpp jobs_test.cpp
    play/corpus_feet_test.cpp play/corpus_locomotion_test.cpp play/graph_file_test.cpp
    play/corpus_matching_test.cpp play/corpus_strides_test.cpp
    play/hero_test.cpp play/spring_files_test.cpp
    retarget/files_test.cpp retarget/matching_test.cpp retarget/motion_test.cpp
  USES pipeline
  LIBRARIES mannequin)
target_compile_definitions(pipeline_test PRIVATE
  TARSUS_GOLDEN_DIR="${PROJECT_SOURCE_DIR}/tests/golden"
  TARSUS_CHARACTER_EXAMPLES="${PROJECT_SOURCE_DIR}/examples/characters")

tarsus_add_test(fbx_corpus_test SOURCES fbx_corpus_test.cpp USES pipeline LIBRARIES headers_ufbx)

tarsus_add_test(retarget_corpus_test SOURCES retarget/corpus_test.cpp retarget/performance_test.cpp
  USES pipeline)

tarsus_add_test(robot_files_test SOURCES robot/clip_test.cpp robot/toml_test.cpp USES pipeline)
if(TARSUS_WITH_URDF)
  target_sources(robot_files_test PRIVATE
    robot/defaults_test.cpp robot/mjcf_test.cpp robot/real_robots_test.cpp robot/shapes_test.cpp
    robot/urdf_test.cpp)
endif()
