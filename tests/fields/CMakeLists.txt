tarsus_add_test(fields_test SOURCES fields_test.cpp USES text)
