find_package(Threads REQUIRED)

tarsus_add_test(compress_test
  SOURCES
    between_frames_test.cpp bound_test.cpp interface_test.cpp judge.cpp limits_test.cpp
    mixture_test.cpp
  LIBRARIES test_support Threads::Threads)

if(TARGET tarsus::formats)
  tarsus_add_test(corpus_test SOURCES corpus_test.cpp judge.cpp USES formats LIBRARIES test_support)
endif()
