gtune_add_test(kernel_tests SOURCES family_test.cpp kernels_test.cpp)
