find_package(Eigen3 CONFIG REQUIRED)

tarsus_add_test(core_test
  SOURCES euler_test.cpp file_test.cpp ldlt_test.cpp math_test.cpp parallel_test.cpp
    quat_test.cpp rigid_filter_test.cpp transform_test.cpp units_test.cpp
  USES core
  LIBRARIES Eigen3::Eigen)
