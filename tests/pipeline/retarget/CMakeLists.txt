target_sources(pipeline_test PRIVATE files_test.cpp matching_test.cpp motion_test.cpp)
target_link_libraries(pipeline_test PRIVATE mannequin)

tarsus_add_test(retarget_corpus_test SOURCES corpus_test.cpp USES pipeline)
