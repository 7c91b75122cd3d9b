if(NOT TARSUS_BUILD_TOOLS)
  return()
endif()

tarsus_add_program(example_follow SOURCES follow.cpp USES formats vision)
# Seen head on, a head above the middle of a picture of 800 x 640 pixels is in that middle.
set(picture "${PROJECT_SOURCE_DIR}/../shared/vision/oxford/graf/img1.png")
add_test(NAME Example.FollowsAPicture COMMAND example_follow "${picture}" "${picture}")
set_tests_properties(Example.FollowsAPicture PROPERTIES
  PASS_REGULAR_EXPRESSION "the head is at 400, 320" SKIP_REGULAR_EXPRESSION "img1.png: cannot")
