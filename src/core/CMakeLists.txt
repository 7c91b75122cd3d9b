tarsus_add_module(core
  SOURCES
    euler.cpp file.cpp math.cpp messages.cpp names.cpp quat.cpp
    rigid_filter.cpp text.cpp transform.cpp units.cpp)
target_link_libraries(tarsus_core PUBLIC tarsus_expected)
