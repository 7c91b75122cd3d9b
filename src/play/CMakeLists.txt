tarsus_add_module(play
  SOURCES
    character.cpp contact.cpp crowd.cpp look.cpp names.cpp playback.cpp script.cpp stretch.cpp
    graph/blend_space.cpp graph/build.cpp graph/build_node.cpp graph/clock.cpp graph/condition.cpp
    graph/evaluate.cpp graph/graph.cpp graph/strides.cpp graph/update.cpp
    planting/foot.cpp planting/legs.cpp planting/plant.cpp
  USES anim ik)
