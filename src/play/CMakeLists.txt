tarsus_add_module(play
  SOURCES
    character.cpp clip_range.cpp crowd.cpp look.cpp playback.cpp script.cpp
    foot_ik/find_legs.cpp foot_ik/foot_lock.cpp foot_ik/plant.cpp
    graph/blend_space.cpp graph/build.cpp graph/clock.cpp graph/condition.cpp graph/evaluate.cpp
    graph/graph.cpp graph/update.cpp
  USES anim ik)
