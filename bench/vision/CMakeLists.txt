if(CMAKE_CROSSCOMPILING OR NOT TARGET tarsus::formats)
  return()
endif()

function(add_vision_bench name source)
  tarsus_add_program(${name} EXCEPTIONS
    SOURCES ${source} "${PROJECT_SOURCE_DIR}/tests/vision/scene.cpp"
      "${PROJECT_SOURCE_DIR}/tests/vision/sequences.cpp"
    USES vision formats
    LIBRARIES ${ARGN})
  target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}/tests")
  target_compile_definitions(${name} PRIVATE TARSUS_SHARED_DIR="${PROJECT_SOURCE_DIR}/../shared")
endfunction()

add_vision_bench(vision_accuracy accuracy.cpp)
add_vision_bench(vision_speed speed.cpp)

# Debian's separate OpenCV packages have no CMake configuration.
find_path(OpenCV_INCLUDE_DIR opencv2/calib3d.hpp PATH_SUFFIXES opencv4)
if(OpenCV_INCLUDE_DIR)
  target_sources(vision_speed PRIVATE orb.cpp)
  target_include_directories(vision_speed SYSTEM PRIVATE "${OpenCV_INCLUDE_DIR}")
  target_link_libraries(vision_speed PRIVATE opencv_calib3d opencv_core opencv_features2d)
  target_compile_definitions(vision_speed PRIVATE TARSUS_WITH_OPENCV)
endif()
