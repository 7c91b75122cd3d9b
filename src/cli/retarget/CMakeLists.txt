target_sources(tarsus PRIVATE retarget.cpp)
