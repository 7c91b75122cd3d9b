target_sources(tarsus PRIVATE convert.cpp)
