# For tests and benchmarks. As a library it is optimised under the sanitizers too.
tarsus_add_module(vision_scenes
  SOURCES "${CMAKE_CURRENT_LIST_DIR}/products.cpp"
    "${CMAKE_CURRENT_LIST_DIR}/scene.cpp" "${CMAKE_CURRENT_LIST_DIR}/sequences.cpp"
  USES vision)
target_include_directories(tarsus_vision_scenes PUBLIC "${PROJECT_SOURCE_DIR}/tests")
