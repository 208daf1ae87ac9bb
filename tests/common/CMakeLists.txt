gtune_add_test(common_tests SOURCES files_test.cpp LIBRARIES gtune_common)
