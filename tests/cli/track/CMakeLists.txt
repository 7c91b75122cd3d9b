if(UNIX)
  target_sources(cli_test PRIVATE track_test.cpp)
  target_link_libraries(cli_test PRIVATE tarsus::vision_scenes)
endif()
