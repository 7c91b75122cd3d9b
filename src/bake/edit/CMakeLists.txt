target_sources(tarsus_bake PRIVATE axes.cpp cut.cpp edit.cpp prune.cpp shapes.cpp travel.cpp)
