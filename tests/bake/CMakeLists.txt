tarsus_add_test(bake_test
  SOURCES bind_test.cpp edit_test.cpp evaluate_test.cpp frames_test.cpp positions_test.cpp
    validate_test.cpp
  USES bake)
