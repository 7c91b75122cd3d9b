tarsus_add_test(c_test SOURCES animation_test.cpp robot_test.cpp USES c config)
target_compile_definitions(c_test PRIVATE TARSUS_GOLDEN_DIR="${PROJECT_SOURCE_DIR}/tests/golden")
