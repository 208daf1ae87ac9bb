gtune_add_test(db_tests SOURCES files_test.cpp LIBRARIES gtune_common)
