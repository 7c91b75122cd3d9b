target_sources(tarsus_bake PRIVATE
  body.cpp by_name.cpp by_shape.cpp footing.cpp joint_name.cpp match.cpp planting.cpp puppet.cpp
  reach.cpp retarget.cpp roles.cpp sole.cpp)
