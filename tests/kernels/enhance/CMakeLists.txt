gtune_add_test(kernel_tests SOURCES cases.cpp cpu_test.cpp kernels_test.cpp settings_test.cpp space_test.cpp)
