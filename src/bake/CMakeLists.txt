tarsus_add_module(bake
  SOURCES evaluate.cpp frames.cpp scene.cpp validate.cpp
  USES core)
target_link_libraries(tarsus_bake PUBLIC $<TARGET_NAME_IF_EXISTS:tarsus::anim>)

if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/compress/CMakeLists.txt")
  add_subdirectory(compress)
endif()
