target_sources(tarsus_formats PRIVATE detect.cpp)
if(NOT TARSUS_WITH_ASSIMP)
  target_sources(tarsus_formats PRIVATE absent.cpp)
  return()
endif()

find_package(assimp CONFIG REQUIRED)
find_package(ZLIB REQUIRED)
target_sources(tarsus_formats PRIVATE
  clips.cpp doubts.cpp eased_curves.cpp import.cpp materials.cpp meshes.cpp read.cpp tree.cpp)
target_link_libraries(tarsus_formats PRIVATE assimp::assimp ZLIB::ZLIB)
