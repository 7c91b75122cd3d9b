tarsus_add_module(core
  SOURCES
    download.cpp euler.cpp file.cpp files.cpp math.cpp messages.cpp names.cpp quat.cpp
    rigid_filter.cpp text.cpp transform.cpp units.cpp)
if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL wasm32)
  target_sources(tarsus_core PRIVATE disk.cpp)
endif()
target_link_libraries(tarsus_core PUBLIC tarsus_expected)
