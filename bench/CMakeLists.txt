# The workloads of `tarsus bench`, for targets that cannot build the whole program.
tarsus_add_program(tarsus_workloads SOURCES workloads_main.cpp USES bench_job)

if(CMAKE_CROSSCOMPILING)
  return()
endif()

find_package(benchmark CONFIG REQUIRED)
tarsus_add_program(tarsus_bench EXCEPTIONS
  SOURCES
    compress_bench.cpp heap_meter.cpp kernels_bench.cpp skinning_bench.cpp
    "${PROJECT_SOURCE_DIR}/tests/anim/bodies.cpp"
    "${PROJECT_SOURCE_DIR}/tests/compress/scenes.cpp"
  USES bake
  LIBRARIES benchmark::benchmark_main)
target_include_directories(tarsus_bench PRIVATE "${PROJECT_SOURCE_DIR}/tests")

if(NOT TARSUS_BUILD_TOOLS)
  return()
endif()

tarsus_add_program(bvh_bench
  SOURCES formats/bvh_bench.cpp USES formats LIBRARIES headers_fast_float)

tarsus_add_program(matching_bench EXCEPTIONS SOURCES matching_bench.cpp USES graph_config)
target_include_directories(matching_bench PRIVATE
  "${PROJECT_SOURCE_DIR}/src" "${PROJECT_SOURCE_DIR}/tests")

tarsus_add_program(retarget_bench SOURCES robots/retarget_bench.cpp USES pipeline)

find_package(Eigen3 CONFIG QUIET)
find_package(orocos_kdl CONFIG QUIET)
if(orocos_kdl_FOUND AND Eigen3_FOUND)
  tarsus_add_program(robots_bench EXCEPTIONS
    SOURCES robots/kdl_bench.cpp
    USES pipeline
    LIBRARIES orocos-kdl Eigen3::Eigen)
  target_include_directories(robots_bench PRIVATE "${PROJECT_SOURCE_DIR}/tests")
endif()

if(NOT TARGET tarsus::vision_scenes)
  include("${PROJECT_SOURCE_DIR}/tests/vision/scenes.cmake")
endif()

tarsus_add_program(vision_accuracy EXCEPTIONS
  SOURCES vision/accuracy.cpp USES vision_scenes formats)
target_compile_definitions(vision_accuracy PRIVATE
  TARSUS_SHARED_DIR="${PROJECT_SOURCE_DIR}/../shared")
tarsus_add_program(vision_speed EXCEPTIONS SOURCES vision/speed.cpp vision/orb.cpp USES vision_scenes)

# Debian's separate OpenCV packages have no CMake configuration.
find_path(OpenCV_INCLUDE_DIR opencv2/calib3d.hpp PATH_SUFFIXES opencv4)
if(OpenCV_INCLUDE_DIR)
  target_include_directories(vision_speed SYSTEM PRIVATE "${OpenCV_INCLUDE_DIR}")
  target_link_libraries(vision_speed PRIVATE opencv_calib3d opencv_core opencv_features2d)
  target_compile_definitions(vision_speed PRIVATE TARSUS_WITH_OPENCV)
endif()
