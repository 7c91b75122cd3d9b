add_web_entry(compressor
  SOURCES ../bare.cpp ../bridge.cpp meshes.cpp reading.cpp work.cpp USES bake)
target_include_directories(compressor PRIVATE ..)

if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL wasm32)
  return()
endif()

# The parts of `formats` whose libraries are all headers, and so build for WebAssembly.
add_library(compressor_headers INTERFACE IMPORTED GLOBAL)
_tarsus_borrow_host_headers(compressor_headers fast_float nlohmann tiny_gltf.h)
target_compile_definitions(compressor_headers INTERFACE
  JSON_NO_IO TINYGLTF_NO_EXTERNAL_IMAGE TINYGLTF_NO_FS TINYGLTF_NO_STB_IMAGE
  TINYGLTF_NO_STB_IMAGE_WRITE TINYGLTF_NOEXCEPTION)

set(from "${PROJECT_SOURCE_DIR}/src")
file(GLOB readers CONFIGURE_DEPENDS
  "${from}/formats/*.cpp" "${from}/formats/bvh/*.cpp" "${from}/formats/gltf/*.cpp"
  "${from}/formats/gltf/write/*.cpp")
list(FILTER readers EXCLUDE REGEX "/(isolated|draco|meshopt)[.]cpp$")
set_property(SOURCE tiny_gltf.cpp PROPERTY COMPILE_OPTIONS -w)

tarsus_add_module(readers
  SOURCES ${readers} tiny_gltf.cpp
  USES bake
  LIBRARIES compressor_headers)
target_link_libraries(compressor PRIVATE tarsus::readers)
target_sources(compressor PRIVATE no_system.cpp)
