tarsus_add_module(core
  SOURCES
    concat.cpp euler.cpp file.cpp math.cpp messages.cpp names.cpp quat.cpp result.cpp
    rigid_filter.cpp small_sort.cpp text.cpp transform.cpp units.cpp)
target_link_libraries(tarsus_core PUBLIC tarsus_expected)
