target_sources(formats_test PRIVATE image_test.cpp)
