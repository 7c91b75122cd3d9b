target_sources(tarsus_formats PRIVATE detect.cpp)
if(NOT TARSUS_WITH_ASSIMP)
  target_sources(tarsus_formats PRIVATE absent.cpp)
  return()
endif()

find_package(assimp CONFIG REQUIRED)
find_package(ZLIB REQUIRED)
target_sources(tarsus_formats PRIVATE
  clips.cpp complaints.cpp doubts.cpp eased_curves.cpp import.cpp materials.cpp meshes.cpp read.cpp
  tree.cpp)
target_link_libraries(tarsus_formats PRIVATE assimp::assimp ZLIB::ZLIB)

# These formats' textures are often TGA or BMP, which glTF forbids.
find_library(stb_LIBRARY stb)
if(stb_LIBRARY)
  target_sources(tarsus_formats PRIVATE transcode.cpp)
  target_compile_definitions(tarsus_formats PRIVATE TARSUS_TRANSCODES_PICTURES)
endif()
