include(scenes.cmake)

tarsus_add_test(vision_test
  SOURCES kernels_test.cpp picture_test.cpp pose_test.cpp tracker_test.cpp
  USES vision_scenes
  LIBRARIES tarsus_highway)
target_compile_definitions(vision_test PRIVATE
  TARSUS_SAVED_TARGET="${PROJECT_SOURCE_DIR}/tests/golden/collage.target")

if(TARSUS_BUILD_TOOLS)
  tarsus_add_test(vision_corpus_test SOURCES corpus_test.cpp USES vision_scenes formats)
endif()
