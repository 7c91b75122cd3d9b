if(CMAKE_CROSSCOMPILING OR NOT TARGET tarsus::formats)
  return()
endif()

if(NOT TARGET tarsus::vision_scenes)
  include("${PROJECT_SOURCE_DIR}/tests/vision/scenes.cmake")
endif()

tarsus_add_program(vision_accuracy EXCEPTIONS SOURCES accuracy.cpp USES vision_scenes formats)
target_compile_definitions(vision_accuracy PRIVATE
  TARSUS_SHARED_DIR="${PROJECT_SOURCE_DIR}/../shared")
tarsus_add_program(vision_speed EXCEPTIONS SOURCES speed.cpp USES vision_scenes)

# Debian's separate OpenCV packages have no CMake configuration.
find_path(OpenCV_INCLUDE_DIR opencv2/calib3d.hpp PATH_SUFFIXES opencv4)
if(OpenCV_INCLUDE_DIR)
  target_sources(vision_speed PRIVATE orb.cpp)
  target_include_directories(vision_speed SYSTEM PRIVATE "${OpenCV_INCLUDE_DIR}")
  target_link_libraries(vision_speed PRIVATE opencv_calib3d opencv_core opencv_features2d)
  target_compile_definitions(vision_speed PRIVATE TARSUS_WITH_OPENCV)
endif()
