target_sources(tarsus_bake PRIVATE best_turn.cpp fit.cpp)
