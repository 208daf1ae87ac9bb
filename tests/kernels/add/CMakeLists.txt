gtune_add_test(add_test SOURCES add_test.cpp LIBRARIES gtune_harness gtune_add)
