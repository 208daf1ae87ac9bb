gtune_add_test(tuner_tests SOURCES check_test.cpp)
