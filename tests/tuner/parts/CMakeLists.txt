gtune_add_test(tuner_tests SOURCES compile_test.cpp measure_test.cpp text_test.cpp)
