target_sources(tarsus PRIVATE track.cpp)
