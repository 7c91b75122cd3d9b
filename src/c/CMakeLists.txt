if(TARSUS_C_STATIC)
  add_library(tarsus_c STATIC)
else()
  add_library(tarsus_c SHARED)
endif()
add_library(tarsus::c ALIAS tarsus_c)
target_sources(tarsus_c PRIVATE
  archive.cpp arguments.cpp character.cpp commands.cpp crowd.cpp mesh.cpp pose.cpp robot.cpp)
_tarsus_configure(tarsus_c OFF)
target_include_directories(tarsus_c PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
target_compile_definitions(tarsus_c PRIVATE TARSUS_VERSION="${PROJECT_VERSION}")
target_link_libraries(tarsus_c PRIVATE tarsus::config)
# Its callers compile none of the C++, so they need none of its settings.
set_target_properties(tarsus_c PROPERTIES
  INTERFACE_COMPILE_FEATURES "" INTERFACE_COMPILE_OPTIONS "" POSITION_INDEPENDENT_CODE ON
  VERSION ${PROJECT_VERSION} SOVERSION 0)

# The library shows only the C functions, and on Windows needs no other file beside it.
if(TARSUS_C_STATIC OR MSVC)
  return()
elseif(MINGW)
  set_target_properties(tarsus_c PROPERTIES PREFIX "")
  target_link_options(tarsus_c PRIVATE -static)
elseif(APPLE)
  file(CONFIGURE OUTPUT exports.txt CONTENT "_tarsus_*\n")
  target_link_options(tarsus_c PRIVATE
    "LINKER:-exported_symbols_list,${CMAKE_CURRENT_BINARY_DIR}/exports.txt")
else()
  file(CONFIGURE OUTPUT exports.map CONTENT "{ global: tarsus_*; local: *; };\n")
  target_link_options(tarsus_c PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/exports.map")
endif()
