if(NOT TARSUS_BUILD_TOOLS)
  return()
endif()

find_package(FastFloat CONFIG REQUIRED)
tarsus_add_program(bvh_bench SOURCES bvh_bench.cpp USES formats LIBRARIES FastFloat::fast_float)
