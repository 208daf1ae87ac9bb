gtune_add_test(command_tests SOURCES import_test.cpp replay_test.cpp search_test.cpp LIBRARIES ZLIB::ZLIB)
