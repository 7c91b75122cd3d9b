find_path(stb_INCLUDE_DIR stb_image.h PATH_SUFFIXES stb REQUIRED)
find_library(stb_LIBRARY stb)
add_library(stb_image INTERFACE IMPORTED GLOBAL)
target_include_directories(stb_image INTERFACE "${stb_INCLUDE_DIR}")

target_sources(tarsus_formats PRIVATE exif.cpp image.cpp)
target_link_libraries(tarsus_formats PRIVATE stb_image)

# Debian ships stb compiled. Elsewhere it is only headers.
if(stb_LIBRARY)
  target_link_libraries(stb_image INTERFACE "${stb_LIBRARY}")
else()
  set_source_files_properties(image.cpp TARGET_DIRECTORY tarsus_formats PROPERTIES
    COMPILE_DEFINITIONS
      "STB_IMAGE_STATIC;STB_IMAGE_IMPLEMENTATION;STB_IMAGE_WRITE_STATIC;STB_IMAGE_WRITE_IMPLEMENTATION"
    SKIP_UNITY_BUILD_INCLUSION ON)
endif()
