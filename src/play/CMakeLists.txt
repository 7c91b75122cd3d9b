tarsus_add_module(play
  SOURCES
    body_clip.cpp character.cpp clip_range.cpp crowd.cpp explanation.cpp playback.cpp script.cpp

    graph/build.cpp graph/build_machine.cpp graph/condition.cpp graph/dead_ends.cpp graph/evaluate.cpp
    graph/graph.cpp graph/machine.cpp graph/root_warp.cpp graph/saved_state.cpp graph/slots.cpp
    graph/update.cpp graph/windows.cpp

    graph/blend_space.cpp graph/build_node.cpp graph/clock.cpp graph/contacts.cpp graph/node.cpp
    foot_ik/find_legs.cpp foot_ik/foot_lock.cpp foot_ik/plant.cpp

    stages/feet.cpp stages/hands.cpp stages/inertialization.cpp stages/look.cpp stages/root.cpp
    stages/run.cpp stages/stages.cpp
  USES anim ik)
