tarsus_add_test(chain_test SOURCES chain_test.cpp whole_body_test.cpp USES ik)
