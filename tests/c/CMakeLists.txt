find_package(Threads REQUIRED)

tarsus_add_test(c_test
  SOURCES animation_test.cpp commands_test.cpp crowd_test.cpp ik_test.cpp mesh_test.cpp robot_test.cpp
  USES c config
  LIBRARIES Threads::Threads)
target_compile_definitions(c_test PRIVATE TARSUS_GOLDEN_DIR="${PROJECT_SOURCE_DIR}/tests/golden")
