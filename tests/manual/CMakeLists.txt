# Each block of C++ in the manual becomes PAGE_N.inc, for snippets_test.cpp to include and run.
file(GLOB pages CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/README.md" "${PROJECT_SOURCE_DIR}/docs/*.md")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages})
foreach(page IN LISTS pages)
  cmake_path(GET page STEM name)
  file(READ "${page}" text)
  set(number 0)
  while(text MATCHES "```cpp\n([^`]*)```(.*)")
    set(code "${CMAKE_MATCH_1}")
    set(text "${CMAKE_MATCH_2}")
    math(EXPR number "${number} + 1")
    file(CONFIGURE OUTPUT "${name}_${number}.inc" CONTENT "@code@" @ONLY)
  endwhile()
endforeach()

tarsus_add_test(manual_test SOURCES snippets_test.cpp USES bake config)
target_include_directories(manual_test SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_compile_definitions(manual_test PRIVATE
  TARSUS_GOLDEN_DIR="${PROJECT_SOURCE_DIR}/tests/golden")
