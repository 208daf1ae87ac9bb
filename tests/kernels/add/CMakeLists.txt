gtune_add_test(kernel_tests SOURCES add_test.cpp)
