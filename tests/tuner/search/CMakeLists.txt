gtune_add_test(search_tests SOURCES import_test.cpp replay_test.cpp search_test.cpp LIBRARIES gtune_search gtune_test_user ZLIB::ZLIB)
add_dependencies(search_tests gtune)
